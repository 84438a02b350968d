"""Counting people, rather than rows, in groups."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from audit_core.arrays import Ints, combined
from audit_core.batches import BATCH_ROWS, counted_pairs, rows_where
from audit_core.dataset.grouping import Grouping, Partition
from audit_core.group import Group


@dataclass(frozen=True, eq=False)
class Census:
    """One entry for each person in each cell where they have rows, on either side of a trial."""

    person: Ints
    cell: Ints
    one_cell_each: bool

    def entry_of(self, person: Ints, cell: Ints) -> Ints:
        """The entries are in order of person, and then of cell."""
        if self.one_cell_each:
            return person
        cells = int(self.cell.max()) + 1
        return combined(self.person, cells, self.cell).searchsorted(combined(person, cells, cell))

    def headcount(self, grouping: Grouping) -> dict[Group, int]:
        return {
            group: int(count)
            for partition in grouping.partitions[1:]
            for group, count in zip(partition.groups, self.people_in(partition), strict=True)
        }

    def people_in(self, partition: Partition) -> Ints:
        """A person in two groups counts in both."""
        groups = len(partition.groups)
        if not self.one_cell_each:
            return people_by(self.person, partition.of_cell[self.cell], groups)
        people = self._people_by_cell
        return np.bincount(partition.of_cell[: len(people)], people, groups).astype(np.intp)

    @cached_property
    def _people_by_cell(self) -> Ints:
        return np.bincount(self.cell)


def take_census(sides: Sequence[tuple[Ints, Ints]], cells: int) -> Census:
    """`sides` has each row's person and cell, and for a trial those of its other side."""
    people = max(int(person.max()) for person, _ in sides) + 1
    own_cell = np.full(people, -1, dtype=np.intp)
    # The first rows usually hold everybody, which spares a pass over the rest.
    for rows in (slice(BATCH_ROWS), slice(BATCH_ROWS, None)):
        for person, cell in sides if own_cell.min() < 0 else ():
            own_cell[person[rows]] = cell[rows]
    own_cell = own_cell.clip(0)
    if len(sides) == 1 and len(sides[0][0]) == people:
        return Census(np.arange(people), own_cell, one_cell_each=True)
    # Nearly everybody has one cell, so only the rows that differ from it need sorting.
    entries: list[tuple[Ints, Ints]] = [(np.arange(people), own_cell)]
    for person, cell in sides:
        if len(elsewhere := _rows_elsewhere(person, cell, own_cell)):
            entries.append((person[elsewhere], cell[elsewhere]))
    if len(entries) == 1:
        return Census(*entries[0], one_cell_each=True)
    person, cell = (np.concatenate(parts) for parts in zip(*entries, strict=True))
    person, cell, _ = counted_pairs(person, cells, cell)
    return Census(person.astype(np.intp), cell.astype(np.intp), one_cell_each=False)


def _rows_elsewhere(person: Ints, cell: Ints, own_cell: Ints) -> Ints:
    return rows_where(lambda batch: own_cell.take(person[batch]) != cell[batch], len(person))


def people_by(person: Ints, codes: Ints, size: int) -> Ints:
    """The number of different people with each code."""
    return np.bincount(counted_pairs(person, size, codes)[1], minlength=size)
