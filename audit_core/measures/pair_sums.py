"""Impostor trials summed for each person and group, and over pairs of people.

Only pairs with both people in one group count. A member is one person in one group.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.sparse import coo_array

from audit_core.arrays import Floats, Ints, Numbers, combined
from audit_core.dataset.grouping import Partition
from audit_core.measures.meetings import Meetings
from audit_core.measures.sum_table import SumTable
from audit_core.measures.trials import PairErrors, PairTrials


@dataclass(frozen=True, eq=False)
class _Members:
    of_unit: Ints
    person: Ints
    group: Ints
    groups: int

    @classmethod
    def of(cls, trials: PairTrials, partition: Partition) -> Self:
        groups = len(partition.groups)
        keys = combined(trials.person, groups, partition.of_cell[trials.cell])
        keys, of_unit = np.unique(keys, return_inverse=True)
        return cls(of_unit.astype(np.int32), *np.divmod(keys, groups), groups)

    def by_group(self, values: Numbers) -> Numbers:
        return np.bincount(self.group, values, self.groups)

    def within_groups(self, pairs: coo_array) -> Meetings:
        """Pairs of units, summed into pairs of members."""
        one, other = (self.of_unit.take(side) for side in pairs.coords)
        same = slice(None) if self.groups == 1 else self.group[one] == self.group[other]
        shape = (len(self.group),) * 2
        return Meetings.of_entries(coo_array((pairs.data[same], (one[same], other[same])), shape))


@dataclass(frozen=True, eq=False)
class _Met:
    """A partition's trials, which are the same at every threshold."""

    members: _Members
    count: Numbers  # of each member
    squares: Numbers  # each group's Σn²
    pairs: Meetings | Numbers  # as in `PairTrials.count`, but of members


def pair_errors(trials: PairTrials, partition: Partition) -> PairErrors:
    """Those of batches that share no pair of people add up."""
    return _errors(trials, partition, _met(trials, partition))


def pair_sums(trials: PairTrials, partition: Partition) -> tuple[SumTable, Floats]:
    """Errors and trials for people × groups, and groups × (Σn², Σe², Σe·n)."""
    met = _met(trials, partition)
    errors, members, tried = _errors(trials, partition, met), met.members, met.count > 0
    shape = int(members.person.max(initial=0)) + 1, members.groups
    places = members.person[tried], members.group[tried]
    sums = SumTable.of(errors.of_member[tried], met.count[tried], places, shape)
    return sums, np.column_stack([met.squares, *errors.sums])


def _met(trials: PairTrials, partition: Partition) -> _Met:
    listed = trials.count
    if isinstance(listed, Meetings):
        return listed.once(partition, trials.cell, lambda: _listed(listed, trials, partition))
    members = _Members.of(trials, partition)
    captures = np.bincount(members.of_unit, listed, len(members.group))
    count = captures * (members.by_group(captures)[members.group] - captures)
    squares = (members.by_group(captures**2) ** 2 - members.by_group(captures**4)) / 2
    return _Met(members, count, squares, captures)


def _listed(listed: Meetings, trials: PairTrials, partition: Partition) -> _Met:
    members, cell, of_cell = _Members.of(trials, partition), trials.cell, partition.of_cell
    if not np.array_equal(members.of_unit, np.arange(len(cell))):
        listed = members.within_groups(listed.pairs.tocoo())
        cell, of_cell = members.group, np.arange(members.groups)
    against, squared = listed.by_cell(cell)
    inside = members.group[against.row] == of_cell[against.col]
    count = np.bincount(against.row, against.data * inside, len(cell))
    one, other = (of_cell[side] for side in squared.coords)
    squares = np.bincount(one, squared.data * (one == other), members.groups)
    return _Met(members, count, squares, listed)


def _errors(trials: PairTrials, partition: Partition, met: _Met) -> PairErrors:
    if isinstance(trials.errors, Mapping):
        return trials.errors[partition.columns]
    errors = met.members.within_groups(trials.errors).pairs
    if isinstance(met.pairs, Meetings):
        product = errors.multiply(met.pairs.pairs).sum(axis=1)
    else:
        product = met.pairs * (errors @ met.pairs)
    sums = [met.members.by_group(each) for each in (errors.power(2).sum(axis=1), product)]
    return PairErrors(errors.sum(axis=0) + errors.sum(axis=1), np.array(sums))
