"""Delimited text. Every cell is kept as typed; nothing is given a type here."""

import csv
import io
from collections import Counter
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv as arrow_csv

from audit_core.config import AuditConfig
from audit_core.data import limits
from audit_core.data.reading.cells import PADDING, Cells, blank, flags, holds_any
from audit_core.data.reading.dialect import Dialect, find_dialect, not_in_encoding, to_utf8
from audit_core.data.reading.grid import Grid, check_size, ragged_row
from audit_core.data.reading.header import SAMPLE_ROWS, Row, find_header
from audit_core.errors import AuditError

_LONGEST_ROW = 4 * limits.MEGABYTE
_SAMPLE_CELLS = 50_000
_MOST_SHORT_ROWS = 100  # more than any footer has


@dataclass(frozen=True)
class _Head:
    """The first rows, with the line and the byte at which each starts (and one more for the end)."""

    rows: list[Row]
    lines: list[int]
    offsets: list[int]


@dataclass(frozen=True)
class _Body:
    source: str
    dialect: Dialect
    offset: int
    line: int
    width: int  # cells in most rows
    needed: int  # cells that every row must have
    block_size: int


def text_grid(name: str, content: bytes, config: AuditConfig) -> Grid:
    content, encoding = to_utf8(name, content, config.encoding)
    dialect = find_dialect(name, content, config)
    head = _read_head(name, dialect, config.header_row or 0)
    given = config.header_row
    if given:
        if given not in head.lines[:-1]:
            raise AuditError(f"--header-row is {given}, but {name} has nothing on that line.")
        given = head.lines.index(given) + 1
    header = find_header(name, head.rows, given)
    rows = [row for row in head.rows[header.data :] if any(row)]
    names = [] if header.row is None else list(head.rows[header.row])
    usual = Counter(map(len, rows)).most_common(1)[0][0] if rows else len(names)
    if names and names[0].startswith("# "):  # as `numpy.savetxt` writes a header
        names[0] = names[0][2:]
    elif names[:1] == ["#"] and len(names) == usual + 1:
        del names[0]
    offset = head.offsets[header.data]
    if names and len(names) == usual - 1 and _has_row_names(rows, dialect, offset):
        names.insert(0, "")
    needed = _filled_width(names) or min(usual, max(map(_filled_width, rows)))
    row_bytes = max(np.diff(head.offsets).tolist())
    block_size = min(max(limits.MEGABYTE, 1024 * row_bytes), 16 * _LONGEST_ROW)
    body = _Body(
        name, dialect, offset, head.lines[header.data], max(usual, needed), needed, block_size
    )
    _check_size(body, len(rows) / max(1, head.offsets[-1] - offset))
    try:
        columns, short_rows = _read_body(body)
    except UnicodeDecodeError:
        raise not_in_encoding(name, encoding) from None
    _check_quotes(body, columns)
    for cells in columns[len(names) :] if names else ():
        if len(filled := np.flatnonzero(~blank(cells))):
            raise ragged_row(name, body.line + filled[0], filled[0] + 1, body.width, len(names))
    layout = {"format": "text", "encoding": encoding, "separator": dialect.description}
    grid = Grid(name, (names + [""] * body.width)[: body.width], columns, layout)
    grid.short_rows = short_rows
    header.record(grid, head.lines[header.row or 0])
    if encoding == "cp1252" and config.encoding is None:
        grid.tell(
            "encoding",
            "The text is not UTF-8 and was read as Windows-1252. If accents look wrong, give "
            "--encoding.",
        )
    return grid


def _reader(lines: Any, dialect: Dialect) -> Any:
    # One cell may hold a whole embedding.
    csv.field_size_limit(max(csv.field_size_limit(), _LONGEST_ROW))
    return csv.reader(lines, delimiter=dialect.separator, quotechar=dialect.quote)


def _read_head(name: str, dialect: Dialect, header_line: int) -> _Head:
    lines = dialect.content[:_LONGEST_ROW].splitlines(keepends=True)
    if len(dialect.content) > _LONGEST_ROW:
        cut = lines.pop()
        if not lines:
            check_size(name, 0, cut.count(dialect.separator.encode()))
            raise AuditError(f"Line 1 of {name} is longer than the limit of 4 MB for a row.")
    reader = _reader((line.decode(errors="replace") for line in lines), dialect)
    head = _Head([], [1], [0])
    filled = cells = 0
    for row in reader:
        check_size(name, 0, len(row))
        head.rows.append([cell.strip(PADDING) for cell in row])
        length = sum(map(len, lines[head.lines[-1] - 1 : reader.line_num]))
        head.offsets.append(head.offsets[-1] + length)
        head.lines.append(reader.line_num + 1)
        if reader.line_num > header_line and any(head.rows[-1]):
            filled, cells = filled + 1, cells + len(row)
        if filled >= SAMPLE_ROWS or (filled >= 20 and cells > _SAMPLE_CELLS):
            break
        if len(head.rows) > header_line + 100 * SAMPLE_ROWS:
            break
    return head


def _filled_width(row: Row) -> int:
    return next((width for width in range(len(row), 0, -1) if row[width - 1]), 0)


