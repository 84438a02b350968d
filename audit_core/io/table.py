"""A table as it was read, before any column has a role."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from typing import Literal, Protocol
from unicodedata import normalize

from audit_core.arrays import Floats, Ints
from audit_core.errors import AuditError
from audit_core.io.row_numbers import RowNumbers
from audit_core.results.wording import listed

ORIGIN = "FILE"  # what settings call the name of a row's file


@dataclass(frozen=True)
class Upload:
    """A file held in memory."""

    name: str
    content: bytes


@dataclass(frozen=True)
class FileRecord:
    name: str
    sha256: str
    role: str | None = None  # the setting that names it, unless it is the table itself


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
    """Cells as text: `values[codes[row]]`, with the code -1 for an empty cell.

    A column's values are distinct, all used, and in order of first appearance. Counting them is
    free; their strings are only built when they are read.
    """

    values: Sequence[str]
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
        """The cells as doubles; NaN where empty, infinite or not a number. Read-only."""

    def unreadable(self) -> Ints:
        """The positions of filled cells that `numbers` made NaN, other than words for missing."""

    def vectors(self, strict: bool = True) -> Floats:
        """One row of numbers for each cell of a `vector` column.

        A broken vector is refused. Without `strict`, which is for a look at a column that the
        audit may never use, it is NaN.
        """

    def take(self, positions: Ints) -> Column:
        """The same column, of the same kind, cut to these positions. -1 gives an empty cell."""


def name_key(name: str) -> str:
    """What is left of a column's name without its case and padding."""
    return " ".join(normalize("NFC", name).casefold().split())


@dataclass(frozen=True, eq=False)
class InputTable:
    columns: tuple[Column, ...]
    row_numbers: RowNumbers
    excluded: Mapping[str, int]  # data rows that are not in the columns, by reason
    notes: tuple[Note, ...]
    files: tuple[FileRecord, ...]
    layout: Mapping[str, str]  # how the first file was read: encoding, separator, sheet and so on
    sheets: tuple[str, ...] = ()  # all the sheets of a workbook
    origin: Column | None = None  # the name of the file that each row came from
    unmatched: Mapping[str, Sequence[str]] = field(default_factory=dict)  # names, by what they lack

    def take(self, positions: Ints) -> InputTable:
        return replace(
            self,
            columns=tuple(column.take(positions) for column in self.columns),
            row_numbers=self.row_numbers[positions],
            origin=self.origin and self.origin.take(positions),
        )

    def find(self, name: str, option: str) -> Column:
        """The column that `option` names, whatever its case or padding."""
        trimmed, key = " ".join(name.split()), name_key(name)
        matches = [column for column in self.columns if column.name == trimmed] or [
            column for column in self.columns if name_key(column.name) == key
        ]
        if len(matches) == 1:
            return matches[0]
        if matches:
            raise AuditError(
                f"{option} {name!r} fits {listed([repr(column.name) for column in matches])}, "
                "which differ only in case. Give the name exactly."
            )
        names = {name_key(column.name): repr(column.name) for column in self.columns}
        nearest = get_close_matches(key, names) or [other for other in names if key in other][:3]
        hint = (
            f"Did you mean {' or '.join(names[other] for other in nearest)}?"
            if nearest
            else f"The columns are {listed([repr(each.name) for each in self.columns], most=12)}."
        )
        if self.layout.get("header") == "none":
            hint += " No header was found; if there is one, give its line with --header-row."
        raise AuditError(f"There is no column {name!r} for {option}. {hint}")
