"""The group columns of an audit, for each row's subject and for the other side of a trial."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

import numpy as np

from audit_core.arrays import Ints, combined, narrow
from audit_core.batches import looked_up
from audit_core.config import AuditConfig
from audit_core.dataset.coding import categories, open_end, present, require_value
from audit_core.dataset.column_groups import attribute_of, band_names, default_edges
from audit_core.dataset.grouping import Attribute, Grouping, group_rows_narrowly
from audit_core.dataset.notes import spelling_notes
from audit_core.dataset.people_table import JoinedColumn
from audit_core.dataset.spelling import spelling_key, unify
from audit_core.dataset.trial_sides import TrialSides
from audit_core.errors import AuditError
from audit_core.group import MISSING
from audit_core.io.limits import MAX_GROUPS
from audit_core.io.table import Column, Note
from audit_core.results.wording import listed, number

# A value on fewer of a person's rows than this is a slip; on more, it describes the capture.
_OWN_SHARE = 0.2


@dataclass(frozen=True, eq=False)
class Demographics:
    attributes: tuple[Attribute, ...]
    grouping: Grouping
    cell: Ints
    other_cell: Ints | None
    bins: dict[str, list[float]]
    reference: dict[str, str]
    notes: list[Note]


def demographics_of(
    columns: Sequence[Column],
    config: AuditConfig,
    person: Ints,
    sides: TrialSides | None,
    people_row: Ints | None,
) -> Demographics:
    """`people_row` is each person's row in the people table, if there is one."""
    rows = len(person)
    bins, notes, found = dict(config.bins), [], []
    of_people = set()
    for column in columns:
        owner = person
        if isinstance(column, JoinedColumn) and people_row is not None:
            # Coding each person once is far less work than coding each row.
            column, owner = JoinedColumn(column.source, people_row), np.arange(len(people_row))
            of_people.add(column.name)
        elif sides and (twin := sides.twin_of(column)):
            text = f"'{column.name}' and '{twin.name}' each describe one side of a trial."
            notes.append(Note("two_sided_group", text, column.name))
            column, owner = sides.both(column, twin), np.concatenate([person, sides.other])
        elif sides and sides.describes_second(column):
            owner = sides.other
        if column.name not in bins and (edges := default_edges(column, owner)):
            bins[column.name] = edges
        if edges := bins.get(column.name, []):
            notes += _band_notes(column, edges)
        else:
            _check_group_count(column)
            notes += _merged_spellings(column)
        attribute = attribute_of(column, edges, config.merge.get(column.name))
        codes = attribute.codes
        if sides and owner is person:
            codes = np.concatenate([codes, _other_side(attribute, person, sides.other)])
        elif sides and owner is sides.other:
            codes = np.concatenate([_other_side(attribute, sides.other, person), codes])
        found.append(Attribute(attribute.name, attribute.values, codes))

    ids = [person] if sides is None else [person, sides.other]
    grouping, cells = _cells(found, of_people, ids)
    attributes = tuple(
        Attribute(
            a.name,
            a.values,
            looked_up(narrow(a.codes), person) if a.name in of_people else a.codes[:rows],
        )
        for a in found
    )
    reference = {
        a.name: a.values[require_value(a.values, config.reference[a.name], a.name, "--reference")]
        for a in attributes
        if a.name in config.reference
    }
    other_cell = None if sides is None else cells[1]
    # Only tables of trials and of predictions are long enough to be worth narrow codes.
    cell = cells[0] if sides or config.predictions or config.scores else cells[0].astype(np.intp)
    return Demographics(attributes, grouping, cell, other_cell, bins, reference, notes)


def _cells(
    attributes: Sequence[Attribute], of_people: Collection[str], ids: Sequence[Ints]
) -> tuple[Grouping, Sequence[Ints]]:
    """Each side's cells. The attributes in `of_people` are coded by person, not by row."""
    if len(of_people) == len(attributes):
        grouping, cell = group_rows_narrowly(attributes, max(int(side.max()) for side in ids) + 1)
        return grouping, [looked_up(cell, side) for side in ids]
    everyone = np.concatenate(ids) if len(ids) > 1 else ids[0]
    by_row = [replace(a, codes=a.codes[everyone]) if a.name in of_people else a for a in attributes]
    grouping, cell = group_rows_narrowly(by_row, len(everyone))
    return grouping, np.split(cell, len(ids))


def _merged_spellings(column: Column) -> list[Note]:
    coded = categories(column)
    if len(set(map(spelling_key, coded.values))) == len(coded.values):
        return []
    return spelling_notes(column.name, unify([coded], label=False)[2])


def _band_notes(column: Column, edges: Sequence[float]) -> list[Note]:
    """Bands hide who is missing at either end."""
    values = column.numbers()
    if np.isnan(values).all():
        return []
    words = column.take(column.unreadable()).text().values
    values = np.append(values, [end[0] for end in map(open_end, words) if end])
    low, high = float(np.nanmin(values)), float(np.nanmax(values))
    text = (
        f"'{column.name}' runs from {number(low)} to {number(high)}, and is cut into the bands "
        f"{listed(band_names(edges), 10)} (--bins)."
    )
    return [Note("bands", text, column.name)]


def _check_group_count(column: Column) -> None:
    coded = column.text()
    if len(coded.values) > MAX_GROUPS and (count := present(coded).sum()) > MAX_GROUPS:
        way_out = (
            "Band it with --bins" if column.kind == "number" else "If they are ids, use --subject"
        )
        raise AuditError(
            f"Column {column.name!r} has {count:,} different values, and a --group may have "
            f"{MAX_GROUPS:,}. {way_out}, or choose another column."
        )


def _other_side(attribute: Attribute, person: Ints, other: Ints) -> Ints:
    """A trial's row describes `person`, so the other's value comes from their own rows."""
    width, people = len(attribute.values), int(max(person.max(), other.max())) + 1
    known = np.array([value != MISSING for value in attribute.values])[attribute.codes]
    keys, counts = np.unique(
        combined(person[known], width, attribute.codes[known]), return_counts=True
    )
    owner = keys // width
    commonest = np.full(people, -1)
    by_count = np.argsort(counts, kind="stable")
    commonest[owner[by_count]] = keys[by_count] % width
    usual = keys[counts >= _OWN_SHARE * np.bincount(owner, counts, people)[owner]]
    own = commonest[other]
    from_row = (
        (own < 0) | (other == person) | np.isin(combined(other, width, attribute.codes), usual)
    )
    return np.where(from_row, attribute.codes, own)
