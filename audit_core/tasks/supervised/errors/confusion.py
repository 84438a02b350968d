"""A confusion matrix for everyone and for each group."""

import numpy as np
import pandas as pd

from audit_core.analyses.largest import largest, rest_together
from audit_core.dataset.alike import counted_kinds
from audit_core.dataset.dataset import Dataset
from audit_core.progress import Progress
from audit_core.results.blocks import Axis, Block, Chart, Table
from audit_core.results.section import Evidence
from audit_core.results.tables import columns_of
from audit_core.results.wording import percent
from audit_core.study import Study
from audit_core.tasks.learners.predictions import Predictions

_MOST_CELLS = 60_000


def run(study: Study[Predictions], progress: Progress) -> Evidence:
    dataset = study.dataset
    most_groups = max(1, _MOST_CELLS // len(dataset.classes) ** 2 // len(study.evaluations))
    matrices = [
        _matrices(dataset, evaluation.detail, most_groups) for evaluation in study.evaluations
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
    assert dataset.label is not None
    columns = made.of_entries(dataset.cell), made.of_entries(dataset.label), made.predicted
    (cell, truth, predicted), together = counted_kinds(
        columns, (dataset.grouping.cells, len(classes), len(classes))
    )
    outcome = truth * len(classes) + predicted
    partitions = dataset.grouping.without_intersections().partitions
    groups = [group for partition in partitions for group in partition.groups]
    starts = np.cumsum([0, *(len(partition.groups) for partition in partitions)])
    members = [start + each.of_cell for start, each in zip(starts, partitions, strict=False)]
    in_cell = np.bincount(cell, together, dataset.grouping.cells)
    sizes = np.sum([np.bincount(each, in_cell, len(groups)) for each in members], axis=0)
    kept = largest(sizes, most_groups)
    # The groups that are left out share one last matrix, so that memory follows what is listed.
    place = rest_together(kept, len(groups))
    size = (len(kept) + 1) * cells
    counts = sum(
        np.bincount(place[each][cell] * cells + outcome, together, size) for each in members
    )
    rows = np.reshape(counts, (-1, len(classes), len(classes)))[:-1] / made.repeats
    of_class = rows.sum(axis=2, keepdims=True)
    share = rows / np.where(of_class > 0, of_class, np.nan)
    listed = group, label, prediction = np.nonzero((rows > 0) | (cells <= _MOST_CELLS))
    return pd.DataFrame(
        {
            "model": made.model,
            "group": np.fromiter(groups, object)[kept][group],
            "label": classes[label],
            "prediction": classes[prediction],
            "rows": rows[listed],
            "share": share[listed],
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
