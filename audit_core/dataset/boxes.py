"""Intersection over union of true and predicted boxes."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import takewhile
from typing import Literal

import numpy as np

from audit_core.arrays import Bools, Floats
from audit_core.config import AuditConfig
from audit_core.dataset.column_names import mentions
from audit_core.dataset.notes import rows_note
from audit_core.errors import AuditError
from audit_core.io.row_numbers import RowNumbers
from audit_core.io.table import Column, InputTable, Note
from audit_core.results.wording import counted

type BoxFormat = Literal["xyxy", "xywh"]


@dataclass(frozen=True, eq=False)
class Overlaps:
    iou: dict[str, Floats]
    missing: dict[str, Bools]
    box_format: BoxFormat | None
    notes: list[Note]


def true_boxes(table: InputTable, config: AuditConfig) -> Floats:
    boxes = _boxes(table, config.true_box, "--true-box")
    if len(boxes) > 1:
        raise AuditError(f"--true-box names {len(boxes)} boxes. Give one: four columns, or a list.")
    return next(iter(boxes.values()))


def box_overlaps(table: InputTable, config: AuditConfig) -> Overlaps:
    """The IoU of each predicted box. A detector that found nothing overlaps nothing."""
    if not config.true_box:
        return Overlaps({}, {}, config.box_format, [])
    truth = true_boxes(table, config)
    box_format = config.box_format or _box_format(truth, config.true_box)
    truth = _corners(truth, box_format)
    _require_area(truth, box_format, table.row_numbers)
    predicted = _boxes(table, config.predicted_box, "--predicted-box")
    overlaps, missing, notes = {}, {}, []
    for name, boxes in predicted.items():
        name = name if len(predicted) > 1 else "iou"
        name = f"{name} (boxes)" if name in config.qualities else name
        missing[name] = absent = np.isnan(boxes).any(axis=1)
        overlaps[name] = np.where(absent, 0.0, iou(truth, _corners(boxes, box_format)))
        if absent.any():
            rows = table.row_numbers[absent]
            text = f"'{name}' is 0 for {counted(len(rows), 'row')} with no predicted box."
            notes.append(rows_note("missing_boxes", text, rows))
    return Overlaps(overlaps, missing, box_format, notes)


def iou(first: Floats, second: Floats) -> Floats:
    """Of boxes given as left, top, right, bottom."""
    start, end = np.maximum(first[:, :2], second[:, :2]), np.minimum(first[:, 2:], second[:, 2:])
    shared = _area(np.hstack([start, end]))
    return shared / (_area(first) + _area(second) - shared)


def _area(corners: Floats) -> Floats:
    return np.asarray(np.maximum(corners[:, 2:] - corners[:, :2], 0).prod(axis=1))


def _corners(boxes: Floats, box_format: BoxFormat) -> Floats:
    return boxes if box_format == "xyxy" else np.hstack([boxes[:, :2], boxes[:, :2] + boxes[:, 2:]])


def _box_format(truth: Floats, names: Sequence[str]) -> BoxFormat:
    if mentions(names[-1], ("h", "height", "xywh")):
        return "xywh"
    # Corners are always in order; widths and heights soon are not.
    ordered = np.all(truth[:, 2:] > truth[:, :2], axis=1)
    return "xyxy" if ordered.mean() > 0.9 or mentions(names[-1], ("2", "ymax", "max")) else "xywh"


def _require_area(corners: Floats, box_format: BoxFormat, row_numbers: RowNumbers) -> None:
    for row in row_numbers[_area(corners) <= 0][:1]:
        raise AuditError(
            f"Read as {box_format}, the true box in row {row} has no area. Correct it, or give "
            "--box-format: xyxy for two corners, xywh for a corner, width and height."
        )


def _boxes(table: InputTable, names: Sequence[str], option: str) -> dict[str, Floats]:
    columns = [table.find(name, option) for name in names]
    boxes: dict[str, Floats] = {}
    while columns:
        count = 1 if columns[0].kind == "vector" else 4
        parts, columns = columns[:count], columns[count:]
        name = _box_name(parts)
        boxes[f"box {len(boxes) + 1}" if name in ("", *boxes) else name] = _box(parts, option)
    return boxes


def _box(parts: Sequence[Column], option: str) -> Floats:
    if parts[0].kind == "vector" and parts[0].vectors(strict=False).shape[1] == 4:
        return parts[0].vectors().astype(np.float64)
    if len(parts) == 4 and all(part.kind == "number" for part in parts):
        return np.column_stack([part.numbers() for part in parts])
    raise AuditError(
        f"{option} needs four numeric columns for each box, or one column of lists such as "
        f"[10, 20, 50, 80]. The box that starts at {parts[0].name!r} is neither."
    )


def _box_name(parts: Sequence[Column]) -> str:
    """What the columns' names share: `yolo` of `yolo_x1` to `yolo_y2`."""
    letters = zip(*(part.name for part in parts), strict=False)
    return "".join(same[0] for same in takewhile(lambda s: len(set(s)) == 1, letters)).strip(" _-.")
