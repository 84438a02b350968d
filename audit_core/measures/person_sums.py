"""Trials summed for each person, cell and stratum."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from audit_core.arrays import Floats, Ints, Numbers, combined
from audit_core.dataset.alike import people_alike
from audit_core.measures.sum_table import SumTable
from audit_core.measures.trials import Trials


def person_sums(
    trials: Trials, cells: int, strata: int, by_person: bool
) -> tuple[SumTable, Floats | None]:
    """The sums, and, unless `by_person`, perhaps how many people each row stands for."""
    column = trials.cell if trials.stratum is None else trials.cell * strata + trials.stratum
    entries = _Entries(trials.person, column, trials.outcome, trials.count, trials.copies)
    if not by_person and trials.copies is None and _few_outcomes(trials):
        entries = _merge_lone_entries(entries)
    rows = int(entries.row.max(initial=0)) + 1 if entries.copies is None else len(entries.copies)
    return _summed(entries, rows, cells * strata), entries.copies


@dataclass(frozen=True, eq=False)
class _Entries:
    row: Ints
    column: Ints
    outcome: Numbers
    count: Numbers
    copies: Floats | None


def _summed(entries: _Entries, rows: int, columns: int) -> SumTable:
    if rows * columns > 2 * len(entries.row):
        places = entries.row, entries.column
        return SumTable.of(entries.outcome, entries.count, places, (rows, columns))
    # With many entries a person, counting into a full table is quicker than sorting them.
    key = combined(entries.row, columns, entries.column)
    sums = (np.bincount(key, each, rows * columns) for each in (entries.outcome, entries.count))
    return SumTable.of_dense(*(each.reshape(rows, columns) for each in sums))


def _few_outcomes(trials: Trials) -> bool:
    return len(trials.outcome) > 1000 and len(np.unique(trials.outcome[:1000])) < 100


def _merge_lone_entries(entries: _Entries) -> _Entries:
    """Where most people have one entry, those alike become one row: a million shrink to dozens."""
    per_person = np.bincount(entries.row)
    if np.count_nonzero(per_person == 1) < np.count_nonzero(per_person) / 2:
        return entries
    outcome, outcomes = _coded(entries.outcome)
    count, counts = _coded(entries.count)
    alike = people_alike(
        None if per_person.max() == 1 else entries.row,
        (entries.column, outcome, count),
        (int(entries.column.max()) + 1, len(outcomes), len(counts)),
    )
    column, outcome, count = alike.codes
    outcome, count = alike.rows * outcomes[outcome], alike.rows * counts[count]
    return _Entries(alike.person, column, outcome, count, alike.copies.astype(float))


def _coded(values: Numbers) -> tuple[Numbers, Numbers]:
    """Codes and distinct values. Most tallies hold one or two, which need no hashing."""
    differs = values != values[0]
    other = values[differs.argmax()]
    if differs.any() and np.count_nonzero(values == other) != np.count_nonzero(differs):
        codes, distinct = pd.factorize(values)
        return codes, np.asarray(distinct)
    return differs, np.array([values[0], other] if differs.any() else [other])
