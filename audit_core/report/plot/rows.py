"""Charts with a row for each category: dots with whiskers, bars and stacked bars."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from audit_core.arrays import Bools, Floats, Ints
from audit_core.report.cells import distinct, heading, labels, verdict_words
from audit_core.report.colours import INK, MUTED, PALETTE, RULE, Colours
from audit_core.report.plot.crowds import fitting_rows, minor_parts
from audit_core.report.plot.marks import (
    LINE_HEIGHT,
    Bars,
    Dots,
    LegendEntry,
    Line,
    Mark,
    Plot,
    Room,
    Scale,
    Symbol,
    Tick,
)
from audit_core.report.plot.scales import Ruler, categories, ruler, wrapped
from audit_core.report.plot.series import (
    Series,
    guide,
    headcount,
    hovers,
    limits,
    segments,
    split_series,
    too_few,
)
from audit_core.report.views import numbers
from audit_core.results import wording
from audit_core.results.blocks import Chart

_MOST_LANES = 8
_FEW_ROWS = 6  # more get a rule between them
_LANES_SHARE = 0.8  # of a row's height
_VERDICT_SYMBOLS: dict[str, Symbol] = {"gap": "diamond", "inconclusive": "circle-open"}
_ARROWS: tuple[Symbol, Symbol] = ("triangle-left", "triangle-right")


def rows(chart: Chart, frame: pd.DataFrame, colours: Colours, room: Room) -> Plot:
    frame, omission = fitting_rows(chart, frame, room)
    if chart.series == chart.y.column:
        chart = chart.model_copy(update={"series": None})  # the axis already names them
    row, values = distinct(frame[chart.y.column])
    minor, greyed = minor_parts(chart, frame, room)
    if greyed:
        order = np.argsort(minor, kind="stable")
        frame, row, minor = frame.take(order), row[order], minor[order]
    remark = omission = f"{omission} {greyed}".strip()
    series = _series(chart, frame, minor, colours, room)
    y, lanes = _lanes(row, series, side_by_side=chart.kind != "stacked")
    names, details = labels(values, chart.y.column), _people(chart, frame, row, len(values))
    axis = categories(chart.y, names, room.label_width, down=True, details=details)

    value, bounds = numbers(frame[chart.x.column]), limits(chart, frame)
    base = _bases(value, row) if chart.kind == "stacked" else np.zeros(len(frame))
    targets = numbers(frame[chart.mark]) if chart.mark else np.full(len(frame), np.nan)
    telling = [bound[~too_few(chart, frame)] for bound in bounds]
    from_zero = chart.kind != "dots" or chart.x.format in ("percent", "count")
    x = ruler(chart.x, np.append(base + value, targets), telling, zero=from_zero)

    marks = list(_backdrop(chart, x, axis, lanes))
    texts = hovers(chart, frame, chart.x)
    notes = verdict_words(frame, chart.note) if chart.note else [""] * len(frame)
    row_colours = [colours.get(values[code], PALETTE[0]) for code in row]
    for part in _styled(chart, series, row_colours, notes):
        at = part.rows[~np.isnan(value[part.rows])]
        common = (
            x.place((base + value)[at]),
            y[at],
            part.colour,
            part.index,
            [texts[i] for i in at],
        )
        if chart.kind != "dots":
            marks.append(Bars(*common, base=x.place(base[at]), thickness=0.7 / lanes))
        if bounds and chart.kind != "stacked":
            ink = part if chart.kind == "dots" else replace(part, colour=INK)
            marks.extend(_whiskers(x, y[at], bounds[0][at], bounds[1][at], ink))
        if chart.kind == "dots":
            marks.append(Dots(*common, part.symbol, 10 if lanes < 3 else 8))
    if any(isinstance(mark, Dots) and mark.symbol in _ARROWS for mark in marks):
        remark = f"{remark} An arrow marks an interval that runs on.".strip()

    legend = [
        LegendEntry(one.name, one.colour, one.symbol if chart.kind == "dots" else "square")
        for one in series
        if one.index is not None
    ]
    if chart.mark and len(at := np.flatnonzero(~np.isnan(targets))):
        name = heading(chart.mark)
        hover = [(f"{name}: {wording.formatted(t, chart.x.format)}",) for t in targets[at]]
        marks.append(Dots(x.place(targets[at]), y[at], INK, len(legend), hover, "line-ns", 18))
        legend.append(LegendEntry(name, INK, "line-ns"))

    side = _side_notes(chart, y, value, notes, room, lanes)
    height = _row_height(axis.ticks, side, lanes) * max(len(values), 1)
    return Plot(
        x.scale, axis, height, marks, notes=side, legend=legend, remark=remark, omission=omission
    )


def _bases(value: Floats, row: Ints) -> Floats:
    """Where each part of a stacked bar starts."""
    lengths = pd.Series(np.where(np.isfinite(value), value, 0))
    return numbers(lengths.groupby(row).cumsum() - lengths)


def _backdrop(chart: Chart, x: Ruler, axis: Scale, lanes: int) -> Iterator[Mark]:
    if chart.kind == "dots" and (lanes > 1 or len(axis.ticks) > _FEW_ROWS):
        between = np.arange(len(axis.ticks) - 1) + 0.5
        ends = (np.full(len(between), end) for end in (x.scale.start, x.scale.end))
        yield Line(segments(*ends), segments(between, between), RULE, width=0.6)
    if chart.x.reference is not None:
        at = float(x.place(np.array(chart.x.reference)))
        yield guide((at, at), (axis.start, axis.end))


def _row_height(names: Sequence[Tick], notes: Sequence[Tick], lanes: int) -> int:
    name, note = (
        LINE_HEIGHT * max((len(tick.lines) + bool(tick.detail) for tick in ticks), default=1)
        for ticks in (names, notes)
    )
    return max(name + 9, round(lanes * note / _LANES_SHARE) if lanes > 1 else note + 12, 28)


def _series(
    chart: Chart, frame: pd.DataFrame, minor: Bools, colours: Colours, room: Room
) -> list[Series]:
    """The minor parts, which come last in the frame, share one grey."""
    if not minor.any():
        return split_series(chart, frame, colours, room)
    major = split_series(chart, frame[~minor], {}, room)
    return [*major, Series(len(major), "the others", MUTED, np.flatnonzero(minor))]


def _lanes(row: Ints, series: list[Series], side_by_side: bool) -> tuple[Floats, int]:
    """Each mark's height, and into how many lanes the series divide a row."""
    y = row.astype(float)
    series_in_row = np.zeros(len(row) + 1, dtype=int)
    for one in series:
        series_in_row[np.unique(row[one.rows])] += 1
    if not side_by_side or series_in_row.max() < 2 or len(series) > _MOST_LANES:
        return y, 1
    for lane, one in enumerate(series):
        y[one.rows] += _LANES_SHARE * ((lane + 0.5) / len(series) - 0.5)
    return y, len(series)


