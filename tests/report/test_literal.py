import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from audit_core.report.literal import cell_text, chart_text, markdown_text, terminal_text
from tests.report.builders import MARKUP

PIECES = [*MARKUP, *"`*_#[]()<>!\\&|~-+1. \n", "word", "``", "&amp;", "1)", "<!--"]


@given(st.lists(st.sampled_from(PIECES), min_size=1).map("".join).filter(str.strip))
def test_a_markdown_parser_finds_only_the_typed_text(text):
    opening, inline, _ = MarkdownIt().parse(markdown_text(text))
    assert opening.type == "paragraph_open"
    assert {token.type for token in inline.children} <= {"text", "code_inline"}
    assert "".join(token.content for token in inline.children) == " ".join(text.split())


def test_an_ordinary_label_is_left_alone():
    label = "Error rate (8.4%) for age_band = <40, sex × 60+: it's 1,200 non-matches."
    assert markdown_text(label) == label


@pytest.mark.parametrize("text", ["www.example.org", "a@b.org", "$5", ">=60", ":smile:", "a--b"])
def test_what_streamlit_adds_to_markdown_goes_in_a_code_span(text):
    assert markdown_text(text) == f"` {text} `"


def test_chart_text_has_no_tag_and_no_template():
    assert chart_text("<b>5%</b> %{y} &") == "&lt;b&gt;5%&lt;/b&gt; &#37;{y} &amp;"


@pytest.mark.parametrize("text", ["=1+1", "+A1", "-1+1", "@SUM(A1)", "\tx", "\rx", " =1"])
def test_a_formula_gets_a_quote(text):
    assert cell_text(text) == f"'{text}"


@pytest.mark.parametrize("text", ["-1", "-0.5", "+3", "-1e-05", "a=b", ""])
def test_a_signed_number_is_no_formula(text):
    assert cell_text(text) == text


def test_control_characters_are_spelt_out():
    assert terminal_text("a\x1b[2J\x9b\n\u202eé") == r"a\x1b[2J\x9b\n\u202eé"
