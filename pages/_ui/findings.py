"""Findings, each with its severity in words and a link to its evidence."""

from collections.abc import Mapping, Sequence
from typing import Literal

import streamlit as st

from audit_core.report.outcome import SEVERITY_WORDS
from audit_core.report.release import Answer, Check
from audit_core.results.section import Finding, Section, Severity
from pages._ui import navigation, text
from pages._ui.labels import where_to_set

_Badge = tuple[Literal["red", "orange", "green", "blue", "gray"], str]

_BADGES: dict[Severity, _Badge] = {
    "high": ("red", "error"),
    "medium": ("orange", "warning"),
    "low": ("blue", "info"),
    "info": ("gray", "notes"),
}
_ANSWERS: dict[Answer, _Badge] = {
    "No": ("red", "error"),
    "Not known": ("orange", "help"),
    "Yes": ("green", "check_circle"),
    "You decide": ("gray", "balance"),
}


def draw(found: Sequence[Finding], sections: Mapping[str, Section] | None = None) -> None:
    """With `sections`, by name, each finding is a card that links to its own."""
    with st.container(gap="xsmall"):
        for finding in found:
            word, badge = SEVERITY_WORDS[finding.severity], _BADGES[finding.severity]
            _line(word, badge, finding.text, sections[finding.section] if sections else None)
        explain_options(" ".join(finding.text for finding in found))


def draw_checks(checks: Sequence[Check], sections: Mapping[str, Section]) -> None:
    """The questions behind a release, as the report gives them."""
    with st.container(gap="xsmall"):
        for check in checks:
            words = f"{check.question} {check.text}"
            _line(check.answer, _ANSWERS[check.answer], words, sections.get(check.section))


def _line(word: str, badge: _Badge, words: str, evidence: Section | None) -> None:
    colour, icon = badge
    with st.container(horizontal=True, border=evidence is not None):
        with st.container(width=105):
            st.badge(word, icon=f":material/{icon}:", color=colour)
        text.paragraph(words, "finding")
        if evidence is not None:
            navigation.link(evidence.page, "Evidence", evidence.name)


def explain_options(words: str) -> None:
    """Results are worded for the command line too, so say which controls their options are."""
    if hint := where_to_set(words):
        text.paragraph(hint, "caption")
