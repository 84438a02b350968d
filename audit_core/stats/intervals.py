"""Estimates and intervals for rates and means, with the person as the unit of evidence."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal, Self

import numpy as np
from scipy.special import betaincinv, ndtri, stdtrit

from audit_core.arrays import Floats, Ints, Numbers

# Intervals of anything but a rate are only approximate with fewer people.
ENOUGH_FOR_MEANS = 30
# Residuals this small, relative to the outcomes, are rounding and not spread.
_ROUNDING = 1e-24


@dataclass(frozen=True)
class PairSums:
    """Sums over pairs of people, each with e errors in n trials.

    A caller that knows only Σn² may leave the other two out: the variance is then the jackknife's,
    which is nearly always the larger term.
    """

    trials_squared: float  # Σn²
    errors_squared: float | None = None  # Σe²
    product: float = 0.0  # Σe·n

    def sandwich(self, rate: Any, person_spread: Any) -> Any:
        """The sum over people holds each pair's own squared residual twice: take it out once."""
        if self.errors_squared is None:
            return person_spread / 2
        own = self.errors_squared - 2 * rate * self.product + rate**2 * self.trials_squared
        return np.maximum(person_spread - own, own)


@dataclass(frozen=True, eq=False)
class Tally:
    """Each person's summed outcome and number of trials. People are on the last axis.

    With `pairs`, a trial involves two people and is in the sums of both.
    """

    outcome: Numbers
    count: Numbers
    copies: Numbers | None = None  # how many people have this same tally
    pairs: PairSums | None = None
    who: Ints | None = None  # identifies each entry, to find the people that two tallies share
    independent: float | None = None  # of weighted trials, how many plain ones they are worth

    def total(self, values: Numbers) -> Any:
        return values.sum(axis=-1, dtype=float) if self.copies is None else values @ self.copies

    @cached_property
    def people(self) -> float:
        return float(self.total(self.count > 0))

    @cached_property
    def errors(self) -> Any:
        return self.total(self.outcome) / (2 if self.pairs else 1)

    @cached_property
    def trials(self) -> float:
        return float(self.total(self.count)) / (2 if self.pairs else 1)


@dataclass(frozen=True, eq=False)
class Estimate:
    """A value and what sets its limits; the fields are numbers, or arrays of one shape."""

    value: Any
    variance: Any
    freedom: Any  # degrees of freedom; infinite where the binomial holds exactly
    people: Any
    size: Any  # of a rate, the effective number of trials
    shape: Literal["beta", "log", "plain"]

    @classmethod
    def stack(cls, estimates: Sequence[Self]) -> Self:
        fields = [(e.value, e.variance, e.freedom, e.people, e.size) for e in estimates]
        value, variance, freedom, people, size = np.array(fields, dtype=float).T
        return cls(value, variance, freedom, people, size, estimates[0].shape)

    def effective_size(self, level: float | Floats = 0.95) -> Any:
        """Of a rate: `size`, shrunk for the doubt in its variance."""
        tail = (1 - level) / 2
        return self.size * (ndtri(tail) / stdtrit(self.freedom, tail)) ** 2

    def limits(self, level: float | Floats = 0.95) -> tuple[Any, Any]:
        tail = (1 - level) / 2
        with np.errstate(all="ignore"):
            if self.shape == "beta":
                return _clopper_pearson(self.value, self.effective_size(level), tail)
            reach = -stdtrit(self.freedom, tail) * np.sqrt(self.variance)
            if self.shape == "plain":
                return self.value - reach, self.value + reach
            # A mean of zeros gives no scale, and so no upper limit.
            factor = np.exp(reach / self.value)
            high = self.value * factor
            low = np.where(self.value == 0, 0.0, self.value / factor)
            return low[()], np.where(np.isfinite(high), high, np.nan)[()]


def rate_estimate(tally: Tally) -> Estimate:
    """Korn and Graubard's interval: Clopper–Pearson on the effective number of trials."""
    estimate = share_estimate(tally)
    if tally.pairs is None and tally.independent is None and tally.count.max(initial=0) == 1:
        plain = np.ones_like(estimate.value)
        size = tally.trials if estimate.people > 1 else 0.0
        return replace(estimate, size=size * plain, freedom=np.inf * plain)
    return replace(estimate, size=np.minimum(estimate.size, tally.independent or tally.trials))


