"""Passes over long columns, a batch of rows at a time and on several cores.

A batch stays in the processor's cache, and so do its temporary arrays. At full length those cost
more time than the work itself, and more memory than the table.
"""

from collections.abc import Callable, Iterator, Sequence
from itertools import batched, chain

import numpy as np
from numpy.typing import DTypeLike

from audit_core.arrays import Ints, Numbers, combined
from audit_core.parallel import parallel_map

BATCH_ROWS = 1 << 17
_BATCHES_A_TURN = 8  # so a table of a million rows or fewer starts no thread
_THREADS = 4


def batches_of(rows: int) -> list[slice]:
    return [slice(start, min(start + BATCH_ROWS, rows)) for start in range(0, rows, BATCH_ROWS)]


def over_batches[Batch, Answer](
    work: Callable[[Batch], Answer], batches: Sequence[Batch]
) -> Iterator[Answer]:
    """In order."""
    turns = list(batched(batches, _BATCHES_A_TURN, strict=False))
    return chain.from_iterable(parallel_map(lambda turn: list(map(work, turn)), turns, _THREADS))


def by_row(work: Callable[[slice], Numbers], rows: int, kind: DTypeLike) -> Numbers:
    """One value for each row, where `work` gives those of a batch."""
    values = np.empty(rows, dtype=kind)

    def fill(batch: slice) -> None:
        values[batch] = work(batch)

    list(over_batches(fill, batches_of(rows)))
    return values


def looked_up(table: Numbers, places: Ints) -> Numbers:
    """`table[places]`."""
    if len(places) <= BATCH_ROWS:
        return table.take(places)
    return by_row(lambda batch: table.take(places[batch]), len(places), table.dtype)


def rows_where(test: Callable[[slice], Numbers], rows: int) -> Ints:
    """Those that pass, where `test` judges a batch."""
    found = over_batches(lambda batch: np.flatnonzero(test(batch)) + batch.start, batches_of(rows))
    return np.concatenate([np.empty(0, dtype=np.intp), *found])


def counted(codes: Callable[[slice], Ints], rows: int, size: int) -> Ints:
    """How often each code under `size` occurs, where `codes` gives those of a batch."""
    step = max(BATCH_ROWS, 4 * size)  # or adding up the batches would cost more than counting
    batches = [slice(start, start + step) for start in range(0, rows, step)]
    counts = over_batches(lambda batch: np.bincount(codes(batch), minlength=size), batches)
    return sum(counts, np.zeros(size, dtype=np.intp))


def sort_in_place(keys: Ints) -> None:
    """A long column is parted at its median, and each half gets a core."""
    halves = [keys]
    if len(keys) > _BATCHES_A_TURN * BATCH_ROWS:
        keys.partition(len(keys) // 2)
        halves = np.split(keys, [len(keys) // 2])
    list(parallel_map(np.ndarray.sort, halves, len(halves)))


def counted_keys(keys: Callable[[slice], Ints], rows: int, size: int) -> tuple[Ints, Ints]:
    """The different keys in rising order, and how often each occurs. All are under `size`."""
    if size <= min(4 * rows, _BATCHES_A_TURN * BATCH_ROWS):
        counts = counted(keys, rows, size)
        distinct = np.flatnonzero(counts)
        return distinct, counts[distinct]
    in_order = by_row(keys, rows, np.int32 if size < 2**31 else np.int64)  # narrow keys sort faster
    sort_in_place(in_order)
    ends = rows_where(lambda batch: in_order[:-1][batch] != in_order[1:][batch], rows - 1)
    ends = np.append(ends, rows - 1)[:rows]
    return looked_up(in_order, ends), np.diff(ends, prepend=-1)


def counted_pairs(first: Ints, size: int, second: Ints) -> tuple[Ints, Ints, Ints]:
    """The different pairs in rising order, as their two codes, and how often each occurs."""
    possible = (int(first.max(initial=0)) + 1) * size
    keys, counts = counted_keys(
        lambda batch: combined(first[batch], size, second[batch]), len(first), possible
    )
    firsts, seconds = np.divmod(keys, size)
    return firsts, seconds, counts
