"""What the kinds of chart share: series, intervals, guide lines and hover text."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from audit_core.arrays import Bools, Floats, Ints
from audit_core.report.cells import column_words, distinct, labels
from audit_core.report.colours import MUTED, PALETTE, Colours, series_colours
from audit_core.report.plot.marks import Dash, Line, Lines, Room, Symbol
from audit_core.report.plot.scales import axis_name, shortened
from audit_core.report.views import numbers
from audit_core.results import wording
from audit_core.results.blocks import Axis, Chart
from audit_core.stats.verdicts import FEWEST_PEOPLE

_SYMBOLS: tuple[Symbol, ...] = ("circle", "square", "diamond", "triangle-up", "triangle-down")
_DASHES: tuple[Dash, ...] = ("solid", "dot", "dashdot", "dash")
_NAME_WIDTH = 44


@dataclass(frozen=True, eq=False)
class Series:
    index: int | None  # in the legend; None for a chart's only, unnamed series
    name: str
    colour: str
    rows: Ints
    symbol: Symbol = "circle"
    dash: Dash = "solid"


def split_series(chart: Chart, frame: pd.DataFrame, colours: Colours, room: Room) -> list[Series]:
    """Series differ in symbol as well as colour, and in dash once a colour comes round again."""
    if chart.series is None:
        return [Series(None, "", PALETTE[0], np.arange(len(frame)))]
    codes, values = distinct(frame[chart.series])
    names, inks = labels(values, chart.series), series_colours(values, colours)
    found = []
    for index, (name, ink) in enumerate(zip(names, inks, strict=True)):
        turn = inks[:index].count(ink)
        symbol = _SYMBOLS[(index + turn) % len(_SYMBOLS)]
        dash = "solid" if chart.dashed else _DASHES[turn % len(_DASHES)]
        rows = np.flatnonzero(codes == index)
        found.append(Series(index, shortened(name, room.legend_width), ink, rows, symbol, dash))
    return found


def limits(chart: Chart, frame: pd.DataFrame) -> list[Floats]:
    """The lower and upper limits, or nothing for a chart without intervals."""
    return (
        [numbers(frame[chart.low]), numbers(frame[chart.high])] if chart.low and chart.high else []
    )


def too_few(chart: Chart, frame: pd.DataFrame) -> Bools:
    """Rows whose interval is so wide, for want of people, that it would hide the others."""
    few = (
        numbers(frame[chart.people]) < FEWEST_PEOPLE if chart.people else np.zeros(len(frame), bool)
    )
    return few & ~few.all()


def headcount(counts: Floats) -> str:
    """`45 people`, or `40–45 people` when the marks of a row or a line differ in it."""
    known = counts[~np.isnan(counts)]
    if not len(known):
        return ""
    return ("" if known.min() == known.max() else f"{known.min():,.0f}–") + wording.people(
        known.max()
    )


def segments(first: Floats, second: Floats) -> Floats:
    """One coordinate of a `Line` made of separate strokes."""
    return np.column_stack([first, second, np.full(len(first), np.nan)]).ravel()


def guide(x: tuple[float, float], y: tuple[float, float]) -> Line:
    return Line(np.array(x), np.array(y), MUTED, dash="dash", width=1.0)


def hovers(chart: Chart, frame: pd.DataFrame, measure: Axis) -> list[Lines]:
    """For each row: whom it is about, its values, its interval and its number of people."""
    axes = [axis for axis in (chart.x, chart.y) if axis is not measure]
    naming = [chart.series, *(axis.column for axis in axes if axis.format == "text"), chart.note]
    lines = [
        [shortened(text, _NAME_WIDTH) for text in column_words(frame[column])]
        for column in dict.fromkeys(naming)
        if column
    ]
    for axis in (*(axis for axis in axes if axis.format != "text"), measure):
        name = axis_name(axis)
        lines.append([f"{name}: {text}" for text in column_words(frame[axis.column], axis.format)])
    if bounds := limits(chart, frame):
        lines.append(
            [
                "" if np.isnan(low) else f"Interval: {wording.span(low, high, measure.format)}"
                for low, high in zip(*bounds, strict=True)
            ]
        )
    if chart.people and chart.people != measure.column:
        counts = numbers(frame[chart.people])
        lines.append(["" if np.isnan(count) else wording.people(count) for count in counts])
    return [tuple(filter(None, row)) for row in zip(*lines, strict=True)]
