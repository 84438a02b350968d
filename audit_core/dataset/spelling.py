"""Which differently typed cells mean the same group or class."""

import re
from collections.abc import Sequence
from decimal import Decimal
from unicodedata import normalize

import numpy as np

from audit_core.arrays import Ints
from audit_core.batches import counted, looked_up
from audit_core.io.table import Coded

# Leading zeros mark a code, and `007` is not `7`.
_PLAIN_NUMBER = re.compile(r"[+-]?(0|[1-9][0-9]*)(\.[0-9]+)?|[+-]?[0-9]\.[0-9]+[eE][+-][0-9]{2}")
_WHOLE_NUMBER = re.compile(r"(-?(?:0|[1-9][0-9]*))\.0+")
_NARROW = {wide: wide - 0xFEE0 for wide in range(0xFF01, 0xFF5F)}  # full-width ASCII
_TRUTH_VALUES = {"true": "1", "false": "0"}


def spelling_key(text: str) -> str:
    """The same for `Female` and `female `, for either form of `é`, and for `1`, `1.0`, `TRUE`."""
    key = _tidy(text).translate(_NARROW).casefold()
    if len(key) > 3 and key[-1] == "." and key[:-1].isalpha():
        key = key[:-1]
    if _PLAIN_NUMBER.fullmatch(key):
        digits = f"{Decimal(key):f}"
        digits = digits.rstrip("0").rstrip(".") if "." in digits else digits
        return "0" if digits == "-0" else digits
    return _TRUTH_VALUES.get(key, key)


def label_key(text: str) -> str:
    """As `spelling_key`, but a single letter keeps its case: `i` and `I` are different vowels."""
    tidy = _tidy(text)
    return tidy if len(tidy) == 1 else spelling_key(tidy)


def unify(
    columns: Sequence[Coded], *, label: bool
) -> tuple[list[str], list[Ints], dict[str, list[str]]]:
    """One coding for several columns, in which each value has its commonest spelling.

    Returns the values in order of first appearance, each column's codes (-1 stays empty), and
    for each value that was typed in several ways, its other spellings.
    """
    key_of = label_key if label else spelling_key
    code_of: dict[str, int] = {}
    spellings: list[dict[str, int]] = []
    codes: list[Ints] = []
    for column in columns:
        counts = _rows_of_values(column)
        recode = np.full(len(column.values) + 1, -1, dtype=np.int32)
        for old, (text, count) in enumerate(zip(column.values, counts.tolist(), strict=True)):
            if count:
                recode[old] = new = code_of.setdefault(key_of(text), len(code_of))
                if new == len(spellings):
                    spellings.append({})
                shown = _shown(text)
                spellings[new][shown] = spellings[new].get(shown, 0) + count
        unchanged = np.array_equal(recode[:-1], np.arange(len(counts)))
        codes.append(column.codes if unchanged else looked_up(recode, column.codes))
    values = [max(typed, key=typed.__getitem__) for typed in spellings]
    merges = {
        value: [other for other in typed if other != value]
        for value, typed in zip(values, spellings, strict=True)
        if len(typed) > 1
    }
    return values, codes, merges


def _rows_of_values(column: Coded) -> Ints:
    def shifted(batch: slice) -> Ints:
        return np.add(column.codes[batch], 1, dtype=np.intp)

    return counted(shifted, len(column.codes), len(column.values) + 1)[1:]


def _tidy(text: str) -> str:
    return " ".join(normalize("NFC", text).split())


def _shown(text: str) -> str:
    # pandas writes `1.0` for 1 as soon as a column has an empty cell.
    whole = _WHOLE_NUMBER.fullmatch(text)
    return whole[1] if whole else _tidy(text)
