"""Several files as one table."""

from collections import Counter
from dataclasses import replace

import numpy as np
import pyarrow as pa

from audit_core.errors import AuditError
from audit_core.io.cells import Cells
from audit_core.io.column import as_text
from audit_core.io.grid import Grid
from audit_core.io.table import Note, name_key
from audit_core.results.wording import listed


def stack(grids: list[Grid]) -> Grid:
    """Columns are matched by name, whatever its case. Rows are numbered on through the files."""
    if len(grids) == 1:
        return grids[0]
    # Names that differ only in case within one file must be matched exactly in all of them.
    clashing = {
        key for grid in grids for key, n in Counter(map(name_key, grid.names)).items() if n > 1
    }

    def key_of(name: str) -> str:
        return name if name_key(name) in clashing else name_key(name)

    files = [dict(zip(map(key_of, grid.names), grid.columns, strict=True)) for grid in grids]
    names: dict[str, str] = {}
    for grid in grids:
        for name in grid.names:
            names.setdefault(key_of(name), name)
    first = grids[0]
    notes: list[Note] = []
    for grid, file in zip(grids, files, strict=True):
        unnamed = "none" in (first.layout.get("header"), grid.layout.get("header"))
        if not file.keys() & files[0].keys() or (unnamed and file.keys() != files[0].keys()):
            raise AuditError(
                f"{grid.source} ({listed(grid.names)}) cannot be stacked under {first.source} "
                f"({listed(first.names)}), because their columns differ. Give them the same header."
            )
        notes += [replace(note, text=f"{grid.source}: {note.text}") for note in grid.notes]
        if absent := [name for key, name in names.items() if key not in file]:
            text = (
                f"{grid.source} has no {listed(absent)}, so its rows are empty there. If the "
                "files are the same kind of table, give them the same header."
            )
            notes.append(Note("columns_differ", text, absent[0], serious=True))

    lengths = [len(grid.rows) for grid in grids]
    columns = [_joined([file.get(key) for file in files], lengths) for key in names]
    stacked = Grid("The stack of files", list(names.values()), columns, first.layout, notes)
    starts = np.cumsum([0] + [len(grid.rows) + sum(grid.excluded.values()) for grid in grids])
    stacked.rows = np.concatenate([np.add(g.rows, starts[i]) for i, g in enumerate(grids)])
    stacked.excluded = dict(sum((Counter(grid.excluded) for grid in grids), Counter[str]()))
    stacked.sheets = first.sheets
    return stacked


def _joined(parts: list[Cells | None], lengths: list[int]) -> Cells:
    types = {part.type for part in parts if part is not None}
    if any(map(pa.types.is_dictionary, types)):
        # Coded text stays coded: one long value in every row would otherwise fill the memory.
        kind = pa.dictionary(pa.int32(), pa.large_string())
    else:
        kind = types.pop() if len(types) == 1 else pa.large_string()
    chunks: list[Cells] = []
    for part, length in zip(parts, lengths, strict=True):
        cells = pa.nulls(length, kind) if part is None else part
        if cells.type != kind:
            cells = (cells if pa.types.is_dictionary(cells.type) else as_text(cells)).cast(kind)
        chunks += cells.chunks if isinstance(cells, pa.ChunkedArray) else [cells]
    return pa.chunked_array(chunks, kind)
