"""A column held in Arrow memory, read as text, numbers or vectors on demand."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, overload

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from audit_core.arrays import Floats, Ints, Numbers
from audit_core.io.cells import (
    NO_VALUE,
    Cells,
    Parsed,
    among,
    distinct_or_all,
    finite,
    flags,
    holds_any,
    is_coded,
    is_text,
    may_be_numbers,
    parse_numbers,
    trimmed,
    whole,
)
from audit_core.io.row_numbers import Consecutive, RowNumbers
from audit_core.io.table import Coded
from audit_core.io.vectors import holds_vectors, is_list, parse_vectors

Kind = Literal["number", "text", "vector"]
_FIRST_ROWS = 1 << 19
_FEW_VALUES = 100
_LONG = 1 << 24


class Texts(Sequence[str]):
    """Distinct cells that become Python strings only when they are read."""

    def __init__(self, cells: Cells) -> None:
        self._cells = cells

    @cached_property
    def _strings(self) -> list[str]:
        return list(as_text(self._cells).to_numpy(zero_copy_only=False))

    def __len__(self) -> int:
        return len(self._cells)

    def __arrow_array__(self, type: pa.DataType | None = None) -> Cells:
        return as_text(self._cells).cast(type or pa.string())

    @overload
    def __getitem__(self, index: int) -> str: ...
    @overload
    def __getitem__(self, index: slice) -> list[str]: ...
    def __getitem__(self, index: int | slice) -> str | list[str]:
        if isinstance(index, slice):
            return list(Texts(self._cells[index]))
        return self._strings[index]

    def __iter__(self) -> Iterator[str]:
        return iter(self._strings)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Numbers:
        return np.array(self._strings, dtype=dtype or object)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sequence) and self._strings == list(other)

    def __repr__(self) -> str:
        return f"<{len(self)} values>"


@dataclass(frozen=True, eq=False, repr=False)
class ArrowColumn:
    """`cells` are text with decimal points, integers, doubles, lists of numbers or coded text."""

    name: str
    cells: Cells
    rows: RowNumbers  # for messages
    known_kind: Kind | None = None

    @cached_property
    def kind(self) -> Kind:
        if self.known_kind:
            return self.known_kind
        cells = self.cells
        if _is_numeric(cells):
            return "number" if cells.null_count < len(cells) else "text"
        some = distinct_or_all(cells)
        if is_list(cells) or not may_be_numbers(some):
            return "vector" if holds_vectors(some) else "text"
        return "number" if self._mostly_numbers() else "text"

    def text(self) -> Coded:
        return self._coded

    def numbers(self) -> Floats:
        if len(self.cells) > _LONG and self._is_integers:
            return (
                self._parse().numbers
            )  # kept, they would take up to eight times the cells' memory
        return self._parsed.numbers

    def unreadable(self) -> Ints:
        return np.empty(0, dtype=np.intp) if self._is_integers else self._parsed.unreadable

    def vectors(self, strict: bool = True) -> Floats:
        cells = self.cells if is_list(self.cells) else as_text(self.cells)
        return parse_vectors(cells, self.name, np.asarray(self.rows), strict)

    def take(self, positions: Ints) -> ArrowColumn:
        everything = len(positions) == len(self.rows) and not positions[:1].any()
        if everything and (positions[1:] > positions[:-1]).all():
            return self
        cells = self.cells.take(pa.array(positions, mask=positions < 0))
        return ArrowColumn(self.name, cells, self.rows[positions], self.kind)

    @property
    def _is_integers(self) -> bool:
        return bool(pa.types.is_integer(self.cells.type))

    @cached_property
    def _parsed(self) -> Parsed:
        return self._parse()

    def _parse(self) -> Parsed:
        cells = self.cells
        if _is_numeric(cells):
            return finite(np.asarray(cells.to_numpy(zero_copy_only=False), dtype=np.float64))
        if is_coded(cells):
            cells = whole(cells)
            codes = cells.indices.fill_null(-1).to_numpy()
            values = ArrowColumn(self.name, cells.dictionary, self.rows)
            numbers = np.append(values.numbers(), np.nan)
            numbers[values.unreadable()] = np.inf
            return finite(numbers[codes])
        cells = as_text(cells)
        if cells.null_count < len(cells) and _first(cells).lower() in ("true", "false"):
            cells = trimmed(cells)
            for word, digit in (("true", "1"), ("false", "0")):
                cells = pc.if_else(among(cells, (word,)), digit, cells)
        return parse_numbers(cells)

    def _mostly_numbers(self) -> bool:
        numbers, unreadable = self.numbers(), self.unreadable()
        count = len(numbers) - int(np.isnan(numbers).sum())
        if not count or not len(unreadable):
            return count > 0
        strays = trimmed(as_text(self.cells.take(unreadable)))
        strays = strays.filter(~among(strays, NO_VALUE))
        if count >= 4 * len(strays) or (len(strays) == 1 and count > 1):
            return True
        # A measurement with a few words of its own for failure, such as `<0.01` or `error`.
        return count > len(strays) and len(strays.unique()) <= 3 and len(np.unique(numbers)) > 10

    @cached_property
    def _coded(self) -> Coded:
        cells = whole(self.cells)
        if is_coded(cells):
            values, codes = _in_order_of_use(cells)
        else:
            values, codes = _encode(as_text(cells) if is_list(cells) else cells)
        if is_text(values):
            tidy = trimmed(values)
            if self.kind == "number" and holds_any(tidy, b"."):
                # pandas writes the id 12 as `12.0` as soon as its column has an empty cell.
                tidy = pc.replace_substring_regex(tidy, r"^(-?(?:0|[1-9][0-9]*))\.0+$", r"\1")
            empty = among(tidy, NO_VALUE) if self.kind == "number" else flags(pc.equal(tidy, ""))
        else:
            tidy, empty = values, ~flags(pc.is_finite(values))
        if empty.any() or not tidy.equals(values):
            values, recode = _encode(pc.if_else(empty, None, tidy))
            codes = np.append(recode, np.int32(-1))[codes]
        if self._is_integers and len(values) <= _FEW_VALUES:  # such as a label
            codes = codes.astype(np.int8)
        codes.flags.writeable = False
        return Coded(Texts(values), codes)


def coded_column(name: str, values: Sequence[str] | Cells, codes: Ints) -> ArrowColumn:
    """`values[codes]`, with an empty cell for -1."""
    indices = pa.array(codes.astype(np.int32, copy=False), mask=codes < 0)
    cells = pa.DictionaryArray.from_arrays(indices, pa.array(values, pa.string()))
    return ArrowColumn(name, cells, Consecutive(len(codes)))


def as_text(cells: Cells) -> Cells:
    """Any column as the text that a clean file would hold."""
    if is_text(cells):
        return cells
    if is_list(cells):
        items = pc.binary_join(cells.cast(pa.list_(pa.string())), ", ")
        return pc.binary_join_element_wise("[", items, "]", "")
    text = cells.cast(pa.string())
    if pa.types.is_floating(cells.type):
        # Arrow writes 12345678901 as 1.2345678901e+10, which is no id. Past 2^53 digits are lost.
        integral = pc.and_(pc.equal(pc.floor(cells), cells), pc.less(pc.abs(cells), 2.0**53))
        integers = pc.if_else(integral, cells, None).cast(pa.int64(), safe=False)
        return pc.if_else(integral, integers.cast(pa.string()), text)
    return text


def _is_numeric(cells: Cells) -> bool:
    return bool(pa.types.is_integer(cells.type) or pa.types.is_floating(cells.type))


def _first(cells: Cells) -> str:
    return str(cells.drop_null()[0].as_py()).strip()


def _in_order_of_use(cells: Cells) -> tuple[Cells, Ints]:
    """Coded text without the values that no cell has. A reader's own codes are so already."""
    used = pc.unique(cells.indices[:_FIRST_ROWS]).drop_null()
    if len(used) < len(cells.dictionary):  # the first rows usually hold them all
        used = pc.unique(cells.indices).drop_null()
    if np.array_equal(used, np.arange(len(cells.dictionary))):
        return cells.dictionary, _codes(cells.indices.cast(pa.int32()))
    used, codes = _encode(cells.indices)
    return cells.dictionary.take(used), codes


def _encode(cells: Cells) -> tuple[Cells, Ints]:
    coded = cells.dictionary_encode()
    return coded.dictionary, _codes(coded.indices)


def _codes(indices: Cells) -> Ints:
    """Without a copy, unless a cell is empty."""
    return np.asarray((indices.fill_null(-1) if indices.null_count else indices).to_numpy())
