"""A page of evidence: its sections in order, with the optional ones offered on demand."""

import re
from functools import partial

import streamlit as st

from audit_core.analyses.catalogue import DEEPER
from audit_core.audit import Audit
from audit_core.config import OPTIONS
from audit_core.results.section import Page, Section
from audit_core.tasks.registry import task_of
from audit_core.tasks.running import obstacle
from pages._ui import navigation, sections, text
from pages._ui.controls import bound, worded, written
from pages._ui.workspace import Workspace

_QUICK_SECONDS = 0.4  # work that ends sooner needs no progress bar
_LONG_PAGE = 3  # sections
_PAGES_OF_DEEPER_ANALYSES = ("causes", "plan")
_PAGES_OF_ONE_MODEL = ("validation", *_PAGES_OF_DEEPER_ANALYSES)


def draw(
    workspace: Workspace,
    audit: Audit,
    page: Page,
    otherwise: str = "",
    open_charts: int | None = None,
) -> None:
    """`otherwise` says what the page needs, for an audit that gives it nothing to show.

    With `open_charts`, the page opens on that many of its first section's charts, and no others.
    """
    if asked := _linked_section(audit):
        sections.follow_link(audit, asked, st.query_params.pop("finding", ""))
    made = {section.name: section for section in audit.sections if section.page == page}
    obstacles = {
        name: _obstacle(workspace, audit, name)
        for name, analysis in DEEPER.items()
        if analysis.page == page
    }
    runnable = [name for name, obstacle in obstacles.items() if obstacle is None]
    offered = [name for name in runnable if name not in made]
    shown = [*(name for name in made if made[name].applies), *offered]
    only_optional = set(shown) <= set(DEEPER)
    if otherwise and (not shown or (only_optional and page not in _PAGES_OF_DEEPER_ANALYSES)):
        st.info(otherwise)
        navigation.link("data", "Go to Data")
    if shown and page in _PAGES_OF_ONE_MODEL:
        _pick_model(workspace, audit)
    ordered = [name for name in (*(n for n in made if n not in DEEPER), *DEEPER) if name in shown]
    anchors = {name: f"part-{place}" for place, name in enumerate(ordered)}
    titles = {name: (made.get(name) or DEEPER[name]).title for name in ordered}
    if len(titles) >= _LONG_PAGE:
        text.contents({anchors[name]: title for name, title in titles.items()})
    for name in ordered:
        if len(offered) > 1 and name == offered[0]:
            which = "all" if offered == shown else "the other"
            _run_button(workspace, offered, f"Run {which} {len(offered)} analyses")
        with st.container(key=f"section-{name}"):
            text.heading(titles[name], anchor=anchors[name])
            shown_charts = open_charts and open_charts * (name == ordered[0])
            _section(workspace, audit, name, made.get(name), shown_charts)

    reasons = {DEEPER[n].title: why for n, why in obstacles.items() if why and n not in shown}
    reasons |= {s.title: s.evidence.answer for s in made.values() if s.name not in shown}
    if reasons:
        text.heading("Not run on this data")
        for title, reason in reasons.items():
            with st.container(gap=None):
                text.paragraph(title, "title")
                text.paragraph(reason, "caption")
    if asked:
        navigation.scroll_to(f"section-{asked}")


def _linked_section(audit: Audit) -> str:
    """The name goes into a script, and a reopened result could call a section anything."""
    name = st.query_params.pop("section", "")
    known = name in DEEPER or any(section.name == name for section in audit.sections)
    return name if known and re.fullmatch("[a-z-]+", name) else ""


def _obstacle(workspace: Workspace, audit: Audit, name: str) -> str | None:
    if (study := audit.study) is None:
        return "It needs the data, which a saved result does not hold."
    return workspace.audit_memo.get(("obstacle", name), lambda: obstacle(name, study))


def _pick_model(workspace: Workspace, audit: Audit) -> None:
    if audit.study is None or len(audit.study.models) < 2:
        return

    def explain(model: str) -> None:
        workspace.start_follow_up(partial(audit.with_analyses, [], explain=model), explain=model)
        workspace.wait(_QUICK_SECONDS)

    st.selectbox(
        OPTIONS["explain"].label,
        audit.study.models,
        help="The analyses that were run are run again for it, on the same fits.",
        disabled=workspace.pending is not None,
        width=320,
        **bound("explained-model", audit.study.explained.model, explain),
    )


def _section(
    workspace: Workspace, audit: Audit, name: str, section: Section | None, open_charts: int | None
) -> None:
    if section is None:
        text.paragraph(DEEPER[name].purpose)
        _offer(workspace, audit, name, "Run this analysis")
        return
    sections.draw(workspace, audit, section, None if name in DEEPER else open_charts)
    if name in DEEPER and DEEPER[name].inputs and audit.study is not None:
        _offer(workspace, audit, name, "Run again")


def _offer(workspace: Workspace, audit: Audit, name: str, label: str) -> None:
    assert workspace.audited is not None
    settings = workspace.audited.settings
    with st.container(horizontal=True, vertical_alignment="bottom"):
        for field in DEEPER[name].inputs:
            if task_of(audit).uses(field):
                st.text_input(
                    value=written(settings.get(field)),
                    placeholder=OPTIONS[field].empty,
                    key=f"input-{field}",
                    width=200,
                    **worded(field),
                )
        _run_button(workspace, [name], label)


def _run_button(workspace: Workspace, names: list[str], label: str) -> None:
    st.button(
        label,
        key=f"run-{'-'.join(names)}",
        type="primary" if len(names) > 1 else "secondary",
        icon=":material/play_arrow:",
        disabled=workspace.pending is not None,
        on_click=_start,
        args=(workspace, names),
    )


def _start(workspace: Workspace, names: list[str]) -> None:
    """As a callback it precedes the page, which a quick analysis then costs only one drawing."""
    keys = {field: f"input-{field}" for name in names for field in DEEPER[name].inputs}
    typed = {field: st.session_state.get(key, "").strip() or None for field, key in keys.items()}
    workspace.start_analyses(names, typed)
    workspace.wait(_QUICK_SECONDS)
