"""The demographic groups of a table: everyone, each attribute, and each pair of attributes."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np
import pandas as pd

from audit_core.arrays import Bools, Ints, combined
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
    cell = _renumbered(attributes[0].codes) if attributes else np.zeros(rows, dtype=np.intp)
    for attribute in attributes[1:]:
        cell = _renumbered(combined(cell, len(attribute.values), attribute.codes))
    example_row = np.zeros(int(cell.max(initial=0)) + 1, dtype=np.intp)
    example_row[cell] = np.arange(rows)

    partitions = [Partition((), (EVERYONE,), np.zeros(len(example_row), dtype=np.intp))]
    for crossed in (*combinations(attributes, 1), *combinations(attributes, 2)):
        codes = np.column_stack([attribute.codes[example_row] for attribute in crossed])
        present, of_cell = np.unique(codes, axis=0, return_inverse=True)
        groups = tuple(
            Group({a.name: a.values[code] for a, code in zip(crossed, row, strict=True)})
            for row in present
        )
        partitions.append(Partition(tuple(a.name for a in crossed), groups, of_cell))
    return Grouping(tuple(partitions)), cell


def _renumbered(keys: Ints) -> Ints:
    """Each key's rank among the distinct keys."""
    if keys.max(initial=0) > 8 * len(keys):
        return pd.factorize(keys, sort=True)[0]
    used = np.bincount(keys) > 0
    return keys if used.all() else (np.cumsum(used) - 1).take(keys)
