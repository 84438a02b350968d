"""From a model's predictions to its evaluation, whether it was trained here or elsewhere."""

from collections.abc import Mapping
from functools import partial

import numpy as np
import pandas as pd

from audit_core.dataset.dataset import Dataset
from audit_core.evaluation import Evaluation
from audit_core.measures.auc import auc_by_group
from audit_core.measures.estimates import estimate_by_group
from audit_core.measures.metrics import MSE, RMSE
from audit_core.measures.operating_point import follows_data
from audit_core.measures.trials import DeferredTrials, Trials
from audit_core.tasks.attacks import with_attacks
from audit_core.tasks.learners.predictions import (
    Predictions,
    merged_trials,
    row_trials,
    true_labels,
)
from audit_core.tasks.supervised.chance import near_chance
from audit_core.tasks.supervised.legal_limit import decision_trials
from audit_core.tasks.supervised.margins import scored_errors


def judge(
    dataset: Dataset, predictions: Predictions, earlier: Evaluation[Predictions] | None = None
) -> Evaluation[Predictions]:
    """`earlier` judged the same scores at another threshold, which leaves their AUC as it was."""
    merged = merged_trials(dataset, predictions)
    trials: Mapping[str, Trials]
    if merged and predictions.probabilities is None:
        trials = DeferredTrials(merged, partial(row_trials, dataset, predictions))
    else:
        trials = row_trials(dataset, predictions) | decision_trials(dataset, predictions)
    if earlier is not None:
        derived = earlier.derived
    elif dataset.classes:
        derived = _auc(dataset, predictions)
    else:
        derived = _rmse(dataset, trials[MSE.name])
    # Beside predictions that are no cut of it, a score does not say how near an error was.
    decides = predictions.score is None or predictions.thresholds
    chance = near_chance(dataset, predictions, merged or trials, derived)
    evaluation = Evaluation(
        predictions.model,
        trials,
        predictions,
        derived,
        predictions.thresholds,
        chance.sentence,
        _default_threshold(dataset, predictions),
        scored_errors(dataset, predictions) if decides else {},
        looks_reversed=chance.looks_reversed,
        merged=merged,
    )
    if dataset.attacks is None:
        return evaluation
    accepted = predictions.predicted == dataset.attacks.accepted_class
    return with_attacks(evaluation, dataset, predictions.row, accepted, predictions.repeats)


def _default_threshold(dataset: Dataset, predictions: Predictions) -> dict[str, float]:
    # Beside a column of predictions, a written threshold would make the score a second model.
    fixed = not follows_data(dataset.config) and not dataset.predictions
    chosen = predictions.thresholds.get(None, np.nan)
    # The smallest winning share of an even vote is no number to keep for another model or k.
    return {"threshold": chosen} if fixed and chosen in (0.0, 0.5) else {}


def _auc(dataset: Dataset, predictions: Predictions) -> pd.DataFrame | None:
    if predictions.score is None:
        return None
    row = predictions.row
    table = auc_by_group(
        predictions.score,
        true_labels(dataset, row) == 1,
        dataset.person[row],
        dataset.cell[row],
        dataset.grouping,
        predictions.split,
    )
    return table.assign(trials=table["trials"] / predictions.repeats)


def _rmse(dataset: Dataset, squared: Trials) -> pd.DataFrame:
    table = estimate_by_group(squared, dataset.grouping)
    roots = {column: np.sqrt(table[column]) for column in ("estimate", "low", "high")}
    return table.assign(metric=RMSE.name, **roots)
