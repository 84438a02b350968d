"""Text cells in Arrow arrays: trimming them, and reading the numbers in them."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from audit_core.arrays import Bools, Floats, Ints

type Cells = Any  # a pyarrow Array or ChunkedArray; pyarrow ships no types

# Spaces of every width, and the invisible marks that come with pasted text.
PADDING = " \0\t\r\n\v\f\xa0\u2002\u2003\u2007\u2009\u200b\u200e\u200f\u202f\u2060\u3000\ufeff"
MISSING_WORDS = (
    "",
    "na",
    "n/a",
    "n.a.",
    "#n/a",
    "<na>",
    "nan",
    "-nan",
    "none",
    "null",
    "nil",
    r"\n",
)
# These are missing too, but might hide a fault, so their rows are reported.
PLACEHOLDERS = (
    *("?", "??", "???", "-", "--", "---", "–", "—", ".", "..", "missing"),
    *("#div/0!", "#value!", "#num!", "#ref!", "#name?", "#null!"),
    *("inf", "-inf", "+inf", "infinity", "-infinity", "+infinity", "∞", "-∞"),
)
NO_VALUE = frozenset(MISSING_WORDS + PLACEHOLDERS)
MEDIA_ENDING = (
    r"\.(?i:jpe?g|png|bmp|gif|tiff?|p[gp]m|webp|wsq|jp2|wav|flac|mp[34]|m4a|ogg|sph|avi|mov|npy)$"
)

# A number in any country's notation. Good enough to tell data from headings.
LOOSE_NUMBER = (
    r"[+\-−]?[.,]?[0-9]+(?:[.,'’][0-9]+|[ \xa0"
    "\u202f"
    r"][0-9]{3})*[.,]?(?:[eE][+\-−]?[0-9]+)?[ \xa0"
    "\u202f"
    "]?%?"
)
_LOOSE_NUMBER = re.compile(LOOSE_NUMBER + r"|\([0-9]+[.,][0-9.,]+\)|[0-9][0-9.,]*-")
_PLAIN_NUMBER = r"^[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]+)?$"
_SAMPLE_SIZE = 512


@dataclass(frozen=True, eq=False)
class Parsed:
    numbers: Floats  # NaN where there is no finite number
    unreadable: Ints  # positions of the cells that are neither a number nor a word for missing


def release_unused_memory() -> None:
    """Arrow keeps what it has freed for its own use, where NumPy cannot have it."""
    pa.default_memory_pool().release_unused()


def is_number(cell: str) -> bool:
    return _LOOSE_NUMBER.fullmatch(cell) is not None


def is_text(cells: Cells) -> bool:
    return bool(pa.types.is_string(cells.type) or pa.types.is_large_string(cells.type))


def is_coded(cells: Cells) -> bool:
    return bool(pa.types.is_dictionary(cells.type))


def spelled_out(cells: Cells) -> Cells:
    return cells.cast(cells.type.value_type) if is_coded(cells) else cells


def distinct_or_all(cells: Cells) -> Cells:
    """Every value that the cells hold, for a question about any of them."""
    return whole(cells).dictionary if is_coded(cells) else cells


def where_text(cells: Cells, test: Callable[[Cells], Cells]) -> Bools:
    """Which cells are text that passes an Arrow test. Coded text is tested once for each value."""
    values = distinct_or_all(cells)
    if not is_text(values) or not pc.any(passed := test(values)).as_py():
        return np.zeros(len(cells), dtype=bool)
    return flags(passed.take(whole(cells).indices) if is_coded(cells) else passed)


def trimmed(cells: Cells) -> Cells:
    return pc.utf8_trim(cells, PADDING)


def flags(condition: Cells) -> Bools:
    """An Arrow condition as a NumPy mask, false where it is null."""
    return np.asarray(condition.fill_null(False) if condition.null_count else condition, dtype=bool)


def among(cells: Cells, words: frozenset[str] | tuple[str, ...]) -> Bools:
    """Which trimmed cells are one of these lower-case words, in any case."""
    return flags(pc.is_in(pc.ascii_lower(cells), pa.array(list(words), cells.type)))


def blank(cells: Cells) -> Bools:
    found = where_text(cells, lambda text: pc.equal(trimmed(text), ""))
    if cells.null_count or pa.types.is_floating(cells.type):
        return found | flags(pc.is_null(cells, nan_is_null=True))
    return found


def holds_any(cells: Cells, characters: bytes) -> bool:
    """Whether text might hold one of these bytes: a quick scan of its memory."""
    for chunk in cells.chunks if isinstance(cells, pa.ChunkedArray) else [cells]:
        if (buffer := chunk.buffers()[2]) is not None:
            text = buffer.to_pybytes()
            if any(character in text for character in characters):
                return True
    return False


def sample(cells: Cells) -> Cells:
    """Some filled cells from all over a column."""
    filled = cells.drop_null()
    if len(filled) <= _SAMPLE_SIZE:
        return filled
    # Taking from a chunked array would copy all of it; slices do not.
    starts = np.linspace(0, len(filled) - _SAMPLE_SIZE // 8, 8).astype(int)
    return pa.concat_arrays([whole(filled.slice(start, _SAMPLE_SIZE // 8)) for start in starts])


def whole(cells: Cells) -> Cells:
    """The cells as one array."""
    if not isinstance(cells, pa.ChunkedArray):
        return cells
    return cells.chunk(0) if cells.num_chunks == 1 else cells.combine_chunks()


def may_be_numbers(cells: Cells) -> bool:
    """False for a column that a sample shows to be words, which need not be parsed."""
    some = sample(cells)
    if _cast(some) is not None:
        return True
    some = trimmed(some)
    numbers = flags(pc.match_substring_regex(some, f"^{LOOSE_NUMBER}$")).sum()
    return bool(4 * numbers >= (~among(some, NO_VALUE)).sum())


def parse_numbers(cells: Cells) -> Parsed:
    """Text with decimal points, to the nearest doubles. `45%` is 0.45."""
    numbers = _cast(cells)
    if numbers is not None:
        return finite(numbers)
    cells = trimmed(cells)
    cells = pc.if_else(among(cells, MISSING_WORDS), None, cells)
    numbers = _cast(cells)
    if numbers is not None:
        return finite(numbers)
    plain = pc.replace_substring(cells, "−", "-")
    if pc.any(pc.ends_with(plain, "%")).as_py():
        # Moving the exponent rounds once; dividing by 100 would round twice.
        plain = pc.replace_substring_regex(plain, "[ \xa0\u202f]?%$", "e-2")
    readable = pc.match_substring_regex(plain, _PLAIN_NUMBER)
    return finite(_cast(pc.if_else(readable, plain, "inf")))


def finite(numbers: Floats) -> Parsed:
    infinite = np.isinf(numbers)
    (unreadable,) = infinite.nonzero()
    numbers = np.where(infinite, np.nan, numbers) if len(unreadable) else numbers.view()
    numbers.flags.writeable = False
    return Parsed(numbers, unreadable)


def _cast(cells: Cells) -> Any:
    try:
        # Arrow words an error for every bad cell before it gives up, so a few are tried first.
        if len(cells) > 8:
            cells.slice(0, 8).cast(pa.float64())
        return np.asarray(cells.cast(pa.float64()).to_numpy(zero_copy_only=False))
    except pa.ArrowInvalid:
        return None
