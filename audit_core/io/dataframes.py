"""Tables whose columns already have types: DataFrames and Parquet files."""

from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from audit_core.io.cells import Cells, is_text, may_be_numbers, sample, whole
from audit_core.io.column import as_text
from audit_core.io.grid import Grid, check_size
from audit_core.io.vectors import is_list
from audit_core.parallel import parallel_map

_MANY_ROWS = 200_000
_LONGEST_NAME = 100  # in bytes, on average


def frame_grid(frame: pd.DataFrame) -> Grid:
    """A named index counts as a column."""
    source = "The DataFrame"
    check_size(source, *frame.shape)
    index = frame.index
    columns: list[tuple[Any, Any]] = [
        (name, index.get_level_values(level))
        for level, name in enumerate(index.names)
        if name is not None and name not in frame.columns
    ]
    columns += frame.items()
    names = [_heading(name) for name, _ in columns]
    cells = [_series_cells(values) for _, values in columns]
    if len(frame) >= _MANY_ROWS:
        texts = [index for index, column in enumerate(cells) if _is_names(column)]
        coded = parallel_map(lambda at: whole(cells[at]).dictionary_encode(), texts, len(texts))
        for at, column in zip(texts, coded, strict=True):
            cells[at] = column
    return Grid(source, names, cells, {"format": "DataFrame"}, positional=True)


def plain_cells(cells: Cells) -> Cells:
    """Any Arrow column as one of the few types that `ArrowColumn` reads."""
    kind = cells.type
    if isinstance(kind, pa.BaseExtensionType):
        cells = whole(cells)
        return plain_cells(cells.storage) if is_list(cells.storage) else _printed(cells.to_pandas())
    if is_text(cells) or pa.types.is_integer(kind) or pa.types.is_float64(kind):
        return cells
    if pa.types.is_floating(kind):
        return _widened(cells if pa.types.is_float32(kind) else cells.cast(pa.float32()))
    if pa.types.is_boolean(kind):
        return pa.DictionaryArray.from_arrays(whole(cells).cast(pa.int8()), ["False", "True"])
    if pa.types.is_dictionary(kind):
        cells = whole(cells)
        return _coded(cells.indices, plain_cells(cells.dictionary))
    if is_list(cells):
        if pa.types.is_floating(kind.value_type) or pa.types.is_integer(kind.value_type):
            return cells
        return _printed(cells.to_pylist())
    if pa.types.is_timestamp(kind):
        return pc.replace_substring_regex(cells.cast(pa.string()), r"( 00:00:00)?(\.0+)?$", "")
    try:
        return cells.cast(pa.string())
    except pa.ArrowInvalid, pa.ArrowNotImplementedError:
        return _printed(cells.to_pylist())


def _is_names(cells: Cells) -> bool:
    """Such text is coded at once, as in a file, so that each later step reads each value once."""
    short = is_text(cells) and cells.nbytes < _LONGEST_NAME * len(cells)
    return short and not may_be_numbers(cells)


def _widened(cells: Cells) -> Cells:
    """Short floats as doubles. A rounded 0.7 stays 0.7, and so still passes a threshold of 0.7."""
    rounded = _are_short(cells[:8]) and _are_short(sample(cells))
    return (cells.cast(pa.string()) if rounded else cells).cast(pa.float64())


def _are_short(floats: Cells) -> bool:
    return all(len(text) <= 8 for text in floats.drop_null().cast(pa.string()).to_pylist())


def _heading(name: Any) -> str:
    parts = name if isinstance(name, tuple) else (name,)
    return "_".join(str(part) for part in parts if part is not None and str(part))


def _series_cells(series: Any) -> Cells:
    if isinstance(series.dtype, pd.CategoricalDtype):
        codes = series.array.codes
        return _coded(pa.array(codes, mask=codes < 0), _series_cells(series.dtype.categories))
    plain_numbers = isinstance(series.dtype, np.dtype) and series.dtype.kind in "fiu"
    if plain_numbers or isinstance(series.dtype, pd.SparseDtype):
        series = np.asarray(series)  # Arrow takes an array several times faster than a Series
    try:
        return plain_cells(pa.array(series, from_pandas=True))
    except pa.ArrowException, OverflowError, TypeError:
        # Cells of mixed types, which only their text can hold together.
        return _printed(series)


def _coded(codes: Cells, values: Cells) -> Cells:
    values = whole(values)
    if pa.types.is_integer(values.type) or pa.types.is_floating(values.type):
        return values.take(codes)
    return pa.DictionaryArray.from_arrays(codes.cast(pa.int32()), as_text(values))


def _printed(values: Any) -> Cells:
    return pa.array([_print(value) for value in values], pa.string())


def _print(value: Any) -> str | None:
    if getattr(value, "ndim", 0):
        return str(value.tolist())  # `str` of a long array leaves out its middle
    if pd.api.types.is_scalar(value) and pd.isna(value):
        return None
    return str(value).encode(errors="replace").decode()
