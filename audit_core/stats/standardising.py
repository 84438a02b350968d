"""Columns put on one scale: for the models, the matchers and the analyses of features alike."""

from dataclasses import dataclass

import numpy as np

from audit_core.arrays import Bools, Floats

_BLOCK_VALUES = 32_768  # summed at a time in double precision, which stay in the processor's cache
_FIRST_ROWS = 100
_ROUNDING = 1e-12


@dataclass(frozen=True, eq=False)
class Standardiser:
    mean: Floats
    spread: Floats  # the standard deviation, or 1 for a constant column

    @classmethod
    def of(cls, values: Floats) -> Standardiser:
        """Missing values are passed over."""
        # Sums about an observed value lose no digits, and are exactly zero for a constant column.
        origin = np.fmin.reduce(values[:_FIRST_ROWS]).astype(np.float64)
        if np.isnan(origin).any():
            origin = np.fmin.reduce(values).astype(np.float64)
        known = np.full(len(origin), len(values))
        total, squares = np.zeros((2, len(origin)))
        with np.errstate(over="ignore", invalid="ignore"):
            for block in np.array_split(
                values, 1 + min(values.size // _BLOCK_VALUES, len(values) // 16)
            ):
                shifted = block - origin
                sums = shifted.sum(axis=0)
                if np.isnan(sums).any():
                    known -= np.isnan(shifted).sum(axis=0)
                    sums = np.nan_to_num(shifted, copy=False).sum(axis=0)
                total += sums
                squares += np.einsum("ij,ij->j", shifted, shifted)
            mean = origin + total / known
            variance = squares / known - (total / known) ** 2
        return cls(mean, np.sqrt(dividing_variance(mean, variance)))

    def select(self, columns: Bools) -> Standardiser:
        return Standardiser(self.mean[columns], self.spread[columns])

    def apply(self, values: Floats) -> Floats:
        """Overwrites `values`, and keeps their precision."""
        values -= self.mean.astype(values.dtype)
        values /= self.spread.astype(values.dtype)
        return values


def dividing_variance(mean: Floats, variance: Floats) -> Floats:
    """1 for a column that varies by rounding at most, which scaling would turn into a feature."""
    return np.where(variance > (_ROUNDING * mean) ** 2, variance, 1.0)
