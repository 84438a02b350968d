"""Checks on the used columns' values. They change nothing: each gives a note, or a refusal."""

import re
from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from audit_core.batches import rows_where
from audit_core.dataset.coding import categories
from audit_core.dataset.column_groups import banded
from audit_core.dataset.column_names import mentions
from audit_core.dataset.dataset import Dataset
from audit_core.dataset.grouping import Attribute
from audit_core.dataset.id_patterns import pairing_pattern
from audit_core.dataset.notes import quoted, rows_note
from audit_core.errors import AuditError
from audit_core.group import MISSING
from audit_core.io.table import InputTable, Note
from audit_core.results.wording import counted, people

_MOST_COLUMNS_TOLD = 10
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")


def unreadable_notes(
    table: InputTable, measured: set[str], coded: set[str], bins: Mapping[str, Sequence[float]]
) -> list[Note]:
    """For the columns used as numbers, and those used as classes or groups, perhaps in `bins`."""
    notes = []
    for column in table.columns:
        if column.name not in measured and column.name not in coded:
            continue
        if column.kind != "number" or not len(positions := column.unreadable()):
            continue
        if edges := bins.get(column.name):
            positions = positions[banded(column, edges).codes[positions] < 0]
        elif column.name not in measured:
            positions = positions[categories(column).codes[positions] < 0]
        if len(positions):
            text = (
                f"Read as missing: {counted(len(positions), 'cell')} of the numeric column "
                f"'{column.name}' with something other than a finite number."
            )
            rows = table.row_numbers[positions]
            serious = len(rows) > 0.05 * len(table.row_numbers)
            notes.append(rows_note("unreadable_cells", text, rows, column.name, serious=serious))
    return _capped(notes, "cells that are not numbers")


def missing_code_notes(notes: Sequence[Note], used: set[str]) -> list[Note]:
    return _capped([note for note in notes if note.column in used], "codes such as -999")


def group_notes(data: Dataset) -> Iterator[Note]:
    for attribute in data.attributes:
        if len(attribute.values) == 1:
            text = f"Column '{attribute.name}' is constant, so it has no groups to compare."
            yield Note("constant_columns", text, attribute.name)
        yield from _date_notes(attribute)
        varies_by_design = attribute.name in (data.config.label, data.config.session)
        if not (varies_by_design or data.census.one_cell_each):
            yield from _change_notes(attribute, data)


def trial_notes(table: InputTable, data: Dataset) -> list[Note]:
    """Stops where the ids of a trial table are paths, each of which would count as a person."""
    config = data.config
    if data.other_person is None or data.label is None:
        return []
    plain = np.ones(data.rows, dtype=bool) if data.attacks is None else ~data.attacks.is_attack
    same, genuine = (data.person == data.other_person) & plain, data.label == 1
    if config.subject_pattern is None and np.count_nonzero(same) <= genuine.sum() / 2:
        sides = [table.find(str(name), "") for name in (config.subject, config.other_subject)]
        if found := pairing_pattern(*sides):
            raise AuditError(
                f"Columns {config.subject!r} and {config.other_subject!r} seem to name files, not "
                f"people: their cells hardly ever match, but {found.description} does. Give "
                f"--subject-pattern '{found.pattern}', or '(.+)' to take the cells whole."
            )
    rows = data.row_numbers[same != genuine]
    if not len(rows):
        return []
    text = (
        f"In {counted(len(rows), 'trial')} the label '{config.label}' disagrees with whether the "
        "two ids are equal. The label was followed."
    )
    serious = len(rows) > 0.01 * data.rows
    return [rows_note("label_against_ids", text, rows, config.label, serious=serious)]


def pair_notes(data: Dataset) -> list[Note]:
    """A list's key checks the ids, on which every interval rests."""
    pairs = data.pairs
    if pairs is None:
        return []
    if pairs.genuine is None or data.ids is None:
        if pairs.genuine is None and data.ids is None:
            raise AuditError("--trials does not say which pairs are genuine, so give --subject.")
        return []
    same = data.person[pairs.reference] == data.person[pairs.probe]
    if not (wrong := int(np.count_nonzero(same != pairs.genuine))):
        return []
    text = (
        f"In {counted(wrong, 'pair')} of {len(same):,}, the key in --trials disagrees with whether "
        "the two ids are equal."
    )
    if wrong > 0.2 * min(len(same), 2 * int(np.count_nonzero(pairs.genuine))):
        raise AuditError(
            f"{text} Check --subject and --subject-pattern, and that 1 marks a genuine pair."
        )
    return [Note("label_against_ids", f"{text} The key was followed.", serious=True)]


def _capped(notes: list[Note], what: str) -> list[Note]:
    shown, rest = notes[:_MOST_COLUMNS_TOLD], notes[_MOST_COLUMNS_TOLD:]
    if rest:
        text = f"There are {what} in {quoted([str(note.column) for note in rest])} too."
        shown.append(Note(rest[0].code, text, serious=any(note.serious for note in rest)))
    return shown


def _date_notes(attribute: Attribute) -> list[Note]:
    bands = {value: band for value in attribute.values if (band := _band_of_date(value))}
    has_bands = any(re.fullmatch(r"\d+ ?- ?\d+", value) for value in attribute.values)
    if not bands or not (has_bands or mentions(attribute.name, ("age",))):
        return []
    merges = " ".join(f"--merge '{attribute.name}:{band}={date}'" for date, band in bands.items())
    text = (
        f"Column '{attribute.name}' holds {quoted(list(bands))}: a spreadsheet seems to have "
        f"turned {quoted(list(bands.values()))} into dates. To restore the names, give {merges}."
    )
    return [Note("bands_as_dates", text, attribute.name, serious=True)] if len(bands) < 9 else []


def _band_of_date(value: str) -> str | None:
    """`9-Mar` was typed as 3-9."""
    parts = re.fullmatch(r"(\d\d?)[-. ]+([a-z]{3})|([a-z]{3})[-. ]+(\d\d?)", value.casefold())
    if parts and (month := parts[2] or parts[3]) in _MONTHS:
        ends = [_MONTHS.index(month) + 1, int(parts[1] or parts[4])]
    elif parts := re.fullmatch(r"\d{4}-(\d\d)-(\d\d)(?:[ T]00:00:00\S*)?", value):
        ends = [int(parts[1]), int(parts[2])]
    else:
        return None
    return f"{min(ends)}-{max(ends)}"


def _change_notes(attribute: Attribute, data: Dataset) -> list[Note]:
    person, codes, row_numbers = data.person, attribute.codes, data.row_numbers
    if MISSING in attribute.values:
        known = codes != attribute.values.index(MISSING)
        person, codes, row_numbers = person[known], codes[known], row_numbers[known]
    first = np.zeros(data.people, dtype=codes.dtype)
    first[person[::-1]] = codes[::-1]
    differs = rows_where(lambda batch: first.take(person[batch]) != codes[batch], len(codes))
    if not len(differs):
        return []
    count = int(np.count_nonzero(np.bincount(person[differs])))
    # For most people it describes the capture, as a device does; for a few it is likely a slip.
    slip = count < data.people / 4 and not data.config.bins.get(attribute.name)
    text = (
        f"Column '{attribute.name}' changes within a person for {people(count)}, who "
        f"{'counts' if count == 1 else 'count'} in each of their groups."
    )
    if slip:
        text += " Check for typing slips or shared ids."
    rows = row_numbers[differs]
    return [rows_note("changing_demographic", text, rows, attribute.name, serious=slip)]
