"""A confusion matrix for everyone and for each group."""

import numpy as np
import pandas as pd

from audit_core.analyses.largest import largest
from audit_core.data.dataset import Dataset
from audit_core.group import Group
from audit_core.progress import Progress
from audit_core.results.blocks import Axis, Block, Chart, Table
from audit_core.results.section import Evidence
from audit_core.results.tables import columns_of
from audit_core.results.wording import percent
from audit_core.tasks.predictions import Predictions, true_labels
from audit_core.tasks.study import Study

_MOST_CELLS = 60_000


def run(study: Study, progress: Progress) -> Evidence:
    dataset = study.dataset
    most_groups = max(1, _MOST_CELLS // len(dataset.classes) ** 2 // len(study.evaluations))
    matrices = [
        _matrices(dataset, evaluation.detail_as(Predictions), most_groups)
        for evaluation in study.evaluations
    ]
    caption = "Each row shows where one true class went."
    if sum(len(partition.groups) for partition in dataset.grouping.single) >= most_groups:
        caption += f" With this many classes, only the {most_groups} largest groups are listed."
    split = ("group", "model")
    blocks: list[Block] = [
        Chart(
            title="Confusion matrix",
            table="confusion",
            split=split,
            kind="heatmap",
            x=Axis(column="prediction", title="predicted"),
            y=Axis(column="label", title="true"),
            value=Axis(column="share", title="share of the true class", format="percent"),
            caption=caption,
        ),
        Table(
            title="Rows in each cell",
            table="confusion",
            split=split,
            columns={"label": "text", "prediction": "text", "rows": "count", "share": "percent"},
        ),
    ]
    answer = _answer(matrices[0].head(len(dataset.classes) ** 2))
    return Evidence(answer, (), blocks, {"confusion": pd.concat(matrices, ignore_index=True)})


def _matrices(dataset: Dataset, made: Predictions, most_groups: int) -> pd.DataFrame:
    classes = np.array(dataset.classes, dtype=object)
    cells = len(classes) ** 2
    outcome = true_labels(dataset, made.row).astype(np.intp) * len(classes) + made.predicted
    cell = dataset.cell[made.row]
    groups: list[Group] = []
    parts = []
    for partition in dataset.grouping.without_intersections().partitions:
        groups += partition.groups
        key = partition.of_cell[cell] * cells + outcome
        parts.append(np.bincount(key, minlength=len(partition.groups) * cells).reshape(-1, cells))
    counts = np.concatenate(parts)
    kept = largest(counts.sum(axis=1), most_groups)
    rows = counts[kept].reshape(-1, len(classes)) / made.repeats
    of_class = rows.sum(axis=1, keepdims=True)
    return pd.DataFrame(
        {
            "model": made.model,
            "group": [groups[index] for index in kept for _ in range(cells)],
            "label": np.tile(np.repeat(classes, len(classes)), len(kept)),
            "prediction": np.tile(classes, len(rows)),
            "rows": rows.ravel(),
            "share": (rows / np.where(of_class > 0, of_class, np.nan)).ravel(),
        }
    )


def _answer(everyone: pd.DataFrame) -> str:
    column = columns_of(everyone)
    mistaken = np.where(column["label"] != column["prediction"], column["rows"], 0)
    if not mistaken.any():
        return "No class is ever taken for another."
    top = {name: values[mistaken.argmax()] for name, values in column.items()}
    return (
        f"The commonest mistake is to predict “{top['prediction']}” when the truth is "
        f"“{top['label']}”: {percent(top['share'])} of that class's rows."
    )
