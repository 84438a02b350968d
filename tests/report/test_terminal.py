import re

from audit_core.report.terminal import to_text
from audit_core.results.section import Evidence, Section
from tests.report.builders import MARKUP, audit_of, markup_audit, result_of


def test_the_answer_comes_first_and_the_next_step_last_on_one_screen():
    text = repr(audit_of({"a": 10, "b": 60}))
    line = re.search(r"site +Gap +group b .*6\.0 times", text)
    assert text.index("release? No") < text.index("17.5%") < line.start() < text.index("Next step")
    assert len(text.splitlines()) <= 30
    assert max(map(len, text.splitlines())) <= 100


def test_markup_is_printed_as_typed(cases):
    text = to_text(markup_audit(cases))
    assert "**site**" in text
    assert all(name in text for name in MARKUP)


def test_control_characters_and_rich_markup_are_inert():
    text = to_text(audit_of({"\x1b[2Jx": 1, "[red]:smile:[/]": 1}, people=6))
    assert "\x1b" not in text
    assert r"\x1b[2Jx" in text
    assert "[red]:smile:[/]" in text


def test_a_section_that_did_not_apply_says_so():
    section = Section("bayes", "errors", "Bayes", Evidence("It needs groups."), applies=False)
    assert "Not run. It needs groups." in to_text(result_of(section, analyses=["bayes"]))
