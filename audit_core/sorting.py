"""Sorting a long column together with those beside it."""

from collections.abc import Callable
from itertools import pairwise

import numpy as np

from audit_core.arrays import Bools, Ints, Numbers
from audit_core.batches import BATCH_ROWS, batches_of, over_batches, sort_in_place

_ALL_BUT_SIGN = np.iinfo(np.int64).max


def rising(
    values: Numbers,
    *beside: Numbers,
    among: Bools | None = None,
    convert: Callable[[Numbers], Numbers] = np.asarray,
) -> list[Numbers]:
    """The converted values in order, then each other column in that order. Ties keep theirs.

    Several times quicker than `argsort`: a value's leading bits and its row sort as one integer.
    """
    row_bits = (1 << len(values).bit_length()) - 1
    keys = _keys(values, among, convert, row_bits)
    sort_in_place(keys)
    # The values take the place of their keys, so that sorting needs no more memory than its result.
    in_order = (
        keys.view(values.dtype) if values.itemsize == 8 else np.empty(len(keys), values.dtype)
    )
    others = [np.empty(len(keys), column.dtype) for column in beside]

    def gather(batch: slice) -> None:
        rows = keys[batch] & row_bits  # all in range, which "clip" takes a third faster
        own = convert(values.take(rows, mode="clip"))
        # Those that differ only in the bits that were given up are now side by side.
        if (own[1:] < own[:-1]).any():
            settled = np.argsort(own, kind="stable")
            own, rows = own.take(settled), rows.take(settled)
        in_order[batch] = own
        for column, other in zip(beside, others, strict=True):
            other[batch] = column.take(rows, mode="clip")

    edges = np.unique([*keys.searchsorted(keys[::BATCH_ROWS] & ~row_bits), len(keys)])
    list(over_batches(gather, [slice(*ends) for ends in pairwise(edges)]))
    return [in_order, *others]


def _keys(
    values: Numbers, among: Bools | None, convert: Callable[[Numbers], Numbers], row_bits: int
) -> Ints:
    among = np.ones(len(values), dtype=bool) if among is None else among
    batches = batches_of(len(values))
    starts = np.cumsum([0, *(np.count_nonzero(among[batch]) for batch in batches)])
    keys = np.empty(starts[-1], dtype=np.int64)

    def fill(index: int) -> None:
        rows = np.flatnonzero(among[batches[index]]) + batches[index].start
        bits = convert(values.take(rows)).astype(np.float64, copy=False).view(np.int64)
        # The bits of a negative number rise as it falls, so all but its sign are flipped.
        bits ^= (bits >> 63) & _ALL_BUT_SIGN
        bits &= ~row_bits
        np.bitwise_or(bits, rows, out=keys[starts[index] : starts[index + 1]])

    list(over_batches(fill, range(len(batches))))
    return keys
