"""People and rows in every group, and how even the groups are."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from audit_core.arrays import Bools, Ints
from audit_core.dataset.coding import find_value
from audit_core.dataset.column_groups import band_names
from audit_core.dataset.dataset import Dataset
from audit_core.dataset.grouping import Partition
from audit_core.group import MISSING, Group
from audit_core.io.cells import PLACEHOLDERS
from audit_core.results.blocks import Table
from audit_core.results.section import Evidence, Finding, Severity
from audit_core.results.wording import listed, number, people
from audit_core.stats.verdicts import FEWEST_PEOPLE
from audit_core.study import Study

# Below this many people, an interval is so wide that only a very large gap can show.
SMALL_GROUP = 30
_IMBALANCED = 1.5
_NO_ANSWER = frozenset((MISSING, *PLACEHOLDERS, "n/a", "unknown", "unspecified", "not stated"))


def recruitable(group: Group) -> bool:
    """A placeholder is no kind of person, so it is never short of people."""
    return not any(value.casefold() in _NO_ANSWER for value in group.values())


@dataclass(frozen=True, eq=False)
class Counts:
    """One entry for each group of a partition."""

    partition: Partition
    people: Ints
    rows: Ints

    @property
    def attribute(self) -> str:
        return self.partition.groups[0].attribute

    @property
    def known(self) -> Bools:
        return np.array([recruitable(group) for group in self.partition.groups])

    def by_value(self) -> dict[str, int]:
        """The people of a single attribute."""
        labels = [group.label for group in self.partition.groups]
        return dict(zip(labels, self.people.tolist(), strict=True))


def group_counts(study: Study) -> list[Counts]:
    """Of everyone, then of each attribute, then of each pair of them."""
    return study.shared("group counts", lambda: _count_groups(study.dataset))


def _count_groups(data: Dataset) -> list[Counts]:
    """A trial counts once in each group that either of its people is in."""
    census = data.census
    cell, other_cell, together = data.rows_by_cells
    counts = []
    for partition in data.grouping.partitions:
        size = len(partition.groups)
        first, second = partition.of_cell[cell], partition.of_cell[other_cell]
        rows = np.bincount(first, together, size)
        rows += np.bincount(second, together * (first != second), size)
        counts.append(Counts(partition, census.people_in(partition), rows.astype(np.intp)))
    return counts


def balance_evidence(data: Dataset, single: list[Counts]) -> Evidence:
    """The imbalance ratio and evenness of each attribute, and the groups too small to judge."""
    table = pd.DataFrame([_balance(counts) for counts in single if counts.known.any()])
    if table.empty:
        return Evidence("")
    findings = [
        finding
        for counts in single
        for finding in (*_imbalance(data, counts), *_small_groups(data, counts))
    ]
    if empty := [group.name for counts in single for group in empty_bands(data, counts)]:
        findings.append(Finding("empty_bands", "medium", f"Nobody is in {listed(empty)}.", 4.0))
    block = Table(
        title="How even the groups are",
        table="representation_balance",
        columns={
            "attribute": "text",
            "groups": "count",
            "largest": "text",
            "smallest": "text",
            "imbalance_ratio": "ratio",
            "evenness": "number",
        },
        caption=f"The imbalance ratio is the {data.unit} in the largest group over those in the "
        "smallest. Evenness (Shannon) is 1 for equal groups, and nears 0 as one takes over. "
        "Those with an empty cell or a placeholder are left out of both.",
        folded=False,
    )
    return Evidence("", findings, [block], {"representation_balance": table})


def _balance(counts: Counts) -> dict[str, object]:
    sizes = counts.people[counts.known]
    names = [group.label for group in counts.partition.groups if recruitable(group)]
    shares = sizes / sizes.sum()
    several = len(sizes) > 1
    return {
        "attribute": counts.attribute,
        "groups": len(sizes),
        "largest": names[sizes.argmax()],
        "smallest": names[sizes.argmin()],
        "imbalance_ratio": sizes.max() / sizes.min() if several else np.nan,
        "evenness": -np.sum(shares * np.log(shares)) / np.log(len(sizes)) if several else np.nan,
    }


def _imbalance(data: Dataset, counts: Counts) -> Iterator[Finding]:
    # Beside a population, equal groups are not the aim.
    if counts.attribute in data.populations or not counts.known.any():
        return
    known = np.flatnonzero(counts.known)
    order = known[np.argsort(counts.people[known], kind="stable")]
    least, most = counts.people[order[0]], counts.people[order[-1]]
    if most < _IMBALANCED * least or most - least < FEWEST_PEOPLE:
        return
    groups, even_share = counts.partition.groups, counts.people[known].mean()
    scarce = [index for index in order if counts.people[index] < even_share / 2]
    # Bands are as wide as somebody drew them, so their sizes say less.
    banded = bool(data.config.bins.get(counts.attribute))
    if banded and not scarce:
        return
    text = (
        f"The group {groups[order[0]].name} has {people(least, data.only_trials)}; the largest, "
        f"{groups[order[-1]].mention}, has {number(most / least)} times as many."
    )
    if len(scarce) > 1:
        text += f" {len(scarce)} groups have under half an equal share."
    severity: Severity = "medium" if scarce and not banded else "low"
    yield Finding("imbalance", severity, text, float(np.log(most / least)))


def empty_bands(data: Dataset, counts: Counts) -> list[Group]:
    """The bands that were asked for, and that nobody is in."""
    column = counts.attribute
    if not (edges := data.config.bins.get(column)):
        return []
    merged = [name for names in data.config.merge.get(column, {}).values() for name in names]
    used = [*counts.by_value(), *merged]
    return [Group({column: name}) for name in band_names(edges) if find_value(used, name) is None]


def _small_groups(data: Dataset, counts: Counts) -> Iterator[Finding]:
    def names(low: int, high: int) -> str:
        chosen = counts.known & (counts.people >= low) & (counts.people < high)
        order = sorted(np.flatnonzero(chosen), key=lambda index: counts.people[index])
        groups = counts.partition.groups
        sizes = {groups[i].mention: people(counts.people[i], data.only_trials) for i in order}
        return listed([f"{name} ({size})" for name, size in sizes.items()], 3)

    tiny, small = names(0, FEWEST_PEOPLE), names(FEWEST_PEOPLE, SMALL_GROUP)
    if tiny:
        text = f"By {counts.attribute}, these groups are too small to judge: {tiny}."
        yield Finding("small_groups", "medium", text)
    if small:
        text = f"By {counts.attribute}, only a large gap could show for {small}."
        yield Finding("small_groups", "low", text)
