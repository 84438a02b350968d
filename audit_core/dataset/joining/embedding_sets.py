"""The embeddings that `--embeddings` names, each set with one row for each row of the table."""

from dataclasses import replace
from hashlib import sha256
from os import PathLike
from typing import Any

import numpy as np
import pandas as pd
from numpy.lib.format import MAGIC_PREFIX

from audit_core.arrays import Floats
from audit_core.config import ResolvedConfig, Trait, each_file
from audit_core.dataset.coding import first_rows, recode
from audit_core.dataset.embedding_columns import embedding_columns
from audit_core.dataset.joining.names import find_names, name_columns, shared_share
from audit_core.dataset.joining.unmatched import names_at, with_unmatched
from audit_core.dataset.notes import rows_note
from audit_core.dataset.side_files import (
    Attachments,
    model_names,
    read_side_table,
    side_file,
)
from audit_core.errors import AuditError
from audit_core.io import read_embeddings
from audit_core.io.files import load
from audit_core.io.row_numbers import RowNumbers
from audit_core.io.table import Column, FileRecord, InputTable, Upload
from audit_core.results.wording import counted


def with_embeddings(
    table: InputTable, config: ResolvedConfig, attachments: Attachments
) -> tuple[InputTable, dict[str, Floats]]:
    """The table with these files on record, and a matrix for each model. A row it lacks is NaN."""
    sources = [
        load(source) if isinstance(source, str | PathLike) else source
        for source in each_file(side_file(config.embeddings, "--embeddings", attachments))
    ]
    names = model_names([s.name if isinstance(s, Upload) else "embeddings" for s in sources])
    matrices = {}
    for name, source in zip(names, sources, strict=True):
        if _is_array(source):
            matrices[name] = _in_order(read_embeddings(source), table)
        else:
            own = read_side_table(source, "--embeddings", None)
            table, found = _from_table(name, own, table)
            matrices |= found
    files = [
        FileRecord(source.name, sha256(source.content).hexdigest(), "embeddings")
        for source in sources
        if isinstance(source, Upload)
    ]
    if len(matrices) > 1 and (config.scores or config.features or not config.does(Trait.PAIRS)):
        raise AuditError(
            "Several sets of --embeddings are compared only by --task verify, with no --feature "
            "or --score. Give one at a time."
        )
    return replace(table, files=(*table.files, *files)), matrices


def _require_one_row_each(names: Column, matrix: Floats, row_numbers: RowNumbers) -> None:
    first = recode(names.text().codes, first_rows(names.text()))
    later = np.flatnonzero((first >= 0) & (first != np.arange(len(first))))
    same = np.isclose(matrix[later], matrix[first[later]], equal_nan=True).all(axis=1)
    for row in later[~same][:1]:
        raise AuditError(
            f"Rows {row_numbers[first[row]]} and {row_numbers[row]} have the same {names.name!r} "
            "and different embeddings. If they are two models', give each file with --embeddings."
        )


def _is_array(source: Any) -> bool:
    if isinstance(source, Upload):
        return source.content.startswith(MAGIC_PREFIX) or source.name.endswith(".npy")
    return not isinstance(source, pd.DataFrame) or all(t.kind in "fiub" for t in source.dtypes)


def _from_table(
    name: str, own: InputTable, table: InputTable
) -> tuple[InputTable, dict[str, Floats]]:
    """Joined by the captures' names, or else row by row. Each column of lists is a set."""
    columns = embedding_columns([column for column in own.columns if column.kind != "text"])
    if not columns:
        raise AuditError(f"{name} for --embeddings holds no numbers.")
    if columns[0].kind == "vector":
        sets = {column.name if len(columns) > 1 else name: column.vectors() for column in columns}
    else:
        sets = {name: np.column_stack([column.numbers() for column in columns])}
    texts = [column for column in name_columns(own) if column.kind == "text"]
    theirs = max(texts, key=lambda column: len(column.text().values), default=None)
    if theirs is None or 2 * len(theirs.text().values) <= len(own.row_numbers):  # names people
        return table, {model: _in_order(matrix, table) for model, matrix in sets.items()}
    shares = {c: shared_share(c, theirs) * len(c.text().values) for c in name_columns(table)}
    if not any(shares.values()):
        raise AuditError(
            f"No column of the table holds the names in {theirs.name!r} of {name}, such as "
            f"{next(iter(theirs.text().values), '')!r:.60}. Name each capture alike in both."
        )
    ours = max(shares, key=shares.__getitem__)
    rows = recode(find_names(ours, theirs), first_rows(theirs.text()))
    if len(absent := np.flatnonzero(rows < 0)):
        text = f"No embedding in {name}: {counted(len(absent), 'image')} of {len(rows):,}."
        note = rows_note("images_without_embedding", text, table.row_numbers[absent], serious=True)
        table = with_unmatched(table, "image with no embedding", names_at([ours], absent), note)
    for matrix in sets.values():
        _require_one_row_each(theirs, matrix, own.row_numbers)
    return table, {m: np.where(rows[:, None] < 0, np.nan, each[rows]) for m, each in sets.items()}


def _in_order(matrix: Floats, table: InputTable) -> Floats:
    rows = len(table.row_numbers)
    if table.excluded and len(matrix) == rows + sum(table.excluded.values()):
        places = np.asarray(table.row_numbers) - 1  # a DataFrame's blank rows have one too
        return np.asarray(matrix[places])
    if len(matrix) != rows:
        raise AuditError(
            f"--embeddings has {len(matrix):,} rows and the table {rows:,}. "
            "Give one row for each row of the table, in the same order."
        )
    return matrix
