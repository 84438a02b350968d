"""A classifier's errors with the scores behind them, so that they can be counted at any cut."""

import numpy as np

from audit_core.arrays import Bools
from audit_core.dataset.dataset import Dataset
from audit_core.measures.metrics import ERROR_RATE, FALSE_NEGATIVE_RATE, FALSE_POSITIVE_RATE, Metric
from audit_core.measures.movable import ScoredErrors
from audit_core.measures.trials import Trials
from audit_core.tasks.learners.predictions import Predictions, true_labels


def scored_errors(dataset: Dataset, predictions: Predictions) -> dict[str, ScoredErrors]:
    """By metric. Of several classes, the score is the true one's margin over the next best."""
    row, score = predictions.row, predictions.score
    if score is None and predictions.probabilities is None:
        return {}
    truth = true_labels(dataset, row)

    def trials(metric: Metric, among: Bools | slice) -> Trials:
        share = np.full(len(row[among]), 1 / predictions.repeats)
        stratum = truth[among] if metric == ERROR_RATE else None
        if dataset.attacks is not None:
            stratum = dataset.attacks.type_of_row[row[among]] + 1
        return Trials.of_rows(metric, dataset, row[among], share, share, stratum)

    if score is not None:
        positive = truth == 1
        sides = {FALSE_POSITIVE_RATE: ~positive, FALSE_NEGATIVE_RATE: positive}
        return {
            metric.name: ScoredErrors(
                trials(metric, side), score[side], metric == FALSE_POSITIVE_RATE, score[~side]
            )
            for metric, side in sides.items()
        }
    chances = predictions.probabilities
    assert chances is not None
    is_true = np.arange(chances.shape[1]) == truth[:, None]
    margin = chances[is_true] - chances.max(axis=1, where=~is_true, initial=0)
    return {ERROR_RATE.name: ScoredErrors(trials(ERROR_RATE, slice(None)), margin, False)}
