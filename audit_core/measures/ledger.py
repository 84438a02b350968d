"""Trials summed for each person, from which any group's tally is cut."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import coo_array, csc_array, csr_array

from audit_core.arrays import Floats, Ints, Numbers
from audit_core.data.grouping import Grouping, Partition
from audit_core.measures.trials import AnyTrials, PairErrors, PairTrials, Trials
from audit_core.stats.tally import PairSums, Tally

THE_REST = -1
_ENTRIES_AT_ONCE = 100_000  # which stay in the processor's cache
_EQUAL_WEIGHTS = 1e-5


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

    @cached_property
    def tallies(self) -> Tally:
        """Every group's, end to end."""
        sums = self.by_column
        if self.strata > 1:
            group_of_column = np.arange(self.sums.shape[1]) // self.strata
            sums = _merge_columns(self.sums, group_of_column).tocsc()
        return self._tallies(sums, self.pair_sums)

    def own(self, group: int) -> Tally:
        return self.tallies[group]

    def sides(self, group: Ints, against: Ints, one_mix: bool) -> Iterator[Tally]:
        """In batches: each group's tally, then that of the one it is against, or of `THE_REST`.

        With `one_mix`, the two are weighted to equal strata.
        """
        step = max(1, _ENTRIES_AT_ONCE // max(self.sums.shape))
        every = np.arange(len(self.partition.groups))
        for start in range(0, len(group), step):
            own, other = (side[start : start + step, None] for side in (group, against))
            others = np.where(other == THE_REST, every != own, every == other)
            members = np.hstack([every == own, others]).reshape(-1, len(every)).astype(float)
            weight: Floats
            weight, independent = np.ones((len(members), self.strata)), np.inf
            if one_mix and self.strata > 1:
                weight, independent = _equal_mix(members @ self._totals.imag)
            weights = (members[:, :, None] * weight[:, None, :]).reshape(len(members), -1)
            pair_sums = None if self.pair_sums is None else members @ self.pair_sums
            yield self._tallies(self.by_column @ csc_array(weights.T), pair_sums, independent)

    def expected(self) -> Floats:
        """Each group's rate if it differed from everyone in its mix of strata alone."""
        everyone, trials = self._totals.sum(axis=0), self._totals.imag
        rate = everyone.real / np.maximum(everyone.imag, 1e-300)
        return np.asarray(trials @ rate / np.maximum(trials.sum(axis=1), 1e-300))

    @cached_property
    def shares_people(self) -> bool:
        """Whether anybody is in two groups."""
        assert self.tallies.who is not None
        return bool(np.bincount(self.tallies.who).max(initial=0) > 1)

    @cached_property
    def by_column(self) -> csc_array:
        return self.sums.tocsc()

    @cached_property
    def _totals(self) -> Numbers:
        """Groups × strata."""
        sums = self.by_column
        copies = None if self.copies is None else self.copies[sums.indices]
        columns = Tally(sums.data.real, sums.data.imag, copies, edges=sums.indptr)
        return np.asarray(columns.errors + 1j * columns.trials).reshape(-1, self.strata)

    def _tallies(
        self, sums: csc_array, pair_sums: Floats | None, independent: Any = np.inf
    ) -> Tally:
        outcome, count, who = sums.data.real.copy(), sums.data.imag.copy(), sums.indices
        copies = None if self.copies is None else self.copies[who]
        pairs = None if pair_sums is None else PairSums(*pair_sums.T)
        return Tally(outcome, count, copies, pairs, who, independent, sums.indptr)


def _equal_mix(trials: Floats) -> tuple[Floats, Any]:
    """Weights for sides × strata, two sides at a time, and how many plain trials each is worth."""
    a, b = trials[::2], trials[1::2]
    # Mantel–Haenszel weights: the most precise mix, and none for a stratum not shared.
    mix = (a * b / np.maximum(a + b, 1e-300)).repeat(2, axis=0)
    weight = mix / np.maximum(trials, 1e-300)
    weight /= np.maximum(weight.max(axis=1, keepdims=True), 1e-300)
    as_it_was = ((weight >= 1 - _EQUAL_WEIGHTS) | (trials == 0)).all(axis=1) & mix.any(axis=1)
    # Kish's effective size, which is also what the weighted trials are scaled to.
    weighted = (weight * trials).sum(axis=1)
    scale = weighted / np.maximum((weight**2 * trials).sum(axis=1), 1e-300)
    weight = np.where(as_it_was[:, None], 1.0, weight * scale[:, None])
    return weight, np.where(as_it_was, np.inf, weighted * scale)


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
