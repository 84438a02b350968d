"""People whose rows are alike, counted once: a million people shrink to a few thousand."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from math import prod

import numpy as np
import pandas as pd

from audit_core.arrays import Ints, combined
from audit_core.batches import counted_pairs

_ROWS_AT_ONCE = 1 << 21  # which bounds the memory that sorting them takes

type _Entries = tuple[Ints, Ints, Ints, Ints]  # person, kind, rows, copies


@dataclass(frozen=True, eq=False)
class Alike:
    """An entry for each person who stands for others, and each kind of row that they have."""

    person: Ints  # an index into `copies`
    codes: tuple[Ints, ...]  # of the kind, one for each column
    rows: Ints  # that the person has of this kind
    copies: Ints  # how many people each stands for


def counted_kinds(columns: Sequence[Ints], sizes: Sequence[int]) -> tuple[tuple[Ints, ...], Ints]:
    """The kinds that occur, and their rows. A row's kind is its code in every column."""
    kind = _kinds(columns, sizes)
    _, kind, rows = counted_pairs(np.zeros(len(kind), dtype=np.int8), prod(sizes), kind)
    return np.unravel_index(kind, sizes), rows


def people_alike(person: Ints | None, columns: Sequence[Ints], sizes: Sequence[int]) -> Alike:
    """Those with as many rows of every kind. Without `person`, each row is another person."""
    if person is None:
        codes, copies = counted_kinds(columns, sizes)
        return Alike(np.arange(len(copies)), codes, np.ones_like(copies), copies)
    kind, kinds = _kinds(columns, sizes), prod(sizes)
    used: Ints = np.arange(min(kinds, len(kind)))
    if kinds > len(kind):  # so that a person and a kind fit in one integer
        kind, used = pd.factorize(kind.astype(np.int64))
    parts, earlier = [], 0
    for own in _by_people(person, len(used)):
        who, own_kind, rows, copies = _merged(*counted_pairs(person[own], len(used), kind[own]))
        parts.append((who + earlier, own_kind, rows, copies))
        earlier += len(copies)
    who, kind, rows, copies = map(np.concatenate, zip(*parts, strict=True))
    if len(parts) > 1:
        del parts
        who, kind, rows, copies = _merged(who, kind, rows, copies)
    return Alike(who, np.unravel_index(used[kind], sizes), rows, copies)


def _kinds(columns: Sequence[Ints], sizes: Sequence[int]) -> Ints:
    kind = np.zeros(len(columns[0]), dtype=np.min_scalar_type(-prod(sizes) - 1))
    for column, size in zip(columns, sizes, strict=True):
        kind *= size
        np.add(kind, column, out=kind, dtype=kind.dtype, casting="unsafe")
    return kind


def _by_people(person: Ints, kinds: int) -> Iterator[Ints | slice]:
    """The rows in parts, with all of a person's in one."""
    people = int(person.max(initial=0)) + 1
    if min(len(person), 2 * people * kinds) <= _ROWS_AT_ONCE:  # few counters need no sorting
        yield slice(None)
        return
    step = max(1, people * _ROWS_AT_ONCE // len(person))
    for first in range(0, people, step):
        yield np.flatnonzero((person >= first) & (person < first + step))


def _merged(person: Ints, kind: Ints, rows: Ints, copies: Ints | None = None) -> _Entries:
    """Of entries in order of person, and then of kind."""
    starts = np.flatnonzero(np.diff(person, prepend=-1))
    lengths = np.diff(starts, append=len(person))
    entry, entries = pd.factorize(combined(kind, int(rows.max(initial=0)) + 1, rows))
    # People share a pattern for as long as their entries agree, taken one at a time.
    pattern, patterns = np.zeros(len(starts), dtype=np.intp), 0
    longer = np.arange(len(starts))
    for place in range(lengths.max(initial=0)):
        longer = longer[lengths[longer] > place]
        so_far = combined(pattern[longer], len(entries), entry[starts[longer] + place])
        codes, different = pd.factorize(so_far)
        pattern[longer], patterns = patterns + codes, patterns + len(different)
        if len(different) == len(longer):
            break
    example = np.zeros(patterns, dtype=np.intp)
    example[pattern] = np.arange(len(pattern))
    stands = example[pattern] == np.arange(len(pattern))
    kept, copies = (
        stands.repeat(lengths),
        np.bincount(pattern, copies)[pattern[stands]].astype(np.intp),
    )
    return np.arange(len(copies)).repeat(lengths[stands]), kind[kept], rows[kept], copies
