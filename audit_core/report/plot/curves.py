"""Charts of one value against another: lines with bands, and points."""

import math
from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from audit_core.arrays import Bools, Floats
from audit_core.group import EVERYONE
from audit_core.report.cells import column_words, distinct, labels
from audit_core.report.colours import INK, Colours
from audit_core.report.plot.crowds import fitting_series
from audit_core.report.plot.marks import Band, Dots, LegendEntry, Line, Lines, Mark, Plot, Room
from audit_core.report.plot.scales import Ruler, categories, ruler, shortened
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

_HEIGHT = 300
_MOST_POINTS = {"lines": 2400, "points": 3200}  # with their hover text, under 1 MB
_MOST_BANDS = 6  # more only hide each other
# A band swamps the narrowest one at this many times its mean height, as that of a group with a
# sixteenth of the people does. Whatever the ratio, the limit stays within these shares of the axis.
_SWAMPING_RATIO, _SWAMPING_SHARES = 4, (0.12, 0.3)
_MOST_LABELS = 24
_DET_END = 0.8
_FEW_VERTICES = 12  # each gets a dot, unless the chart is crowded
_CROWD = 300


def curves(chart: Chart, frame: pd.DataFrame, colours: Colours, room: Room) -> Plot:
    frame, omission = fitting_series(chart, frame, room)
    if omission:
        # Among so many groups each colour has come round many times, and so names none.
        colours = {EVERYONE: INK}
    frame, remarks = _thinned(chart, _cropped(chart, frame))
    series, bounds = split_series(chart, frame, colours, room), limits(chart, frame)
    if bounds and chart.kind == "lines":
        bounds, remark = _legible_bands(chart, frame, series, bounds)
        remarks += [remark] if remark else []
    across, x = _axis(chart, frame, (), room, down=False)
    up, y = _axis(chart, frame, bounds, room, down=True)
    bounds = [up.place(bound) for bound in bounds]
    texts = hovers(chart, frame, chart.y)

    marks: list[Mark] = list(_guides(chart, across, up))
    if chart.kind == "lines":
        if bounds:
            marks.extend(band for one in series for band in _band(one, x, *bounds))
        marked, dashed = _flags(frame, chart.mark), _flags(frame, chart.dashed)
        for one in series:
            marks.extend(_lines(one, x, y, texts, marked, dashed))
    else:
        sparse = len(frame) <= _MOST_LABELS
        names = _point_labels(chart, frame) if sparse else []
        for one in series:
            at = one.rows[~np.isnan(x + y)[one.rows]]
            if bounds:
                ends = segments(bounds[0][at], bounds[1][at])
                marks.append(Line(segments(x[at], x[at]), ends, one.colour, one.index, width=1.5))
            size, opacity = (10, 1.0) if sparse else (7, 0.8) if len(frame) < _CROWD else (5, 0.6)
            hover, named = [texts[i] for i in at], [names[i] for i in at] if names else []
            marks.append(
                Dots(x[at], y[at], one.colour, one.index, hover, one.symbol, size, opacity, named)
            )

    legend = [
        LegendEntry(
            one.name + _people(chart, frame, one),
            one.colour,
            one.symbol if chart.kind == "points" else None,
            one.dash,
        )
        for one in series
        if one.index is not None
    ]
    remark = " ".join([omission, *remarks]).strip()
    return Plot(
        across.scale, up.scale, _HEIGHT, marks, legend=legend, remark=remark, omission=omission
    )


def _legible_bands(
    chart: Chart, frame: pd.DataFrame, series: Sequence[Series], bounds: list[Floats]
) -> tuple[list[Floats], str]:
    """The limits, without those whose bands would hide the other lines, and a remark on that."""
    values = numbers(frame[chart.y.column])
    if chart.y.scale == "log" and (values > 0).any():
        # Over a stretch with no errors, a band would fill the axis from its foot.
        bounds = [np.where(values > 0, bound, np.nan) for bound in bounds]
    up = ruler(chart.y, values, bounds)
    height = pd.Series(up.place(bounds[1]) - up.place(bounds[0])) / (up.scale.end - up.scale.start)
    heights = pd.Series([height.iloc[one.rows].mean() for one in series], dtype=float)
    narrowest = heights[heights > 0].min()
    wide = heights > max(narrowest, np.clip(_SWAMPING_RATIO * narrowest, *_SWAMPING_SHARES))
    few = too_few(chart, frame)
    hidden = [
        one for one, swamps in zip(series, wide, strict=True) if swamps or few[one.rows].all()
    ]
    if len(series) - len(hidden) > _MOST_BANDS:
        return [], "Intervals are not drawn for so many lines."
    if not hidden:
        return bounds, ""
    drawn = np.ones(len(frame), dtype=bool)
    drawn[np.concatenate([one.rows for one in hidden])] = False
    remark = "The widest bands are left out."
    return [np.where(drawn, bound, np.nan) for bound in bounds], remark


