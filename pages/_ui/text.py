"""Every route by which text that may be a user's reaches the page. None of them reads markup."""

from html import escape
from typing import Literal

import streamlit as st

from audit_core.report.literal import markdown_text

Role = Literal["body", "caption", "question", "answer", "title", "finding"]


def label(words: str) -> str:
    """For a widget's label, tooltip or alert, all of which Streamlit reads as Markdown."""
    return markdown_text(words)


def paragraph(words: str, role: Role = "body") -> None:
    st.html(f'<p class="evenfold-{role}">{escape(words)}</p>')


def heading(words: str, level: Literal[2, 3] = 2) -> None:
    st.html(f'<h{level} class="evenfold-heading">{escape(words)}</h{level}>')


def problem(words: str) -> None:
    st.error(label(words), icon=":material/error:")