def share_estimate(tally: Tally) -> Estimate:
    """A mean of values in [0, 1], which may be far surer than a rate on as many trials."""
    mean = mean_estimate(tally)
    value = np.clip(mean.value, 0, 1)
    squares = tally.pairs.trials_squared if tally.pairs else tally.total(tally.count**2.0)
    with np.errstate(all="ignore"):
        # Without spread the data says nothing of how errors cluster: assume they do so fully.
        cautious = np.float64(tally.trials) ** 2 / squares
        size = np.where(mean.variance > 0, value * (1 - value) / mean.variance, cautious)
    size = np.where(np.isnan(mean.variance), 0.0, size)
    freedom = np.where(mean.variance > 0, mean.freedom, np.inf)
    return Estimate(value, mean.variance, freedom[()], mean.people, size[()], "beta")


def mean_estimate(tally: Tally, log: bool = False) -> Estimate:
    """A t interval; on the log scale for skewed values that are never negative."""
    people, trials = tally.people, tally.trials
    shape: Literal["log", "plain"] = "log" if log else "plain"
    undefined = np.full(tally.outcome.shape[:-1], np.nan)[()]
    if trials == 0:
        return Estimate(undefined, undefined, undefined, people, undefined, shape)
    value = tally.errors / trials
    if tally.count.max() >= trials:  # every trial involves one same person
        return Estimate(value, undefined, undefined, people, undefined, shape)

    # In place, since a sweep brings a matrix of thresholds × people.
    squared = np.multiply.outer(value, tally.count)
    squared -= tally.outcome
    squared *= squared
    spread = tally.total(squared)
    sandwich = spread if tally.pairs is None else tally.pairs.sandwich(value, spread)
    weight = (1 if tally.copies is None else tally.copies) / (trials - tally.count) ** 2
    jackknife = (people - 1) / people * (squared @ weight)
    variance = np.maximum(sandwich / trials**2, jackknife)
    with np.errstate(all="ignore"):
        # Fewer degrees of freedom when a few people hold the errors.
        freedom = np.fmin(people - 1, 2 * spread**2 / tally.total(np.square(squared, out=squared)))
    variance = np.where(spread <= _ROUNDING * tally.errors**2, 0.0, variance)
    return Estimate(value, variance[()], freedom, people, undefined, shape)


def no_steadier_than(small: Estimate, large: Estimate) -> Estimate:
    """A few skewed values often look steadier than they are, so they borrow the others' spread."""
    if not 1 < small.people < min(ENOUGH_FOR_MEANS, large.people) or not large.variance > 0:
        return small
    borrowed = large.variance * large.people / small.people
    if small.shape == "log":
        borrowed *= (small.value / large.value) ** 2
    size = np.fmin(small.size, large.size * small.people / large.people)
    return replace(small, variance=np.maximum(small.variance, borrowed), size=size)


def correlation(first: Tally, second: Tally, cautious: bool) -> float:
    """The jackknife correlation of two estimates that rest on some of the same people.

    Counts of rare errors can agree by luck, so for them `cautious` halves the part of the person
    who agrees most, much as Newcombe corrects the φ of a paired table for continuity.
    """
    assert first.who is not None and second.who is not None
    _, here, there = np.intersect1d(first.who, second.who, assume_unique=True, return_indices=True)
    if len(here) == 0:
        return 0.0
    with np.errstate(all="ignore"):
        pull, other_pull = _jackknife_pull(first), _jackknife_pull(second)
        products = pull[here] * other_pull[there]
        covariance = products.sum() if first.copies is None else products @ first.copies[here]
        if cautious and covariance > 0:
            covariance = max(covariance - products.max() / 2, 0.0)
        found = covariance / np.sqrt(first.total(pull**2) * second.total(other_pull**2))
    return float(np.clip(found, -1, 1)) if np.isfinite(found) else 0.0


def _jackknife_pull(tally: Tally) -> Numbers:
    """How far the estimate falls when each person is left out."""
    trials = np.float64(tally.trials)
    return np.asarray(
        (tally.outcome - tally.errors / trials * tally.count) / (trials - tally.count)
    )


def _clopper_pearson(rate: Any, size: Any, tail: Any) -> tuple[Any, Any]:
    errors, correct = rate * size, (1 - rate) * size
    low = np.where(errors > 0, betaincinv(errors, correct + 1, tail), 0.0)
    high = np.where(correct > 0, betaincinv(errors + 1, correct, 1 - tail), 1.0)
    return np.where(np.isnan(rate), np.nan, low)[()], np.where(np.isnan(rate), np.nan, high)[()]
