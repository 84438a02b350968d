"""The data rows of a text file, parsed by Arrow. No row is dropped, padded or shifted unseen."""

import csv
import io
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any, Literal

import numpy as np
import pyarrow as pa
import pyarrow.csv as arrow_csv

from audit_core.errors import AuditError
from audit_core.io import limits
from audit_core.io.cells import PADDING, Cells, whole
from audit_core.io.dialect import Dialect
from audit_core.io.grid import Faults, ragged_row
from audit_core.io.header import Row
from audit_core.io.quoting import check_closed, count_lines
from audit_core.parallel import parallel_map

LONGEST_ROW = 4 * limits.MEGABYTE
_LARGEST_BLOCK = 16 * LONGEST_ROW
_PART_BYTES = 8 * LONGEST_ROW
_MOST_SHORT_ROWS = 100  # more than any footer has


@dataclass(frozen=True)
class Body:
    """What lies under the header."""

    source: str
    dialect: Dialect
    offset: int  # of the first byte of data
    line: int
    rows_above: int
    width: int  # cells in most rows
    needed: int  # cells that every row must have
    row_bytes: int
    coded: Collection[int]  # columns whose cells tend to repeat, and are each held once

    @property
    def end(self) -> int:
        """Of the last row. With its line break, Arrow reads a last row that is also the first."""
        content = self.dialect.content
        end = len(content)
        while end > self.offset and content[end - 1] in b"\r\n\x1a\0":
            end -= 1
        return end + (end > self.offset and content[end : end + 1] in (b"\r", b"\n"))


def row_reader(lines: Iterable[str], dialect: Dialect) -> Any:
    # One cell may hold a whole embedding.
    csv.field_size_limit(max(csv.field_size_limit(), LONGEST_ROW))
    quoting: Literal[0, 3] = csv.QUOTE_MINIMAL if dialect.quote else csv.QUOTE_NONE
    return csv.reader(lines, delimiter=dialect.separator, quotechar=dialect.quote, quoting=quoting)


def filled_width(row: Row) -> int:
    return next((width for width in range(len(row), 0, -1) if row[width - 1]), 0)


def read_rows(body: Body) -> tuple[list[Cells], Faults]:
    """Every cell as text, so that none is changed before its column is understood."""
    try:
        parts = list(_parts(body))
        read = partial(_read_part, body, in_threads=len(parts) == 1)
        table = pa.concat_tables(parallel_map(read, parts, len(parts)))
    except pa.ArrowInvalid:
        _check_quotes(body)
        return _mend_uneven_rows(body)
    _check_quotes(body, rows=len(table))
    return table.columns, {}


def _parts(body: Body) -> Iterator[Any]:
    """Arrow parses all it is given before it converts any, and so would hold the file twice."""
    content, start, end = body.dialect.content, body.offset, body.end
    pairs = round((end - start) / (2 * _PART_BYTES))  # an even number keeps two cores busy
    size = (end - start) // max(2 * pairs, 1)
    # Only where nothing is quoted is every line break the end of a row.
    while not body.dialect.quote and (cut := content.find(b"\n", start + size, end - 1) + 1):
        yield pa.py_buffer(content)[start:cut]
        start = cut
    yield pa.py_buffer(content)[start:end]


def _read_part(body: Body, text: Any, in_threads: bool) -> Any:
    table = _parse(body, text, in_threads)
    # Arrow's parser can code them too, but it starts afresh in each block, at twice the cost.
    texts = [table.column(index) for index in body.coded]
    coded = parallel_map(lambda cells: whole(cells.dictionary_encode()), texts, len(texts))
    for index, cells in zip(body.coded, coded, strict=True):
        table = table.set_column(index, str(index), cells)
    return table


def _parse(
    body: Body, text: Any, in_threads: bool, on_uneven_row: Callable[[Any], str] | None = None
) -> Any:
    names = [str(index) for index in range(body.width)]
    if not text.size:
        return pa.table([pa.array([], pa.string())] * body.width, names)
    return arrow_csv.read_csv(
        pa.BufferReader(text),
        arrow_csv.ReadOptions(
            column_names=names,
            # A block must hold the longest row, and should hold many.
            block_size=min(
                max(LONGEST_ROW, 1024 * body.row_bytes, text.size // 64), _LARGEST_BLOCK
            ),
            use_threads=in_threads,
        ),
        arrow_csv.ParseOptions(
            delimiter=body.dialect.separator,
            quote_char=body.dialect.quote or False,
            # Otherwise an open quotation mark silently loses the rest of its block.
            newlines_in_values=bool(body.dialect.quote),
            ignore_empty_lines=False,
            invalid_row_handler=on_uneven_row,
        ),
        arrow_csv.ConvertOptions(
            default_column_type=pa.string(),
            null_values=[""],
            strings_can_be_null=True,
            check_utf8=False,  # it has been decoded
        ),
    )


def _check_quotes(body: Body, rows: int = 0) -> None:
    dialect = body.dialect
    # Where each line gave a row, no quotation mark hides one.
    if dialect.quote and body.rows_above + rows <= count_lines(dialect.content, 0, body.end - 1):
        check_closed(
            body.source, dialect.content, body.offset, dialect.separator, dialect.quote, body.needed
        )


def _mend_uneven_rows(body: Body) -> tuple[list[Cells], Faults]:
    """Spare separators are dropped. Short rows are kept for now: they may be a footer."""
    mended: dict[int, list[str | None]] = {}
    faults: Faults = {}
    refusals = []

    def mend(row: Any) -> str:
        if len(row.text) > LONGEST_ROW:  # `csv` would raise, and Arrow print the traceback
            return "error"
        typed: list[str] = next(row_reader(io.StringIO(row.text, newline=""), body.dialect), [])
        filled = filled_width([cell.strip(PADDING) for cell in typed])
        line = body.line + row.number - 1
        fault = partial(ragged_row, body.source, line, len(typed), body.needed)
        if filled > body.width:
            refusals.append(fault(row.number))
        elif filled and len(typed) < body.needed:
            faults[row.number - 1] = fault
        if len(faults) > _MOST_SHORT_ROWS:
            refusals.append(faults[min(faults)](min(faults) + 1))
        mended[row.number - 1] = [cell or None for cell in typed + [""] * body.width][: body.width]
        return "error" if refusals else "skip"

    try:
        text = pa.py_buffer(body.dialect.content)[body.offset : body.end]
        # Arrow numbers the uneven rows only when it runs on one thread.
        columns = _parse(body, text, False, mend).columns
    except pa.ArrowInvalid:
        if refusals:
            raise refusals[0] from None
        raise AuditError(
            f"A row of {body.source} never ends, or is longer than the limit of 4 MB. Look for a "
            "quotation mark that is not closed."
        ) from None
    even = len(columns[0])
    is_mended = np.zeros(even + len(mended), dtype=bool)
    is_mended[list(mended)] = True
    order = np.where(is_mended, even + np.cumsum(is_mended), np.cumsum(~is_mended)) - 1
    for index, cells in enumerate(columns):
        extra = pa.array([row[index] for row in mended.values()], pa.string())
        columns[index] = pa.chunked_array([*cells.chunks, extra]).take(order)
    return columns, faults