def _styled(
    chart: Chart, series: list[Series], row_colours: list[str], notes: list[str]
) -> Iterator[Series]:
    """Without series, a mark takes the colour of its group and the shape of its verdict."""
    for one in series:
        if one.index is not None:
            yield one
            continue
        styles: dict[tuple[str, Symbol], list[int]] = {}
        for index in one.rows:
            verdict = notes[index].partition(":")[0] if "verdict" in (chart.note or "") else ""
            symbol = _VERDICT_SYMBOLS.get(verdict, "circle")
            styles.setdefault((row_colours[index], symbol), []).append(index)
        for (colour, symbol), members in styles.items():
            yield replace(one, colour=colour, symbol=symbol, rows=np.array(members))


def _whiskers(x: Ruler, y: Floats, low: Floats, high: Floats, part: Series) -> Iterator[Mark]:
    yield Line(segments(x.place(low), x.place(high)), segments(y, y), part.colour, part.index)
    ends = np.where(low < x.least, low, np.nan), np.where(high > x.most, high, np.nan)
    for arrow, beyond in zip(_ARROWS, ends, strict=True):
        if (cut := ~np.isnan(beyond)).any():
            yield Dots(x.place(beyond[cut]), y[cut], part.colour, part.index, symbol=arrow, size=7)


def _people(chart: Chart, frame: pd.DataFrame, row: Ints, count: int) -> list[str]:
    if chart.people is None:
        return []
    counts = numbers(frame[chart.people])
    details = [headcount(counts[row == at]) for at in range(count)]
    # One person can be in several parts of a bar, so unequal parts have no honest total.
    return [] if chart.kind == "stacked" and "–" in "".join(details) else details


def _side_notes(
    chart: Chart, y: Floats, value: Floats, notes: list[str], room: Room, lanes: int
) -> list[Tick]:
    """The note and the value of each mark that has a lane to itself."""
    _, first, sharing = np.unique(y, return_index=True, return_counts=True)
    ticks = []
    for index in first[sharing == 1] if chart.kind != "stacked" else ():
        figure = wording.formatted(value[index], chart.x.format).removesuffix(" points")
        figure = "undefined" if figure == wording.UNDEFINED else figure
        note = "" if notes[index] == wording.UNDEFINED else notes[index]
        lines = wrapped(note or figure, room.note_width)
        ticks.append(Tick(float(y[index]), lines, figure if note and lanes == 1 else ""))
    return ticks
