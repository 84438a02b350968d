"""Whose rows have empty cells."""

from collections.abc import Iterator
from heapq import nlargest

import numpy as np
import pandas as pd

from audit_core.analyses.balance.counts import Counts
from audit_core.arrays import Ints
from audit_core.config import Trait
from audit_core.dataset.answers import unanswered_rows
from audit_core.dataset.dataset import Dataset
from audit_core.group import MISSING
from audit_core.results.blocks import Axis, Block, Chart, Table
from audit_core.results.section import Evidence, Finding
from audit_core.results.tables import Columns, stacked
from audit_core.results.wording import counted, people, percent
from audit_core.stats.verdicts import FEWEST_PEOPLE

_MOST_COLUMNS = 200
_BLOCK_CELLS = 2**22
_NOTABLE_SHARE = 0.05


def missing_evidence(data: Dataset, counts: list[Counts]) -> Evidence:
    """`counts` are of everyone, then of each attribute."""
    by_column, by_row = _empty_cells(data)
    findings = [finding for c in counts[1:] for finding in _missing_demographic(data, c)]
    by_column |= {
        a.name: int(np.count_nonzero(a.codes == a.values.index(MISSING)))
        for a in data.attributes
        if MISSING in a.values
    }
    names = nlargest(_MOST_COLUMNS, filter(by_column.get, by_column), key=by_column.__getitem__)
    empty = np.array([by_column[name] for name in names], dtype=int)
    columns = pd.DataFrame(
        {"column": pd.array(names, dtype="str"), "empty_cells": empty, "share": empty / data.rows}
    )
    groups = stacked([_by_group(data, c, by_row) for c in counts])
    blocks: list[Block] = []
    if by_row.any():
        blocks += _group_blocks(_what_is_missing(data))
        findings += _missing_measurements(data, groups, int(by_row.sum()))
    if len(columns):
        blocks.append(
            Table(
                title="Empty cells in each column",
                table="intake_missing_columns",
                columns={"column": "text", "empty_cells": "count", "share": "percent"},
            )
        )
    tables = {"intake_missing": groups, "intake_missing_columns": columns}
    return Evidence("", findings, blocks, tables)


def _empty_cells(data: Dataset) -> tuple[dict[str, int], Ints]:
    """Among the features and the models' answers: the count in each column, and in each row."""
    by_row = np.zeros(data.rows, dtype=np.int32)
    by_column = {}
    for name, empty in unanswered_rows(data).items():
        by_row[empty] += 1
        by_column[name] = int(np.count_nonzero(empty))
    if data.features is not None and data.incomplete_features.any():
        totals = np.zeros(len(data.feature_names), dtype=np.intp)
        step = max(1, _BLOCK_CELLS // len(totals))
        for start in range(0, data.rows, step):
            if (empty := np.isnan(data.features[start : start + step])).any():
                by_row[start : start + step] += empty.sum(axis=1)
                totals += empty.sum(axis=0)
        by_column |= dict(zip(data.feature_names, totals.tolist(), strict=True))
    return by_column, by_row


def _by_group(data: Dataset, counts: Counts, by_row: Ints) -> Columns:
    partition, incomplete = counts.partition, np.flatnonzero(by_row)
    size = len(partition.groups)
    cell, _, together = data.rows_by_cells
    rows = np.bincount(partition.of_cell[cell], together, size).astype(np.intp)
    group = partition.of_cell[data.cell[incomplete]]
    found = np.bincount(group, minlength=size)
    return {
        "group": partition.groups,
        "people": counts.people,
        "rows": rows,
        "incomplete_rows": found,
        "share": found / np.where(rows > 0, rows, np.nan),
        "empty_cells": np.bincount(group, by_row[incomplete], size).astype(np.intp),
    }


def _what_is_missing(data: Dataset) -> str:
    if data.config.judges_outputs:
        return "answer" if data.features is None else "answer or feature"
    return "score" if data.features is None else "feature"


def _group_blocks(what: str) -> list[Block]:
    title = f"Rows with a missing {what}"
    return [
        Chart(
            kind="bars",
            title=title,
            table="intake_missing",
            split=("attribute",),
            x=Axis(column="share", title="Share of the group's rows", format="percent"),
            y=Axis(column="group"),
            people="people",
        ),
        Table(
            title=title,
            table="intake_missing",
            split=("attribute",),
            columns={
                "group": "text",
                "people": "count",
                "rows": "count",
                "incomplete_rows": "count",
                "share": "percent",
                "empty_cells": "count",
            },
        ),
    ]


def _missing_demographic(data: Dataset, counts: Counts) -> Iterator[Finding]:
    if count := counts.by_value().get(MISSING):
        share = count / data.people
        text = (
            f"'{counts.attribute}' is empty for {people(count, data.only_trials)} "
            f"({percent(share)}), audited as the group {MISSING}."
        )
        yield Finding("missing_demographic", "medium" if share > _NOTABLE_SHARE else "low", text)


def _missing_measurements(data: Dataset, table: pd.DataFrame, cells: int) -> Iterator[Finding]:
    # A model's missing answer gets a verdict of its own.
    if data.features is None or not data.config.does(Trait.USES_FEATURES):
        return
    incomplete = table["incomplete_rows"].iloc[0]
    text = (
        f"The features have {counted(cells, 'empty cell')}, in {counted(incomplete, 'row')} "
        f"({percent(incomplete / data.rows)})."
    )
    groups = table[(table["people"] >= FEWEST_PEOPLE) & (table["rows"] < data.rows)]
    rest = (incomplete - groups["incomplete_rows"]) / (data.rows - groups["rows"])
    excess = (groups["share"] - rest)[groups["share"] > 1.5 * rest]
    uneven = bool(excess.max() > _NOTABLE_SHARE)
    if uneven:
        worst = excess.idxmax()
        text += (
            f" They are commonest for {groups['group'][worst].name}: "
            f"{percent(groups['share'][worst])} of rows, against {percent(rest[worst])} for "
            "everyone else."
        )
    yield Finding("missing_values", "low" if uneven else "info", text)
