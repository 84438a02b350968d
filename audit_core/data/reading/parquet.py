"""Parquet files."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from audit_core.data.reading.files import check_unpacked, damaged
from audit_core.data.reading.frames import plain_cells
from audit_core.data.reading.grid import Grid, check_size


def parquet_grid(name: str, content: bytes) -> Grid:
    """As in a DataFrame, a named index counts as a column and an unnamed one does not."""
    try:
        metadata = pq.read_metadata(pa.BufferReader(content))
        check_size(name, metadata.num_rows, metadata.num_columns)
        check_unpacked(name, _unpacked_size(metadata), len(content))
        # Text stays coded: one long value in every row would otherwise fill the memory.
        coded = [
            column.path
            for column in map(metadata.schema.column, range(metadata.num_columns))
            if column.physical_type == "BYTE_ARRAY" and not column.max_repetition_level
        ]
        table = pq.ParquetFile(pa.BufferReader(content), read_dictionary=coded).read()
        table.validate(full=True)
        index = (table.schema.pandas_metadata or {}).get("index_columns", [])
        table = table.flatten()
        columns = list(zip(table.column_names, map(plain_cells, table.columns), strict=True))
    except (pa.ArrowException, OSError, ValueError):
        raise damaged(name) from None
    columns = [column for column in columns if not re.fullmatch(r"__index_level_\d+__", column[0])]
    columns.sort(key=lambda column: column[0] not in index)
    for level in index:
        # pandas stores a range as its ends alone.
        if isinstance(level, dict) and level["name"] not in (None, *table.column_names):
            cells = pa.array(level["start"] + level["step"] * np.arange(len(table)))
            columns.insert(0, (str(level["name"]), cells))
    names = [heading for heading, _ in columns]
    return Grid(
        name, names, [cells for _, cells in columns], {"format": "parquet"}, positional=True
    )


def _unpacked_size(metadata: pq.FileMetaData) -> int:
    size = 0
    for group in map(metadata.row_group, range(metadata.num_row_groups)):
        for chunk in map(group.column, range(group.num_columns)):
            size += max(chunk.total_uncompressed_size, 8 * chunk.num_values)
    return size
