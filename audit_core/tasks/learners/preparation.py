"""Median imputation and standardising, learnt from the training rows alone."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from audit_core.arrays import Floats, Ints
from audit_core.data.dataset import Dataset

_ORIGIN_ROWS = 9
_FAINTEST_SQUARE = 1e-30  # that single precision still holds with all its digits
# A block stays in the processor's cache, and is large enough that threads seldom queue for the GIL.
_BLOCK_VALUES = 262_144


@dataclass(frozen=True, eq=False)
class Preparation:
    features: Floats
    columns: Ints | None
    fill: Floats | None  # None when nothing is missing
    centre: Floats | None = None  # None when the features keep their units
    scale: Floats | None = None

    def apply(self, rows: Ints, dtype: type[np.floating[Any]] = np.float64) -> Floats:
        width = self.features.shape[1] if self.columns is None else len(self.columns)
        prepared = np.empty((len(rows), width), dtype=dtype)
        working = np.promote_types(self.features.dtype, dtype)
        for place, block in self.blocks(rows, working):
            if self.centre is None or self.scale is None:
                prepared[place] = block
            else:
                block -= self.centre.astype(working, copy=False)
                np.divide(block, self.scale.astype(working, copy=False), out=prepared[place])
        return prepared

    def blocks(self, rows: Ints, dtype: DTypeLike = np.float64) -> Iterator[tuple[slice, Floats]]:
        """Imputed copies of the rows, a few at a time."""
        step = max(16, _BLOCK_VALUES // self.features.shape[1])
        for start in range(0, len(rows), step):
            place = slice(start, start + step)
            block = self.features.take(rows[place], axis=0)
            if self.columns is not None:
                block = block[:, self.columns]
            block = block.astype(dtype, copy=False)
            if self.fill is not None:
                np.copyto(block, self.fill, where=np.isnan(block))
            yield place, block


def prepare(
    dataset: Dataset,
    train: Ints,
    scale: bool,
    columns: Ints | None = None,
    dtype: type[np.floating[Any]] = np.float64,
) -> Preparation:
    """`dtype` is the precision that the model will work in."""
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
        return imputing

    # Sums about a typical value lose no digits, and are exactly zero for a constant column.
    working = np.promote_types(features.dtype, dtype)
    some = imputing.apply(train[:: 1 + len(train) // _ORIGIN_ROWS], working.type)
    origin = np.sort(some, axis=0)[len(some) // 2]
    total, squares = np.zeros(len(used)), np.zeros(len(used))
    with np.errstate(over="ignore", invalid="ignore"):
        for _, block in imputing.blocks(train, working):
            block -= origin
            total += np.ones(len(block), working) @ block
            squares += np.einsum("ij,ij->j", block, block)
    out_of_range = np.isinf(squares) | ((total != 0) & (squares < _FAINTEST_SQUARE * len(train)))
    if working == np.float32 and out_of_range.any():
        return prepare(dataset, train, scale, columns, np.float64)
    shift = total / len(train)
    spread = np.sqrt(np.maximum(squares / len(train) - shift**2, 0))
    return Preparation(features, columns, fill, origin + shift, np.where(spread > 0, spread, 1.0))


def _median(values: Floats) -> float:
    """A column with nothing to go by becomes a constant, which no model learns from."""
    known = values[~np.isnan(values)].astype(np.float64)
    return float(np.median(known)) if len(known) else 0.0


def resample(weights: Floats) -> Ints:
    """Rows copied in proportion to their weights, for a model that takes none."""
    running = np.cumsum(weights)
    steps = (np.arange(len(weights)) + 0.5) * running[-1] / len(weights)
    return np.asarray(np.searchsorted(running, steps))
