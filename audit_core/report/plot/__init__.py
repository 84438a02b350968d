"""Lays a chart out as plain marks, which `report.charts` and `report.svg` only have to paint."""

import pandas as pd

from audit_core.report.cells import column_words
from audit_core.report.colours import Colours
from audit_core.report.plot.curves import curves
from audit_core.report.plot.heatmap import heatmap
from audit_core.report.plot.marks import Plot, Room
from audit_core.report.plot.rows import rows
from audit_core.results.blocks import Chart


def lay_out(chart: Chart, frame: pd.DataFrame, colours: Colours, room: Room) -> Plot:
    chart = _named(chart, frame)
    match chart.kind:
        case "heatmap":
            return heatmap(chart, frame, room)
        case "lines" | "points":
            return curves(chart, frame, colours, room)
        case _:
            return rows(chart, frame, colours, room)


def _named(chart: Chart, frame: pd.DataFrame) -> Chart:
    """An untitled axis of estimates takes the name of the view's one metric."""
    metrics = set(column_words(frame["metric"])) if "metric" in frame else set()
    if len(metrics) != 1:
        return chart
    titled = {
        role: axis.model_copy(update={"title": min(metrics)})
        for role, axis in (("x", chart.x), ("y", chart.y), ("value", chart.value))
        if axis and axis.column == "estimate" and not axis.title
    }
    return chart.model_copy(update=titled)
