"""The three verdicts, and the false-alarm budget that they share."""

from dataclasses import dataclass

import numpy as np

from audit_core.arrays import Bools, Floats, Numbers
from audit_core.stats.differences import Bounded, Contrast

GAP, WITHIN_TOLERANCE, INCONCLUSIVE = "gap", "within_tolerance", "inconclusive"
FEWEST_PEOPLE = 5
# Together 5%: the chance that an audit of equal groups raises any alarm.
SINGLE_BUDGET, INTERSECTION_BUDGET = 0.04, 0.01
# Two one-sided tests at 5%.
EQUIVALENCE_LEVEL = 0.90


@dataclass(frozen=True)
class Tolerance:
    """The difference that matters: a ratio of errors or, where set, an absolute margin."""

    ratio: float
    negligible: float = 0.0
    margin: float | None = None

    def overshoot(self, sides: Bounded) -> tuple[Floats, ...]:
        """Limits of how far the first side is above the upper bound, then above the lower one."""
        if self.margin is None:
            return (*sides.limits(self.ratio), *sides.limits(1 / self.ratio))
        low, high = sides.limits()
        return low - self.margin, high - self.margin, low + self.margin, high + self.margin

    def exceeded(self, a: Floats, b: Floats) -> Bools:
        if self.margin is None:
            return np.asarray((a > self.ratio * b) | (a < b / self.ratio))
        return np.asarray(abs(a - b) > self.margin)

    def too_small(self, a: Floats, b: Floats) -> Bools:
        return np.asarray((np.maximum(a, b) <= self.negligible) & (self.margin is None))


@dataclass(frozen=True, eq=False)
class Judgement:
    verdict: Numbers
    low: Floats  # simultaneous limits of the difference
    high: Floats
    differs: Bools  # some difference is proved, perhaps a small one
    beyond_tolerance: Bools  # it is proved to be larger than the tolerance


def judgeable(contrast: Contrast) -> Bools:
    """Whether a comparison can end in a verdict; the others spend none of the budget."""
    enough = np.minimum(contrast.first.people, contrast.second.people) >= FEWEST_PEOPLE
    return np.asarray(enough & np.isfinite(contrast.difference))


def judge(contrast: Contrast, level: Floats, tolerance: Tolerance, may_clear: bool) -> Judgement:
    """`level` is each comparison's simultaneous level."""
    eligible = judgeable(contrast)
    strict, loose = contrast.bounded(level), contrast.bounded(EQUIVALENCE_LEVEL)
    low, high = strict.limits()
    differs = eligible & ((low > 0) | (high < 0))
    a, b = contrast.first, contrast.second
    negligible = tolerance.too_small(loose.first[-1], loose.second[-1])
    gap = differs & tolerance.exceeded(a.value, b.value) & ~negligible

    _, over_upper, over_lower, _ = tolerance.overshoot(loose)
    cleared = eligible & may_clear & (((over_upper < 0) & (over_lower > 0)) | negligible)
    surely_over, _, _, surely_under = tolerance.overshoot(strict)
    beyond = gap & ((surely_over > 0) | (surely_under < 0))
    verdict = np.where(gap, GAP, np.where(cleared, WITHIN_TOLERANCE, INCONCLUSIVE))
    return Judgement(verdict, low, high, differs, beyond)
