"""Draw a result's sections: the answer, then charts, then the tables behind them."""

from collections.abc import Sequence
from dataclasses import replace

import pandas as pd
import plotly.graph_objects as go
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from audit_core.analyses.catalogue import DEEPER
from audit_core.audit import Audit
from audit_core.report.cells import heading
from audit_core.report.charts import GroupStyle, Room, lay_out
from audit_core.report.charts.plotly import PLOTLY_CONFIG, to_plotly
from audit_core.report.focus import Focus
from audit_core.report.views import View, display_frame, in_focus_first, view_title, views
from audit_core.report.workbook import to_csv
from audit_core.results.blocks import Block, Chart, Stat, Stats, Table, TableView, Text
from audit_core.results.section import Section
from audit_core.results.wording import counted
from pages._ui import faults, findings, login, text
from pages._ui.download_button import download_button
from pages._ui.workspace import Workspace

_SHOWN_ROWS = 1000
_NO_FOCUS = Focus()
_READABLE, _CROWDED = Room(categories=40), Room(series=250, kept_series=250)
_REST_HELP = "Up to 250 are drawn. The Report page has every table in full."
_PICKER_LABELS = {"attribute": "Group by", "metric": "Measure"}

# What was picked, by column and options: later blocks with the same choice follow it.
Picks = dict[tuple[str, frozenset[str]], str]


@st.fragment
@login.guarded
def draw(
    workspace: Workspace, audit: Audit, section: Section, open_charts: int | None = None
) -> None:
    """A fragment, so that a picker redraws its own section alone.

    What follows the first `open_charts` is folded: a browser is slow to draw each chart.
    """
    with faults.contained():
        evidence = section.evidence
        text.paragraph(evidence.answer, "answer")
        findings.explain_options(evidence.answer)
        focus = _focus(workspace, audit, section)
        if focus.sentence not in evidence.answer:
            text.paragraph(f"The charts open on the finding you followed. {focus.sentence}")
        blocks, picks = list(enumerate(evidence.blocks)), Picks()
        charts = [place for place, block in blocks if isinstance(block, Chart)]
        shown = len(blocks) if open_charts is None else [*charts[open_charts:], len(blocks)][0]
        _blocks(workspace, audit, section, blocks[:shown], picks, focus)
        if rest := blocks[shown:]:
            label = "More evidence" if shown else "Show the evidence"
            if (opened := _if_open(label, f"evidence-{section.name}", "bar_chart")) is not None:
                with opened:
                    _blocks(workspace, audit, section, rest, picks, focus)
        more = [finding for finding in evidence.findings if finding.text not in evidence.answer]
        if more:
            # The Summary has already led with the findings of the sections that always run.
            asked = section.name in DEEPER
            title = counted(len(more), "finding")
            with st.expander(title, asked, icon=":material/flag:", type="compact"):
                findings.draw(more)


def _blocks(
    workspace: Workspace,
    audit: Audit,
    section: Section,
    blocks: Sequence[tuple[int, Block]],
    picks: Picks,
    focus: Focus,
) -> None:
    for place, block in blocks:
        # Pickers remember by their keys, so each turn of the section has its own.
        key = f"{section.name}-{st.session_state[f'turn-{section.name}']}-{place}"
        if isinstance(block, Text):
            _text(block)
        elif isinstance(block, Stats):
            stats(block.items)
        elif isinstance(block, Chart):
            _chart(workspace, audit, block, key, picks, focus)
        else:
            _table(workspace, audit, block, key, picks, focus)


def follow_link(audit: Audit, name: str, finding: str) -> None:
    """Turn a section to the finding that a link gives by its number, whatever was picked before."""
    by_number = {str(n): each for n, each in enumerate(audit.findings) if each.section == name}
    for section in audit.sections:
        if section.name == name:
            st.session_state[f"evidence-{name}"] = True
            _turn(section, by_number[finding].text if finding in by_number else None)


def _turn(section: Section, words: str | None) -> None:
    answer = section.evidence.answer
    st.session_state[f"focus-{section.name}"] = answer, words or answer
    st.session_state[f"turn-{section.name}"] = st.session_state.get(f"turn-{section.name}", 0) + 1


def _focus(workspace: Workspace, audit: Audit, section: Section) -> Focus:
    """What the last link was about, until the section has a new answer."""
    if st.session_state.get(f"focus-{section.name}", [None])[0] != section.evidence.answer:
        _turn(section, None)
    _, words = st.session_state[f"focus-{section.name}"]
    return workspace.audit_memo.get((audit, "focus", words), lambda: Focus.of(words, audit))


def stats(items: Sequence[Stat]) -> None:
    with st.grid(min_column_width=150):
        for item in items:
            hint = text.label(item.help) if item.help else None
            st.metric(
                text.label(item.label),
                text.label(item.value),
                help=hint,
                border=True,
                height="stretch",
            )


