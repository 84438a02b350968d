"""The label within each group."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from audit_core.analyses.balance.counts import SMALL_GROUP, Counts
from audit_core.analyses.largest import largest, rest_together
from audit_core.arrays import Ints
from audit_core.batches import counted_pairs
from audit_core.dataset.alike import people_alike
from audit_core.dataset.column_groups import band_names, quartile_edges
from audit_core.dataset.dataset import Dataset
from audit_core.results.blocks import Axis, Chart, Table
from audit_core.results.section import Evidence, Finding
from audit_core.results.wording import number, percent

_MOST_CLASSES = 12
_NOTABLE_DIFFERENCE = 0.1
_TABLE = "representation_labels"


def label_evidence(data: Dataset, everyone: Counts, single: list[Counts]) -> Evidence:
    if data.label is None:
        return Evidence("")
    codes, classes = _shown_classes(data)
    # Each person's rows of one class in one cell are counted once, for all the attributes.
    one_row_each = data.people == data.rows and data.other_person is None
    sizes = data.grouping.cells, len(classes)
    alike = people_alike(None if one_row_each else data.person, (data.cell, codes), sizes)
    (cell, codes), together = alike.codes, alike.rows * alike.copies[alike.person]
    frames = []
    findings: list[Finding] = []
    for counts in (everyone, *single):
        if counts.attribute == data.config.label:
            continue
        groups = counts.partition.groups
        key = (counts.partition.of_cell * len(classes))[cell] + codes
        flat = np.bincount(key, together, len(groups) * len(classes))
        rows = flat.astype(np.intp).reshape(len(groups), -1)
        person, held, _ = counted_pairs(alike.person, rows.size, key)
        with np.errstate(invalid="ignore"):
            share = rows / rows.sum(axis=1, keepdims=True)
        frame = {
            "group": [group for group in groups for _ in classes],
            "label": classes * len(groups),
            "rows": rows.ravel(),
            "people": np.bincount(held, alike.copies[person], rows.size).astype(np.intp),
            "share": share.ravel(),
        }
        frames.append(pd.DataFrame(frame))
        if counts is not everyone and not data.config.lists_trials:
            findings += _uneven_mix(data, counts, rows, classes)
    chart = Chart(
        kind="stacked",
        title="The label within each group" if len(frames) > 1 else "The label",
        table=_TABLE,
        split=("attribute",),
        x=Axis(column="share", title="Share of the group's rows", format="percent"),
        y=Axis(column="group"),
        series="label",
        caption="A trial counts in its first subject's group." * (data.other_person is not None),
    )
    behind = Table(
        title=chart.title,
        table=_TABLE,
        split=("attribute",),
        columns={
            "group": "text",
            "label": "text",
            "rows": "count",
            "people": "count",
            "share": "percent",
        },
    )
    return Evidence("", findings, [chart, behind], {_TABLE: pd.concat(frames, ignore_index=True)})


def _shown_classes(data: Dataset) -> tuple[Ints, list[str]]:
    """A numeric label in bands, and of many classes only the commonest."""
    assert data.label is not None
    if not data.classes:
        edges = quartile_edges(data.label, data.person)
        names = band_names(edges) if edges else [number(data.label[0])]
        return np.searchsorted(edges, data.label, side="right"), names
    if len(data.classes) <= _MOST_CLASSES:
        return data.label, list(data.classes)
    rows = np.bincount(data.label, minlength=len(data.classes))
    kept = largest(rows, _MOST_CLASSES - 1)
    code = rest_together(kept, len(data.classes))
    others = f"({len(data.classes) - len(kept):,} other classes)"
    return code[data.label], [*(data.classes[index] for index in kept), others]


def _uneven_mix(data: Dataset, counts: Counts, rows: Ints, classes: list[str]) -> Iterator[Finding]:
    rest, rest_people = rows.sum(axis=0) - rows, counts.people.sum() - counts.people
    judged = counts.known & (np.minimum(counts.people, rest_people) >= SMALL_GROUP)
    if not judged.any():
        return
    own, other = (side[judged] / side[judged].sum(axis=1, keepdims=True) for side in (rows, rest))
    # One draw a person: the widest that the sampling error of a share can be.
    pooled = rows.sum(axis=0) / rows.sum()
    sizes = (1 / counts.people[judged] + 1 / rest_people[judged])[:, None]
    difference = np.abs(own - other)
    difference[difference < 3.5 * np.sqrt(pooled * (1 - pooled) * sizes)] = 0
    if len(classes) == 2:
        difference[:, 0] = 0
    index, shown = np.unravel_index(difference.argmax(), difference.shape)
    if difference[index, shown] >= _NOTABLE_DIFFERENCE:
        group = counts.partition.groups[np.flatnonzero(judged)[index]]
        text = (
            f"For {group.name}, {data.config.label} is {classes[shown]} in "
            f"{percent(float(own[index, shown]))} of rows, against "
            f"{percent(float(other[index, shown]))} for others. "
            "A model can learn the group instead."
        )
        yield Finding("label_mix", "low", text, float(difference[index, shown]))
