"""Rows that are copies of earlier ones: found here for the intake, the folds and the matchers."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import chain, islice

import numpy as np
import pandas as pd

from audit_core.arrays import Bools, Floats, Ints, Numbers
from audit_core.batches import by_row, rows_where, sort_in_place
from audit_core.config import Trait
from audit_core.dataset.dataset import Dataset
from audit_core.dataset.notes import rows_note
from audit_core.dataset.people_table import JoinedColumn
from audit_core.io.table import Column, InputTable, Note
from audit_core.results.wording import counted

_MANY_FEATURES = 10
_SAMPLE_ROWS = 2_000
_SIEVE_BITS = 6  # one innocent row in 64 gets through
# Equal rows are copies when chance would give under this share of them.
_BY_CHANCE = 0.05
# Features are seldom independent, so each counts for this part of its information only.
_INFORMATION = 0.6


def first_equal(columns: Iterable[Numbers], rows: int) -> Ints:
    """For each row, the first one that equals it in every column. Empty cells are equal."""
    first = np.arange(rows)
    tied, leader = np.arange(rows), np.zeros(rows, dtype=np.intp)
    for column in columns if rows else ():
        cells = column[tied]
        if np.array_equal(cells, cells[leader], equal_nan=True):
            continue
        own, values = pd.factorize(cells, use_na_sentinel=False)
        kind = pd.factorize(leader * len(values) + own)[0]
        shared = np.bincount(kind)[kind] > 1
        tied = tied[shared]
        _, starts, kind = np.unique(kind[shared], return_index=True, return_inverse=True)
        leader = starts[kind]
        if not len(tied):
            break
    first[tied] = tied[leader]
    return first


def equal_feature_sets(features: Floats) -> Ints:
    """A code for each row, shared by the rows with equal features; -1 if over half are missing."""
    empty = 2 * np.isnan(features).sum(axis=1) > features.shape[1]
    return np.where(empty, -1, pd.factorize(first_equal(features.T, len(features)))[0])


def equal_pairs(codes: Ints) -> int:
    sizes = np.bincount(codes)
    return int(sizes @ (sizes - 1)) // 2


def equal_by_chance(
    features: Floats, found: int = 0, compared: int | None = None, information: float = _INFORMATION
) -> bool:
    """Whether the features are so few or so coarse that separate captures can be equal.

    That is, in `found` of the `compared` pairs of rows; by default, in any pair at all.
    """
    sample = features[:: max(1, len(features) // _SAMPLE_ROWS)]
    distinct = np.unique(first_equal(sample.T, len(sample)))
    if 3 * len(distinct) > len(sample):  # copies would make any feature look coarse
        sample = sample[distinct]
    expected = len(features) ** 2 / 2 if compared is None else compared
    for column in sample.T:
        ties = equal_pairs(np.unique(column, return_inverse=True)[1])
        expected *= ((ties + 1) / (len(sample) * (len(sample) - 1) / 2 + 1)) ** information
        if expected < _BY_CHANCE * max(found, 2):
            return False
    return True


def join_copies(features: Floats, folds: int) -> Ints:
    """A code for each row that its copies share, so that none is tested on its own twin.

    Rows that are equal by chance stay apart: holding out every row with some values would test the
    model only on values that it has never seen.
    """
    own = np.arange(len(features))
    first = first_equal(features.T, len(own))
    common = np.bincount(first)[first] > max(10, len(own) // (4 * folds))  # such as all zeros
    first[common] = own[common]
    found = equal_pairs(first)
    # A few rows joined in error cost nothing, so the features get the benefit of the doubt.
    if not found or equal_by_chance(features, found, information=1):
        return own
    return pd.factorize(first)[0]


def copied_captures(data: Dataset, *alike: Numbers) -> Bools:
    """The rows with the very features of an earlier row of their person, and its `alike` values."""
    assert data.features is not None
    owner = np.zeros(data.rows, dtype=np.intp) if data.ids is None else data.person
    first = first_equal(chain(data.features.T, [owner], alike), data.rows)
    later = np.flatnonzero(first < np.arange(data.rows))
    failed = later[_failed(data.features[later])]
    first[failed] = failed
    found = equal_pairs(first)
    if not found or equal_by_chance(data.features, found, equal_pairs(owner)):
        return np.zeros(data.rows, dtype=bool)
    return np.asarray(first < np.arange(data.rows))


def copied_rows(table: InputTable, data: Dataset) -> Bools:
    """Rows that repeat an earlier one in every column, or repeat its capture under another name."""
    copied = np.zeros(data.rows, dtype=bool)
    if data.ids is not None and data.people == data.rows and data.other_person is None:
        return copied
    if data.features is not None and data.config.does(Trait.USES_FEATURES):
        copied = copied_captures(data, *([] if data.label is None else [data.label]))
    described = {data.config.subject, data.config.other_subject, *data.config.groups}
    free = (column for column in table.columns if column.name not in described)
    measured = list(islice(filter(_is_measured, free), 2))
    columns = list(dict.fromkeys([*measured, *table.columns]))
    # Rows of a few categories repeat by nature, unless the others each have an id of their own.
    ids = data.rows if _is_detailed(data, measured) else _most_ids(table, data)
    if ids >= 0.45 * data.rows:
        rows = _rows_that_may_repeat(data, measured)
        first = first_equal((column[rows] for column in _comparable(data, columns)), len(rows))
        repeated = rows[first < np.arange(len(rows))]
        if len(repeated) and ids >= 0.95 * (data.rows - len(repeated)):
            copied[repeated[~_unmeasured(data, measured)[repeated]]] = True
    return copied


def duplicate_notes(table: InputTable, data: Dataset) -> list[Note]:
    copies = data.row_numbers[copied_rows(table, data)]
    if not len(copies):
        return []
    text = (
        f"Duplicated: {counted(len(copies), 'row')} of {data.rows:,} "
        f"{'repeats' if len(copies) == 1 else 'repeat'} an earlier row, in every column or in "
        "every feature. To leave copies out of the whole audit, give --drop-copies."
    )
    return [rows_note("duplicated_rows", text, copies, serious=len(copies) >= 0.05 * data.rows)]


def _failed(features: Floats) -> Bools:
    """Captures that failed are equal without being copies."""
    return np.asarray(~((features != 0) & ~np.isnan(features)).any(axis=1))


def _unmeasured(data: Dataset, measured: Sequence[Column]) -> Bools:
    """Rows without what tells others apart. Dropping them would hide who gets no answer."""
    empty = [np.isnan(column.numbers()) for column in measured if column.kind == "number"]
    if data.features is not None and data.config.does(Trait.USES_FEATURES):
        empty.append(_failed(data.features))
    return np.asarray(np.any([np.zeros(data.rows, dtype=bool), *empty], axis=0))


def _is_detailed(data: Dataset, measured: Sequence[Column]) -> bool:
    if len(measured) > 1 or len(data.feature_names) >= _MANY_FEATURES:
        return True
    numbers = (column.numbers() for column in measured if column.kind == "number")
    hashes = (_sorted_hashes([values]) for values in numbers)
    return any(1 + np.count_nonzero(each[1:] != each[:-1]) >= data.rows / 4 for each in hashes)


def _rows_that_may_repeat(data: Dataset, measured: Sequence[Column]) -> Ints:
    """A sieve, since comparing all the rows of a long table would take most of its audit."""
    columns: list[Numbers] = [column.numbers() for column in measured if column.kind == "number"]
    if not columns:
        return np.arange(data.rows)
    columns += [person for person, _ in data.sides if data.ids is not None]
    hashes = _sorted_hashes(columns)
    hashes = hashes[1:][hashes[1:] == hashes[:-1]]
    shift = max(0, 32 - _SIEVE_BITS - len(hashes).bit_length())
    suspect = np.zeros(1 << (32 - shift), dtype=bool)
    suspect[hashes >> shift] = True
    return rows_where(lambda batch: suspect.take(_hashes(columns, batch) >> shift), data.rows)


def _sorted_hashes(columns: Sequence[Numbers]) -> Ints:
    hashes = by_row(partial(_hashes, columns), len(columns[0]), np.uint32)
    sort_in_place(hashes)
    return hashes


def _hashes(columns: Sequence[Numbers], batch: slice) -> Ints:
    """32 bits for each row, which equal rows share."""
    mixed = np.zeros(batch.stop - batch.start, dtype=np.uint64)
    for column in columns:
        mixed = pd.util.hash_array(mixed ^ (column[batch] + 0.0).view(np.uint64))  # -0.0 is 0.0
    return mixed.astype(np.uint32)


def _is_measured(column: Column) -> bool:
    """Fine enough that two rows hardly ever agree by chance."""
    if column.kind != "number":
        return column.kind == "vector"
    first = column.numbers()[:200]
    return len(np.unique(first)) > max(2, len(first) // 4)


def _most_ids(table: InputTable, data: Dataset) -> int:
    """The number of people, or of values in a column of text such as file names."""
    columns = (c.source if isinstance(c, JoinedColumn) else c for c in table.columns)
    texts = [len(column.text().values) for column in columns if column.kind == "text"]
    return max([0 if data.ids is None else data.people, *(count for count in texts if count >= 10)])


def _comparable(data: Dataset, columns: Sequence[Column]) -> Iterator[Numbers]:
    """Each column in turn, as values that are equal where its cells are."""
    for column in columns:
        if column.kind == "vector":
            yield from column.vectors(strict=False).T
        else:
            yield column.numbers() if column.kind == "number" else column.text().codes
    # As numbers, the ids 007 and 7 were equal.
    if data.ids is not None:
        yield data.person
    if data.config.embeddings is not None and data.features is not None:
        yield from data.features.T
