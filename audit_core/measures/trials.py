"""Outcomes tied to the people behind them. Every task ends here, and every statistic starts."""

from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import numpy as np
from scipy.sparse import coo_array

from audit_core.arrays import Bools, Floats, Ints, Numbers
from audit_core.dataset.dataset import Dataset
from audit_core.dataset.grouping import Partition
from audit_core.measures.meetings import Meetings
from audit_core.measures.metrics import Metric
from audit_core.measures.sum_table import SumTable


@dataclass(frozen=True, eq=False)
class Trials:
    """Entries of `outcome` (errors, or a sum of values) in `count` trials of one person.

    A person may have any number of entries. Under repeats, an entry is the mean over the repeats.
    """

    metric: Metric
    row: Ints  # the dataset row that each entry belongs to
    person: Ints
    cell: Ints
    outcome: Numbers
    count: Numbers
    # Codes of something to hold equal: a gap then weights both sides to one mix of these.
    stratum: Ints | None = None
    # Where people alike are merged, how many each `person` stands for. No entry then has a `row`.
    copies: Floats | None = None

    @classmethod
    def of_rows(
        cls,
        metric: Metric,
        dataset: Dataset,
        row: Ints,
        outcome: Numbers,
        count: Numbers,
        stratum: Ints | None = None,
    ) -> Self:
        person, cell = (
            codes[row].astype(np.intp, copy=False) for codes in (dataset.person, dataset.cell)
        )
        stratum = None if stratum is None else stratum.astype(np.intp, copy=False)
        return cls(metric, row, person, cell, outcome, count, stratum)

    def select(self, keep: Bools | Ints) -> Self:
        return replace(
            self,
            row=self.row[keep],
            person=self.person[keep],
            cell=self.cell[keep],
            outcome=self.outcome[keep],
            count=self.count[keep],
            stratum=None if self.stratum is None else self.stratum[keep],
        )


@dataclass(frozen=True, eq=False)
class PairErrors:
    """All that one partition needs to know of the errors, when there are too many to list."""

    of_member: Numbers  # each person's errors within each of their groups, by person, then group
    sums: Numbers  # (Σe², Σe·n) × groups, over pairs of people

    def __add__(self, other: PairErrors) -> PairErrors:
        return PairErrors(self.of_member + other.of_member, self.sums + other.sums)


@dataclass(frozen=True, eq=False)
class PairTrials:
    """Impostor trials, which rest on two people each.

    A unit is one person in one cell. Listed errors are units × units; each is entered once, on
    either side of the diagonal, and repeated entries add up.
    """

    metric: Metric
    person: Ints  # of each unit
    cell: Ints
    errors: coo_array | Mapping[tuple[str, ...], PairErrors]  # the latter by partition's columns
    # The trials of each pair of units; or each unit's number of captures, when every capture met
    # every capture of every other person.
    count: Meetings | Ints
    # Each partition's, once made: the curves and the verdicts both need them.
    sums: dict[Partition, tuple[SumTable, Floats]] = field(default_factory=dict, init=False)


type AnyTrials = Trials | PairTrials


class DeferredTrials(Mapping[str, Trials]):
    """By metric, made when one is first read: most audits never need a long table's row by row."""

    def __init__(self, names: Collection[str], make: Callable[[], Mapping[str, Trials]]) -> None:
        self._names, self._make = names, make

    @cached_property
    def _made(self) -> Mapping[str, Trials]:
        return self._make()

    def __getitem__(self, name: str) -> Trials:
        return self._made[name]

    def __contains__(self, name: object) -> bool:
        return name in self._names

    def __iter__(self) -> Iterator[str]:
        return iter(self._names)

    def __len__(self) -> int:
        return len(self._names)


def on_shared_rows(one: AnyTrials, other: AnyTrials) -> tuple[AnyTrials, AnyTrials]:
    """Two models' trials of the rows that both answered, so skipping hard rows wins nothing."""
    if not isinstance(one, Trials) or not isinstance(other, Trials):
        return one, other
    if np.array_equal(one.row, other.row):
        return one, other
    return one.select(np.isin(one.row, other.row)), other.select(np.isin(other.row, one.row))
