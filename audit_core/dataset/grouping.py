"""The demographic groups of a table: everyone, each attribute, and each pair of attributes."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from audit_core.arrays import Bools, Ints, combined, narrow
from audit_core.batches import by_row, counted_keys
from audit_core.group import EVERYONE, Group


@dataclass(frozen=True, eq=False)
class Attribute:
    """A column of categories. Every row has a code; an empty cell has the value `(missing)`."""

    name: str
    values: tuple[str, ...]  # in the order they are shown
    codes: Ints


@dataclass(frozen=True, eq=False)
class Partition:
    """One way to divide the rows into groups. Only groups that have rows are listed."""

    columns: tuple[str, ...]
    groups: tuple[Group, ...]
    of_cell: Ints  # each cell's index into `groups`


@dataclass(frozen=True, eq=False)
class Grouping:
    """A cell is one combination of all the attributes; every group is a set of cells."""

    partitions: tuple[Partition, ...]  # everyone first, then attributes, then their pairs

    @property
    def cells(self) -> int:
        return len(self.partitions[0].of_cell)

    @property
    def single(self) -> tuple[Partition, ...]:
        return tuple(partition for partition in self.partitions if len(partition.columns) == 1)

    def without_intersections(self) -> Grouping:
        return Grouping((self.partitions[0], *self.single))

    def cells_in(self, group: Group) -> Bools:
        partition = next(p for p in self.partitions if set(p.columns) == set(group))
        return np.asarray(partition.of_cell == partition.groups.index(group))


def group_rows(attributes: Sequence[Attribute], rows: int) -> tuple[Grouping, Ints]:
    """The grouping that the attributes define, and each row's cell in it."""
    grouping, cell = group_rows_narrowly(attributes, rows)
    return grouping, cell.astype(np.intp)


def group_rows_narrowly(attributes: Sequence[Attribute], rows: int) -> tuple[Grouping, Ints]:
    """As `group_rows`, in as few bytes as will do."""
    cell: Ints = np.zeros(rows, dtype=np.uint8)
    codes_of_cell = np.zeros((1, 0), dtype=np.intp)  # cells × attributes
    for attribute in attributes:
        earlier, own, cell = _crossed(cell, len(codes_of_cell), attribute)
        codes_of_cell = np.column_stack([codes_of_cell[earlier], own])

    partitions = [Partition((), (EVERYONE,), np.zeros(len(codes_of_cell), dtype=np.intp))]
    for crossed in (*combinations(attributes, 1), *combinations(attributes, 2)):
        codes = codes_of_cell[:, [attributes.index(attribute) for attribute in crossed]]
        present, of_cell = np.unique(codes, axis=0, return_inverse=True)
        groups = tuple(
            Group({a.name: a.values[code] for a, code in zip(crossed, row, strict=True)})
            for row in present
        )
        partitions.append(Partition(tuple(a.name for a in crossed), groups, of_cell))
    return Grouping(tuple(partitions)), cell


def _crossed(cell: Ints, cells: int, attribute: Attribute) -> tuple[Ints, Ints, Ints]:
    """Each pair of a cell and a code that has rows, in order, and each row's place among them."""
    size = len(attribute.values)

    def keys(batch: slice) -> Ints:
        return combined(cell[batch], size, attribute.codes[batch])

    used, _ = counted_keys(keys, len(cell), cells * size)
    places = narrow(np.arange(len(used)))
    if cells * size > 8 * len(cell):
        crossed = by_row(lambda batch: used.searchsorted(keys(batch)), len(cell), places.dtype)
    else:
        place_of = np.zeros(cells * size, dtype=places.dtype)
        place_of[used] = places
        crossed = by_row(lambda batch: place_of.take(keys(batch)), len(cell), places.dtype)
    return used // size, used % size, crossed
