"""The report: one page with no script, which makes no request and prints as it looks."""

import html
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate
from typing import Any

import pandas as pd
from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from audit_core.config import AuditConfig
from audit_core.measures.metrics import METRICS, Metric
from audit_core.report import outcome
from audit_core.report.cells import sentence_case
from audit_core.report.colours import ON_DARK, Colours, group_colours
from audit_core.report.command import command_line
from audit_core.report.config_file import to_toml
from audit_core.report.literal import terminal_text
from audit_core.report.plot import lay_out
from audit_core.report.plot.marks import Room
from audit_core.report.svg import NARROW, to_svg
from audit_core.report.views import (
    display_frame,
    figure_columns,
    full_title,
    leading_rows,
    shared_blocks,
    view_title,
    views,
    worst_first,
)
from audit_core.results import wording
from audit_core.results.blocks import Block, Chart, Table
from audit_core.results.result import Result
from audit_core.results.section import Page, Section

MOST_VIEWS = 12
MOST_ROWS = 60
_FIRST_FINDINGS, _FIRST_PAGE_CHARACTERS = 5, 1400
# In the order of the report. How the file was read comes after the method.
_PARTS: dict[Page, str] = {
    "errors": "Whom does it fail?",
    "balance": "Who is in the data, and who is missing?",
    "validation": "Can the figures be trusted?",
    "threshold": "What does the threshold do?",
    "causes": "Why?",
    "plan": "What next?",
}
# Text in an image shrinks with it, so a phone gets a narrow drawing of its own.
_WIDE, _NARROW = (720, Room(34, categories=40)), (NARROW, Room(15, categories=40))
_HEAVY_DRAWING = 80_000  # bytes; past this a phone shrinks the wide one


@dataclass(frozen=True)
class _Drawing:
    title: str
    wide: Markup
    narrow: Markup | None
    small: bool  # two fit side by side


@dataclass(frozen=True)
class _Listing:
    title: str
    headers: list[tuple[str, bool]]  # with whether the column holds figures
    rows: list[list[str]]
    total: int


@dataclass(frozen=True)
class _Exhibit:
    block: Block
    shown: list[_Drawing] | list[_Listing]
    total: int = 0


def to_html(result: Result) -> str:
    return _page(result, address="")


def to_notebook_html(result: Result) -> str:
    """The report in a frame, which keeps its styles apart from the notebook's."""
    page = html.escape(_page(result, address="about:srcdoc"))
    style = "width:100%;height:44rem;border:1px solid #8884;border-radius:6px"
    return f'<iframe title="Evenfold report" sandbox style="{style}" srcdoc="{page}"></iframe>'


def _page(result: Result, address: str) -> str:
    environment = Environment(
        loader=PackageLoader("audit_core.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=_printable,
    )
    environment.filters |= {"sentence_case": sentence_case, "counted": wording.counted}
    environment.filters |= {
        "listed": wording.listed,
    }
    colours = group_colours(result)
    anchors = {section.name: f"evidence-{n}" for n, section in enumerate(result.sections, 1)}
    parts = {
        title: [s for s in result.sections if s.page == page] for page, title in _PARTS.items()
    }
    return environment.get_template("report.html.jinja").render(
        result=result,
        config=AuditConfig().model_dump(mode="json") | dict(result.config),
        address=address,
        anchors=anchors,
        titles={section.name: section.title for section in result.sections},
        parts={title: sections for title, sections in parts.items() if sections},
        exhibits=lambda section: _exhibits(section, result, colours),
        outcome=outcome.outcome(result),
        counts=outcome.verdict_counts(result),
        task=outcome.task_words(result),
        extent=outcome.extent(result),
        source=outcome.source_name(result),
        severities=outcome.SEVERITY_WORDS,
        first_findings=_first_findings(result),
        metrics=_metrics(result),
        toml=to_toml(result.config).splitlines(),
        command=command_line(outcome.table_files(result) or ["FILE"], result.config),
        on_dark=ON_DARK,
    )


def _printable(value: Any) -> Any:
    return terminal_text(value) if type(value) is str else value


def _first_findings(result: Result) -> int:
    """As many as leave room on the first printed page for what the verdicts mean."""
    lengths = accumulate(len(finding.text) for finding in result.findings[:_FIRST_FINDINGS])
    return max(1, sum(length <= _FIRST_PAGE_CHARACTERS for length in lengths))


def _metrics(result: Result) -> list[Metric]:
    names = result.tables.get("rates", pd.DataFrame()).get("metric", ())
    return [METRICS[name] for name in dict.fromkeys(names) if name in METRICS]


def _exhibits(section: Section, result: Result, colours: Colours) -> Iterator[_Exhibit]:
    for block in shared_blocks(section):
        if not isinstance(block, Chart | Table):
            yield _Exhibit(block, [])
        elif found := worst_first(views(block, result.shared_tables), result.tables.get("gaps")):
            first = found[:MOST_VIEWS]
            if isinstance(block, Chart):
                yield _Exhibit(
                    block, [_drawing(block, *view, colours) for view in first], len(found)
                )
            else:
                yield _Exhibit(block, [_listing(block, *view) for view in first], len(found))


def _drawing(
    chart: Chart, label: dict[str, str], frame: pd.DataFrame, colours: Colours
) -> _Drawing:
    def draw(width: int, room: Room) -> Markup:
        return Markup(to_svg(lay_out(chart, frame, colours, room), width, full_title(chart, label)))

    wide = draw(*_WIDE)
    small = f'viewBox="0 0 {NARROW} ' in wide[:100]
    narrow = None if small or len(wide) > _HEAVY_DRAWING else draw(*_NARROW)
    return _Drawing(view_title(label), wide, narrow, small)


def _listing(table: Table, label: dict[str, str], frame: pd.DataFrame) -> _Listing:
    shown = display_frame(table, leading_rows(frame, MOST_ROWS))
    figures = figure_columns(shown)
    headers = [(name, name in figures) for name in shown.columns]
    return _Listing(view_title(label), headers, shown.to_numpy().tolist(), len(frame))
