"""A large table of measurements, parsed a stretch at a time straight into its final columns.

Left to itself, Arrow splits the whole file before it converts any of it, and each column must then
be joined from its pieces. That takes twice the memory, and fresh memory is slow to come by.
"""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import accumulate, pairwise
from typing import Any

import numpy as np
import pyarrow as pa

from audit_core.data.reading.cells import Cells


def cut_at_lines(content: bytes, start: int, end: int, length: int) -> list[Any]:
    """Arrow buffers of about that length. None but the last can end inside a line."""
    cuts = [start]
    while cut := content.find(b"\n", cuts[-1] + length, end - length // 2) + 1:
        cuts.append(cut)
    return [pa.py_buffer(content)[first:last] for first, last in pairwise([*cuts, end])]


def parse_stretches(
    stretches: Sequence[Any], parse: Callable[[Any], Any], measurements: Sequence[int]
) -> list[Cells] | None:
    """None unless each line proves to be one row, which a line break in a cell would undo."""

    def place(stretch: Any, first: int, last: int) -> Any:
        table = parse(stretch)
        if len(table) != last - first:
            return None
        numbers = table.select(measurements)
        for batch in numbers.to_batches():
            # This tensor is by column, so its transpose is copied in long runs.
            block = batch.to_tensor(null_to_nan=True, row_major=False).to_numpy()
            matrix[:, first : first + len(batch)] = block.T
            first += len(batch)
        has_gaps[[cells.null_count > 0 for cells in numbers.columns]] = True
        return table.drop_columns(numbers.column_names)

    with ThreadPoolExecutor(pa.cpu_count()) as pool:  # Arrow and NumPy release the GIL
        starts = [0, *accumulate(pool.map(_lines, stretches))]
        matrix = np.empty((len(measurements), starts[-1]))
        has_gaps = np.zeros(len(measurements), dtype=bool)
        others = list(pool.map(place, stretches, starts, starts[1:]))
    if any(table is None for table in others):
        return None
    columns: list[Cells] = pa.concat_tables(others).columns
    for index, values, gaps in zip(measurements, matrix, has_gaps.tolist(), strict=True):
        columns.insert(index, pa.chunked_array([pa.array(values, from_pandas=gaps)]))
    return columns


def _lines(stretch: Any) -> int:
    text = np.frombuffer(stretch, np.uint8)
    return int(np.count_nonzero(text[:-1] == ord("\n"))) + 1
