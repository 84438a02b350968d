"""Limits for the difference between two estimates."""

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
        """Of first − factor · second, by MOVER (Zou and Donner), which keeps each side's skew."""
        a, b = self.first.value, self.second.value
        (a_low, a_high), (b_low, b_high) = self.first.limits(level), self.second.limits(level)
        centre = a - factor * b
        return (
            centre - self._reach(a - a_low, factor * (b_high - b)),
            centre + self._reach(a_high - a, factor * (b - b_low)),
        )

    def _reach(self, one: Any, other: Any) -> Any:
        return np.sqrt(np.maximum(one**2 + other**2 - 2 * self.correlation * one * other, 0))
