"""The files that `--people` names, as one table of people."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from audit_core.config import AuditConfig, each_file
from audit_core.dataset.coding import first_rows, recode
from audit_core.dataset.column_names import names_person
from audit_core.dataset.joining.names import find_names, name_columns
from audit_core.dataset.joining.unmatched import with_unmatched
from audit_core.dataset.people_table import PeopleTable
from audit_core.dataset.side_files import Attachments, advice_for_side_file, read_side_table
from audit_core.io.column import coded_column
from audit_core.io.table import Coded, Column, InputTable, Note, name_key
from audit_core.results.wording import counted

# A table, its column of captures, and that of their owners.
type CaptureMap = tuple[InputTable, Column, Column]


def with_people(
    table: InputTable, subjects: Sequence[Coded], config: AuditConfig, attachments: Attachments
) -> tuple[InputTable, list[Coded], PeopleTable]:
    """A file that says whose each capture is, as `utt2spk` does, first turns ids into people."""
    files = [
        read_side_table(source, "--people", attachments, config.people_id)
        for source in each_file(config.people)
    ]
    subjects, tables = list(subjects), []
    maps = [found for file in files if (found := capture_map(file, subjects[0].values))]
    if maps:
        subjects, unknown = as_people(subjects, maps)
        if unknown:
            text = f"No people table says whose they are: {counted(len(unknown), 'capture')}."
            note = Note("captures_without_person", text, serious=True)
            table = with_unmatched(table, "capture with no person", unknown, note)
        tables = [PeopleTable(file, owners) for file, _, owners in maps]
    for file in files:
        if all(file is not mapping for mapping, _, _ in maps):
            tables.append(PeopleTable(file, _id_column(file, subjects[0].values, config, files)))
    people = tables[0] if len(tables) == 1 else _merged(tables)
    return people.joined_to(table, subjects[0]), subjects, replace(people, maps_captures=bool(maps))


def column_of_ids(table: InputTable, ids: Sequence[str]) -> Column | None:
    """The one that holds most of these ids. Numbers must be most of them, as any may coincide."""
    wanted = set(ids)
    found = {
        column: len(wanted.intersection(column.text().values)) for column in name_columns(table)
    }
    enough = [c for c, n in found.items() if n > (0 if c.kind == "text" else len(wanted) / 2)]
    return max(enough, key=found.__getitem__, default=None)


def capture_map(table: InputTable, ids: Sequence[str]) -> CaptureMap | None:
    """If these ids name captures, and the table says whose they are."""
    rows = len(table.row_numbers)
    for owners in table.columns:
        if names_person(owners.name) and owners.kind != "vector":
            own = set(owners.text().values)
            wanted = coded_column("", ids, np.arange(len(ids)))
            for names in name_columns(table) if len(own) < rows else ():
                if names_person(names.name) or len(names.text().values) <= len(own):
                    continue
                if names.kind == "text" and np.mean(find_names(wanted, names) >= 0) > 0.5:
                    return table, names, owners
    return None


def _id_column(
    file: InputTable, ids: Sequence[str], config: AuditConfig, files: Sequence[InputTable]
) -> Column:
    name = config.people_id or str(config.subject)
    named = any(name_key(column.name) == name_key(name) for column in file.columns)
    may_guess = not named and (config.people_id is None or len(files) > 1)
    with advice_for_side_file("--people"):
        return (column_of_ids(file, ids) if may_guess else None) or file.find(name, "--people-id")


def as_people(
    subjects: Sequence[Coded], maps: Sequence[CaptureMap]
) -> tuple[list[Coded], list[str]]:
    """With the captures that no map lists."""
    ids = subjects[0].values
    wanted = coded_column("", ids, np.arange(len(ids)))
    owner = np.full(len(ids), None, dtype=object)
    for file, names, owners in maps:
        PeopleTable(file, names).require_one_value_each(owners)
        rows = recode(find_names(wanted, names), first_rows(names.text()))
        codes = recode(rows, owners.text().codes)
        owner[codes >= 0] = np.array(owners.text().values, dtype=object)[codes[codes >= 0]]
    # One side of a trial may name the person already, as an enrolled model does.
    known = [value for _, _, owners in maps for value in owners.text().values]
    cells = np.array(ids, dtype=object)
    owner = np.where(pd.isna(owner) & pd.Index(cells).isin(known), cells, owner)
    person, people = pd.factorize(owner)
    sides = [Coded(list(people), recode(side.codes, person)) for side in subjects]
    return sides, cells[person < 0].tolist()


def _merged(tables: Sequence[PeopleTable]) -> PeopleTable:
    """One under another. A cell that a file lacks is filled from the person's other rows."""
    lengths = [len(each.table.row_numbers) for each in tables]
    ids = _stacked([each.id_column for each in tables], lengths)
    by_name = [
        {name_key(c.name): c for c in each.table.columns if c is not each.id_column}
        for each in tables
    ]
    names = {key: column.name for own in reversed(by_name) for key, column in own.items()}
    columns = [coded_column(tables[0].id_column.name, ids.values, ids.codes)]
    for key, name in names.items():
        cells = _stacked([own.get(key) for own in by_name], lengths)
        filled = (cells.codes >= 0) & (ids.codes >= 0)
        usual = np.full(len(ids.values), -1)
        usual[ids.codes[filled]] = cells.codes[filled]
        codes = np.where(filled, cells.codes, recode(ids.codes, usual))
        columns.append(coded_column(name, cells.values, codes))
    table = replace(
        tables[0].table,
        columns=tuple(columns),
        row_numbers=np.arange(1, sum(lengths) + 1),
        files=tuple(file for each in tables for file in each.table.files),
        notes=tuple(note for each in tables for note in each.table.notes),
        origin=None,
    )
    return PeopleTable(table, columns[0])


def _stacked(parts: Sequence[Column | None], lengths: Sequence[int]) -> Coded:
    cells = np.full(sum(lengths), None, dtype=object)
    for part, end, length in zip(parts, np.cumsum(lengths), lengths, strict=True):
        if part is not None:
            coded = part.text()
            cells[end - length : end] = np.array([*coded.values, None], dtype=object)[coded.codes]
    codes, values = pd.factorize(cells)
    return Coded(list(values), codes)
