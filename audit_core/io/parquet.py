"""Parquet files."""

import re
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from audit_core.io.cells import Cells, release_unused_memory, whole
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
            schema, parts = _read(stream, metadata)
        index = (schema.pandas_metadata or {}).get("index_columns", [])
        headings, rows = _no_rows(schema).column_names, metadata.num_rows
        check(sum(_text_bytes(c) for own in parts for c in own if pa.types.is_nested(c.type)))
        parts.reverse()  # so that each column's batches are freed once they are joined
        columns = [(heading, _joined(parts.pop())) for heading in headings]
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


def _read(stream: pa.NativeFile, metadata: pq.FileMetaData) -> tuple[pa.Schema, list[list[Cells]]]:
    """In batches, so that the file is never held whole. Each column comes as its parts."""
    # Text stays coded: one long value in every row would otherwise fill the memory.
    coded = [
        column.path
        for column in map(metadata.schema.column, range(metadata.num_columns))
        if column.physical_type == "BYTE_ARRAY"
    ]
    file = pq.ParquetFile(
        stream, read_dictionary=coded, buffer_size=_BUFFER_BYTES, pre_buffer=False
    )
    empty = _no_rows(file.schema_arrow)
    parts: list[list[Cells]] = [[_narrowed(whole(cells))] for cells in empty.columns]
    for group in range(metadata.num_row_groups):
        for batch in file.iter_batches(_BATCH_ROWS, [group]):
            batch.validate(full=True)
            for own, cells in zip(
                parts, pa.Table.from_batches([batch]).flatten().columns, strict=True
            ):
                own.append(_narrowed(whole(cells)))
    return file.schema_arrow, parts


def _no_rows(schema: pa.Schema) -> pa.Table:
    """Arrow's own `empty_table` fails on a tensor."""
    return pa.Table.from_arrays(
        [pa.nulls(0, each.type) for each in schema], schema=schema
    ).flatten()


def _narrowed(cells: Cells) -> Cells:
    """Whole numbers in as few bytes as they need: a label is usually saved in eight."""
    if not pa.types.is_signed_integer(cells.type):
        return cells
    ends = pc.min_max(cells).as_py()
    kind = np.min_scalar_type(min(ends["min"] or 0, -1 - max(ends["max"] or 0, 0)))
    return cells.cast(pa.from_numpy_dtype(kind))


def _joined(parts: list[Cells]) -> Cells:
    if pa.types.is_signed_integer(parts[0].type):
        widest = max((part.type for part in parts), key=lambda kind: kind.bit_width)
        parts[:] = [part.cast(widest) for part in parts]
    cells = pa.chunked_array(parts[1:] or parts)
    parts.clear()
    if len(cells) > _BATCH_ROWS and not pa.types.is_nested(cells.type):
        release_unused_memory()
        cells = whole(cells)
    return plain_cells(cells)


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
