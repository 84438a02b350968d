"""The answer, what it rests on, and what to do next."""

from dataclasses import replace

import streamlit as st

from audit_core.config.options import with_labels
from audit_core.report.description import extent
from audit_core.report.summary import summarise
from audit_core.report.templating import summary_part, summary_style
from pages._ui import findings, navigation, shell, text

MOST_GROUPS = 8  # of one attribute

workspace, audit = shell.enter_results("summary")
summary = workspace.audit_memo.get("summary", lambda: summarise(audit))
st.html(summary_style())

headline = replace(summary.headline, reason=with_labels(summary.headline.reason))
answer, next_step = st.columns([3, 2])
answer.html(summary_part("answer", headline))
with next_step, st.container(border=True, height="stretch", gap="xxsmall"):
    step = summary.step
    text.paragraph("Next step", "caption")
    # A reopened result has no data to act on, so it is led only to what it already holds.
    if audit.study or step.page == "report" or any(s.name == step.section for s in audit.sections):
        with st.container(key="next-step"):
            navigation.link(step.page, text.label(step.action), step.section)
    else:
        text.paragraph(step.action, "title")
    text.paragraph(with_labels(step.reason))

if summary.models:
    text.heading("Over everyone", 3)
    st.html(summary_part("overall", summary.models))

if summary.scorecard.every_line:
    text.heading("Does any group fare worse?", 3)
    model = None
    if len(summary.models) > 1:
        names = [each.model for each in summary.models]
        model = st.selectbox(
            "Model",
            names,
            None,
            placeholder="The worst for each attribute",
            width=320,
            label_visibility="collapsed",
        )
    card, lead = summary.scorecard, "at worst, with" * (len(summary.models) > 1 and not model)
    st.html(summary_part("scorecard", card.lines(model), card.tolerance, lead))

if summary.points:
    text.heading("Main findings", 3)
    findings.draw_points(summary.points, audit)

text.heading("Who is in the data", 3)
if summary.shares:
    st.html(summary_part("shares", summary.shares, MOST_GROUPS))
text.paragraph(f"{extent(audit)}.", "caption")

if summary.release:
    why = st.expander("What the answer rests on", key="checks", on_change="rerun")
    if why.open:
        with why:
            findings.draw_checks(summary.release.checks, audit)
if audit.findings:
    title = f"Every finding, in full ({len(audit.findings):,})"
    fold = st.expander(title, key="more-findings", on_change="rerun")
    if fold.open:
        with fold:
            findings.draw_all(audit)
navigation.link("report", "Get the two-page brief")
