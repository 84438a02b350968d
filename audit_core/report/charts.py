"""Paints a chart as a Plotly figure, for the dashboard and for notebooks."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import plotly.graph_objects as go

from audit_core.report.colours import (
    HEAT_ABOVE,
    HEAT_BELOW,
    INK,
    MUTED,
    ON_DARK,
    PAPER,
    RULE,
    blend,
)
from audit_core.report.literal import chart_text
from audit_core.report.plot.marks import (
    BAND_OPACITY,
    FAINTEST_CELL,
    LINE_HEIGHT,
    Bars,
    Cells,
    Dots,
    LegendEntry,
    Line,
    Mark,
    Plot,
    Scale,
    Tick,
)
from audit_core.report.plot.scales import wrapped
from audit_core.report.svg_shapes import text_width

PLOT_CONFIG = {
    "displayModeBar": False,
    "displaylogo": False,
    "showSendToCloud": False,
    "responsive": True,
}
_CLEAR = "rgba(0,0,0,0)"
_PHONE_CHARACTERS = 44
_WIDEST_GUESS = 110  # pixels
_MOST_WRITTEN_COLUMNS = 20
_STRONGEST_CELL = 0.7  # so that the page's own ink can be read on every cell

Tint = Callable[[str], str]


def paint(plot: Plot, dark: bool = False) -> go.Figure:
    """Without a title. It sets its own height and suits any width."""
    tint: Tint = ON_DARK.__getitem__ if dark else str
    traces = [_trace(mark, plot.x, tint) for mark in plot.marks]
    traces += [_legend_trace(index, entry, tint) for index, entry in enumerate(plot.legend)]
    if plot.cells:
        traces.append(_heatmap(plot.cells, tint))
    if plot.notes:
        # An axis is drawn only if some trace uses it.
        traces.append({"type": "scatter", "x": [None], "y": [None], "yaxis": "y2"})
        traces[-1]["showlegend"] = False
    return go.Figure({"data": traces, "layout": _layout(plot, tint)})


def _layout(plot: Plot, tint: Tint) -> dict[str, Any]:
    remark = wrapped(plot.remark, _PHONE_CHARACTERS) if plot.remark else ()
    legend_rows = math.ceil(sum(len(entry.name) + 8 for entry in plot.legend) / _PHONE_CHARACTERS)
    top = 8 + 22 * min(legend_rows, 5) + (48 if plot.cells and plot.cells.key else 0)
    longest = max((len(line) for tick in plot.x.ticks for line in tick.lines), default=0)
    slanted = plot.x.categorical and longest * len(plot.x.ticks) > _PHONE_CHARACTERS
    bottom = 58 + (4 * longest if slanted else 0) + LINE_HEIGHT * len(remark)
    # Plotly draws the whole chart again each time that it has to widen a margin.
    title = wrapped(plot.y.title, _PHONE_CHARACTERS) if plot.y.title else ()
    edge = 12 if plot.legend or plot.cells else 8  # what Plotly keeps clear
    left = _margin(plot.y.ticks, edge + 11 + (2 + LINE_HEIGHT * len(title) if title else 0))
    right = _margin(plot.notes, edge + 14) if plot.notes else 16
    x = _axis(plot.x, tint, remark)
    y = _axis(plot.y, tint)
    if plot.cells:
        x, y = x | _self_thinning(plot.x, tint), y | _self_thinning(plot.y, tint)
    layout = {
        "template": {},
        "height": plot.height + top + bottom,
        "margin": {"l": left, "r": right, "t": top, "b": bottom},
        "font": {"size": 12, "color": tint(INK), "family": "system-ui, sans-serif"},
        "paper_bgcolor": _CLEAR,
        "plot_bgcolor": _CLEAR,
        "xaxis": x,
        "yaxis": y,
        "barmode": "overlay",
        "dragmode": False,  # a finger on the chart scrolls the page
        "hovermode": "closest",
        "hoverlabel": {"bgcolor": tint(PAPER), "font": {"color": tint(INK)}, "align": "left"},
        "showlegend": bool(plot.legend),
        "legend": {
            **{"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom"},
            **{"maxheight": 116, "tracegroupgap": 0, "bgcolor": _CLEAR},
        },
    }
    if plot.notes:
        notes = _axis(Scale("", plot.y.start, plot.y.end, plot.notes), tint)
        layout["yaxis2"] = notes | {"overlaying": "y", "side": "right", "showgrid": False}
    return layout


def _margin(ticks: Sequence[Tick], padding: int) -> int:
    """A guess on the wide side. Long names are left to Plotly: a phone has no room to spare."""
    widths = (text_width(line) for tick in ticks for line in (*tick.lines, tick.detail))
    return min(math.ceil(max(widths, default=0)) + padding, _WIDEST_GUESS)


def _axis(scale: Scale, tint: Tint, remark: Sequence[str] = ()) -> dict[str, Any]:
    title = [chart_text(line) for line in wrapped(scale.title, _PHONE_CHARACTERS) if line]
    title += [_faint(line, tint) for line in remark]
    return {
        "type": "linear",
        "range": [scale.start, scale.end],
        "tickmode": "array",
        "tickvals": [tick.at for tick in scale.ticks],
        "ticktext": [_tick_text(tick, tint) for tick in scale.ticks],
        "tickfont": {"size": 12, "color": tint(INK)},
        "ticklabelstandoff": 6,
        "title": {
            "text": "<br>".join(title),
            "standoff": 10 if title else 0,
            "font": {"size": 12, "color": tint(INK)},
        },
        "showgrid": not scale.categorical,
        "gridcolor": tint(RULE),
        "zeroline": False,
        "ticks": "",
        "automargin": True,
        "fixedrange": True,
    }


def _self_thinning(scale: Scale, tint: Tint) -> dict[str, Any]:
    """Plotly leaves out the names that do not fit only on a category axis with its own ticks."""
    names = {str(place): _tick_text(tick, tint) for place, tick in enumerate(scale.ticks)}
    return {
        "type": "category",
        "tickmode": "auto",
        "tickvals": None,
        "ticktext": None,
        "labelalias": names,
    }


def _tick_text(tick: Tick, tint: Tint) -> str:
    detail = [_faint(tick.detail, tint)] if tick.detail else []
    return "<br>".join([*map(chart_text, tick.lines), *detail])


def _faint(text: str, tint: Tint) -> str:
    return f'<span style="color:{tint(MUTED)};font-size:11px">{chart_text(text)}</span>'


def _hover(lines: Sequence[str]) -> str:
    # Plotly's JSON spends 14 bytes on each `<br>`, so the last two lines share one.
    texts = [chart_text(line) for line in lines]
    return "<br>".join([*texts[:-2], "; ".join(texts[-2:])] if len(texts) > 3 else texts)


def _trace(mark: Mark, across: Scale, tint: Tint) -> dict[str, Any]:
    colour = tint(mark.colour)
    trace: dict[str, Any] = {
        "type": "scatter",
        "x": mark.x,
        "y": mark.y,
        "showlegend": False,
        "legendgroup": str(mark.series),
        "hoverinfo": "text" if mark.hovers else "skip",
        "hovertext": [_hover(lines) for lines in mark.hovers],
    }
    if isinstance(mark, Bars):
        bar = {"type": "bar", "orientation": "h", "x": mark.x - mark.base, "base": mark.base}
        outline = {"color": tint(PAPER), "width": 0.5}
        return trace | bar | {"width": mark.thickness, "marker": {"color": colour, "line": outline}}
    if isinstance(mark, Dots):
        marker = _marker(mark.symbol, colour, tint) | {"size": mark.size, "opacity": mark.opacity}
        mode, labels = "markers", {}
        if mark.labels:
            inwards = np.where(mark.x > (across.start + across.end) / 2, "top left", "top right")
            mode = "markers+text"
            labels = {"text": list(map(chart_text, mark.labels)), "textposition": inwards.tolist()}
        return trace | labels | {"mode": mode, "marker": marker, "cliponaxis": False}
    if isinstance(mark, Line):
        line = {"color": colour, "width": mark.width, "dash": mark.dash}
        return trace | {"mode": "lines", "line": line}
    return trace | {"mode": "none", "fill": "toself", "fillcolor": colour, "opacity": BAND_OPACITY}


def _marker(symbol: str, colour: str, tint: Tint) -> dict[str, Any]:
    outline = {"color": colour, "width": 2}
    if symbol == "circle-open":
        return {"symbol": "circle", "color": tint(PAPER), "line": outline}
    return {"symbol": symbol, "color": colour, "line": outline if symbol == "line-ns" else {}}


def _legend_trace(index: int, entry: LegendEntry, tint: Tint) -> dict[str, Any]:
    colour = tint(entry.colour)
    style: dict[str, Any] = {"mode": "lines", "line": {"color": colour, "dash": entry.dash}}
    if entry.symbol:
        style = {"mode": "markers", "marker": _marker(entry.symbol, colour, tint) | {"size": 10}}
    named = {"name": chart_text(entry.name), "legendgroup": str(index), "showlegend": True}
    return {"type": "scatter", "x": [None], "y": [None], **named, **style}


def _heatmap(cells: Cells, tint: Tint) -> dict[str, Any]:
    (faint_above, above), (faint_below, below) = (
        [blend(colour, tint(PAPER), share) for share in (FAINTEST_CELL, _STRONGEST_CELL)]
        for colour in (HEAT_ABOVE, HEAT_BELOW)
    )
    diverging = [(0, below), (0.4999, faint_below), (0.5, faint_above), (1, above)]
    two_way = bool((cells.strength < 0).any())
    rows, columns = cells.strength.shape
    roomy = columns <= _MOST_WRITTEN_COLUMNS
    gap = 2 if roomy else 0
    trace: dict[str, Any] = {
        "type": "heatmap",
        "x": [str(place) for place in range(columns)],
        "y": [str(place) for place in range(rows)],
        "z": cells.strength.astype(np.float32),
        "zmin": -1 if two_way else 0,
        "zmax": 1,
        "colorscale": diverging if two_way else [faint_above, above],
        "xgap": gap,
        "ygap": gap,
        "textfont": {"color": tint(INK)},
        "hoverongaps": False,
        "showscale": bool(cells.key),
        "colorbar": {
            **{"orientation": "h", "y": 1, "yanchor": "bottom", "thickness": 8, "outlinewidth": 0},
            **{"x": 1, "xanchor": "right", "lenmode": "pixels", "len": 220, "tickangle": 0},
            "tickvals": [tick.at for tick in cells.key],
            "ticktext": [_tick_text(tick, tint) for tick in cells.key],
            "tickfont": {"size": 10},
        },
    }
    if not cells.texts:
        template = "%{y}<br>%{x}<br>%{customdata:.4~g}<extra></extra>"
        return trace | {"customdata": cells.values.astype(np.float32), "hovertemplate": template}
    return trace | {
        **({"text": cells.texts, "texttemplate": "%{text}"} if roomy else {}),
        "hoverinfo": "text",
        "hovertext": [[_hover(lines) for lines in row] for row in cells.hovers],
    }
