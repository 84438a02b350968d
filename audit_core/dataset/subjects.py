"""Who each row belongs to."""

import re
from collections.abc import Collection, Sequence

import numpy as np
import pyarrow as pa

from audit_core.dataset.coding import is_continuous, present, recode, recode_narrowly
from audit_core.dataset.column_names import may_name_subject, names_person
from audit_core.dataset.id_patterns import extract_ids
from audit_core.dataset.person_clues import person_like_columns
from audit_core.errors import AuditError
from audit_core.io.row_numbers import RowNumbers
from audit_core.io.table import Coded, Column, InputTable


def code_subjects(
    columns: Sequence[Column], pattern: str | None, row_numbers: RowNumbers
) -> list[Coded]:
    """The ids of one column, or of a trial's two, in one coding."""
    if pattern is None and len(columns) < 2:
        for column in columns:
            _refuse_rounded(column, row_numbers)
        return [column.text() for column in columns]

    def ids_of(column: Column) -> pa.Array:
        side = column.text()
        _refuse_rounded(column, row_numbers)
        if pattern is None:
            return pa.array(side.values, pa.large_string())
        ids = extract_ids(side.values, pattern)
        _require_match(column, side, ids, row_numbers)
        return ids

    ids = list(map(ids_of, columns))
    sides = [column.text() for column in columns]
    shared = pa.concat_arrays(ids).dictionary_encode()
    values = shared.dictionary.to_pylist()
    codes = np.split(shared.indices.fill_null(-1).to_numpy(), [len(sides[0].values)])
    renumber = recode if len(sides) < 2 else recode_narrowly  # a table of trials may be very long
    return [Coded(values, renumber(s.codes, new)) for s, new in zip(sides, codes, strict=False)]


def without_absent(sides: Sequence[Coded]) -> list[Coded]:
    """Renumbered, so that every person has a row."""
    seen = np.logical_or.reduce([present(side) for side in sides])
    if seen.all():
        return list(sides)
    values = np.array(sides[0].values, dtype=object)[seen].tolist()
    return [Coded(values, recode(side.codes, np.cumsum(seen) - 1)) for side in sides]


def repeating_ids(table: InputTable, with_roles: Collection[str] = ()) -> list[Column]:
    """Columns that are named like a person's id and repeat, likeliest first."""
    named = [
        column
        for column in table.columns
        if may_name_subject(column.name)
        and (column.name not in with_roles or names_person(column.name))
    ]
    repeating = [column for column in named if _repeats(column)]
    return sorted(repeating, key=lambda column: not names_person(column.name))


def require_subject_choice(
    table: InputTable, with_roles: Collection[str], groups: Collection[str]
) -> None:
    """Stop rather than count the rows of one person as several people."""
    if named := repeating_ids(table, with_roles):
        column, sign = named[0], "is named like an id and repeats"
    elif alike := person_like_columns(table, with_roles, groups):
        column, fixed = alike[0]
        sign = f"repeats, and its rows agree on {fixed.name!r}"
    else:
        return
    raise AuditError(
        f"Column {column.name!r} {sign}, so a person may have several rows, and rows counted as "
        f"people give wrong verdicts. Give --subject {column.name!r} if it says who each row "
        "belongs to, or --no-subject if each row is another person."
    )


def _repeats(column: Column) -> bool:
    if is_continuous(column):
        return False
    coded = column.text()
    return bool(np.count_nonzero(coded.codes >= 0) > np.count_nonzero(present(coded)))


def _refuse_rounded(column: Column, row_numbers: RowNumbers) -> None:
    """A spreadsheet saves a long id as `1.23457E+18`, which makes several people one."""
    if column.kind != "number" or not (column.numbers() >= 1e11).any():
        return
    coded = column.text()
    for code, value in enumerate(coded.values):
        parts = re.fullmatch(r"\d\.(\d+)[eE]\+(\d\d)", value)
        if parts and len(parts[1]) < int(parts[2]):
            raise AuditError(
                f"The id {value!r} in row {row_numbers[np.argmax(coded.codes == code)]} of column "
                f"{column.name!r} has lost its last digits, so people cannot be told apart. Export "
                "the table again with that column as text."
            )


def _require_match(column: Column, side: Coded, ids: pa.Array, row_numbers: RowNumbers) -> None:
    if not ids.null_count:
        return
    failed = np.flatnonzero(recode(side.codes, ids.is_null().to_numpy(zero_copy_only=False), 0))
    if len(failed):
        raise AuditError(
            f"--subject-pattern finds no id in {side.values[side.codes[failed[0]]]!r:.80} (column "
            f"{column.name!r}, row {row_numbers[failed[0]]}; {len(failed):,} such in all). Give a "
            "pattern whose first group matches every cell, such as '^([^/]+)'."
        )
