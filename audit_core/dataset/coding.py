"""Small steps on coded columns that labels, groups and subjects share."""

import re
from collections.abc import Iterator, Mapping, Sequence
from difflib import get_close_matches

import numpy as np

from audit_core.arrays import Bools, Floats, Ints
from audit_core.batches import batches_of, looked_up
from audit_core.dataset.spelling import spelling_key
from audit_core.errors import AuditError
from audit_core.io.table import Coded, Column
from audit_core.results.wording import listed

_FIRST_ROWS = 2**14


def categories(column: Column) -> Coded:
    """The cells as categories. A stray word in a numeric column is an empty cell."""
    coded = column.text()
    if column.kind != "number":
        return coded
    # A column of a few plain digits needs no look at its rows.
    if len(coded.values) <= 1000 and all(value.isdecimal() for value in coded.values):
        return coded
    words = coded.codes[column.unreadable()]
    words, counts = np.unique(words[words >= 0], return_counts=True)
    # A word that comes often, such as `other` among the codes 1 to 6, is a category of its own.
    rare = words[counts < max(3, 0.01 * len(coded.codes))].tolist()
    strays = [code for code in rare if open_end(coded.values[code]) is None]
    return Coded(coded.values, np.where(np.isin(coded.codes, strays), -1, coded.codes))


def open_end(text: str) -> tuple[float, bool] | None:
    """The bound of `90+`, `>89` or `<18`, and whether the value lies above it."""
    parts = re.fullmatch(r"([<>≤≥]?)=? ?(\d+(?:\.\d+)?) ?(\+?)", text)
    if parts is None or bool(parts[1]) == bool(parts[3]):
        return None
    return float(parts[2]), parts[1] not in ("<", "≤")


def is_continuous(column: Column) -> bool:
    """Whether it holds numbers with fractions, or lists."""
    if column.kind != "number":
        return column.kind == "vector"
    values = column.numbers()
    # A measurement shows a fraction at once, which spares a pass over it.
    if any(value % 1 > 0 for value in values[:8].tolist()):
        return True
    return any((np.floor(part) < part).any() for part in _blocks(values))


def _blocks(values: Floats) -> Iterator[Floats]:
    # Pieces that stay in the processor's cache.
    return (values[start : start + 2**15] for start in range(0, len(values), 2**15))


def recode(codes: Ints, new_code: Sequence[int] | Ints, empty: int = -1) -> Ints:
    """`new_code[codes]`, with `empty` for the code -1."""
    return looked_up(np.append(np.asarray(new_code, np.int32), np.int32(empty)), codes)


def recode_narrowly(codes: Ints, new_code: Ints) -> Ints:
    """As `recode`, in as few bytes as will do."""
    kind = np.min_scalar_type(-int(new_code.max(initial=0)) - 2)
    return looked_up(np.concatenate([new_code, [-1]]).astype(kind), codes)


def present(coded: Coded) -> Bools:
    """Whether each value has a row."""
    seen = np.zeros(len(coded.values) + 1, dtype=bool)
    # The first rows usually hold every value, which spares a pass over the rest.
    seen[coded.codes[:_FIRST_ROWS]] = True
    if not seen[:-1].all():
        seen[coded.codes[_FIRST_ROWS:]] = True
    return seen[:-1]


def first_rows(coded: Coded) -> Ints:
    """The row at which each value first stands."""
    return first_places(coded.codes, len(coded.values))


def first_places(codes: Ints, size: int) -> Ints:
    """Where each code under `size` first stands, or -1."""
    places = np.full(size + 1, -1)
    places[-1], unseen = 0, size  # the code -1 is not looked for
    for batch in batches_of(len(codes)):
        new = np.flatnonzero(places.take(codes[batch]) < 0)[::-1] + batch.start
        places[codes[new]] = new
        if not (unseen := unseen - int(np.count_nonzero(places[codes[new]] == new))):
            break
    return places[:-1]


def renamed(coded: Coded, names: Sequence[str]) -> Coded:
    """Each value under a new name; those that get the same name become one."""
    code_of = {name: code for code, name in enumerate(dict.fromkeys(names))}
    return Coded(list(code_of), recode(coded.codes, [code_of[name] for name in names]))


def find_value(values: Sequence[str], wanted: str) -> int | None:
    """The position of a value that a user typed, whatever its case or padding."""
    if wanted in values:
        return values.index(wanted)
    key = spelling_key(plain_band(wanted))
    matches = [code for code, value in enumerate(values) if spelling_key(plain_band(value)) == key]
    return matches[0] if matches else None


def plain_band(name: str) -> str:
    """`40 to <60` as `40-60`, which is how people type it and how earlier results name it."""
    return re.sub(r"^([-+.e\d]+) to <?(?=[-+.e\d]+$)", r"\1-", name)


def require_value(values: Sequence[str], wanted: str, column: str, option: str) -> int:
    code = find_value(values, wanted)
    if code is None:
        nearest = get_close_matches(wanted, values, n=3) if len(values) > 12 else []
        choices = listed([repr(value) for value in nearest or values], most=12)
        raise AuditError(
            f"{option} names {wanted!r}, which is not a value of column {column!r}. "
            f"{'The nearest are' if nearest else 'Its values are'} {choices}."
        )
    return code


def merged_names(
    values: Sequence[str], merge: Mapping[str, Sequence[str]], column: str
) -> list[str]:
    """The name of each value after `--merge`."""
    target: dict[int, str] = {}
    for new, old_values in merge.items():
        for old in old_values:
            code = require_value(values, old, column, "--merge")
            if target.setdefault(code, new) != new:
                raise AuditError(
                    f"--merge puts {old!r} of column {column!r} in both {target[code]!r} and "
                    f"{new!r}. Choose one."
                )
    for new in merge:
        # `Female=F` joins a `female` that is already there.
        if (same := find_value(values, new)) is not None:
            target.setdefault(same, new)
    return [target.get(code, value) for code, value in enumerate(values)]


def as_number(text: str) -> float | None:
    return float(text) if re.fullmatch(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?", text) else None


def natural_key(value: str) -> tuple[float, int, list[tuple[int, float, str]], str]:
    """Orders `<40` before `40-60` before `more than 60`, and `site 2` before `site 10`."""
    text = value.casefold()
    number = as_number(text)
    below = re.match(r"(?:[<≤]=?|under|below|less than|up to)\s*(-?\d+\.?\d*)", text)
    above = re.match(r"(?:[>≥]=?|over|above|(?:more|greater) than|[\[(]|)\s*(-?\d+\.?\d*)", text)
    if number is None and (band := below or above):
        number = float(band[1])
    parts = [
        (0, float(part), "") if part.isdecimal() else (1, 0.0, part)
        for part in re.findall(r"\d+|\D+", text)
    ]
    return (np.inf if number is None else number, 0 if below else 1, parts, value)
