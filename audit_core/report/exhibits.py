"""What the report shows of a section: the charts that its words are about, and its open tables."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import pandas as pd
from markupsafe import Markup

from audit_core.measures.metrics import METRICS
from audit_core.report.cells import sentence_case, verdict_words
from audit_core.report.charts import GroupStyle, Room, lay_out
from audit_core.report.charts.svg import NARROW, needed_width, to_svg
from audit_core.report.focus import Focus
from audit_core.report.views import (
    View,
    display_frame,
    figure_columns,
    full_title,
    has_gap,
    in_focus_first,
    leading_rows,
    shared_blocks,
    view_title,
    views,
)
from audit_core.results.blocks import Chart, Table, TableView, Text
from audit_core.results.result import Result
from audit_core.results.section import Section
from audit_core.results.tables import records
from audit_core.results.wording import UNDEFINED, formatted, span

_MOST_CHARTS = 3  # of a section
_MOST_ROWS, _MOST_GROUPS = 15, 60
_MOST_WORDS = 24  # of a cell
_WIDE = 720
# Text in an image shrinks with it, so a phone gets a narrow drawing of its own.
_WIDE_ROOM, _NARROW_ROOM = Room(34, categories=20), Room(15, categories=20)
_HEAVY_DRAWING = 80_000  # bytes; past this a phone shrinks the wide one
_VERDICT_NOTES = {"inconclusive": "not settled", "within tolerance": "", UNDEFINED: ""}


@dataclass(frozen=True)
class Drawing:
    chart: Chart
    view: str
    wide: Markup
    narrow: Markup | None


@dataclass(frozen=True)
class Listing:
    title: str
    caption: str
    headers: list[tuple[str, bool]]  # with whether the column holds figures
    rows: list[list[str]]
    total: int


@dataclass(frozen=True)
class Exhibits:
    drawings: list[Drawing]
    listings: list[Listing]
    notes: list[str]


def exhibits(section: Section, result: Result, style: GroupStyle) -> Exhibits:
    """The first chart, as the answer and each serious finding sees it. The dashboard has all."""
    evidence, blocks = section.evidence, shared_blocks(section)
    if section.page == "causes" and not evidence.findings:  # a search that found nothing
        return Exhibits([], [], [])
    serious = [finding.text for finding in evidence.findings if finding.severity == "high"]
    foci = [Focus.of(words, result) for words in [*serious, evidence.answer][:_MOST_CHARTS]]

    def seen(block: TableView, focus: Focus) -> list[View]:
        found = views(block, result.shared_tables)
        return in_focus_first(found, focus, result.tables.get("gaps"))[:1]

    drawings: dict[str, Drawing] = {}
    charts = [block for block in blocks if isinstance(block, Chart) and seen(block, foci[0])]
    if section.page != "data" and charts:
        # Readers in this field look for the DET curve first.
        chart = next((each for each in charts if each.x.scale == "probit"), charts[0])
        for focus in foci:
            (view,) = seen(chart, focus)
            # A lone dot shows no more than the sentence above it.
            if len(view.rows) > 1 and (title := view_title(view.label)) not in drawings:
                drawings[title] = _drawing(chart, view, style.naming(focus.groups))
    tables = [block for block in blocks if isinstance(block, Table) and not block.folded]
    listings = [_listing(table, view) for table in tables for view in seen(table, foci[0])]
    notes = [block.text for block in blocks if isinstance(block, Text) and block.role != "heading"]
    return Exhibits(list(drawings.values()), listings, notes)


def group_errors(result: Result) -> list[Listing]:
    """For each model, every group's judged errors in one table. A crossing needs a gap."""
    rates = result.shared_tables.get("rates")
    if rates is None or "verdict" not in rates or not result.config.get("groups"):
        return []
    rates = rates[rates["metric"].isin([name for name, m in METRICS.items() if m.judged])]
    models = list(dict.fromkeys(rates["model"]))
    most = max(_MOST_GROUPS // max(len(models), 1), _MOST_ROWS)
    titles = [f"Every group's errors{f' with {name}' * (len(models) > 1)}" for name in models]
    return [
        _group_listing(title, rates[rates["model"] == name], most, result.unit)
        for title, name in zip(titles, models, strict=True)
    ]


def _group_listing(title: str, rates: pd.DataFrame, most: int, unit: str) -> Listing:
    flagged = set(rates["group"][has_gap(rates)])
    groups = [g for g in dict.fromkeys(rates["group"]) if len(g) < 2 or g in flagged]
    kept = set(sorted(groups, key=lambda group: bool(group) and group not in flagged)[:most])
    rates = rates[[group in kept for group in rates["group"].tolist()]]
    metrics = list(dict.fromkeys(rates["metric"]))
    cells, sizes = dict(_cells(rates)), rates.groupby("group", sort=False)["people"].max().to_dict()
    rows = [
        [group.name, f"{sizes[group]:,.0f}", *(cells.get((group, m), UNDEFINED) for m in metrics)]
        for group in groups
        if group in kept
    ]
    titles = [(sentence_case(METRICS[name].title), False) for name in metrics]
    headers = [("Group", False), (unit.title(), True), *titles]
    caption = "With 95% intervals. A group without a note is within tolerance."
    return Listing(title, caption, headers, rows, len(groups))


def _cells(rates: pd.DataFrame) -> Iterator[tuple[Sequence[object], str]]:
    for row, verdict in zip(records(rates), verdict_words(rates, "verdict"), strict=True):
        style = METRICS[row["metric"]].format
        if (value := formatted(row["estimate"], style)) != UNDEFINED:
            note = _VERDICT_NOTES.get(verdict, verdict)
            text = f"{value} ({span(row['low'], row['high'], style)}) {note}"
            yield (row["group"], row["metric"]), text.strip()


def _drawing(chart: Chart, view: View, style: GroupStyle) -> Drawing:
    title, frame = full_title(chart, view.label), view.frame
    plot = lay_out(chart, frame, style, _WIDE_ROOM)
    width = needed_width(plot, _WIDE)
    wide, narrow = Markup(to_svg(plot, width, title)), None
    if width > NARROW and len(wide) <= _HEAVY_DRAWING:
        narrow = Markup(to_svg(lay_out(chart, frame, style, _NARROW_ROOM), NARROW, title))
    return Drawing(chart, view_title(view.label), wide, narrow)


def _listing(table: Table, view: View) -> Listing:
    shown = display_frame(table, leading_rows(view.frame, _MOST_ROWS))
    figures = figure_columns(shown)
    headers = [(name, name in figures) for name in shown.columns]
    title = full_title(table, view.label)
    rows = [[_short(cell) for cell in row] for row in shown.to_numpy().tolist()]
    return Listing(title, table.caption, headers, rows, len(view.rows))


def _short(cell: str) -> str:
    """A list of columns may run to hundreds of words."""
    words = cell.split(" ")
    return cell if len(words) <= _MOST_WORDS else f"{' '.join(words[:_MOST_WORDS])} …"
