"""A second table that describes each person once."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
import pandas as pd

from audit_core.arrays import Floats, Ints
from audit_core.dataset.coding import first_rows, recode, recode_narrowly
from audit_core.errors import AuditError
from audit_core.io.table import Coded, Column, InputTable, name_key


@dataclass(frozen=True, eq=False)
class JoinedColumn:
    """A column read through `source_row`, where -1 gives an empty cell."""

    source: Column
    source_row: Ints

    @property
    def name(self) -> str:
        return self.source.name

    @property
    def kind(self) -> Literal["number", "text", "vector"]:
        return self.source.kind

    def text(self) -> Coded:
        coded = self.source.text()
        return Coded(coded.values, recode(self.source_row, coded.codes))

    def numbers(self) -> Floats:
        return np.asarray(np.append(self.source.numbers(), np.nan)[self.source_row])

    def unreadable(self) -> Ints:
        return np.flatnonzero(np.isin(self.source_row, self.source.unreadable()))

    def vectors(self, strict: bool = True) -> Floats:
        vectors = self.source.vectors(strict)
        return np.asarray(np.vstack([vectors, np.full_like(vectors[:1], np.nan)])[self.source_row])

    def take(self, positions: Ints) -> JoinedColumn:
        return JoinedColumn(self.source, self.source_row[positions])


@dataclass(frozen=True, eq=False)
class PeopleTable:
    table: InputTable
    id_column: Column
    maps_captures: bool = False  # its ids came from a file that says whose each capture is

    def rows_of(self, ids: Sequence[str]) -> Ints:
        """Each id's row in this table, or -1."""
        listed = self.id_column.text()
        codes = pd.Index(list(listed.values)).get_indexer(pd.Index(list(ids)))
        return recode(codes, first_rows(listed))

    def joined_to(self, table: InputTable, subject: Coded) -> InputTable:
        """`table` with these columns added for each row's subject. Its own columns win."""
        rows = self.rows_of(subject.values)
        if len(rows) and rows.max() < 0:
            raise AuditError(
                f"No subject is in column {self.id_column.name!r} of the people table: the "
                f"subjects look like {subject.values[0]!r:.60}. Name the column of such ids with "
                "--people-id, or cut the id out of a path with --subject-pattern."
            )
        source_row = recode_narrowly(subject.codes, rows)
        taken = {name_key(column.name) for column in (*table.columns, self.id_column)}
        own = [column for column in self.table.columns if name_key(column.name) not in taken]
        added = [JoinedColumn(column, source_row) for column in own]
        notes = [replace(n, text=f"In the people table: {n.text}") for n in self.table.notes]
        return replace(
            table,
            columns=(*table.columns, *added),
            files=(*table.files, *(replace(file, role="people") for file in self.table.files)),
            notes=(*table.notes, *notes),
        )

    def require_one_value_each(self, column: Column) -> None:
        """An id may be listed twice, but not with two values of a column that is used."""
        listed = self.id_column.text()
        first_row = recode(listed.codes, self.rows_of(listed.values))
        codes = column.text().codes
        for row in np.flatnonzero((first_row >= 0) & (codes != codes[first_row]))[:1]:
            numbers = self.table.row_numbers
            raise AuditError(
                f"Rows {numbers[first_row[row]]} and {numbers[row]} of the people table have the "
                f"same {self.id_column.name!r} but differ in {column.name!r}. Keep one row a "
                "person, or name another column with --people-id."
            )
