"""Limits for the difference between two estimates."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from audit_core.arrays import Floats
from audit_core.stats.intervals import Estimate


@dataclass(frozen=True, eq=False)
class Contrast:
    first: Estimate
    second: Estimate
    correlation: Any = 0.0

    @property
    def difference(self) -> Any:
        return self.first.value - self.second.value

    def limits(self, level: float | Floats, factor: float = 1.0) -> tuple[Any, Any]:
        """Of first − factor · second."""
        first = (self.first.value, *self.first.limits(level))
        second = (self.second.value, *self.second.limits(level))
        return mover(first, [factor * side for side in second], self.correlation)


def mover(first: Sequence[Any], second: Sequence[Any], correlation: Any = 0.0) -> tuple[Any, Any]:
    """Limits of first − second, each a value with its lower and upper limit.

    MOVER (Zou and Donner) keeps each side's skew.
    """
    (a, a_low, a_high), (b, b_low, b_high) = first, second

    def reach(one: Any, other: Any) -> Any:
        return np.sqrt(np.maximum(one**2 + other**2 - 2 * correlation * one * other, 0))

    return a - b - reach(a - a_low, b_high - b), a - b + reach(a_high - a, b - b_low)
