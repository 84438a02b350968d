import html

import numpy as np
import pandas as pd
import pytest

from audit_core import AuditConfig, run_audit
from audit_core.report.command import command_line
from audit_core.report.description import extent
from audit_core.report.json_result import from_json, to_json
from audit_core.report.release import release
from audit_core.report.summary import summarise
from tests.report.builders import PREDICTIONS, audit_of, guesses


def matcher_audit(false_matches, people=2000, **settings):
    """Each person has a genuine trial and, with one other person of their site, an impostor one."""
    rng, parts = np.random.default_rng(0), []
    for site, count in false_matches.items():
        ids = np.array([f"{site}{n}" for n in range(people)])
        impostor = rng.uniform(0, 0.1, people // 2) + (np.arange(people // 2) < count)
        parts.append(pd.DataFrame({"one": ids, "other": ids, "score": 2.0, "site": site}))
        parts.append(
            pd.DataFrame({"one": ids[::2], "other": ids[1::2], "score": impostor, "site": site})
        )
    roles = {"subject": "one", "other_subject": "other", "scores": "score", "groups": "site"}
    target = sum(false_matches.values()) / (len(false_matches) * people // 2)
    return run_audit(pd.concat(parts), AuditConfig(**roles, target_fmr=target, **settings))


@pytest.mark.parametrize(
    ("wrong", "people", "settings", "answer"),
    [
        (
            {"a": 10, "b": 60},
            200,
            {},
            "Not on this evidence: the model is proved to work worse for group b (site).",
        ),
        (
            {"a": 2, "b": 2},
            20,
            {},
            "Not known: no gap is proved, but group a (site) could still fare up to",
        ),
        ({"a": 2, "b": 2}, 20, {"groups": []}, "Not known: no groups were compared."),
        (
            {"a": 100, "b": 100},
            200,
            {},
            "Not on this evidence: it does little better than guessing.",
        ),
        ({"a": 1000, "b": 1000}, 4000, {}, "Yes, for people like these, if you accept"),
    ],
)
def test_only_groups_shown_to_fare_alike_clear_a_release(wrong, people, settings, answer):
    found = release(audit_of(wrong, people, **settings))
    assert found.answer.startswith(answer)
    assert found.cleared == answer.startswith("Yes")


def test_an_audit_of_a_data_set_alone_says_nothing_of_a_release():
    audit = run_audit(guesses({"a": 1, "b": 1}, 10), AuditConfig(subject="id", groups="site"))
    assert release(audit) is None
    assert "release" not in audit.to_html()


def test_the_first_page_answers_for_the_target_and_gives_the_overall_errors():
    audit = matcher_audit({"a": 4, "b": 76}, people=4000)
    first_page = html.unescape(audit.to_html()).partition('id="evidence"')[0]
    found = release(audit)
    assert found.verdict == "no"
    assert {check.section: check.answer for check in found.checks}["requirements"] == "No"
    assert "false match rate of 2.0%" in found.question and found.question in first_page
    assert "a requirement is missed" in first_page.lower()
    assert "False match rate</dt>\n    <dd><b>2.0%" in first_page
    assert release(from_json(to_json(audit))) == release(audit)


def test_a_missed_target_is_the_outcome_when_no_gap_is_proved():
    """Pairs across sites dilute the pool: under 3% overall is 8% in each site."""
    ids = np.arange(4000)
    rows = [(n, n, 2) for n in ids] + [(n, n + 2, n % 100 < 6) for n in ids[ids % 4 < 2]]
    rows += [(n, (n + 7) % 4000, 0) for n in ids]
    table = pd.DataFrame(rows, columns=["one", "other", "score"]).astype(int)
    people = pd.DataFrame({"one": ids, "site": ids % 2})
    roles = {"subject": "one", "other_subject": "other", "scores": "score", "groups": "site"}
    audit = run_audit(table, AuditConfig(**roles, people=people, target_fmr=0.03))
    assert "gap" not in set(audit.tables["gaps"]["verdict"])
    assert release(audit).verdict == "no"


def test_of_several_models_those_without_a_gap_are_named():
    table = guesses({"a": 1000, "b": 1000}, 4000).assign(
        uneven=guesses({"a": 100, "b": 1000}, 4000)["guess"]
    )
    found = release(run_audit(table, PREDICTIONS.replace(predictions=["guess", "uneven"])))
    assert "2 models" in found.question
    assert found.checks[-1].text.endswith("cleared only with guess.")


def test_the_command_to_repeat_an_audit_leaves_out_the_defaults_of_its_task():
    line = command_line(["t.csv"], audit_of({"a": 1, "b": 1}, 10).config)
    assert not {"--metric", "--scale", "--negligible"} & set(line.split())
    assert "--no-scale" in command_line(["t.csv"], AuditConfig(task="classify", scale=False))
    assert "--scale" in command_line(["t.csv"], AuditConfig(task="verify", scale=True))


def test_the_report_opens_with_the_threshold_when_there_is_one():
    table = guesses({"a": 2, "b": 2}, 20)
    scored = PREDICTIONS.replace(predictions=[], scores=["guess"], threshold=0.375)
    assert "at a threshold of 0.375" in run_audit(table, scored).to_html()
    assert "at a threshold of" not in run_audit(table, PREDICTIONS).to_html()


def test_the_opening_words_say_when_rows_stand_for_people():
    named = audit_of({"a": 2, "b": 2}, 20)
    assert extent(named) == "40 people; 40 rows"
    unnamed = audit_of({"a": 2, "b": 2}, 20, subject=None, no_subject=True)
    assert extent(unnamed) == "40 rows, each taken as one person"


def missing(share, **settings):
    """Two equal sites, and scores that rank well. The threshold misses `share` of the positives."""
    place = np.tile(np.arange(20_000) / 20_000, 2)
    parts = [
        pd.DataFrame({"site": site, "truth": np.repeat([0, 1], 20_000), "place": place})
        for site in "ab"
    ]
    table = pd.concat(parts, ignore_index=True)
    score = np.where(table["truth"], 0.3 + 0.3 * (table["place"] >= share), 0.2 * table["place"])
    config = AuditConfig(label="truth", scores="score", groups="site", no_subject=True, **settings)
    return summarise(run_audit(table.drop(columns="place").assign(score=score), config))


@pytest.mark.parametrize(
    ("share", "settings", "answer", "action"),
    [
        (0.4, {}, "Yes", "Sign the brief"),
        (0.7, {}, "Yes", "Bring down the false negative rate"),
        (0.92, {}, "Not known", "Bring down the false negative rate"),
        (0.92, {"require": {"false_negative_rate": 0.94}}, "Yes", "Sign the brief"),
    ],
)
def test_failing_everybody_alike_is_not_signed_off_unasked(share, settings, answer, action):
    summary = missing(share, **settings)
    assert (summary.headline.answer, summary.step.action) == (answer, action)
    assert (f"{share:.1%}" in summary.headline.reason) == (action != "Sign the brief")


def test_among_several_models_the_answer_names_the_one_with_the_gap():
    table = guesses({"a": 20, "b": 20}).assign(new=guesses({"a": 10, "b": 60})["guess"])
    found = release(run_audit(table, PREDICTIONS.replace(predictions=["guess", "new"])))
    assert "the model new is proved to work worse for group b (site)" in found.answer
