"""A value for each pair of categories."""

import numpy as np
import pandas as pd

from audit_core.arrays import Floats
from audit_core.report.cells import distinct, labels
from audit_core.report.plot.crowds import fitting_cells
from audit_core.report.plot.marks import LINE_HEIGHT, Cells, Lines, Plot, Room, Tick
from audit_core.report.plot.scales import axis_name, categories, ruler
from audit_core.report.plot.series import hovers
from audit_core.report.views import numbers
from audit_core.results.blocks import Axis, Chart
from audit_core.results.wording import formatted

_MOST_DESCRIBED = 1700  # cells with text of their own
_FEW_COLUMNS = 6  # their figures can be read at any width, so the colours need no key
_TALLEST = 900


def heatmap(chart: Chart, frame: pd.DataFrame, room: Room) -> Plot:
    measure = chart.value or Axis(column=chart.x.column)
    frame, omission = fitting_cells(chart, frame, measure, room)
    column, across = distinct(frame[chart.x.column])
    row, down = distinct(frame[chart.y.column])
    remark = f"{omission} {axis_name(measure)} in each cell.".strip()

    values = np.full((len(down), len(across)), np.nan)
    values[row, column] = numbers(frame[measure.column])
    values[np.isinf(values)] = np.nan
    if np.isnan(values).any():
        remark += " A blank cell has no value."
    texts: list[list[str]] = []
    hover: list[list[Lines]] = []
    if values.size <= _MOST_DESCRIBED:
        hover = [[() for _ in across] for _ in down]
        for i, j, lines in zip(row, column, hovers(chart, frame, measure), strict=True):
            hover[i][j] = lines
        texts = [[_cell_text(value, measure) for value in line] for line in values]

    x = categories(
        chart.x, labels(across, chart.x.column), room.label_width, down=False, crowded_lines=1
    )
    y = categories(
        chart.y, labels(down, chart.y.column), room.label_width, down=True, crowded_lines=1
    )
    label_lines = max((len(tick.lines) for tick in y.ticks), default=1)
    row_height = max(label_lines * LINE_HEIGHT + 4, 40 if len(down) < 7 else 26)
    strength, key = _shades(measure, values)
    if texts and len(across) <= _FEW_COLUMNS:
        key = []
    height = min(row_height * max(len(down), 1), _TALLEST)
    cells = Cells(strength, values, key, texts, hover)
    return Plot(x, y, height, cells=cells, remark=remark, omission=omission)


def _cell_text(value: float, measure: Axis) -> str:
    return "" if np.isnan(value) else formatted(value, measure.format).removesuffix(" points")


def _shades(measure: Axis, values: Floats) -> tuple[Floats, list[Tick]]:
    """Strength grows from the least value, or both ways from a reference or from zero."""
    along = ruler(measure, values.ravel(), zero=True)
    least, most = along.place(np.array([along.least, along.most]))
    centre = 0.0 if measure.reference is None else measure.reference
    middle = float(along.place(np.array(centre)))
    reach = max(most - middle, middle - least) or 1.0
    key = [Tick((tick.at - middle) / reach, tick.lines) for tick in along.scale.ticks]
    return (along.place(values) - middle) / reach, [tick for tick in key if abs(tick.at) <= 1.001]
