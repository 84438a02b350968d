"""How many people would settle an inconclusive comparison."""

from typing import Any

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


def people_needed(contrast: Contrast, level: Floats, tolerance: Tolerance) -> tuple[Floats, Floats]:
    """The people each side needs in all, with today's rows a person; NaN where it is unknowable.

    It is the smallest collection after which a verdict, of either kind, has the promised chance,
    averaged over the true differences that today's data leaves open.
    """
    relative = tolerance.margin is None
    bound = np.log(tolerance.ratio) if tolerance.margin is None else tolerance.margin
    with np.errstate(all="ignore"):
        a, a_noise, a_people = _side(contrast.first, relative)
        b, b_noise, b_people = _side(contrast.second, relative)
        # A side too small to show its own noise borrows the other's.
        a_noise = np.where((a_people >= FEWEST_PEOPLE) & (a_noise > 0), a_noise, b_noise)
        b_noise = np.where((b_people >= FEWEST_PEOPLE) & (b_noise > 0), b_noise, a_noise)
        # Neyman allocation: people go to the sides in proportion to their noise.
        largest = np.maximum(a_noise, b_noise)
        a_final = np.maximum(np.ceil(_SIZES * np.sqrt(a_noise / largest)), a_people)
        b_final = np.maximum(np.ceil(_SIZES * np.sqrt(b_noise / largest)), b_people)
        overlap = 1 - np.reshape(contrast.correlation, (-1, 1))
        now = (a_noise / a_people + b_noise / b_people) * overlap
        final = (a_noise / a_final + b_noise / b_final) * overlap
        chance = _chance_of_verdict(a - b, now, final, bound, np.reshape(level, (-1, 1)))

    # With under a tenth more evidence, the approximation is too coarse to promise anything.
    enough = (chance >= PROMISE) & (final <= now / 1.1)
    first = enough.argmax(axis=1)[:, None]
    a_needed, b_needed = (
        np.where(enough.any(axis=1), np.take_along_axis(sizes, first, axis=1)[:, 0], np.nan)
        for sizes in (a_final, b_final)
    )
    return np.maximum(a_needed, FEWEST_PEOPLE), np.maximum(b_needed, FEWEST_PEOPLE)


def _side(estimate: Estimate, relative: bool) -> tuple[Floats, ...]:
    """Its value (the logarithm, if relative), the variance that one person brings, its people."""
    value, variance = estimate.value, estimate.variance
    if estimate.shape == "beta":
        value = (value * estimate.size + 0.5) / (estimate.size + 1)
        variance = value * (1 - value) / estimate.size
    if relative:
        value, variance = np.log(value), variance / value**2
    parts = value, variance * estimate.people, estimate.people
    return tuple(np.reshape(part, (-1, 1)) for part in parts)


def _chance_of_verdict(seen: Any, now: Any, final: Any, bound: float, level: Any) -> Any:
    trust = 1 / (1 + now / (_PRIOR_TOLERANCES * bound) ** 2)
    fresh = 1 - final / now  # the new people's share of the final evidence
    centre = seen + fresh * (trust - 1) * seen
    scatter = np.sqrt(fresh**2 * trust * now + fresh * final)

    def inside(reach: Any) -> Any:
        return ndtr((reach - centre) / scatter) - ndtr((-reach - centre) / scatter)

    gap_from = np.maximum(bound, ndtri((1 + level) / 2) * np.sqrt(final))
    clear_to = np.maximum(0, bound - ndtri((1 + EQUIVALENCE_LEVEL) / 2) * np.sqrt(final))
    return 1 - inside(gap_from) + inside(clear_to)
