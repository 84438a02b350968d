"""Paints a chart as SVG, which needs no browser to make and no script to show."""

import math
import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np

from audit_core.report import svg_shapes as shapes
from audit_core.report.colours import HEAT_ABOVE, HEAT_BELOW, INK, MUTED, PAPER, RULE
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
from audit_core.report.plot.scales import shortened
from audit_core.report.svg_shapes import text, text_width

_FONT = "system-ui, -apple-system, 'Segoe UI', Helvetica, Arial, sans-serif"
NARROW = 340  # a phone's width, or half a page's
_GAP = 8
_LEGEND_ROW = 19
_MOST_LEGEND_ENTRIES = 40
_MOST_HOVERS = 300
_WIDEST_CELL = 110
_SHADES = 24


@dataclass(frozen=True)
class _Area:
    """The rectangle inside the axes."""

    plot: Plot
    left: float
    top: float
    width: float

    @property
    def right(self) -> float:
        return self.left + self.width

    @property
    def bottom(self) -> float:
        return self.top + self.plot.height

    def x(self, at: Any) -> Any:
        return self.left + self.width * _along(self.plot.x, at)

    def y(self, at: Any) -> Any:
        return self.bottom - self.plot.height * _along(self.plot.y, at)


def to_svg(plot: Plot, width: int, title: str, caption: str | None = None) -> str:
    """With a caption, even an empty one, the image stands alone: it shows its title, on white."""
    inset = 0 if caption is None else 16
    parts, top = _paragraph(title, 0, width, 15, INK) if inset else ([], 0)
    legend, top = _legend(plot.legend, top + (_GAP if inset else 0), width)
    area = _area(plot, top + (34 if plot.cells and plot.cells.key else 14 if legend else 10), width)
    if plot.cells and not inset:
        width = min(width, max(math.ceil(area.right), NARROW))
    x_axis, bottom = _x_axis(area, width)
    parts += [*legend, *x_axis, *_y_axis(area)]
    parts += _cells(area, plot.cells) if plot.cells else _marks(area)
    footnote, bottom = _paragraph(f"{plot.remark} {caption or ''}", bottom, width, 11, MUTED)
    full_width, height = width + 2 * inset, math.ceil(bottom) + 4 + 2 * inset
    box = f'width="{full_width}" height="{height}"'
    paper = f'<rect x="{-inset}" y="{-inset}" {box} fill="{PAPER}"/>' if inset else ""
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="{-inset} {-inset} {full_width} {height}"'
        f' {box} role="img" font-family="{_FONT}" font-size="12" fill="{INK}">'
        f"<desc>{chart_text(title)}</desc>{paper}{''.join(parts + footnote)}</svg>"
    )


def _along(scale: Scale, at: Any) -> Any:
    return (at - scale.start) / (scale.end - scale.start)


def _widest(ticks: Sequence[Tick]) -> float:
    return max(
        (text_width(line) for tick in ticks for line in (*tick.lines, tick.detail)), default=0
    )


def _area(plot: Plot, top: float, width: int) -> _Area:
    left = _widest(plot.y.ticks) + _GAP + 2 + (20 if plot.y.title else 0)
    right = _widest(plot.notes) + _GAP + 2 if plot.notes else 2 if plot.cells else 14
    inner = max(width - left - right, 40)
    if plot.cells:
        inner = min(inner, _WIDEST_CELL * max(len(plot.x.ticks), 1))
    return _Area(plot, left, top, inner)


def _paragraph(words: str, top: float, width: int, size: int, ink: str) -> tuple[list[str], float]:
    lines = textwrap.wrap(words, int(width / (0.54 * size)))
    parts = [
        text(0, top + (size + 4) * (n + 0.6), line, "start", ink, size)
        for n, line in enumerate(lines)
    ]
    return parts, top + (size + 4) * len(lines)


