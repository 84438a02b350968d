"""Each column of qualities as trials."""

import numpy as np

from audit_core.arrays import Floats
from audit_core.dataset.dataset import Dataset
from audit_core.evaluation import Evaluation
from audit_core.measures.metrics import QUALITY, UNIT_QUALITY
from audit_core.measures.trials import Trials
from audit_core.tasks.no_answer import with_no_answer


def evaluate(dataset: Dataset) -> list[Evaluation[Trials]]:
    return [_evaluation(dataset, name, values) for name, values in dataset.measurements.items()]


def _evaluation(dataset: Dataset, name: str, values: Floats) -> Evaluation[Trials]:
    row = np.flatnonzero(~np.isnan(values))
    known = values[row].astype(np.float64, copy=False)
    metric = UNIT_QUALITY if ((known >= 0) & (known <= 1)).all() else QUALITY
    trials = Trials.of_rows(metric, dataset, row, known, np.ones(len(row)))
    answered = (
        np.flatnonzero(~dataset.missing_boxes[name]) if name in dataset.missing_boxes else row
    )
    return with_no_answer(Evaluation(name, {metric.name: trials}, trials), dataset, answered)