def _has_row_names(rows: list[Row], dialect: Dialect, offset: int) -> bool:
    """R and pandas print row names under no heading at all, not even an empty one."""
    firsts = [row[0] for row in rows]
    if dialect.separator == "," or len(set(firsts)) < len(firsts):
        return False
    if not any(row[-1] for row in rows):
        return False
    counts = any(firsts == [str(start + i) for i in range(len(firsts))] for start in (0, 1))
    return counts or dialect.content[offset : offset + 1] == b'"'


def _check_size(body: _Body, rows_per_byte: float) -> None:
    """Refuse before parsing, when a count of the lines is worth its time."""
    content = body.dialect.content
    guess = 4 * rows_per_byte * len(content)
    if guess > limits.MAX_ROWS or guess * body.width > limits.MAX_CELLS:
        lines = content.count(b"\n", body.offset) or content.count(b"\r", body.offset)
        check_size(body.source, lines, body.width)


def _read_body(body: _Body) -> tuple[list[Cells], dict[int, tuple[int, int, int]]]:
    """The columns, and for each short row its line, its cells and the cells it should have."""
    try:
        return _parse(body).columns, {}
    except pa.ArrowInvalid as error:
        if "UTF8" in str(error):
            raise UnicodeDecodeError("utf-8", b"", 0, 0, "") from None
    body.dialect.content.decode()  # Arrow would fail to hand over a row that is not UTF-8

    odd: dict[int, list[str | None]] = {}
    short_rows: dict[int, tuple[int, int, int]] = {}
    refusals = []

    def set_aside(row: Any) -> str:
        line = body.line + row.number - 1
        typed = next(_reader(io.StringIO(row.text, newline=""), body.dialect), [])
        filled = _filled_width([cell.strip(PADDING) for cell in typed])
        if filled > body.width:
            refusals.append((line, row.number, len(typed), body.needed))
        elif filled and len(typed) < body.needed:
            short_rows[row.number - 1] = (line, len(typed), body.needed)
        if len(short_rows) > _MOST_SHORT_ROWS:
            position, (line, found, needed) = next(iter(short_rows.items()))
            refusals.append((line, position + 1, found, needed))
        odd[row.number - 1] = [cell or None for cell in typed + [""] * body.width][: body.width]
        return "error" if refusals else "skip"

    try:
        table = _parse(body, set_aside)
    except pa.ArrowInvalid:
        if refusals:
            raise ragged_row(body.source, *refusals[0]) from None
        raise AuditError(
            f"A row of {body.source} never ends. Look for a quotation mark that is not closed."
        ) from None
    is_odd = np.zeros(len(table) + len(odd), dtype=bool)
    is_odd[list(odd)] = True
    order = np.where(is_odd, len(table) + np.cumsum(is_odd), np.cumsum(~is_odd)) - 1
    columns = table.columns
    del table
    for index, cells in enumerate(columns):
        extra = pa.array([row[index] for row in odd.values()], pa.string())
        columns[index] = pa.chunked_array([*cells.chunks, extra]).take(order)
    return columns, short_rows


def _parse(body: _Body, set_aside: Any = None) -> Any:
    content, quote = body.dialect.content, body.dialect.quote
    end = len(content)
    while end > body.offset and content[end - 1] in b"\r\n\x1a\0":
        end -= 1
    names = [str(index) for index in range(body.width)]
    if end <= body.offset:
        return pa.table([pa.array([], pa.string())] * body.width, names)
    # With a final line break, Arrow reads a last row that is also the first.
    buffer = pa.py_buffer(content)[body.offset : end + (content[end : end + 1] in b"\r\n")]
    return arrow_csv.read_csv(
        pa.BufferReader(buffer),
        # Arrow numbers the rows that it sets aside only when it runs on one thread.
        arrow_csv.ReadOptions(
            column_names=names, block_size=body.block_size, use_threads=set_aside is None
        ),
        arrow_csv.ParseOptions(
            delimiter=body.dialect.separator,
            quote_char=quote,
            newlines_in_values=quote.encode() in content,
            ignore_empty_lines=False,
            invalid_row_handler=set_aside,
        ),
        arrow_csv.ConvertOptions(
            default_column_type=pa.string(), null_values=[""], strings_can_be_null=True
        ),
    )


def _check_quotes(body: _Body, columns: list[Cells]) -> None:
    """A stray quotation mark folds the rows after it into one cell, and the parser accepts that."""
    if body.dialect.quote.encode() not in body.dialect.content:
        return
    separator = f"\\x{ord(body.dialect.separator):02x}"
    row_inside = rf"[\r\n]([^\r\n{separator}]*{separator}){{{min(body.needed - 1, 50)}}}"
    for cells in columns:
        if holds_any(cells, b"\r\n"):
            swallowed = flags(pc.match_substring_regex(cells, row_inside))
            swallowed &= ~flags(
                pc.match_substring_regex(cells, r"(?s)^\s*(array|tensor)?[\[(].*[\])]\s*$")
            )
            if swallowed.any():
                row = int(swallowed.argmax())
                raise AuditError(
                    f"A quotation mark in row {row + 1} (line {body.line + row}) of {body.source} "
                    "is not closed, and hides the rows after it. Close it or remove it."
                )
