"""Decimal commas and thousands separators, rewritten as plain numbers."""

import re
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from audit_core.arrays import Floats
from audit_core.batches import BATCH_ROWS, by_row
from audit_core.config import AuditConfig
from audit_core.errors import AuditError
from audit_core.io.cells import (
    LOOSE_NUMBER,
    NO_VALUE,
    Cells,
    among,
    distinct_or_all,
    flags,
    holds_any,
    is_coded,
    is_number,
    is_text,
    may_be_numbers,
    parse_numbers,
    sample,
    spelled_out,
    trimmed,
)
from audit_core.io.grid import Grid
from audit_core.io.table import Note
from audit_core.io.usage import may_use
from audit_core.parallel import parallel_map
from audit_core.results.wording import listed

_SPACERS = " '’\xa0\u202f\u2009"  # part thousands whatever the decimal mark is
_SIGNS = b", '\xc2\xe2"  # a byte of each character that plain numbers lack
_MANY_CELLS = 400_000
_CASTING_THREADS = 4
_OTHER = {".": ",", ",": "."}
_EITHER = r"^[+\-−]?[1-9][0-9]{0,2}[.,][0-9]{3} ?%?$"


def _pattern(mark: str) -> str:
    """Numbers with this decimal mark. Indian grouping (12,34,567) counts too."""
    group = f"[{_OTHER[mark]}{_SPACERS}]"
    whole = rf"([0-9]+|[1-9][0-9]{{0,2}}({group}[0-9]{{3}})+|[1-9][0-9]?(,[0-9]{{2}})+,[0-9]{{3}})"
    digits = rf"({whole}([{mark}][0-9]+)?|[{mark}][0-9]+)"
    return rf"^[+\-−]?{digits}([eE][+\-−]?[0-9]+)?[{_SPACERS}]?%?$"


def standardise_numbers(grid: Grid, config: AuditConfig) -> None:
    """`1,234` is read as its own column shows, or else as the other columns agree."""
    decimal = config.decimal
    grid.columns = [spelled_out(c) if _has_notation(c) else c for c in grid.columns]
    shown = _store_measurements(grid, decimal)
    texts = [index for index, cells in enumerate(grid.columns) if is_text(cells)]
    for index in texts:
        _rewrite_signs_and_digits(grid, index)
    marked = [
        index
        for index in texts
        if _has_signs(grid.columns[index]) and may_be_numbers(grid.columns[index])
    ]
    if not marked and "," not in (decimal, *shown):
        _tell_percentages(grid, texts)
        return
    numeric = [index for index in texts if index in marked or may_be_numbers(grid.columns[index])]
    marks = {index: decimal or _mark_shown(sample(grid.columns[index])) for index in numeric}
    for index in marked:
        marks[index] = marks[index] or _mark_shown(grid.columns[index])
    shown |= {mark for mark in marks.values() if mark}
    agreed = next(iter(shown)) if len(shown) == 1 else None
    borrowed = []
    for index in numeric:
        cells, mark = grid.columns[index], marks[index]
        if mark is None and (index in marked or "," in shown):
            mark = _mark_shown(cells)
            doubtful = np.flatnonzero(flags(pc.match_substring_regex(trimmed(cells), _EITHER)))
            if mark is None and len(doubtful):
                example = cells[doubtful[0]].as_py().strip()
                if agreed is None and "," in example:
                    if not may_use(config, grid.names[index]):
                        continue  # which leaves it as text
                    raise AuditError(
                        f"{example!r} in row {grid.rows[doubtful[0]]} of column "
                        f"{grid.names[index]!r} could have a decimal comma or a thousands "
                        "separator. Give --decimal , for the first or --decimal . for the second."
                    )
                mark = agreed
                if agreed and agreed not in example:
                    borrowed.append(grid.names[index])
        if index in marked or mark == ",":
            grid.columns[index] = _rewritten(cells, mark or ".", strict=decimal is not None)
    if "," in shown:
        grid.layout["decimal"] = ","
    if borrowed:
        text = (
            f"In {listed(borrowed)}, {_OTHER[str(agreed)]!r} was read as a thousands separator, "
            f"because the other columns use {agreed!r} for decimals. "
            "If that is wrong, give --decimal."
        )
        grid.notes.append(Note("thousands", text, borrowed[0], serious=True))
    _tell_percentages(grid, numeric)


def _has_notation(cells: Cells) -> bool:
    """Whether coded text turns out to be numbers with more to them than digits."""
    if not is_coded(cells) or not is_text(values := distinct_or_all(cells)):
        return False
    if not holds_any(values, _SIGNS + b".%(-\xef"):
        return False
    some = pc.utf8_normalize(trimmed(sample(values)), "NFKC")
    return any(map(is_number, some.to_pylist()))


def _store_measurements(grid: Grid, decimal: str | None) -> set[str]:
    """A large table keeps its long fractions, which are no ids, as doubles and not as text too.

    Returns the decimal marks that they show.
    """
    if len(grid.rows) * len(grid.columns) < _MANY_CELLS:
        return set()
    shown = set()
    read = partial(_measurements, marks=decimal or ".,")
    texts = [index for index, cells in enumerate(grid.columns) if is_text(cells)]
    columns = parallel_map(lambda index: read(grid.columns[index]), texts, _CASTING_THREADS)
    for index, found in zip(texts, columns, strict=True):
        if found is not None:
            grid.columns[index], mark = found
            shown.add(mark)
    return shown


