"""Axes: where each value goes, and which ticks are named."""

import math
import textwrap
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri

from audit_core.arrays import Floats
from audit_core.report.cells import heading, sentence_case
from audit_core.report.plot.marks import Lines, Scale, Tick
from audit_core.results.blocks import Axis, Format

_MOST_TICKS = 6
_REACH = 2  # how far past the values an axis follows a limit, in multiples of the largest
_PADDING = 0.04
_MOST_LINES = 3
_FEW_CATEGORIES = 12
_TAIL_RATES = (*(10.0**power for power in range(-9, -1)), 0.05, 0.2)
_PROBIT_TICKS = (*_TAIL_RATES, 0.5, *(1 - rate for rate in reversed(_TAIL_RATES)))


@dataclass(frozen=True)
class Ruler:
    """A numeric axis. `place` keeps NaN, and puts a value beyond either end at that end."""

    scale: Scale
    place: Callable[[Floats], Floats]
    least: float
    most: float


def ruler(axis: Axis, values: Floats, limits: Sequence[Floats] = (), zero: bool = False) -> Ruler:
    """An axis that holds the values and the guide line, and the limits as far as is useful."""
    values = np.append(values, [] if axis.reference is None else [axis.reference])
    values = values[np.isfinite(values)]
    extent = np.concatenate([values, *limits])
    extent = extent[np.isfinite(extent)]
    inside = (extent > 0) & (extent < (1 if axis.scale == "probit" else np.inf))
    if axis.scale == "linear" or not inside.any():
        return _linear(axis, values, _worth_drawing(values, limits), zero)
    return _stretched(axis, values, extent, extent[inside])


def categories(
    axis: Axis,
    names: Sequence[str],
    width: int,
    *,
    down: bool,
    details: Sequence[str] = (),
    crowded_lines: int = 2,
) -> Scale:
    """Categories sit at 0, 1, 2 and so on, so that `007` and `7` can never merge."""
    most = _MOST_LINES if len(names) <= _FEW_CATEGORIES else crowded_lines
    ticks = [
        Tick(at, wrapped(name, width, most), details[at] if details else "")
        for at, name in enumerate(names)
    ]
    first, last = -0.5, max(len(names), 1) - 0.5
    start, end = (last, first) if down else (first, last)
    return Scale(sentence_case(axis.title), start, end, ticks, categorical=True)


def wrapped(text: str, width: int, most: int = _MOST_LINES) -> Lines:
    """On a few lines. A name that is too long loses its middle: names often differ at the end."""
    if len(text) <= width or most == 1:
        return (shortened(text, width),)
    # The name of a crossed group breaks between its columns, when each then fits on a line.
    lines = text.replace(", ", ",\n").split("\n") if " = " in text else [text]
    if len(lines) > most or max(map(len, lines)) > width:
        lines = textwrap.wrap(text, width)
    if len(lines) > most:
        lines[most - 1 :] = ["…" + text[1 - width :].lstrip()]
    return tuple(lines)


def shortened(text: str, width: int) -> str:
    half = (width - 1) // 2
    return text if len(text) <= width else f"{text[:half]}…{text[-half:]}"


def axis_name(axis: Axis) -> str:
    return sentence_case(axis.title) or heading(axis.column)


def tick_text(value: float, style: Format, largest: float = 0.0) -> str:
    """With `largest`, an axis's last tick, all its thousands are shortened or none is."""
    hundredths = style in ("percent", "points")
    shown = float(f"{value * 100 if hundredths else value:.10g}") + 0.0
    for size, suffix in ((1e9, "bn"), (1e6, "M"), (1e3, "k")):
        if abs(shown) >= size and max(abs(shown), largest) >= 1e4 and shown % (size / 10) == 0:
            return f"{shown / size:g}{suffix}"
    text = (
        np.format_float_positional(shown, trim="-") if 1e-8 < abs(shown) < 1 else f"{shown:,.10g}"
    )
    if style == "points":
        return f"+{text}" if shown > 0 else text
    return text + {"percent": "%", "ratio": "×"}.get(style, "")


