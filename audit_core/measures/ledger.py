"""Trials summed for each person, from which any group's tally is cut."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np
import pandas as pd
from scipy.sparse import coo_array, csc_array, csr_array

from audit_core.arrays import Floats, Ints, Numbers
from audit_core.data.grouping import Grouping, Partition
from audit_core.measures.trials import AnyTrials, PairErrors, PairTrials, Trials
from audit_core.stats.intervals import PairSums, Tally


@dataclass(frozen=True, eq=False)
class Ledger:
    """One partition's sums: a row for each person, a column for each group and stratum.

    An entry is outcome + count·i, so that one sparse matrix keeps the two in step.
    """

    partition: Partition
    sums: csr_array
    strata: int = 1
    copies: Floats | None = None  # how many people each row stands for
    pair_sums: Floats | None = None  # groups × (Σn², Σe², Σe·n), for impostor trials

    def own(self, group: int) -> Tally:
        return self._own[group]

    def sides(self, group: int, against: int | None, one_mix: bool) -> tuple[Tally, Tally]:
        """A group and another one, or everyone else; with `one_mix`, weighted to equal strata."""
        rest = np.delete(np.arange(len(self.partition.groups)), group)
        others = rest if against is None else np.array([against])
        if one_mix and self.strata > 1:
            a, b = self._totals.imag[group], self._totals.imag[others].sum(axis=0)
            # Mantel–Haenszel weights: the most precise mix, and none for a stratum not shared.
            mix = a * b / np.maximum(a + b, 1e-300)
            return self._pooled(np.array([group]), mix), self._pooled(others, mix)
        return self.own(group), self.own(others[0]) if len(others) == 1 else self._pooled(others)

    def by_stratum(self, group: int) -> csr_array:
        """The group's trials as strata × the people of its own tally."""
        sums, who = self._by_column, self.own(group).who
        assert who is not None
        starts = sums.indptr[group * self.strata : (group + 1) * self.strata + 1]
        entries = slice(starts[0], starts[-1])
        parts = sums.data.imag[entries], who.searchsorted(sums.indices[entries]), starts - starts[0]
        return csr_array(parts, (self.strata, len(who)))

    def expected(self) -> Floats:
        """Each group's rate if it differed from everyone in its mix of strata alone."""
        everyone, trials = self._totals.sum(axis=0), self._totals.imag
        rate = everyone.real / np.maximum(everyone.imag, 1e-300)
        return np.asarray(trials @ rate / np.maximum(trials.sum(axis=1), 1e-300))

    @cached_property
    def shares_people(self) -> bool:
        """Whether anybody is in two groups."""
        return bool(np.bincount(self._by_group.indices).max(initial=0) > 1)

    @cached_property
    def _own(self) -> list[Tally]:
        sums = self._by_group
        return [
            self._tally(sums.indices[start:end], sums.data[start:end], [group])
            for group, (start, end) in enumerate(pairwise(sums.indptr))
        ]

    @cached_property
    def _by_group(self) -> csc_array:
        if self.strata == 1:
            return self._by_column
        group_of_column = np.repeat(np.arange(len(self.partition.groups)), self.strata)
        return _merge_columns(self.sums, group_of_column).tocsc()

    @cached_property
    def _totals(self) -> Numbers:
        copies = np.ones(self.sums.shape[0]) if self.copies is None else self.copies
        return np.asarray(copies @ self.sums).reshape(-1, self.strata)

    @cached_property
    def _by_column(self) -> csc_array:
        return self.sums.tocsc()

    def _pooled(self, groups: Ints, mix: Floats | None = None) -> Tally:
        weights = np.zeros((len(self.partition.groups), self.strata))
        independent = None
        if mix is None:
            weights[groups] = 1
        elif mix.any():
            trials = self._totals.imag[groups].sum(axis=0)
            weight = np.divide(mix, trials, out=np.zeros_like(mix), where=mix > 0)
            weight /= weight.max()
            weights[groups] = weight
            if not np.allclose(weight[trials > 0], 1):
                # Kish's effective size, which is also what the weighted trials are scaled to.
                independent = float((weight @ trials) ** 2 / (weight**2 @ trials))
                weights *= independent / (weight @ trials)
            else:
                weights[groups] = 1
        sums = self.sums @ weights.ravel()
        who = np.flatnonzero(sums.imag)
        return self._tally(who, sums[who], groups, independent)

    def _tally(
        self, who: Ints, sums: Numbers, groups: Ints | list[int], independent: float | None = None
    ) -> Tally:
        copies = None if self.copies is None else self.copies[who]
        pairs = None if self.pair_sums is None else PairSums(*self.pair_sums[groups].sum(axis=0))
        return Tally(sums.real.copy(), sums.imag.copy(), copies, pairs, who, independent)


def ledgers(trials: AnyTrials, grouping: Grouping, by_person: bool = False) -> Iterator[Ledger]:
    """One for each partition. With `by_person`, row i is person i, so that two ledgers line up."""
    if isinstance(trials, PairTrials):
        yield from (_pair_ledger(trials, partition) for partition in grouping.partitions)
        return
    strata = 1 if trials.stratum is None else int(trials.stratum.max(initial=0)) + 1
    column = trials.cell if trials.stratum is None else trials.cell * strata + trials.stratum
    entries = _Entries(trials.person, column, trials.outcome, trials.count, None)
    if not by_person and _few_outcomes(trials):
        entries = _merge_lone_entries(entries)
    rows = int(entries.row.max(initial=0)) + 1 if entries.copies is None else len(entries.copies)
    sums = _summed(entries, rows, grouping.cells * strata)
    for partition in grouping.partitions:
        target = (partition.of_cell[:, None] * strata + np.arange(strata)).ravel()
        yield Ledger(partition, _merge_columns(sums, target), strata, entries.copies)


