"""Who each row belongs to, and the people tables that describe them."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np

from audit_core.arrays import Ints
from audit_core.dataset.attacks import attack_types
from audit_core.dataset.coding import is_continuous
from audit_core.dataset.column_names import SIDE_WORDS, may_name_subject, words
from audit_core.dataset.id_patterns import suggest_patterns
from audit_core.dataset.joining.people_files import (
    as_people,
    capture_map,
    column_of_ids,
    with_people,
)
from audit_core.dataset.person_clues import person_like_columns
from audit_core.dataset.role_checks import subject_columns
from audit_core.dataset.role_clues import demographic_columns
from audit_core.dataset.subjects import code_subjects, repeating_ids
from audit_core.errors import AuditError
from audit_core.io.column import coded_column
from audit_core.io.table import Column, InputTable
from audit_core.tasks.suggesting.draft import Draft
from audit_core.tasks.suggesting.value_clues import holds_files, strength

_FEWEST_PEOPLE = 8
_FEWEST_MEASUREMENTS = 8


def give_named_subject(draft: Draft, table: InputTable, others: Mapping[str, InputTable]) -> None:
    free = draft.free(table)
    repeating = [c for c in _repeating_ids(draft, table) if c in free and not holds_files(c)]
    repeating.sort(key=lambda column: column.name in SIDE_WORDS)  # `probe` may name a capture
    texts = [column for column in free[:8] if column.kind == "text"]
    mapped = [c for c in texts if any(capture_map(t, c.text().values) for t in others.values())]
    unique = [
        column
        for column in free
        if may_name_subject(column.name) and not is_continuous(column)
        if not set(words(column.name)) <= SIDE_WORDS and not holds_files(column)
    ]
    listed = [c for c in texts if any(_listing(t, c.text().values) for t in others.values())]
    for columns, why in (
        (repeating, "named like an id, and repeats"),
        (mapped, "a people table says whose it is"),
        (unique, "named like an id"),
        ([c for c in listed if len(c.text().values) >= _FEWEST_PEOPLE], "a people table lists it"),
    ):
        if columns:
            draft.give("subject", columns[0].name, why)
            return


def give_unnamed_subject(draft: Draft, table: InputTable, roles: Draft) -> None:
    """A column, or a part of a path, that behaves like an id beside these other `roles`."""
    free, config = roles.free(table), roles.config
    taken = {column.name for column in table.columns if column not in free}
    for column, fixed in person_like_columns(table, taken, config.groups)[:1]:
        draft.give("subject", column.name, f"repeats, and its rows agree on {fixed.name!r}")
        return
    classes = config.label and len(table.find(config.label, "--label").text().values)
    for path in [column for column in table.columns[:20] if holds_files(column)][:1]:
        for how, pattern, who in _cuts(path, table):
            if len(who.text().values) != classes and _are_people(who, table, roles):
                draft.give("subject", path.name, "its paths repeat a name")
                draft.give("subject_pattern", pattern, how)
                draft.ask(f"Is {who.text().values[0]!r:.40}, in {path.name!r}, a person?")
                return
    for column in [] if roles.has("subject") else _repeating_ids(roles, table)[:1]:
        draft.give("subject", column.name, "named like an id, and repeats")


def _repeating_ids(draft: Draft, table: InputTable) -> list[Column]:
    """Were a trial's two sides people, the key would have shown it: captures repeat as well."""
    sides = [column for column in table.columns if column.name in SIDE_WORDS]
    captures = sides if draft.has("task") and len(sides) > 1 else []
    return [column for column in repeating_ids(table) if column not in captures]


def _cuts(path: Column, table: InputTable) -> list[tuple[str, str, Column]]:
    """Coarsest first: a finer cut than the person is a sitting, and makes one person several."""
    cuts: list[tuple[str, str, Column]] = []
    for how, pattern, _ in suggest_patterns([path]):
        with suppress(AuditError):
            [ids] = code_subjects([path], pattern, table.row_numbers)
            if _FEWEST_PEOPLE <= len(ids.values) <= len(ids.codes) / 2:
                cuts.append((how, pattern, coded_column("who", ids.values, ids.codes)))
    return sorted(cuts, key=lambda cut: len(cut[2].text().values))


def _are_people(who: Column, table: InputTable, roles: Draft) -> bool:
    """They are those attacked, or they fix a demographic, or their measurements are alike."""
    if types := attack_types(table, roles.config):
        codes = who.text().codes
        return bool(np.isin(codes[types.codes >= 0], codes[types.codes < 0]).mean() > 0.9)
    if demographics := demographic_columns(table.columns):
        return bool(person_like_columns(replace(table, columns=(who, *demographics)), (), ()))
    numeric = [column for column in roles.free(table) if is_continuous(column)]
    if len(numeric) < _FEWEST_MEASUREMENTS and all(c.kind != "vector" for c in numeric):
        return False
    codes = who.text().codes[:5000]
    shuffled = np.random.default_rng(0).permutation(codes)
    return strength(codes, numeric[:32]) > 0.1 + strength(shuffled, numeric[:32])


def link_people_tables(
    draft: Draft, table: InputTable, others: Mapping[str, InputTable]
) -> tuple[InputTable, Ints | None]:
    """With the columns of those that list the subjects; and each row's person, if any repeat."""
    config = draft.config
    try:
        columns = subject_columns(table, config)
        subjects = code_subjects(columns, config.subject_pattern, table.row_numbers)
        if not subjects:
            return table, None
        maps = {name: m for name, t in others.items() if (m := capture_map(t, subjects[0].values))}
        people = (as_people(subjects, list(maps.values()))[0] if maps else subjects)[0].values
        for name, other in others.items():
            if name in maps:
                draft.give("people", name, "says whose each capture is")
            elif ids := _listing(other, people):
                draft.give("people", name, f"lists the people in {ids.name!r}")
        if draft.has("people"):
            table, subjects, _ = with_people(table, subjects, draft.config, others)
    except AuditError as error:
        draft.ask(str(error))
        return table, None
    person = subjects[0].codes
    repeat = len(subjects) > 1 or len(subjects[0].values) < 0.9 * len(person)
    return table, person + 1 if repeat else None


def _listing(people: InputTable, ids: Sequence[str]) -> Column | None:
    """The column of these ids, if the table says something of each, once."""
    column = column_of_ids(people, ids) if len(people.columns) > 1 else None
    return column if column and len(column.text().values) >= 0.9 * len(people.row_numbers) else None