def _measurements(cells: Cells, marks: str) -> tuple[Cells, str] | None:
    """The column as doubles, with its decimal mark, if it holds long fractions and nothing else."""
    first = cells[:20].drop_null().to_pylist()
    for mark in marks:
        fraction = re.compile(rf"-?[0-9]+[{mark}][0-9]{{4,}}([eE][+-]?[0-9]+)?")
        if len(set(filter(fraction.fullmatch, first))) <= 10:
            continue
        if (numbers := _fractions(cells, mark)) is not None:
            return pa.array(numbers), mark
    return None


def _fractions(cells: Cells, mark: str) -> Floats | None:
    def read(batch: slice) -> Floats:
        part = cells[batch]
        parsed = parse_numbers(pc.replace_substring(part, ",", ".") if mark == "," else part)
        # `parse_numbers` gives no infinity, so one can mark the batch.
        return np.array([np.inf]) if len(parsed.unreadable) else parsed.numbers

    if holds_any(cells, f"%{_OTHER[mark]}".encode()):
        return None
    # A wide table's columns are one batch each, and are not copied.
    numbers = by_row(read, len(cells), np.float64) if len(cells) > BATCH_ROWS else read(slice(None))
    return None if np.isinf(numbers).any() else numbers


def _rewrite_signs_and_digits(grid: Grid, index: int) -> None:
    """An accountant's `(1.5)` or `1.5-`, and the wide digits of an East Asian keyboard."""
    cells = grid.columns[index]
    if not (holds_any(cells, b"(\xef") or pc.any(pc.ends_with(cells, "-")).as_py()):
        return
    if (pc.min(pc.binary_length(cells)).as_py() or 0) > 40:  # vectors or prose
        return
    cells = trimmed(cells)
    wide = pc.match_substring_regex(cells, "^[０-９．，＋－％0-9.,+-]+$")
    cells = pc.if_else(wide, pc.utf8_normalize(cells, "NFKC"), cells)
    digits = "([0-9][0-9.,]*%?)"
    signed = pc.replace_substring_regex(cells, rf"^\({digits}\)$", r"-\1")
    signed = pc.replace_substring_regex(signed, f"^{digits}-$", r"-\1")
    numbers = flags(pc.match_substring_regex(signed, f"^{LOOSE_NUMBER}$")).sum()
    if numbers > 0.9 * (~among(signed.drop_null(), NO_VALUE)).sum():
        grid.columns[index] = signed
        if not signed.equals(cells):
            name = grid.names[index]
            text = f"In {name}, numbers in brackets or followed by a minus were read as negative."
            grid.notes.append(Note("negative_numbers", text, name))


def _has_signs(cells: Cells) -> bool:
    if holds_any(cells, _SIGNS):
        return True
    return bool(pc.any(pc.match_substring_regex(cells.slice(0, 64), r"\.[0-9]{3}\.")).as_py())


def _mark_shown(cells: Cells) -> str | None:
    """The decimal mark of the cells that can be read in only one way."""
    cells = trimmed(cells)
    point, comma = (flags(pc.match_substring_regex(cells, _pattern(mark))) for mark in ".,")
    points, commas = (point & ~comma).sum(), (comma & ~point).sum()
    return None if points == commas else "." if points > commas else ","


def _rewritten(cells: Cells, mark: str, strict: bool) -> Cells:
    """Cells that are no numbers stay as typed, and so does a column that is mostly such cells."""
    cells = trimmed(cells)
    fits = flags(pc.match_substring_regex(cells, _pattern(mark)))
    if fits.sum() == len(cells) - cells.null_count:
        return _plain(cells, mark)
    if 2 * fits.sum() < (~among(cells.drop_null(), NO_VALUE)).sum():
        return cells
    if not strict and mark == ".":
        # A `1,5` typed among decimal points can mean only one thing.
        cells = pc.if_else(
            pc.match_substring_regex(cells, _pattern(",")), _plain(cells, ","), cells
        )
    return pc.if_else(pa.array(fits), _plain(cells, mark), cells)


def _plain(cells: Cells, mark: str) -> Cells:
    for separator in _OTHER[mark] + _SPACERS:
        if holds_any(cells, separator.encode()[:1]):
            cells = pc.replace_substring(cells, separator, "")
    return pc.replace_substring(cells, ",", ".") if mark == "," else cells


def _tell_percentages(grid: Grid, indices: list[int]) -> None:
    columns = [
        index
        for index in indices
        if holds_any(grid.columns[index], b"%") and may_be_numbers(grid.columns[index])
    ]
    if columns:
        names = [grid.names[index] for index in columns]
        mixed = any(
            flags(pc.match_substring_regex(grid.columns[index], r"[1-9][0-9.]*\s*$")).any()
            for index in columns
        )
        text = f"Percentages in {listed(names)} were read as fractions: 50% is 0.5."
        text += " Some cells there have no percent sign, and were read as they stand." * mixed
        grid.notes.append(Note("percentages", text, names[0], serious=mixed))
