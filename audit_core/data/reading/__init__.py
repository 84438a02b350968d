"""From files or a DataFrame to an `InputTable`."""

import hashlib
from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv

from audit_core.arrays import Floats
from audit_core.config import AuditConfig
from audit_core.data.reading.column import ArrowColumn
from audit_core.data.reading.frames import frame_grid
from audit_core.data.reading.grid import Grid
from audit_core.data.table import FileRecord, InputTable, Upload

File: TypeAlias = str | PathLike[str] | Upload
Source: TypeAlias = pd.DataFrame | InputTable | File | Sequence[File]


def read_table(source: Source, config: AuditConfig) -> InputTable:
    if isinstance(source, InputTable):
        return source
    files: tuple[FileRecord, ...] = ()
    if isinstance(source, pd.DataFrame):
        grid = frame_grid(source)
    else:
        (file,) = [source] if isinstance(source, str | PathLike | Upload) else source
        if not isinstance(file, Upload):
            file = Upload(Path(file).name, Path(file).read_bytes())
        files = (FileRecord(file.name, hashlib.sha256(file.content).hexdigest()),)
        stream = pa.input_stream(
            pa.py_buffer(file.content), compression="gzip" if file.name.endswith(".gz") else None
        )
        table = pyarrow.csv.read_csv(
            stream, convert_options=pyarrow.csv.ConvertOptions(default_column_type=pa.string())
        )
        grid = Grid(file.name, table.column_names, table.columns, {"format": "text"})
    columns = tuple(
        ArrowColumn(name, cells, grid.rows)
        for name, cells in zip(grid.names, grid.columns, strict=True)
    )
    return InputTable(columns, grid.rows, grid.excluded, tuple(grid.notes), files, grid.layout)


def read_embeddings(source: Any) -> Floats:
    return np.asarray(source if isinstance(source, np.ndarray) else np.load(source), dtype=float)
