"""Match scores: their direction and tie rule, the ROC, and the rules that choose a threshold.

Past `Direction`, every score is a similarity. A similarity at or above the threshold is a match,
and ties are never split.
"""

import math
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

import numpy as np

from audit_core.arrays import Floats, Numbers
from audit_core.config import AuditConfig


@dataclass(frozen=True)
class Direction:
    """Between the user's units and similarities. Negation loses no digit and splits no tie."""

    distance: bool

    def similarity[Score: (float, Floats)](self, score: Score) -> Score:
        return 0.0 - score if self.distance else score

    def shown[Score: (float, Floats)](self, similarity: Score) -> Score:
        return self.similarity(similarity)


@dataclass(frozen=True)
class CostWeights:
    """The expected cost of a trial is `fmr` × FMR + `fnmr` × FNMR; it is not normalised."""

    fmr: float
    fnmr: float

    @classmethod
    def of(cls, config: AuditConfig) -> CostWeights:
        return cls(
            config.false_accept_cost * (1 - config.genuine_prior),
            config.false_reject_cost * config.genuine_prior,
        )


@dataclass(frozen=True, eq=False)
class SortedScores:
    """Similarities in rising order. `weight` is the number of trials that each stands for."""

    values: Floats
    weight: Floats | None = None

    @classmethod
    def of(cls, scores: Floats) -> SortedScores:
        return cls(np.sort(scores))

    @cached_property
    def _before(self) -> Floats | None:
        if self.weight is None:
            return None
        before = np.zeros(len(self.weight) + 1)
        np.cumsum(self.weight, out=before[1:])
        return before

    @property
    def trials(self) -> float:
        return len(self.values) if self._before is None else float(self._before[-1])

    def rejected(self, threshold: float | Floats) -> Numbers:
        position = self.values.searchsorted(threshold, side="left")
        return np.asarray(position if self._before is None else self._before[position])

    def accepted(self, threshold: float | Floats) -> Numbers:
        return np.asarray(self.trials - self.rejected(threshold))

    def lowest_above(self, score: float) -> float:
        place = self.values.searchsorted(score, side="right")
        return float(self.values[place]) if place < len(self.values) else math.inf

    def quantiles(self, shares: Floats) -> Floats:
        """Observed scores with about those shares of the trials below them."""
        counts = shares * self.trials
        position = counts if self._before is None else np.searchsorted(self._before[1:], counts)
        return self.values[np.minimum(position.astype(np.intp), len(self.values) - 1)]


@dataclass(frozen=True)
class Optimum:
    value: float
    threshold: float


@dataclass(frozen=True, eq=False)
class Roc:
    """Both sides hold at least one score."""

    genuine: SortedScores
    impostor: SortedScores

    def fmr(self, threshold: float | Floats) -> Floats:
        return np.asarray(self.impostor.accepted(threshold) / self.impostor.trials)

    def fnmr(self, threshold: float | Floats) -> Floats:
        return np.asarray(self.genuine.rejected(threshold) / self.genuine.trials)

    def equal_error(self) -> Optimum:
        """Where the linearly interpolated ROC crosses FMR = FNMR."""

        def first_crossed(scores: Floats) -> int:
            above = np.nextafter(scores, np.inf)
            return int(np.count_nonzero(self.fnmr(above) < self.fmr(above)))

        # The FNMR moves only at a genuine score, so the crossing is on or before such a step.
        # It is narrowed down to one stretch of them, and then found within that.
        scores = self.genuine.values
        stretch = math.isqrt(len(scores))
        start = stretch * first_crossed(scores[stretch - 1 :: stretch])
        score = float(scores[start + first_crossed(scores[start : start + stretch])])
        step = np.array([score, just_above(score)])
        return Optimum(crossing(self.fmr(step), self.fnmr(step)), score)

    def least_cost(self, weights: CostWeights) -> Optimum:
        """At the lowest such threshold; it is infinite when rejecting everybody costs least."""
        # The best threshold is a genuine score. Between two marks, the cost is at least that of
        # the lower one's FNMR with the higher one's FMR, which rules most stretches out.
        scores = self.genuine.values
        stretch = math.isqrt(len(scores)) // 2 + 1
        marks = np.append(scores[::stretch], np.inf)
        matches, misses = weights.fmr * self.fmr(marks), weights.fnmr * self.fnmr(marks)
        hopeful = np.flatnonzero(matches[1:] + misses[:-1] <= np.min(matches + misses))
        candidates = np.append(scores[hopeful[0] * stretch : (hopeful[-1] + 1) * stretch], np.inf)
        cost = weights.fmr * self.fmr(candidates) + weights.fnmr * self.fnmr(candidates)
        best = int(np.argmin(cost))
        return Optimum(float(cost[best]), float(candidates[best]))


def just_above(score: float) -> float:
    """The lowest threshold that rejects this score."""
    return math.nextafter(score, math.inf)


def crossing(fmr: Floats, fnmr: Floats) -> float:
    """Where two rates, given at rising thresholds and joined by straight lines, are equal."""
    lead = fnmr - fmr
    if lead[0] >= 0:
        return float(fnmr[0])
    if lead[-1] < 0:
        return float(fmr[-1])
    after = int(np.argmax(lead >= 0))
    share = lead[after - 1] / (lead[after - 1] - lead[after])
    return float(fnmr[after - 1] + share * (fnmr[after] - fnmr[after - 1]))


def allowed_errors(target: float, trials: int) -> int:
    """The most errors whose rate does not exceed the target, read as the decimal that was typed."""
    return math.floor(Fraction(repr(float(target))) * trials)


def threshold_over(barred: float, lowest_above: float) -> float:
    """The next observed score above the highest that must be rejected, if there is one."""
    return lowest_above if math.isfinite(lowest_above) else just_above(barred)


def target_threshold(genuine: SortedScores, impostor: SortedScores, target: float) -> float:
    """The lowest observed score whose share of accepted impostors does not exceed the target.

    When even the highest score exceeds it, the threshold lies just above them all.
    """
    barred = float(impostor.values[-1 - allowed_errors(target, len(impostor.values))])
    return threshold_over(barred, min(side.lowest_above(barred) for side in (genuine, impostor)))


def rejecting_threshold(genuine: SortedScores, rate: float) -> float:
    """The highest of these scores at which the share rejected does not exceed the rate."""
    return float(genuine.values[allowed_errors(rate, len(genuine.values))])
