"""Charts as image files."""

import io
import re
from collections.abc import Mapping
from zipfile import ZIP_DEFLATED, ZipFile

import pandas as pd

from audit_core.group import Group
from audit_core.report.colours import Colours, group_colours
from audit_core.report.plot import lay_out
from audit_core.report.plot.marks import Room
from audit_core.report.svg import to_svg
from audit_core.report.views import full_title, shared_blocks, views, worse_off, worst_first
from audit_core.results.blocks import Chart
from audit_core.results.result import Result

MOST_VIEWS = 60  # of one chart
_WIDTH = 760


def chart_image(
    chart: Chart,
    frame: pd.DataFrame,
    colours: Colours,
    label: Mapping[str, str] | None = None,
    worse: frozenset[Group] = frozenset(),
) -> bytes:
    """One view as an SVG file with its title and caption."""
    plot = lay_out(chart, frame, colours, Room(label_width=34, worse_off=worse))
    return to_svg(plot, _WIDTH, full_title(chart, label or {}), chart.caption).encode()


def chart_images(result: Result) -> dict[str, bytes]:
    """Every shared chart by file name, numbered in the report's order."""
    colours, worse = group_colours(result), worse_off(result.tables.get("gaps"))
    images: dict[str, bytes] = {}
    for section in result.sections:
        for chart in (block for block in shared_blocks(section) if isinstance(block, Chart)):
            found = worst_first(views(chart, result.shared_tables), result.tables.get("gaps"))
            for label, frame in found[:MOST_VIEWS]:
                words = re.findall("[a-z0-9]+", full_title(chart, label).lower())
                name = f"{len(images) + 1:03}-{'-'.join(words)[:100]}.svg"
                images[name] = chart_image(chart, frame, colours, label, worse)
    return images


def to_zip(result: Result) -> bytes:
    """`chart_images` as one download."""
    content = io.BytesIO()
    with ZipFile(content, "w", ZIP_DEFLATED) as archive:
        for name, image in chart_images(result).items():
            archive.writestr(name, image)
    return content.getvalue()
