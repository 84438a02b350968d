"""How many people to recruit, so that enough of them bring the trials that a verdict needs."""

from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np

from audit_core.arrays import Floats, Numbers
from audit_core.group import Group


def recruits(needed: Floats, counted: Numbers, present: Numbers) -> Floats:
    """From the people that a verdict needs in all, those it has, and those in the data.

    A verdict counts only people with its kind of trial, such as those tested who have a positive
    label. The recruits are scaled up to bring that many.
    """
    for_each_counted = np.maximum(present / np.maximum(counted, 1), 1)
    return np.asarray(np.ceil(np.round(np.maximum(needed - counted, 0) * for_each_counted, 9)))


def side_headcounts(
    groups: Sequence[Group], against: Sequence[Group | None], people: Mapping[Group, int]
) -> Numbers:
    """Sides × comparisons; a group is against everyone else where `against` is None."""
    totals: Counter[tuple[str, ...]] = Counter()
    for group, count in people.items():
        totals[tuple(group)] += count
    own = [people[group] for group in groups]
    others = [
        people[other] if other else totals[tuple(group)] - count
        for group, other, count in zip(groups, against, own, strict=True)
    ]
    return np.array([own, others])
