"""How many people to recruit, so that enough of them bring the trials that a verdict needs."""

from collections import Counter
from collections.abc import Mapping

import numpy as np
import pandas as pd

from audit_core.arrays import Floats
from audit_core.group import Group


def with_recruits(gaps: pd.DataFrame, people: Mapping[Group, int]) -> pd.DataFrame:
    """`collect` and `collect_against`, in place of the people that each side needs in all.

    A verdict counts only people with its kind of trial, such as those tested who have a positive
    label. The recruits are scaled up to bring that many.
    """
    totals: Counter[str] = Counter()
    for group, count in people.items():
        totals[group.attribute] += count
    own = [people[group] for group in gaps["group"]]
    others = [
        people[against] if against else totals[group.attribute] - people[group]
        for group, against in zip(gaps["group"], gaps["against"], strict=True)
    ]

    def recruits(side: str, present: list[int]) -> Floats:
        counted, needed = gaps[[f"{side}people", f"{side}people_needed"]].to_numpy(dtype=float).T
        for_each_counted = np.maximum(present / np.maximum(counted, 1), 1)
        return np.asarray(np.ceil(np.round(np.maximum(needed - counted, 0) * for_each_counted, 9)))

    return gaps.drop(columns=["people_needed", "against_people_needed"]).assign(
        collect=recruits("", own), collect_against=recruits("against_", others)
    )
