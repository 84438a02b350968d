"""Emptying the cells that hold a code for a missing value, before anything reads them."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np

from audit_core.arrays import Bools, Floats, Ints
from audit_core.config import AuditConfig
from audit_core.dataset.coding import as_number, present, recode
from audit_core.dataset.missing_codes import missing_codes
from audit_core.dataset.notes import rows_note
from audit_core.dataset.people_table import JoinedColumn
from audit_core.io.row_numbers import RowNumbers
from audit_core.io.table import Coded, Column, InputTable, Note, name_key
from audit_core.results.wording import counted, listed

_CODES_AMONG_WORDS = ("-99", "-999", "-9999", "-99999")
_SERIOUS_SHARE = 0.05


@dataclass(frozen=True, eq=False)
class BlankedColumn:
    """`source`, with nothing in its `blank` cells."""

    source: Column
    blank: Bools

    @property
    def name(self) -> str:
        return self.source.name

    @property
    def kind(self) -> Literal["number", "text", "vector"]:
        return self.source.kind

    def text(self) -> Coded:
        return self._text

    def numbers(self) -> Floats:
        return self._numbers

    def unreadable(self) -> Ints:
        return self.source.unreadable()

    def vectors(self, strict: bool = True) -> Floats:
        return self.source.vectors(strict)

    def take(self, positions: Ints) -> BlankedColumn:
        return BlankedColumn(self.source.take(positions), self.blank[positions])

    @cached_property
    def _text(self) -> Coded:
        whole = self.source.text()
        codes = np.where(self.blank, -1, whole.codes)
        used = present(Coded(whole.values, codes))
        values = [value for value, kept in zip(whole.values, used, strict=True) if kept]
        return Coded(values, recode(codes, np.cumsum(used) - 1))

    @cached_property
    def _numbers(self) -> Floats:
        return np.where(self.blank, np.nan, self.source.numbers())


def blank_missing_codes(
    table: InputTable, config: AuditConfig, ids: Collection[Column] = ()
) -> tuple[InputTable, list[Note]]:
    """With a note on each column that changed. Ids, and values that a setting names, are real."""
    classed = {name_key(n) for n in (config.label or "", *config.predictions, *config.groups)}
    columns, notes = list(table.columns), []
    for position, column in enumerate(columns):
        if column in ids or (column.kind != "number" and name_key(column.name) not in classed):
            continue
        source = column.source if isinstance(column, JoinedColumn) else column
        if not (codes := _codes_in(source)):
            continue
        if not (codes := [code for code in codes if code not in _named_values(config, source)]):
            continue
        blanked = BlankedColumn(source, np.isin(source.numbers(), codes))
        columns[position] = (
            replace(column, source=blanked) if isinstance(column, JoinedColumn) else blanked
        )
        if (cells := np.isin(column.numbers(), codes)).any():
            notes.append(_note(f"'{column.name}'", codes, cells, table.row_numbers, column.name))
    return replace(table, columns=tuple(columns)), notes


def blank_in_lists(
    features: Floats, columns: Sequence[Column], row_numbers: RowNumbers
) -> tuple[Floats, list[Note]]:
    """For the features that come from lists or embeddings, which follow the single `columns`."""
    singles = sum(column.kind == "number" for column in columns)
    if not (codes := missing_codes(features[:, singles:])):
        return features, []
    cells = np.isin(features, codes)
    cells[:, :singles] = False
    note = _note("the lists of features", codes, cells, row_numbers, None)
    return np.where(cells, np.nan, features), [note]


def _codes_in(column: Column) -> list[float]:
    if column.kind == "text":
        return [float(code) for code in _CODES_AMONG_WORDS if code in column.text().values]
    return missing_codes(column.numbers()) if column.kind == "number" else []


def _named_values(config: AuditConfig, column: Column) -> set[float | None]:
    key, texts = name_key(column.name), []
    if config.positive is not None and name_key(config.label or "") == key:
        texts.append(config.positive)
    texts += [value for name, value in config.reference.items() if name_key(name) == key]
    for name, merge in config.merge.items():
        if name_key(name) == key:
            texts += [old for olds in merge.values() for old in olds]
    for name, names in config.population_names.items():
        if name_key(name) == key:
            texts += list(names)
    return set(map(as_number, texts))


def _note(
    where: str, codes: Sequence[float], cells: Bools, row_numbers: RowNumbers, column: str | None
) -> Note:
    rows = row_numbers[cells.reshape(len(row_numbers), -1).any(axis=1)]
    text = (
        f"Read as missing: {counted(int(cells.sum()), 'cell')} of {where} with "
        f"{listed([f'{code:.10g}' for code in codes])}, a usual code for a missing value that "
        "lies apart from the other values."
    )
    serious = len(rows) > _SERIOUS_SHARE * len(row_numbers)
    return rows_note("missing_code", text, rows, column, serious=serious)