def chart(
    workspace: Workspace,
    audit: Audit,
    block: Chart,
    frame: pd.DataFrame,
    key: str,
    focus: Focus = _NO_FOCUS,
) -> None:
    style = workspace.audit_memo.get("group style", lambda: GroupStyle.of(audit))
    style, dark = style.naming(focus.groups), st.context.theme.type == "dark"

    def drawn(room: Room) -> tuple[str, go.Figure]:
        def draw_now() -> tuple[str, go.Figure]:
            plot = lay_out(block, frame, style, room)
            return plot.omission, to_plotly(replace(plot, omission=""), dark)

        return workspace.audit_memo.latest((key, room), (frame, block, focus, dark), draw_now)

    omission, figure = drawn(_READABLE)
    if omission:
        with st.container(horizontal=True, vertical_alignment="center"):
            if st.toggle("Draw the rest", key=f"rest-{key}", help=_REST_HELP):
                omission, figure = drawn(_CROWDED)
            if omission:
                text.paragraph(omission, "caption")
    st.plotly_chart(figure, theme=None, config=PLOTLY_CONFIG, key=f"chart-{key}", alt=block.title)


def fold(block: Table, key: str) -> DeltaGenerator | None:
    """The table's place; None while it is closed, so that nothing is built for it."""
    if not block.folded:
        card = st.container(border=True)
        with card:
            text.paragraph(block.title, "title")
        return card
    return _if_open(text.label(block.title), f"table-{key}", "table")


def _if_open(label: str, key: str, icon: str) -> DeltaGenerator | None:
    place = st.expander(
        label, key=key, icon=f":material/{icon}:", type="compact", on_change="rerun"
    )
    return place if place.open else None


def table(block: Table, frame: pd.DataFrame, key: str) -> None:
    shown = display_frame(block, frame.head(_SHOWN_ROWS))
    st.dataframe(shown, hide_index=True, alt=block.title)
    with st.container(horizontal=True, vertical_alignment="center"):
        download_button(
            "Download CSV",
            lambda: to_csv(frame),
            file_name=f"{block.table}.csv",
            mime="text/csv",
            key=f"csv-{key}",
            type="tertiary",
        )
        if len(frame) > _SHOWN_ROWS:
            text.paragraph(f"The first {_SHOWN_ROWS:,} of {len(frame):,} rows.", "caption")


def views_of(
    workspace: Workspace, audit: Audit, block: TableView, key: str, focus: Focus = _NO_FOCUS
) -> list[View]:
    gaps = audit.tables.get("gaps")
    return workspace.audit_memo.get(
        (audit, key), lambda: in_focus_first(views(block, audit.tables), focus, gaps)
    )


def _text(block: Text) -> None:
    if block.role == "heading":
        text.heading(block.text, 3)
    else:
        text.paragraph(block.text, block.role)


def _chart(
    workspace: Workspace, audit: Audit, block: Chart, key: str, picks: Picks, focus: Focus
) -> None:
    found = views_of(workspace, audit, block, key, focus)
    if not found:
        return
    with st.container(border=True):
        text.paragraph(block.title, "title")
        chart(workspace, audit, block, pick(found, key, picks), key, focus)
        if block.caption:
            text.paragraph(block.caption, "caption")


def _table(
    workspace: Workspace, audit: Audit, block: Table, key: str, picks: Picks, focus: Focus
) -> None:
    opened = fold(block, key)
    if opened is None:
        return
    with opened:
        found = views_of(workspace, audit, block, key, focus)
        if block.caption:
            text.paragraph(block.caption, "caption")
        if found:
            # A copy, so that opening a table never takes a picker from a chart below it.
            table(block, pick(found, key, dict(picks)), key)
        else:
            text.paragraph("There is nothing to list.", "caption")


def pick(found: list[View], key: str, picks: Picks) -> pd.DataFrame:
    """Narrow the views to one, with a picker for each column that offers a new choice."""
    row = st.container(horizontal=True, vertical_alignment="bottom") if found[0].label else None
    left = found
    followed = {}
    for column in found[0].label:
        options = tuple(dict.fromkeys(view.label[column] for view in left))
        choice = column, frozenset(options)
        if row is None or len(options) == 1 or choice in picks:
            picked = followed[column] = picks.get(choice, options[0])
        else:
            picked = picks[choice] = row.selectbox(
                text.label(_PICKER_LABELS.get(column) or heading(column)),
                options,
                key=f"pick-{key}-{column}",
                width=min(max(200, 8 * max(map(len, options)) + 60), 520),
                persist_state="session",
            )
        left = [view for view in left if view.label[column] == picked]
    if row is not None and followed:
        with row:
            text.paragraph(view_title(followed), "caption")
    return left[0].frame