def _legend(entries: Sequence[LegendEntry], top: float, width: int) -> tuple[list[str], float]:
    parts, x, y = [], 0.0, top + _LEGEND_ROW / 2
    shown = list(entries[:_MOST_LEGEND_ENTRIES])
    if len(entries) > len(shown):
        shown.append(LegendEntry(f"and {len(entries) - len(shown)} more", PAPER))
    for entry in shown:
        key_width = 15 if entry.symbol else 26
        needs = key_width + text_width(entry.name)
        if x and x + needs > width:
            x, y = 0, y + _LEGEND_ROW
        if entry.symbol:
            parts.append(shapes.dot((x + 6, y), entry.symbol, 10, entry.colour))
        else:
            parts.append(shapes.stroke([(x, y), (x + 21, y)], entry.colour, 2, entry.dash))
        parts.append(text(x + key_width, y, entry.name, "start"))
        x += needs + 14
    return parts, (y + _LEGEND_ROW / 2 if entries else top)


def _x_axis(area: _Area, width: int) -> tuple[list[str], float]:
    scale, parts, top = area.plot.x, [], area.bottom + 12
    spacing = area.width / max(len(scale.ticks), 1)
    depth: float = LINE_HEIGHT * max((len(tick.lines) for tick in scale.ticks), default=1)
    if scale.categorical and _widest(scale.ticks) > spacing - 4:
        ticks = scale.ticks[:: math.ceil(13 / spacing)]
        names = [shortened(" ".join(tick.lines), 26) for tick in ticks]
        angle = -45 if spacing > 18 and area.left > 0.6 * text_width(names[0]) else -90
        for tick, name in zip(ticks, names, strict=True):
            parts.append(text(area.x(tick.at), top - 4, name, "end", angle=angle))
        depth = max(map(text_width, names)) * math.sin(math.radians(-angle)) + 6
    else:
        for tick in () if scale.categorical else scale.ticks:
            x = area.x(tick.at)
            parts.append(shapes.stroke([(x, area.top), (x, area.bottom)], RULE, 1))
        for tick in _spaced(scale.ticks, area):
            middle = top + LINE_HEIGHT * (len(tick.lines) - 1) / 2
            parts += _label(area.x(tick.at), middle, tick, "middle")
    for line in textwrap.wrap(scale.title, width // 7):
        half = text_width(line) / 2
        x = max(min(area.left + area.width / 2, width - half), half)
        parts.append(text(x, top + depth + 4, line, "middle", MUTED))
        depth += LINE_HEIGHT
    return parts, top + depth + 4


def _spaced(ticks: Sequence[Tick], area: _Area) -> Sequence[Tick]:
    """Every tick, or every second or third, whichever first leaves their names apart."""
    zero = next((place for place, tick in enumerate(ticks) if tick.at == 0), 0)
    for step in range(1, len(ticks)):
        kept = ticks[zero % step :: step]
        if all(
            area.x(right.at) - area.x(left.at) > (_widest([left]) + _widest([right])) / 2 + 2
            for left, right in pairwise(kept)
        ):
            return kept
    return ticks[:1]


def _y_axis(area: _Area) -> Iterator[str]:
    plot = area.plot
    room = plot.height / max(len(plot.y.ticks), 1)
    lines = max((len(tick.lines) for tick in plot.y.ticks), default=1)
    for tick in plot.y.ticks[:: math.ceil(lines * 12 / room)]:
        y = area.y(tick.at)
        if not plot.y.categorical:
            yield shapes.stroke([(area.left, y), (area.right, y)], RULE, 1)
        yield from _label(area.left - _GAP, y, tick, "end")
    for note in plot.notes:
        yield from _label(area.right + _GAP, area.y(note.at), note, "start")
    if plot.y.title:
        title = shortened(plot.y.title, max(plot.height // 6, 20))
        yield text(7, area.top + plot.height / 2, title, "middle", MUTED, angle=-90)


def _label(x: float, y: float, tick: Tick, anchor: str) -> Iterator[str]:
    y -= LINE_HEIGHT * (len(tick.lines) + bool(tick.detail) - 1) / 2
    for n, line in enumerate(tick.lines):
        yield text(x, y + n * LINE_HEIGHT, line, anchor)
    if tick.detail:
        yield text(x, y + len(tick.lines) * LINE_HEIGHT, tick.detail, anchor, MUTED, 11)


def _marks(area: _Area) -> Iterator[str]:
    marks = area.plot.marks
    described = sum(len(m.hovers) for m in marks if not isinstance(m, Line)) <= _MOST_HOVERS
    for mark in marks:
        yield from _mark(area, mark, described)
    yield from _point_labels(area, [mark for mark in marks if isinstance(mark, Dots)])


def _mark(area: _Area, mark: Mark, described: bool) -> Iterator[str]:
    points = list(zip(area.x(mark.x).tolist(), area.y(mark.y).tolist(), strict=True))
    hovers = mark.hovers if described and mark.hovers else [()] * len(points)
    if isinstance(mark, Line):
        yield shapes.stroke(points, mark.colour, mark.width, mark.dash)
    elif isinstance(mark, Bars):
        half = min(abs(area.y(mark.thickness) - area.y(0)), 22) / 2
        for (x, y), base, hover in zip(points, area.x(mark.base), hovers, strict=True):
            box = (min(x, base), y - half, abs(x - base), 2 * half)
            yield shapes.described(shapes.boxes([box], mark.colour), hover)
    elif isinstance(mark, Dots):
        style = (mark.symbol, mark.size, mark.colour, mark.opacity)
        for point, hover in zip(points, hovers, strict=True):
            yield shapes.described(shapes.dot(point, *style), hover)
    else:
        yield shapes.area(points, mark.colour, BAND_OPACITY)


def _point_labels(area: _Area, marks: Sequence[Dots]) -> Iterator[str]:
    """Each beside its point, moved up or down past those already placed."""
    placed: list[tuple[float, float, float]] = []
    for mark in marks:
        for x, y, label in zip(area.x(mark.x), area.y(mark.y), mark.labels, strict=False):
            size = text_width(label)
            left = x + _GAP if x + _GAP + size < area.right else x - _GAP - size
            free = (
                y + step
                for step in (-8, 8, -21, 21, -34, 34)
                if not any(
                    abs(y + step - b) < 12 and a < left + size and left < c for a, b, c in placed
                )
            )
            if label and (at := next(free, None)) is not None:
                placed.append((left, at, left + size))
                yield text(left, at, label, "start", size=11)


def _cells(area: _Area, cells: Cells) -> Iterator[str]:
    rows, columns = cells.strength.shape
    width, height = area.width / max(columns, 1), area.plot.height / max(rows, 1)
    defined = ~np.isnan(cells.strength)
    if cells.texts:
        widest = max(text_width(label) for line in cells.texts for label in line)
        size = min(12, int(12 * (width - 4) / max(widest, 1)))
        for row, column in np.argwhere(defined):
            x, y, strength = area.x(column), area.y(row), cells.strength[row, column]
            box = (x - width / 2 + 0.5, y - height / 2 + 0.5, width - 1, height - 1)
            cell = shapes.boxes([box], *_shade(strength))
            if size >= 8:
                ink = PAPER if abs(strength) > 0.7 else INK
                cell += text(x, y, cells.texts[row][column], "middle", ink, size)
            hover = cells.hovers[row][column] if defined.size <= _MOST_HOVERS else ()
            yield shapes.described(cell, hover)
    else:
        # One path a shade, counted in whole cells, keeps 40,000 cells small.
        levels = np.round(cells.strength * _SHADES)
        origin = f"translate({area.left:.1f} {area.top:.1f})"
        yield f'<g transform="{origin} scale({width:.4f} {height:.4f})">'
        for level in np.unique(levels[defined]):
            squares = [(column, row, 1, 1) for row, column in np.argwhere(levels == level).tolist()]
            yield shapes.boxes(squares, *_shade(level / _SHADES))
        yield "</g>"
    x = max(area.right - 44 * len(cells.key), 0)
    for n, tick in enumerate(cells.key):
        yield shapes.boxes([(x + 44 * n, area.top - 16, 43, 7)], *_shade(tick.at))
        yield text(x + 44 * n + 22, area.top - 24, tick.lines[0], "middle", MUTED, 10)


def _shade(strength: float) -> tuple[str, float]:
    opacity = FAINTEST_CELL + (1 - FAINTEST_CELL) * min(abs(strength), 1)
    return (HEAT_BELOW if strength < 0 else HEAT_ABOVE), opacity