def _worth_drawing(values: Floats, limits: Sequence[Floats]) -> Floats:
    """The values and limits, short of the few limits that would squash all else into a dot."""
    ends = [bound[np.isfinite(bound)] for bound in limits]
    extent = np.concatenate([values, *ends])
    if not values.any():
        return extent
    reach = _REACH * np.abs(values).max()
    usual = [2 * np.median(bound) for bound in ends if len(bound)]
    allowed = [values.min() - reach, values.max() + reach, *usual]
    return np.asarray(np.clip(extent, min(allowed), max(allowed)))


def _linear(axis: Axis, values: Floats, extent: Floats, zero: bool) -> Ruler:
    least, most = (float(extent.min()), float(extent.max())) if len(extent) else (0.0, 1.0)
    if zero:
        least, most = min(least, 0.0), max(most, 0.0)
    if most - least <= 1e-9 * abs(most):
        spread = abs(most) / 10 or (0.1 if axis.format in ("percent", "points") else 1.0)
        least, most = least - (spread if least else 0.0), most + spread
    pad = _PADDING * (most - least)
    power = 10.0 ** math.floor(math.log10((most - least) / _MOST_TICKS))
    for multiple in (1, 2, 5, 10, 20):
        step = max(power * multiple, 1 if axis.format == "count" else 0)
        steps = range(math.ceil((least - pad) / step), math.floor((most + pad) / step) + 1)
        if len(steps) <= _MOST_TICKS:
            break
    largest = max((abs(n * step) for n in steps), default=0.0)
    ticks = [Tick(n * step, (tick_text(n * step, axis.format, largest),)) for n in steps]
    scale = Scale(_title(axis), least - pad, most + pad, ticks)
    return Ruler(scale, lambda found: np.clip(found, least, most), least, most)


def _stretched(axis: Axis, values: Floats, extent: Floats, inside: Floats) -> Ruler:
    """A log or probit axis. It cannot hold 0, nor a probit one 1: those get a tick at the end."""
    probit = axis.scale == "probit"
    forward = ndtri if probit else np.log10
    least, most = float(inside.min()), float(inside.max())
    if (values > 0).any():
        least = min(max(least, float(values[values > 0].min()) / 100), most)
    if probit:
        least = max((tick for tick in _PROBIT_TICKS if tick < least), default=least)
        most = min((tick for tick in _PROBIT_TICKS if tick >= most), default=most)
        marks = [tick for tick in _PROBIT_TICKS if least <= tick <= most]
    else:
        least, most = (least / 1.5, most * 1.5) if most < 2 * least else (least, most)
        powers = range(math.floor(math.log10(least)), min(math.ceil(math.log10(most)), 307) + 1)
        for multiples in ((1,), (1, 3), (1, 2, 5), (1, 1.5, 2, 3, 5, 7)):
            marks = [m * 10.0**p for p in powers for m in multiples]
            marks = [mark for mark in marks if least * 0.999 <= mark <= most * 1.001]
            if len(marks) >= 3:
                break
    start, end = float(forward(least)), float(forward(most))
    shelf = (end - start) / 6 or 1.0
    ticks = [Tick(float(forward(mark)), (tick_text(mark, axis.format),)) for mark in marks]
    ticks = ticks[:: math.ceil(len(ticks) / (_MOST_TICKS + probit)) or 1]
    if (extent <= 0).any():
        start -= shelf
        ticks.insert(0, Tick(start, ("0",)))
    if probit and (extent >= 1).any():
        end += shelf
        ticks.append(Tick(end, (tick_text(1, axis.format),)))

    def place(found: Floats) -> Floats:
        placed = np.where(found <= 0, start, forward(np.clip(found, least, most)))
        return np.where(probit & (found >= 1), end, placed)

    pad = _PADDING * (end - start) or 1.0
    scale = Scale(_title(axis), start - pad, end + pad, ticks)
    return Ruler(scale, place, 0.0, 1.0 if probit else most)


def _title(axis: Axis) -> str:
    name = axis_name(axis)
    units = ["points"] if axis.format == "points" and "point" not in name else []
    units += ["log scale"] if axis.scale == "log" and "log" not in name else []
    return f"{name} ({', '.join(units)})" if units else name
