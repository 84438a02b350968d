"""A model's answer for each tested row, and the trials that follow from it."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from audit_core.arrays import Bools, Floats, Ints, Numbers
from audit_core.dataset.alike import people_alike
from audit_core.dataset.dataset import Dataset
from audit_core.errors import AuditError
from audit_core.measures import metrics
from audit_core.measures.label_bands import label_bands
from audit_core.measures.metrics import Metric
from audit_core.measures.operating_point import error_prices
from audit_core.measures.trials import Trials
from audit_core.tasks.learners.folds import Folds


@dataclass(frozen=True, eq=False)
class Predictions:
    """One entry for each tested row and repeat, ordered by repeat and then by row."""

    model: str
    row: Ints
    repeat: Ints  # from 0
    fold: Ints | None  # from 0; None for predictions made elsewhere
    predicted: Numbers  # class codes, or values
    score: Floats | None = None  # of two classes; higher is more positive, also for a distance
    probabilities: Floats | None = None  # entries × classes
    folds: Folds | None = None
    sign: float = 1.0  # `sign * score` is in the user's units: -1 for a distance
    thresholds: Mapping[int | None, float] = field(default_factory=dict)  # as `Evaluation` has them
    nearest: Numbers | None = None  # of knn: the labels of each entry's neighbours, nearest first
    training: Predictions | None = None  # the same fits on a sample of their own training rows

    @property
    def repeats(self) -> int:
        return 1 if self.folds is None else self.folds.repeats

    @property
    def split(self) -> Ints | None:
        """A code for the fit behind each entry: scores are comparable only within one."""
        if self.fold is None or self.folds is None:
            return None
        return self.repeat * self.folds.count + self.fold

    def of_entries(self, values: Numbers) -> Numbers:
        """`values` has one for each row of the dataset. Where they line up, they are not copied."""
        return values if len(values) == len(self.row) and self._rising else values[self.row]

    @cached_property
    def _rising(self) -> bool:
        return bool((self.row[1:] > self.row[:-1]).all())

    def at(self, threshold: float) -> Predictions:
        """The same scores, cut at a threshold in the user's units."""
        if self.score is None:
            return self
        return replace(
            self,
            predicted=(self.score >= self.sign * threshold).astype(np.intp),
            thresholds={None: threshold},
            training=self.training and self.training.at(threshold),
        )


def true_labels(dataset: Dataset, row: Ints) -> Numbers:
    if dataset.label is None:
        raise AuditError("Judging predictions needs the truth. Name its column with --label.")
    return _wide(dataset.label[row])


def _wide(values: Numbers) -> Numbers:
    """A long table's codes are narrow, and would overflow in a product."""
    return values if values.dtype.kind == "f" else values.astype(np.intp, copy=False)


def headline_metric(dataset: Dataset) -> Metric:
    return metrics.ERROR_RATE if dataset.classes else metrics.MAE


def row_losses(dataset: Dataset, row: Ints, predicted: Numbers) -> Floats:
    """Each entry's part in the headline metric: 1 for a wrong class, or the size of the miss."""
    truth = true_labels(dataset, row)
    return np.asarray(predicted != truth if dataset.classes else abs(predicted - truth), float)


def row_trials(dataset: Dataset, predictions: Predictions) -> dict[str, Trials]:
    """Every metric that is a tally, by name, with the headline first."""
    row, predicted, repeats = predictions.row, predictions.predicted, predictions.repeats
    truth = true_labels(dataset, row)
    person, cell = (_wide(predictions.of_entries(each)) for each in (dataset.person, dataset.cell))
    ones = np.ones(len(row))

    def tally(
        metric: Metric, outcome: Numbers, among: Bools | None = None, strata: Ints | None = None
    ) -> Trials:
        """`strata` has a code for each row of the dataset."""
        keep = slice(None) if among is None else np.flatnonzero(among)
        rows, outcome = row[keep], outcome[keep].astype(np.float64, copy=False)
        if repeats == 1:
            stratum = None if strata is None else _wide(strata[rows])
            return Trials(
                metric, rows, person[keep], cell[keep], outcome, ones[: len(rows)], stratum
            )
        count = np.bincount(rows, minlength=dataset.rows)
        tested = np.flatnonzero(count)
        total = np.bincount(rows, outcome, dataset.rows)[tested]
        stratum = None if strata is None else strata[tested]
        return Trials.of_rows(
            metric, dataset, tested, total / repeats, count[tested] / repeats, stratum
        )

    assert dataset.label is not None
    if not dataset.classes:
        residual, bands = predicted - truth, label_bands(dataset.label, dataset.people)
        trials = [
            tally(metrics.MAE, np.abs(residual), strata=bands),
            tally(metrics.MSE, residual**2),
            tally(metrics.MEAN_RESIDUAL, residual, strata=bands),
        ]
        return {each.metric.name: each for each in trials}

    # A group that met harder attacks is not failed more, so each type is a label of its own.
    kinds = None if dataset.attacks is None else dataset.attacks.type_of_row + 1
    strata = {
        metrics.ERROR_RATE: dataset.label if kinds is None else kinds,
        metrics.FALSE_POSITIVE_RATE: kinds,
        metrics.FALSE_NEGATIVE_RATE: kinds,
    }
    outcomes = _class_outcomes(dataset, truth, predicted != truth, predictions.probabilities)
    return {
        metric.name: tally(metric, outcome, among, strata.get(metric))
        for metric, outcome, among in outcomes
    }


def merged_trials(dataset: Dataset, predictions: Predictions) -> dict[str, Trials]:
    """Those of `row_trials` that only classes decide, from one count of each person's rows."""
    if not dataset.classes or dataset.attacks is not None or predictions.repeats > 1:
        return {}
    assert dataset.label is not None
    cell, truth = map(predictions.of_entries, (dataset.cell, dataset.label))
    alike = people_alike(
        None if dataset.people == dataset.rows else predictions.of_entries(dataset.person),
        (cell, truth, (predictions.predicted != truth).view(np.int8)),
        (dataset.grouping.cells, len(dataset.classes), 2),
    )
    cell, truth, wrong = alike.codes
    no_row, count = np.full(len(cell), dataset.rows), alike.rows.astype(float)
    merged, copies = {}, alike.copies.astype(float)
    for metric, outcome, among in _class_outcomes(dataset, truth, wrong == 1, None):
        stratum = truth if metric == metrics.ERROR_RATE else None
        trials = Trials(metric, no_row, alike.person, cell, outcome * count, count, stratum, copies)
        merged[metric.name] = trials if among is None else trials.select(among)
    return merged


def _class_outcomes(
    dataset: Dataset, truth: Ints, wrong: Bools, probabilities: Floats | None
) -> Iterator[tuple[Metric, Numbers, Bools | None]]:
    """Each metric with its outcomes, and the entries that count in it unless all do."""
    yield metrics.ERROR_RATE, wrong, None
    if len(dataset.classes) != 2:
        return
    positive = truth == 1
    accepted = positive != wrong
    yield metrics.FALSE_POSITIVE_RATE, wrong, ~positive
    yield metrics.FALSE_NEGATIVE_RATE, wrong, positive
    yield metrics.SELECTION_RATE, accepted, None
    yield metrics.PRECISION, positive, accepted
    if probabilities is not None:
        yield metrics.BRIER, (probabilities[:, 1] - positive) ** 2, None
    yield metrics.EXPECTED_COST, error_prices(dataset.config)[truth] * wrong, None
