"""The outcome, the worst findings, and what to do next."""

import streamlit as st

from audit_core.report.outcome import extent, outcome
from audit_core.report.release import release
from audit_core.results.wording import counted
from pages._ui import findings, next_steps, shell, text

FIRST_SCREEN = 5
ALERTS = {
    "gap": (st.error, "error"),
    "inconclusive": (st.warning, "help"),
    "within_tolerance": (st.success, "check_circle"),
    "unjudged": (st.info, "info"),
}

workspace, audit = shell.enter_results("summary")
result = workspace.audit_memo.get("outcome", lambda: outcome(audit))
alert, icon = ALERTS[result.state]
alert(
    text.label(f"{result.detail} The data: {extent(audit)}."),
    title=result.headline,
    icon=f":material/{icon}:",
)

sections = {section.name: section for section in audit.sections}
if fitness := workspace.audit_memo.get("release", lambda: release(audit)):
    text.paragraph(f"{fitness.question} {fitness.answer}", "answer")
    why = st.expander("What that answer rests on", key="checks", on_change="rerun")
    if why.open:
        with why:
            findings.draw_checks(fitness.checks, sections)

findings.draw(audit.findings[:FIRST_SCREEN], sections)
if rest := audit.findings[FIRST_SCREEN:]:
    fold = st.expander(counted(len(rest), "more finding"), key="more-findings", on_change="rerun")
    if fold.open:
        with fold:
            findings.draw(rest, sections)

text.heading("What to do next")
next_steps.draw(audit)
