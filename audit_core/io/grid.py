"""One source's cells under their headings, on the way to an `InputTable`."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from audit_core.arrays import Bools
from audit_core.errors import AuditError
from audit_core.io import limits
from audit_core.io.cells import Cells
from audit_core.io.row_numbers import Consecutive, RowNumbers
from audit_core.io.table import Note
from audit_core.results.wording import counted

# By position: the refusal of a row, given its number.
type Faults = dict[int, Callable[[int], AuditError]]


@dataclass
class Grid:
    """The reading steps each change this in place."""

    source: str  # the file's name, for messages
    names: list[str]  # as typed; empty where there is no heading
    columns: list[Cells]
    layout: dict[str, str]
    notes: list[Note] = field(default_factory=list)
    sheets: tuple[str, ...] = ()
    # In a DataFrame or Parquet file every position is a row; in a typed file a blank line is not.
    positional: bool = False
    excluded: dict[str, int] = field(default_factory=dict)
    faults: Faults = field(default_factory=dict)  # refused unless their rows prove to be no data
    rows: RowNumbers = field(init=False)

    def __post_init__(self) -> None:
        self.rows = Consecutive(len(self.columns[0]) if self.columns else 0)
        check_size(self.source, len(self.rows), len(self.columns))

    def tell(self, code: str, text: str, serious: bool = False) -> None:
        self.notes.append(Note(code, text, serious=serious))

    def drop_rows(self, dropped: Bools, reason: str) -> None:
        kept = len(dropped) - int(dropped.sum())
        at_end = not dropped[:kept].any()
        for index, cells in enumerate(self.columns):
            self.columns[index] = cells.slice(0, kept) if at_end else cells.filter(~dropped)
        before = np.cumsum(dropped)
        self.faults = {
            position - int(before[position]): fault
            for position, fault in self.faults.items()
            if not dropped[position]
        }
        if self.positional:
            self.excluded[reason] = self.excluded.get(reason, 0) + len(dropped) - kept
        self.rows = self.rows[~dropped] if self.positional else Consecutive(kept)

    def keep_columns(self, kept: list[int]) -> None:
        self.names = [self.names[index] for index in kept]
        self.columns = [self.columns[index] for index in kept]


def ragged_row(source: str, line: int, found: int, needed: int, row: int) -> AuditError:
    remedy = "Complete the row"
    if found > needed:
        remedy = "Quote any cell that holds the separator, or add the heading that is missing"
    return AuditError(
        f"Row {row} of {source} (line {line}) has {counted(found, 'cell')} where the table has "
        f"{counted(needed, 'column')}. {remedy}. If the layout was misread, give --separator or "
        "--header-row."
    )


def check_size(source: str, rows: int, columns: int) -> None:
    for count, most, what, remedy in (
        (columns, limits.MAX_COLUMNS, "columns", "Pass wide features with --embeddings."),
        (rows, limits.MAX_ROWS, "rows", "Audit a sample of the people."),
        (rows * columns, limits.MAX_CELLS, "cells", "Audit a sample of the people."),
    ):
        if count > most:
            raise AuditError(f"{source} has more than the limit of {most:,} {what}. {remedy}")