def _cropped(chart: Chart, frame: pd.DataFrame) -> pd.DataFrame:
    """A DET curve without its far ends, which on probit axes would take half of the chart."""
    if not chart.x.scale == chart.y.scale == "probit":
        return frame
    larger = np.fmax(numbers(frame[chart.x.column]), numbers(frame[chart.y.column]))
    kept = ~(larger > np.nanmax(larger[_flags(frame, chart.mark)], initial=_DET_END))
    return frame[kept] if kept.sum() > 2 else frame


def _thinned(chart: Chart, frame: pd.DataFrame) -> tuple[pd.DataFrame, list[str]]:
    """Evenly spaced rows of each series, with its last row and its marked rows."""
    remarks = []
    codes = distinct(frame[chart.series])[0] if chart.series else np.zeros(len(frame), dtype=int)
    if len(frame) > _MOST_POINTS[chart.kind]:
        place = pd.Series(codes).groupby(codes).cumcount().to_numpy()
        kept = place % math.ceil(len(frame) / _MOST_POINTS[chart.kind]) == 0
        kept |= (place == np.bincount(codes)[codes] - 1) | _flags(frame, chart.mark)
        if chart.kind == "points":
            remarks.append(f"Only {kept.sum():,} of {len(frame):,} points are drawn.")
        frame = frame[kept]
    return frame, remarks


def _axis(
    chart: Chart, frame: pd.DataFrame, bounds: Sequence[Floats], room: Room, down: bool
) -> tuple[Ruler, Floats]:
    axis, other = (chart.y, chart.x) if down else (chart.x, chart.y)
    if axis.format == "text":
        codes, values = distinct(frame[axis.column])
        scale = categories(axis, labels(values, axis.column), room.label_width, down=down)
        return Ruler(scale, np.asarray, 0, len(values)), codes.astype(float)
    found = numbers(frame[axis.column])
    # The diagonal is in view only if each axis also holds the other's values.
    held = np.append(found, numbers(frame[other.column])) if chart.diagonal else found
    # Shares that are all near the top, as on a good matcher's CMC curve, would be one flat line.
    from_zero = axis.format == "count" or (axis.format == "percent" and not (held > 0.5).all())
    along = ruler(axis, held, bounds, zero=down and from_zero)
    return along, along.place(np.where(np.isfinite(found), found, np.nan))


def _flags(frame: pd.DataFrame, column: str | None) -> Bools:
    return numbers(frame[column]) > 0 if column else np.zeros(len(frame), dtype=bool)


def _guides(chart: Chart, across: Ruler, up: Ruler) -> Iterator[Line]:
    if chart.x.reference is not None:
        at = float(across.place(np.array(chart.x.reference)))
        yield guide((at, at), (up.scale.start, up.scale.end))
    if chart.y.reference is not None:
        at = float(up.place(np.array(chart.y.reference)))
        yield guide((across.scale.start, across.scale.end), (at, at))
    if chart.diagonal:
        start = max(across.scale.start, up.scale.start)
        end = min(across.scale.end, up.scale.end)
        if start < end:
            yield guide((start, end), (start, end))


def _band(one: Series, x: Floats, low: Floats, high: Floats) -> Iterator[Mark]:
    at = one.rows[~np.isnan(x + low + high)[one.rows]]
    if len(at) == 1:
        yield Line(segments(x[at], x[at]), segments(low[at], high[at]), one.colour, one.index)
    elif len(at):
        outline = np.append(x[at], x[at][::-1]), np.append(low[at], high[at][::-1])
        yield Band(*outline, one.colour, one.index)


def _lines(
    one: Series, x: Floats, y: Floats, texts: Sequence[Lines], marked: Bools, dashed: Bools
) -> Iterator[Mark]:
    at, broken = one.rows, dashed[one.rows]
    hover = [texts[index] for index in at]
    yield Line(x[at], np.where(broken, np.nan, y[at]), one.colour, one.index, hover, one.dash)
    if broken.any():
        # A dashed stretch starts from the solid point beside it.
        reach = broken | np.append(broken[1:], False) | np.append(False, broken[:-1])
        yield Line(x[at], np.where(reach, y[at], np.nan), one.colour, one.index, hover, "dash")
    defined = at[~np.isnan(x + y)[at]]
    vertices = (
        defined[~dashed[defined]]
        if len(defined) <= _FEW_VERTICES and len(x) < _CROWD
        else defined[:0]
    )
    for dots, size in ((vertices, 6), (defined[marked[defined]], 11)):
        if len(dots):
            hover = [texts[index] for index in dots]
            yield Dots(x[dots], y[dots], one.colour, one.index, hover, one.symbol, size)


def _point_labels(chart: Chart, frame: pd.DataFrame) -> list[str]:
    names = column_words(frame[chart.note]) if chart.note else []
    return ["" if name == wording.UNDEFINED else shortened(name, 28) for name in names]


def _people(chart: Chart, frame: pd.DataFrame, one: Series) -> str:
    """The size of a series; the range of sizes if it changes along the line."""
    return (
        f" ({size})"
        if chart.people and (size := headcount(numbers(frame[chart.people])[one.rows]))
        else ""
    )
