"""From files or a DataFrame to an `InputTable`.

Each format gives a `Grid` of Arrow columns under their headings. The same steps then tidy every
grid, so a table reads alike however it was saved.
"""

from collections.abc import Sequence
from itertools import accumulate
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from audit_core.config import AuditConfig
from audit_core.errors import AuditError
from audit_core.io import files, tidying
from audit_core.io.cells import is_coded, release_unused_memory, whole
from audit_core.io.column import ArrowColumn
from audit_core.io.dataframes import frame_grid
from audit_core.io.delimited import text_grid
from audit_core.io.embeddings import read_embeddings
from audit_core.io.files import File
from audit_core.io.formats import name_known_layout, npz, score_lists
from audit_core.io.grid import Grid
from audit_core.io.number_formats import standardise_numbers
from audit_core.io.row_numbers import RowNumbers
from audit_core.io.sheet_sizes import check_workbook, workbook_kind
from audit_core.io.stacking import stack
from audit_core.io.table import ORIGIN, FileRecord, InputTable
from audit_core.io.totals import drop_footer, drop_subtotals
from audit_core.io.usage import numbers_columns
from audit_core.io.workbooks import workbook_grid
from audit_core.parallel import meanwhile

__all__ = ["File", "Source", "read_embeddings", "read_table"]

type Source = pd.DataFrame | InputTable | File | Sequence[File]

_OLD_EXCEL = b"\xd0\xcf\x11\xe0"


def read_table(source: Source, config: AuditConfig) -> InputTable:
    """Read a DataFrame, a file, or several files stacked by column name."""
    if isinstance(source, InputTable):
        return source
    records: tuple[FileRecord, ...] = ()
    grids: Sequence[Grid] = ()
    if isinstance(source, pd.DataFrame):
        grid = _tidy(frame_grid(source), config)
    else:
        several = isinstance(source, Sequence) and not isinstance(source, str | bytes)
        sources: list[File] = list(source) if several else [source]  # type: ignore[arg-type,list-item]
        if not sources:
            raise AuditError("Give at least one file.")
        try:
            grids, records = zip(*(_read_file(file, config) for file in sources), strict=True)
            grid = _stacked(grids, config)
        except MemoryError:
            raise AuditError(
                "The table does not fit in this machine's memory. Audit a sample of the people."
            ) from None
    columns = tuple(
        ArrowColumn(name, cells, grid.rows)
        for name, cells in zip(grid.names, grid.columns, strict=True)
    )
    notes, origin = tuple(grid.notes), _origin(grids, grid.rows)
    return InputTable(
        columns, grid.rows, grid.excluded, notes, records, grid.layout, grid.sheets, origin
    )


def _stacked(grids: Sequence[Grid], config: AuditConfig) -> Grid:
    for grid in grids:
        _tidy(grid, config)
    release_unused_memory()
    if not numbers_columns(config):
        for grid in grids:
            name_known_layout(grid)
        score_lists.add_keys(grids)
    return stack(list(grids))


def _origin(grids: Sequence[Grid], rows: RowNumbers) -> ArrowColumn | None:
    if not grids:
        return None
    # Zeros take no memory until they are written, and a lone file's never are.
    codes = np.zeros(len(rows), dtype=np.int32)
    for code, start in enumerate(accumulate(len(grid.rows) for grid in grids[:-1]), 1):
        codes[start : start + len(grids[code].rows)] = code
    names = pa.DictionaryArray.from_arrays(codes, [grid.source for grid in grids])
    return ArrowColumn(ORIGIN, names, rows, "text")


def _read_file(source: File, config: AuditConfig) -> tuple[Grid, FileRecord]:
    content: bytes | Path
    if path := files.parquet_on_disk(source):
        name, content = path.name, path
    else:
        file = files.load(source)
        name, content = file.name, file.content
    with meanwhile(files.sha256, content) as digest:
        return _grid(name, content, config), FileRecord(name, digest.result())


def _grid(name: str, content: bytes | Path, config: AuditConfig, unpacked: bool = False) -> Grid:
    """The format is told by the first bytes, never by the extension."""
    if isinstance(content, Path) or files.is_parquet(content[:5]):
        from audit_core.io.parquet import parquet_grid

        return parquet_grid(name, content)
    if content.startswith(_OLD_EXCEL):
        return workbook_grid(name, content, "xls", config)
    if content.startswith(files.ZIP):
        archive = files.open_zip(name, content)
        if kind := workbook_kind(archive):
            check_workbook(name, archive, kind, len(content))
            return workbook_grid(name, content, kind, config)
        if npz.holds_arrays(archive):
            return npz.read(name, archive)
    if content.startswith((files.GZIP, files.ZIP)):
        if unpacked:
            raise AuditError(f"{name} is an archive inside an archive. Unpack it first.")
        is_gzip = content.startswith(files.GZIP)
        inner = files.gunzip(name, content) if is_gzip else files.only_member(name, archive)
        return _grid(name, inner, config, unpacked=True)
    files.refuse_other_formats(name, content)
    return text_grid(name, content, config)


def _tidy(grid: Grid, config: AuditConfig) -> Grid:
    for index, cells in enumerate(grid.columns):
        if is_coded(cells):
            grid.columns[index] = whole(cells)  # once, now that the file's bytes are freed
    drop_footer(grid)
    tidying.drop_blank_rows(grid)
    tidying.drop_repeated_headers(grid)
    drop_subtotals(grid)
    tidying.check_rows(grid)
    tidying.name_columns(grid, wanted={config.subject, config.people_id})
    standardise_numbers(grid, config)
    return grid
