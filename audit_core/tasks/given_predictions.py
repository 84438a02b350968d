"""The task `predictions`: the outputs of models built elsewhere, with nothing trained."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from audit_core.arrays import Floats, Numbers
from audit_core.data.dataset import Dataset
from audit_core.errors import AuditError
from audit_core.progress import Progress
from audit_core.results import wording
from audit_core.tasks.evaluation import Evaluation
from audit_core.tasks.judging import judge
from audit_core.tasks.operating_point import (
    break_even,
    choose_threshold,
    follows_data,
    require_two_classes,
)
from audit_core.tasks.predictions import Predictions, true_labels


def evaluate(
    dataset: Dataset, progress: Progress, earlier: Sequence[Evaluation] = ()
) -> list[Evaluation]:
    require_two_classes(dataset)
    progress("Counting errors", 0.0)
    ranked = {each.model: each for each in earlier if each.model in dataset.scores}
    return [judge(dataset, each, ranked.get(each.model)) for each in given_predictions(dataset)]


def given_predictions(dataset: Dataset) -> list[Predictions]:
    """A model for each column, but one for a prediction and the score that it was made from."""
    config = dataset.config
    if not dataset.classes:
        columns = {**dataset.predictions, **dataset.scores}
        return [_every_row(name, values) for name, values in columns.items()]

    decided = [_every_row(name, codes) for name, codes in dataset.predictions.items()]
    scored = [_scored(dataset, name, values) for name, values in dataset.scores.items()]
    if config.threshold is not None or config.target_fmr is not None or config.least_cost:
        if not scored:
            raise AuditError(
                "A threshold needs scores to cut, and a --prediction is already a class. "
                "Name the model's scores with --score, or leave the threshold out."
            )
        return [_cut(dataset, each) for each in scored] + decided

    alone = []
    for position, scores in enumerate(scored):
        sources = [
            index
            for index, each in enumerate(decided)
            if each.score is None and _lowest_accepted(scores, each.predicted) is not None
        ]
        if not sources and scores.probabilities is None and len(scored) == len(decided):
            sources = [position] * (decided[position].score is None)
        if sources:
            decided[sources[0]] = _joined(decided[sources[0]], scores)
        else:
            alone.append(_cut(dataset, scores))
    return decided + alone


def _every_row(name: str, predicted: Numbers) -> Predictions:
    rows = len(predicted)
    return Predictions(name, np.arange(rows), np.zeros(rows, dtype=np.intp), None, predicted)


def _scored(dataset: Dataset, name: str, values: Floats) -> Predictions:
    """With no row accepted yet."""
    undecided = _every_row(name, np.zeros(len(values), dtype=np.intp))
    if dataset.config.distance:
        return replace(undecided, score=-values, sign=-1.0)
    if values.min() < 0 or values.max() > 1:
        return replace(undecided, score=values)
    return replace(undecided, score=values, probabilities=np.stack([1 - values, values]).T)


def _cut(dataset: Dataset, scores: Predictions) -> Predictions:
    config = dataset.config
    assert scores.score is not None
    if config.threshold is not None:
        return scores.at(config.threshold)
    natural = None if scores.probabilities is None or config.least_cost else break_even(config)
    if follows_data(config):
        label = true_labels(dataset, scores.row)
        return scores.at(scores.sign * choose_threshold(scores.score, label, config, natural))
    if natural is None:
        low, high = sorted(scores.sign * np.array([scores.score.min(), scores.score.max()]))
        kind = "distances" if config.distance else "not probabilities"
        side = "or less" if config.distance else "or more"
        raise AuditError(
            f"The scores in {scores.model!r} run from {wording.span(low, high, 'number')} and are "
            f"{kind}, so they have no default threshold. Give --threshold T, where T "
            f"{side} means {dataset.classes[1]!r}; or --target-fmr, or --least-cost."
        )
    return scores.at(natural)


def _lowest_accepted(scores: Predictions, predicted: Numbers) -> float | None:
    """The threshold that turns the scores into these predictions, if there is one."""
    assert scores.score is not None
    accepted = predicted == 1
    lowest = float(scores.score.min(where=accepted, initial=np.inf))
    highest_rejected = float(scores.score.max(where=~accepted, initial=-np.inf))
    if scores.probabilities is not None and highest_rejected < 0.5 <= lowest:
        return 0.5
    return lowest if highest_rejected < lowest < np.inf else None


def _joined(decided: Predictions, scores: Predictions) -> Predictions:
    threshold = _lowest_accepted(scores, decided.predicted)
    return replace(
        scores,
        model=decided.model,
        predicted=decided.predicted,
        thresholds={} if threshold is None else {None: scores.sign * threshold},
    )
