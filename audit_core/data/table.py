"""A table as it was read, before any column has a role."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal, Protocol

from audit_core.arrays import Floats, Ints


@dataclass(frozen=True)
class Upload:
    """A file held in memory."""

    name: str
    content: bytes


@dataclass(frozen=True)
class FileRecord:
    name: str
    sha256: str


@dataclass(frozen=True)
class Note:
    """Something about the input that the user should be told. It never quotes an id."""

    code: str
    text: str
    column: str | None = None
    rows: tuple[int, ...] = ()  # the first few row numbers concerned
    serious: bool = False  # may change the results, as opposed to a routine clean-up


@dataclass(frozen=True, eq=False)
class Coded:
    """Cells as text: `values[codes[row]]`, with the code -1 for an empty cell."""

    values: list[str]
    codes: Ints


class Column(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def kind(self) -> Literal["number", "text", "vector"]:
        """`number` when nearly every filled cell is one; `vector` for lists such as `[1, 2]`."""

    def text(self) -> Coded:
        """The cells as typed, trimmed: `007` is not `7`."""

    def numbers(self) -> Floats:
        """The cells as doubles; NaN where empty, infinite or not a number."""

    def unreadable(self) -> Ints:
        """The positions of filled cells that `numbers` made NaN, other than words for missing."""

    def vectors(self) -> Floats:
        """One row of numbers for each cell of a `vector` column."""


@dataclass(frozen=True, eq=False)
class InputTable:
    columns: tuple[Column, ...]
    row_numbers: Ints  # 1 is the first data row
    excluded: Mapping[str, int]  # data rows that are not in the columns, by reason
    notes: tuple[Note, ...]
    files: tuple[FileRecord, ...]
    layout: Mapping[str, str]  # how the first file was read: encoding, separator, sheet and so on
    sheets: tuple[str, ...] = ()  # all the sheets of a workbook
