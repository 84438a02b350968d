"""The table that `--predictions-out` writes."""

import numpy as np
import pandas as pd

from audit_core.config import Trait
from audit_core.dataset.dataset import Dataset
from audit_core.study import Study
from audit_core.tasks.learners.predictions import Predictions, true_labels


def prediction_lines(study: Study[Predictions]) -> pd.DataFrame:
    """One line for each tested row, model and repeat, with everything counted from 1."""
    dataset = study.dataset
    lines = [_with_unanswered(_lines(dataset, each.detail), dataset) for each in study.evaluations]
    return pd.concat(lines, ignore_index=True)


def _lines(dataset: Dataset, predictions: Predictions) -> pd.DataFrame:
    row, ids = predictions.row, dataset.subject_ids
    truth, predicted = true_labels(dataset, row), predictions.predicted
    if dataset.classes:
        names = np.array(dataset.classes, dtype=object)
        truth, predicted = names[truth], names[predicted]
    if predictions.score is not None:
        score = predictions.sign * predictions.score
    elif predictions.probabilities is not None:
        score = predictions.probabilities[np.arange(len(row)), predictions.predicted]
    else:
        score = np.full(len(row), np.nan)
    return pd.DataFrame(
        {
            "row": dataset.row_numbers[row],
            "subject": None if ids is None else ids[dataset.person[row]],
            "repeat": predictions.repeat + 1,
            "fold": None if predictions.fold is None else predictions.fold + 1,
            "model": predictions.model,
            "label": truth,
            "prediction": predicted,
            "score": score,
        }
    )


def _with_unanswered(lines: pd.DataFrame, dataset: Dataset) -> pd.DataFrame:
    """One model's lines, and a line with an empty prediction for each row that it left out."""
    if dataset.config.does(Trait.TRAINS) or len(lines) == dataset.rows:
        return lines
    assert dataset.label is not None
    names, ids = np.array(dataset.classes, dtype=object), dataset.subject_ids
    whole = lines.set_index("row").reindex(np.asarray(dataset.row_numbers)).reset_index()
    return whole.assign(
        subject=None if ids is None else ids[dataset.person],
        repeat=1,
        model=lines["model"].iloc[0],
        label=names[dataset.label] if dataset.classes else dataset.label,
    )
