"""Impostor trials summed for each person and group, and over pairs of people."""

from collections.abc import Mapping

import numpy as np
from scipy.sparse import coo_array

from audit_core.arrays import Floats, Ints, Numbers
from audit_core.dataset.grouping import Partition
from audit_core.measures.meetings import CellSums, Meetings
from audit_core.measures.sum_table import SumTable
from audit_core.measures.trials import PairErrors, PairTrials


def pair_errors(trials: PairTrials, partition: Partition) -> PairErrors:
    """Those of batches that share no pair of people add up."""
    return _sums(trials, partition)[0]


def pair_sums(trials: PairTrials, partition: Partition) -> tuple[SumTable, Floats]:
    """Errors and trials for people × groups, and groups × (Σn², Σe², Σe·n)."""
    errors, keys, count, trials_squared = _sums(trials, partition)
    person, group = np.divmod(keys, len(partition.groups))
    met = count > 0
    shape = int(person.max(initial=0)) + 1, len(partition.groups)
    sums = SumTable.of(errors.of_member[met], count[met], (person[met], group[met]), shape)
    return sums, np.column_stack([trials_squared, *errors.sums])


def _sums(trials: PairTrials, partition: Partition) -> tuple[PairErrors, Ints, Numbers, Numbers]:
    """Only pairs with both people in one group count; a member is one person in one group."""
    groups = len(partition.groups)
    keys, member = np.unique(
        trials.person.astype(np.int64) * groups + partition.of_cell[trials.cell],
        return_inverse=True,
    )
    member, group = member.astype(np.int32), keys % groups

    def by_group(values: Numbers) -> Numbers:
        return np.bincount(group, weights=values, minlength=groups)

    if isinstance(trials.count, np.ndarray):
        captures = np.bincount(member, weights=trials.count, minlength=len(keys))
        count = captures * (by_group(captures)[group] - captures)
        trials_squared = (by_group(captures**2) ** 2 - by_group(captures**4)) / 2
    else:
        met, cell, of_cell = trials.count, trials.cell, partition.of_cell
        if not np.array_equal(member, np.arange(len(member))):
            met = _among_members(met.pairs.tocoo(), member, group)
            cell, of_cell = group, np.arange(groups)
        count, trials_squared = _own_group(met.by_cell(cell), of_cell, group, groups)
    if isinstance(trials.errors, Mapping):
        return trials.errors[partition.columns], keys, count, trials_squared

    errors = _among_members(trials.errors, member, group).pairs
    if isinstance(trials.count, np.ndarray):
        product = by_group(captures * (errors @ captures))
    else:
        product = by_group(errors.multiply(met.pairs).sum(axis=1))
    sums = np.array([by_group(errors.power(2).sum(axis=1)), product])
    return PairErrors(errors.sum(axis=0) + errors.sum(axis=1), sums), keys, count, trials_squared


def _own_group(sums: CellSums, of_cell: Ints, group: Ints, groups: int) -> tuple[Numbers, Numbers]:
    """Each member's trials against their own group, and each group's Σn²."""
    member, against = sums.trials.coords
    one, other = (of_cell[side] for side in sums.squares.coords)
    return (
        np.bincount(member, sums.trials.data * (group[member] == of_cell[against]), len(group)),
        np.bincount(one, sums.squares.data * (one == other), groups),
    )


def _among_members(pairs: coo_array, member: Ints, group: Ints) -> Meetings:
    """The pairs within a group, summed over the units of each member. `group` is each member's."""
    one, other = pairs.coords
    of_unit = group[member]
    same = slice(None) if (group == group[:1]).all() else of_unit[one] == of_unit[other]
    places = member[one[same]], member[other[same]]
    return Meetings.of_entries(coo_array((pairs.data[same], places), (len(group),) * 2))
