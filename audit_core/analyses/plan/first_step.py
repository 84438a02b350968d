"""The people whom the plan's answer asks for, so that its first chart shows the same numbers."""

from collections.abc import Mapping

import pandas as pd

from audit_core.analyses.plan.plan_findings import most_telling, thinnest_first
from audit_core.group import Group


def to_settle(verdicts: pd.DataFrame, people: Mapping[Group, int]) -> pd.DataFrame:
    """Both sides of the one verdict that the answer names."""
    top = most_telling(verdicts)
    group, against = top["group"], top["against"]
    rest = sum(n for g, n in people.items() if g.attribute == group.attribute and g != group)
    other = (against.name, people[against]) if against else ("everyone else", rest)
    return _steps([(group.name, people[group], top["collect"]), (*other, top["collect_against"])])


def to_fill(more: Mapping[Group, int], people: Mapping[Group, int]) -> pd.DataFrame:
    """Single groups, then crossings in the order that the answer recommends."""
    single = sorted((group for group in more if len(group) == 1), key=lambda group: -more[group])
    order = [*single, *thinnest_first(more, people)]
    return _steps([(group.name, people.get(group, 0), more[group]) for group in order])


def to_add(more: Mapping[Group, int], people: Mapping[Group, int]) -> pd.DataFrame:
    order = sorted(more, key=lambda group: -more[group])
    return _steps([(group.name, people.get(group, 0), more[group]) for group in order])


def _steps(lines: list[tuple[str, int, int]]) -> pd.DataFrame:
    needed = [line for line in lines if line[2]]
    return pd.DataFrame(needed, columns=["whom", "people", "collect"])
