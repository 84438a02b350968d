"""Lays a chart out as plain marks, which `report.charts` and `report.svg` only have to paint."""

import pandas as pd

from audit_core.report.colours import Colours
from audit_core.report.plot.curves import curves
from audit_core.report.plot.heatmap import heatmap
from audit_core.report.plot.marks import Plot, Room
from audit_core.report.plot.rows import rows
from audit_core.results.blocks import Chart


def lay_out(chart: Chart, frame: pd.DataFrame, colours: Colours, room: Room) -> Plot:
    match chart.kind:
        case "heatmap":
            return heatmap(chart, frame, room)
        case "lines" | "points":
            return curves(chart, frame, colours, room)
        case _:
            return rows(chart, frame, colours, room)
