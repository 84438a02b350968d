"""Parquet files."""

import re
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from audit_core.io.cells import Cells, whole
from audit_core.io.dataframes import plain_cells
from audit_core.io.files import check_unpacked, damaged
from audit_core.io.grid import Grid, check_size

_BATCH_ROWS = 1 << 20
_BUFFER_BYTES = 1 << 16


def parquet_grid(name: str, content: bytes | Path) -> Grid:
    """As in a DataFrame, a named index counts as a column and an unnamed one does not."""
    try:
        on_disk = isinstance(content, Path)
        with pa.OSFile(str(content)) if on_disk else pa.BufferReader(content) as stream:
            check = partial(check_unpacked, name, packed=stream.size(), on_disk=on_disk)
            metadata = pq.read_metadata(stream)
            check_size(name, metadata.num_rows, metadata.num_columns)
            check(_unpacked_size(metadata))
            table = _read(stream, metadata)
        index = (table.schema.pandas_metadata or {}).get("index_columns", [])
        table = table.flatten()
        nested = [cells for cells in table.columns if pa.types.is_nested(cells.type)]
        check(sum(_text_bytes(chunk) for cells in nested for chunk in cells.chunks))
        headings, waiting, rows = table.column_names, table.columns[::-1], len(table)
        del table  # so that each column's batches are freed once they are joined
        columns = [(heading, _joined(waiting.pop())) for heading in headings]
    except MemoryError:  # Arrow's is an ArrowException too
        raise
    except pa.ArrowException, OSError, ValueError:
        raise damaged(name) from None
    columns = [column for column in columns if not re.fullmatch(r"__index_level_\d+__", column[0])]
    columns.sort(key=lambda column: column[0] not in index)
    for level in index:
        # pandas stores a range as its ends alone.
        if isinstance(level, dict) and level["name"] not in (None, *headings):
            cells = pa.array(level["start"] + level["step"] * np.arange(rows))
            columns.insert(0, (str(level["name"]), cells))
    names = [heading for heading, _ in columns]
    return Grid(
        name, names, [cells for _, cells in columns], {"format": "parquet"}, positional=True
    )


def _read(stream: pa.NativeFile, metadata: pq.FileMetaData) -> pa.Table:
    """In batches, so that only the columns are ever held whole, and the file never."""
    # Text stays coded: one long value in every row would otherwise fill the memory.
    coded = [
        column.path
        for column in map(metadata.schema.column, range(metadata.num_columns))
        if column.physical_type == "BYTE_ARRAY"
    ]
    file = pq.ParquetFile(
        stream, read_dictionary=coded, buffer_size=_BUFFER_BYTES, pre_buffer=False
    )
    groups = [[group] for group in range(metadata.num_row_groups)]
    batches = [batch for group in groups for batch in file.iter_batches(_BATCH_ROWS, group)]
    table = pa.Table.from_batches(batches, file.schema_arrow)
    table.validate(full=True)
    return table


def _joined(cells: Cells) -> Cells:
    cells = plain_cells(cells)
    if cells.nbytes < _BATCH_ROWS or pa.types.is_nested(cells.type):
        return cells
    cells = whole(cells)
    pa.default_memory_pool().release_unused()
    return cells


def _unpacked_size(metadata: pq.FileMetaData) -> int:
    size = 0
    for group in map(metadata.row_group, range(metadata.num_row_groups)):
        for chunk in map(group.column, range(group.num_columns)):
            size += max(chunk.total_uncompressed_size, 8 * chunk.num_values)
    return size


def _text_bytes(cells: Cells) -> int:
    """The size of the coded texts inside lists and records, once they are spelled out."""
    if pa.types.is_struct(cells.type):
        return sum(map(_text_bytes, cells.flatten()))
    if pa.types.is_nested(cells.type):
        return _text_bytes(cells.values)
    if not pa.types.is_dictionary(cells.type):
        return 0
    return int(pc.sum(pc.binary_length(cells.dictionary).take(cells.indices)).as_py() or 0)