@dataclass(frozen=True, eq=False)
class _Entries:
    row: Ints
    column: Ints
    outcome: Numbers
    count: Numbers
    copies: Floats | None


def _summed(entries: _Entries, rows: int, columns: int) -> csr_array:
    if rows * columns > 2 * len(entries.row):
        values = entries.outcome + 1j * entries.count
        return csr_array((values, (entries.row, entries.column)), (rows, columns))
    # With many entries a person, counting into a full table is quicker than sorting them.
    key = entries.row.astype(np.intp, copy=False) * columns + entries.column
    outcome, count = (np.bincount(key, each) for each in (entries.outcome, entries.count))
    filled = np.flatnonzero(count > 0)
    starts = filled.searchsorted(np.arange(rows + 1) * columns)
    values = outcome[filled] + 1j * count[filled]
    return csr_array((values, filled % columns, starts), (rows, columns))


def _few_outcomes(trials: Trials) -> bool:
    return len(trials.outcome) > 1000 and len(np.unique(trials.outcome[:1000])) < 100


def _merge_lone_entries(entries: _Entries) -> _Entries:
    """People with one entry each, all alike, become one row: a million shrink to dozens."""
    per_person = np.bincount(entries.row)
    if np.count_nonzero(per_person == 1) < np.count_nonzero(per_person) / 2:
        return entries
    everyone_lone = per_person.max() == 1
    is_lone = np.ones(0, dtype=bool) if everyone_lone else per_person[entries.row] == 1
    lone = slice(None) if everyone_lone else is_lone
    outcome, outcomes = _coded(entries.outcome[lone])
    count, counts = _coded(entries.count[lone])
    key = entries.column[lone].astype(np.intp, copy=False) * (len(outcomes) * len(counts)) + outcome
    if len(counts) > 1:
        key += len(outcomes) * count.astype(np.intp)
    if key.max() < len(key):
        copies = np.bincount(key)
        kinds, copies = np.flatnonzero(copies), copies[copies > 0]
    else:
        kinds, copies = np.unique(key, return_counts=True)
    column, within = np.divmod(kinds, len(outcomes) * len(counts))

    others = np.flatnonzero(~is_lone)
    other_row, other_people = pd.factorize(entries.row[others])
    return _Entries(
        np.concatenate([np.arange(len(copies)), len(copies) + other_row]),
        np.concatenate([column, entries.column[others]]),
        np.concatenate([outcomes[within % len(outcomes)], entries.outcome[others]]),
        np.concatenate([counts[within // len(outcomes)], entries.count[others]]),
        np.concatenate([copies, np.ones(len(other_people))]),
    )


def _coded(values: Numbers) -> tuple[Numbers, Numbers]:
    """Codes and distinct values. Most tallies hold one or two, which need no hashing."""
    differs = values != values[0]
    other = values[differs.argmax()]
    if differs.any() and np.count_nonzero(values == other) != np.count_nonzero(differs):
        codes, distinct = pd.factorize(values)
        return codes, np.asarray(distinct)
    return differs, pd.unique(np.array([values[0], other]))


def _merge_columns(sums: csr_array, target: Ints) -> csr_array:
    shape = sums.shape[0], int(target.max()) + 1
    merged = csr_array((sums.data, target[sums.indices], sums.indptr), shape, copy=True)
    merged.sum_duplicates()
    return merged


def pair_errors(trials: PairTrials, partition: Partition) -> PairErrors:
    """Those of batches that share no pair of people add up."""
    return _pair_sums(trials, partition)[0]


def _pair_ledger(trials: PairTrials, partition: Partition) -> Ledger:
    errors, keys, count, trials_squared = _pair_sums(trials, partition)
    person, group = np.divmod(keys, len(partition.groups))
    values = errors.of_member + 1j * count
    met = count > 0
    shape = int(person.max(initial=0)) + 1, len(partition.groups)
    sums = csr_array((values[met], (person[met], group[met])), shape)
    return Ledger(partition, sums, pair_sums=np.column_stack([trials_squared, *errors.sums]))


def _pair_sums(
    trials: PairTrials, partition: Partition
) -> tuple[PairErrors, Ints, Numbers, Numbers]:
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
        listed = _within_groups(trials.count, member, group[member], len(keys))
        count = listed.sum(axis=0) + listed.sum(axis=1)
        trials_squared = by_group(listed.power(2).sum(axis=1))
    if isinstance(trials.errors, Mapping):
        return trials.errors[partition.columns], keys, count, trials_squared

    errors = _within_groups(trials.errors, member, group[member], len(keys))
    if isinstance(trials.count, np.ndarray):
        product = by_group(captures * (errors @ captures))
    else:
        product = by_group(errors.multiply(listed).sum(axis=1))
    sums = np.array([by_group(errors.power(2).sum(axis=1)), product])
    return PairErrors(errors.sum(axis=0) + errors.sum(axis=1), sums), keys, count, trials_squared


def _within_groups(pairs: coo_array, member: Ints, group: Ints, members: int) -> csr_array:
    """Members × members, above the diagonal, summed over the units of each."""
    one, other = pairs.coords
    same = slice(None) if group.min() == group.max() else group[one] == group[other]
    one, other = member[one[same]], member[other[same]]
    coordinates = np.minimum(one, other), np.maximum(one, other)
    return csr_array((pairs.data[same].astype(float), coordinates), (members, members))
