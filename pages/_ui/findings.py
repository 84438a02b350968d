"""Findings, each with its severity in words and a link to its evidence."""

from collections.abc import Mapping, Sequence
from typing import Literal

import streamlit as st

from audit_core.report.outcome import SEVERITY_WORDS
from audit_core.results.section import Finding, Section, Severity
from pages._ui import navigation, text
from pages._ui.labels import where_to_set

_BADGES: dict[Severity, tuple[Literal["red", "orange", "blue", "gray"], str]] = {
    "high": ("red", "error"),
    "medium": ("orange", "warning"),
    "low": ("blue", "info"),
    "info": ("gray", "notes"),
}


def draw(found: Sequence[Finding], sections: Mapping[str, Section] | None = None) -> None:
    """With `sections`, by name, each finding is a card that links to its own."""
    with st.container(gap="xsmall"):
        for finding in found:
            colour, icon = _BADGES[finding.severity]
            with st.container(horizontal=True, border=sections is not None):
                with st.container(width=95):
                    words = SEVERITY_WORDS[finding.severity]
                    st.badge(words, icon=f":material/{icon}:", color=colour)
                text.paragraph(finding.text, "finding")
                if sections is not None:
                    navigation.link(sections[finding.section].page, "Evidence", finding.section)
        explain_options(" ".join(finding.text for finding in found))


def explain_options(words: str) -> None:
    """Results are worded for the command line too, so say which controls their options are."""
    if hint := where_to_set(words):
        text.paragraph(hint, "caption")
