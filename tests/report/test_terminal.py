import re

import pytest

from audit_core.report.outcome import outcome
from audit_core.report.terminal import to_text
from audit_core.results.section import Evidence, Section
from tests.report.builders import MARKUP, audit_of, markup_audit, result_of


def test_findings_come_before_the_rates_and_their_verdicts():
    text = repr(audit_of({"a": 10, "b": 60}))
    row = re.search(r"site = b +30\.0% +23\.7% to 36\.9% +200 +gap: worse", text)
    assert text.index("Task: predictions") < text.index("Serious") < row.start()
    assert max(map(len, text.splitlines())) <= 100


def test_markup_is_printed_as_typed(cases):
    text = to_text(markup_audit(cases))
    assert all(f"**site** = {name}" in text for name in MARKUP)


def test_control_characters_and_rich_markup_are_inert():
    text = to_text(audit_of({"\x1b[2Jx": 1, "[red]:smile:[/]": 1}, people=6))
    assert "\x1b" not in text
    assert r"site = \x1b[2Jx" in text
    assert "site = [red]:smile:[/]" in text


def test_a_section_that_did_not_apply_says_so():
    section = Section("bayes", "errors", "Bayes", Evidence("It needs groups."), applies=False)
    assert "Not run. It needs groups." in to_text(result_of(section))


@pytest.mark.parametrize(
    ("wrong", "people", "settings", "state"),
    [
        ({"a": 10, "b": 60}, 200, {}, "gap"),
        ({"a": 2, "b": 2}, 20, {}, "inconclusive"),
        ({"a": 1000, "b": 1000}, 4000, {}, "within_tolerance"),
        ({"a": 2, "b": 2}, 20, {"groups": []}, "unjudged"),
    ],
)
def test_the_outcome_is_the_worst_verdict(wrong, people, settings, state):
    assert outcome(audit_of(wrong, people, **settings)).state == state
