"""Median imputation and standardising, learnt from the training rows alone."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import DTypeLike

from audit_core.arrays import Floats, Ints
from audit_core.dataset.dataset import Dataset
from audit_core.stats.standardising import Standardiser


@dataclass(frozen=True, eq=False)
class Preparation:
    features: Floats
    columns: Ints | None = None  # None for all
    fill: Floats | None = None  # None when nothing is missing
    standardiser: Standardiser | None = None  # None when the features keep their units

    def apply(self, rows: Ints, dtype: DTypeLike = np.float64) -> Floats:
        """A copy of the rows. They lose precision only once they are standardised."""
        values = self.features.take(rows, axis=0)
        if self.columns is not None:
            values = values.take(self.columns, axis=1)
        if self.fill is not None:
            values = values.astype(np.promote_types(values.dtype, dtype), copy=False)
            np.copyto(values, self.fill, where=np.isnan(values))
        return self.scaled(values, dtype)

    def scaled(self, values: Floats, dtype: DTypeLike) -> Floats:
        """Of rows with no gap, which it may overwrite."""
        values = values.astype(np.promote_types(values.dtype, dtype), copy=False)
        if self.standardiser is not None:
            values = self.standardiser.apply(values)
        return values.astype(dtype, copy=False)


def prepare(
    dataset: Dataset,
    train: Ints,
    scale: bool,
    columns: Ints | None = None,
    dtype: DTypeLike = np.float64,
) -> tuple[Preparation, Floats]:
    """With the training rows, prepared."""
    features = dataset.features
    assert features is not None
    used = np.arange(features.shape[1]) if columns is None else columns
    gaps = dataset.incomplete_features[used]
    fill = None
    if gaps.any():
        fill = np.zeros(len(used))
        fill[gaps] = [_median(features[train, column]) for column in used[gaps]]
    imputing = Preparation(features, columns, fill)
    if not scale:
        return imputing, imputing.apply(train, dtype)
    values = imputing.apply(train, features.dtype)
    found = replace(imputing, standardiser=Standardiser.of(values))
    # Medians are held in double precision, which the rows in hand may have lost.
    return found, found.scaled(values, dtype) if fill is None else found.apply(train, dtype)


def _median(values: Floats) -> float:
    """A column with nothing to go by becomes a constant, which no model learns from."""
    known = values[~np.isnan(values)].astype(np.float64)
    return float(np.median(known)) if len(known) else 0.0


def resample(weights: Floats) -> Ints:
    """Rows copied in proportion to their weights, for a model that takes none."""
    running = np.cumsum(weights)
    steps = (np.arange(len(weights)) + 0.5) * running[-1] / len(weights)
    return np.asarray(np.searchsorted(running, steps))
