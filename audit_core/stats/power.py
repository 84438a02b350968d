"""How many people would settle an inconclusive comparison."""

from typing import Any, NamedTuple

import numpy as np
from scipy.special import ndtr, ndtri

from audit_core.arrays import Floats
from audit_core.stats.differences import Contrast
from audit_core.stats.intervals import Estimate
from audit_core.stats.verdicts import EQUIVALENCE_LEVEL, FEWEST_PEOPLE, Tolerance

PROMISE = 0.8  # the chance that collecting the people asked for gives a verdict
# Before the data, a true difference is taken to be within about this many tolerances of none.
# Without that doubt, a small group's wild estimate would promise a verdict far too cheaply.
_PRIOR_TOLERANCES = 2.5
_SIZES = np.geomspace(FEWEST_PEOPLE, 1e7, 300)
_BORROWED_FREEDOM = 6  # the weight of the other side's noise in a side's own


class _Side(NamedTuple):
    """Columns, with a row for each comparison."""

    value: Floats  # its logarithm, where the tolerance is a ratio
    noise: Floats  # the variance that one person brings
    people: Floats
    freedom: Floats


def people_needed(contrast: Contrast, level: Floats, tolerance: Tolerance) -> tuple[Floats, Floats]:
    """The people each side needs in all, with today's rows a person; NaN where it is unknowable.

    It is the smallest collection after which a verdict, of either kind, has the promised chance,
    averaged over the true differences that today's data leaves open.
    """
    relative = tolerance.margin is None
    bound = np.log(tolerance.ratio) if tolerance.margin is None else tolerance.margin
    with np.errstate(all="ignore"):
        a, b = _side(contrast.first, relative), _side(contrast.second, relative)
        a_noise, b_noise = _expected_noise(a, b), _expected_noise(b, a)
        # Neyman allocation: people go to the sides in proportion to their noise.
        largest = np.maximum(a_noise, b_noise)
        a_final = np.maximum(np.ceil(_SIZES * np.sqrt(a_noise / largest)), a.people)
        b_final = np.maximum(np.ceil(_SIZES * np.sqrt(b_noise / largest)), b.people)
        overlap = 1 - np.reshape(contrast.correlation, (-1, 1))
        now = (a_noise / a.people + b_noise / b.people) * overlap
        a_part, b_part = a_noise / a_final * overlap, b_noise / b_final * overlap
        final = a_part + b_part

        def reach(confidence: Any) -> Any:
            z = ndtri((1 + confidence) / 2)
            a_t = _student(z, a.freedom * a_final / a.people)
            b_t = _student(z, b.freedom * b_final / b.people)
            # Exact limits of a rate lie about half an error further out than normal ones.
            exact = final / 2 if contrast.first.shape == "beta" else 0
            return np.sqrt(a_t**2 * a_part + b_t**2 * b_part) + exact

        gap_from = np.maximum(bound, reach(np.reshape(level, (-1, 1))))
        clear_to = np.maximum(0, bound - reach(EQUIVALENCE_LEVEL))
        chance = _chance_of_verdict(a.value - b.value, now, final, bound, gap_from, clear_to)

    # With under a tenth more evidence, the approximation is too coarse to promise anything.
    enough = (chance >= PROMISE) & (final <= now / 1.1)
    first = enough.argmax(axis=1)[:, None]
    a_needed, b_needed = (
        np.where(enough.any(axis=1), np.take_along_axis(sizes, first, axis=1)[:, 0], np.nan)
        for sizes in (a_final, b_final)
    )
    return np.maximum(a_needed, FEWEST_PEOPLE), np.maximum(b_needed, FEWEST_PEOPLE)


def _side(estimate: Estimate, relative: bool) -> _Side:
    value, variance = estimate.value, estimate.variance
    if estimate.shape == "beta":
        value = (value * estimate.size + 0.5) / (estimate.size + 1)
        variance = value * (1 - value) / estimate.size
    if relative:
        value, variance = np.log(value), variance / value**2
    freedom = np.maximum(np.fmin(estimate.freedom, estimate.people - 1), 1)
    parts = value, variance * estimate.people, estimate.people, freedom
    return _Side(*(np.reshape(part, (-1, 1)) for part in parts))


def _expected_noise(side: _Side, other: _Side) -> Any:
    """The noise that new people are likely to show, which a small side tends to understate."""

    def shown(each: _Side) -> Any:
        return (each.people >= FEWEST_PEOPLE) & (each.noise > 0)

    own = np.where(shown(side), side.noise, other.noise)
    borrowed = np.where(shown(other), np.maximum(other.noise, own), own)
    pooled = side.freedom + _BORROWED_FREEDOM
    # The mean of a scaled inverse χ² distribution.
    return (side.freedom * own + _BORROWED_FREEDOM * borrowed) / (pooled - 2)


def _student(z: Any, freedom: Any) -> Any:
    """The t quantile that matches a normal one, by Wallace's approximation."""
    return np.sqrt(freedom * np.expm1((z * (8 * freedom + 3) / (8 * freedom + 1)) ** 2 / freedom))


def _chance_of_verdict(
    seen: Any, now: Any, final: Any, bound: float, gap_from: Any, clear_to: Any
) -> Any:
    trust = 1 / (1 + now / (_PRIOR_TOLERANCES * bound) ** 2)
    fresh = 1 - final / now  # the new people's share of the final evidence
    centre = seen + fresh * (trust - 1) * seen
    scatter = np.sqrt(fresh**2 * trust * now + fresh * final)

    def inside(reach: Any) -> Any:
        return ndtr((reach - centre) / scatter) - ndtr((-reach - centre) / scatter)

    return 1 - inside(gap_from) + inside(clear_to)
