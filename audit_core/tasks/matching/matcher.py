"""The similarity of two captures. `Matcher.exact` is its definition."""

from dataclasses import dataclass

import numpy as np

from audit_core.arrays import Bools, Floats, Ints
from audit_core.config import Distance
from audit_core.dataset.dataset import Dataset
from audit_core.dataset.duplicates import copied_captures
from audit_core.errors import AuditError
from audit_core.measures.metrics import FAILURE_TO_ACQUIRE
from audit_core.measures.scores import Direction
from audit_core.measures.trials import Trials
from audit_core.stats.standardising import Standardiser

# Feature values handled at a time, so that temporary arrays stay in the cache.
BATCH_VALUES = 1 << 17
# Cosines multiply two squared lengths, which must stay within double precision.
_LARGEST_VALUE = 1e60
_SHORTEST_SQUARE = 1e-120


@dataclass(frozen=True, eq=False)
class Matcher:
    """Similarities are cosines or negated distances; `direction` gives the user's units."""

    features: Floats  # one row for each row of the dataset
    squares: Floats  # their squared lengths
    metric: Distance
    direction: Direction
    usable: Bools  # false where a capture failed: no values, or for the cosine a zero vector
    filled: Bools  # usable rows in which a missing value was replaced by its column's median
    copied: Bools  # rows that repeat an earlier capture of their person, and are not compared

    @property
    def compared(self) -> Ints:
        return np.flatnonzero(self.usable & ~self.copied)

    @property
    def offset(self) -> float:
        """Added to a cosine: under `--distance` the score is the cosine distance, 1 − cosine."""
        return -1.0 if self.metric == "cosine" and self.direction.distance else 0.0

    @property
    def units(self) -> str:
        name = self.metric if self.metric == "cosine" else self.metric.capitalize()
        return f"{name} {'distance' if self.direction.distance else 'similarity'}"

    def vectors(self, rows: Ints) -> Floats:
        return self.features[rows].astype(np.float64, copy=False)

    def exact(self, first: Ints, second: Ints) -> Floats:
        """Each pair of rows' similarity in double precision, whatever else is in the batch."""
        scores = np.empty(len(first))
        for part in batches(len(first), self.features.shape[1]):
            a, b = self.vectors(first[part]), self.vectors(second[part])
            if self.metric == "cosine":
                lengths = (a * a).sum(axis=1) * (b * b).sum(axis=1)
                scores[part] = cosines((a * b).sum(axis=1), lengths) + self.offset
            elif self.metric == "euclidean":
                scores[part] = -np.sqrt(np.square(a - b).sum(axis=1))
            else:
                scores[part] = -np.abs(a - b).sum(axis=1)
        return scores


def cosines(dots: Floats, squared_lengths: Floats) -> Floats:
    """One division before the root, so that equal angles between whole-number vectors tie."""
    ratio = np.minimum(dots * dots / squared_lengths, 1.0)
    return np.asarray(np.copysign(np.sqrt(ratio, out=ratio), dots, out=ratio))


def batches(rows: int, width: int) -> list[slice]:
    step = max(1, BATCH_VALUES // width)
    return [slice(start, start + step) for start in range(0, rows, step)]


def build_matcher(dataset: Dataset) -> Matcher:
    """Fill missing values, standardise under `--scale`, and mark the captures that failed."""
    config, features = dataset.config, dataset.features
    if features is None:
        raise AuditError("A matcher needs features. Give --feature or --embeddings, or --score.")
    metric = config.metric or "cosine"
    squares = _squares(features)
    _refuse_huge_values(dataset, squares)

    gappy = np.isnan(squares)
    usable = np.ones(len(features), dtype=bool)
    usable[gappy] = ~np.isnan(features[gappy]).all(axis=1)
    if metric == "cosine":
        usable &= ~(squares < _SHORTEST_SQUARE)
    copied = copied_captures(dataset) & usable if dataset.ids else np.zeros_like(usable)
    originals = usable & ~copied
    filled = gappy & usable
    if filled.any():
        features = _fill_with_medians(features, originals)
    if config.scale and usable.any():
        features = Standardiser.of(features[originals]).apply(features.astype(np.float64))
    if features is not dataset.features:
        squares = _squares(features)
    if metric == "cosine":
        usable &= squares >= _SHORTEST_SQUARE
    direction = Direction(config.distance or metric != "cosine")
    return Matcher(features, squares, metric, direction, usable, filled & usable, copied & usable)


def failures_to_acquire(dataset: Dataset, failed: Bools) -> dict[str, Trials]:
    """One trial a row, under the metric's name; nothing when no capture failed."""
    if not failed.any():
        return {}
    rows, outcome = np.arange(dataset.rows), failed.astype(float)
    trials = Trials.of_rows(FAILURE_TO_ACQUIRE, dataset, rows, outcome, np.ones(dataset.rows))
    return {FAILURE_TO_ACQUIRE.name: trials}


def _squares(features: Floats) -> Floats:
    return np.asarray(np.einsum("ij,ij->i", features, features, dtype=np.float64))


def _refuse_huge_values(dataset: Dataset, squares: Floats) -> None:
    huge = np.flatnonzero(squares > _LARGEST_VALUE**2)
    if len(huge):
        raise AuditError(
            f"Row {dataset.row_numbers[huge[0]]:,} has a feature too large to compare (over "
            f"{_LARGEST_VALUE:g}). Correct it, or leave its column out with --ignore."
        )


def _fill_with_medians(features: Floats, usable: Bools) -> Floats:
    complete = features.copy()
    missing = np.isnan(features)
    for column in np.flatnonzero(missing[usable].any(axis=0)):
        known = features[usable & ~missing[:, column], column]
        complete[missing[:, column], column] = np.median(known) if len(known) else 0.0
    return complete
