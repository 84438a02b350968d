from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from audit_core import AuditConfig, load_audit, run_audit
from audit_core.dataset.examples import EXAMPLES
from audit_core.report.json_result import from_json, to_json
from audit_core.report.summary import summarise
from audit_core.report.summary.points import opening
from audit_core.report.summary.ratio_axis import RatioAxis
from tests.report.builders import PREDICTIONS, audit_of, guesses


def test_the_scorecard_tells_the_worst_group_between_what_is_proved_and_ruled_out():
    summary = summarise(audit_of({"a": 10, "b": 60}))
    (line,) = summary.scorecard.lines()
    assert (summary.headline.answer, line.name, line.verdict) == ("No", "site", "gap")
    assert line.ratio == pytest.approx(60 / 10)
    assert 1.25 < line.at_least < line.ratio < line.at_most
    assert [group.name for group in line.groups] == ["b", "a"]
    error = summary.models[0].figures["Error rate"]
    assert (error.value, error.people) == ("17.5%", 400)
    assert [(share.people, share.share) for share in summary.shares[0].groups] == [(200, 0.5)] * 2


def test_a_gap_that_only_a_crossing_shows_has_its_own_line():
    table = guesses({"a": 20, "b": 120, "c": 120, "d": 20}, 400)
    table = table.assign(x=table["site"].isin(["a", "b"]), y=table["site"].isin(["a", "c"]))
    summary = summarise(run_audit(table, PREDICTIONS.replace(groups=["x", "y"])))
    verdicts = [line.verdict == "gap" for line in summary.scorecard.lines()]
    assert (summary.headline.answer, verdicts) == ("No", [True, False, False])


def test_a_cleared_attribute_does_not_speak_for_a_group_too_small_to_judge():
    table = pd.concat([guesses({"a": 1000, "b": 1000}, 4000), guesses({"tiny": 1}, 4)])
    audit = run_audit(table, PREDICTIONS)
    (line,) = summarise(audit).scorecard.lines()
    assert line.verdict == "within_tolerance"
    assert "that could be judged" in line.text
    assert "site = tiny (4)" in audit.to_brief()


@pytest.mark.parametrize(
    ("wrong", "people", "settings", "action"),
    [
        ({"a": 10, "b": 60}, 200, {}, "Record the device"),
        ({"a": 2, "b": 2}, 20, {}, "Test more people"),
        ({"a": 2, "b": 2}, 20, {"groups": []}, "Name a demographic column"),
        ({"a": 100, "b": 100}, 200, {}, "Get a better model"),
        ({"a": 1000, "b": 1000}, 4000, {}, "Sign the brief"),
        ({"a": 1000, "b": 1000}, 4000, {"require": {"error_rate": 0.1}}, "Improve the model"),
    ],
)
def test_the_next_step_follows_what_holds_a_release_back(wrong, people, settings, action):
    assert summarise(audit_of(wrong, people, **settings)).step.action.startswith(action)


def test_a_gap_leads_to_its_cause_and_then_to_the_device_that_was_planted():
    example = EXAMPLES["iris-brazil"]
    table = example.build()
    assert summarise(run_audit(table, example.config)).step.section == "confounders"
    explained = run_audit(table, example.config.replace(analyses=["confounders"]))
    assert summarise(explained).step.action == "Deal with device first"


@pytest.mark.parametrize(
    ("uneven", "action"),
    [({"a": 1000, "b": 1600}, "Go on with guess"), ({"a": 100, "b": 600}, "Look into uneven")],
)
def test_an_even_model_is_advised_only_if_it_is_also_the_best(uneven, action):
    table = guesses({"a": 1000, "b": 1000}, 4000).assign(uneven=guesses(uneven, 4000)["guess"])
    summary = summarise(run_audit(table, PREDICTIONS.replace(predictions=["guess", "uneven"])))
    assert [model.worst.verdict for model in summary.models] == ["within_tolerance", "gap"]
    assert summary.scorecard.lines()[0].model == "uneven"
    assert summary.step.action == action


def test_an_audit_of_the_data_alone_names_the_group_that_is_lacking():
    table = pd.DataFrame({"sex": ["female"] * 20 + ["male"] * 180})
    population = {"sex": {"female": 0.5, "male": 0.5}}
    config = AuditConfig(groups="sex", no_subject=True, population=population)
    summary = summarise(run_audit(table, config))
    assert (summary.release, summary.models, summary.scorecard.lines()) == (None, [], [])
    assert summary.shares[0].groups[1].lacking == pytest.approx(0.4)
    assert "sex = female" in summary.step.action


def test_a_result_of_the_first_release_has_a_scorecard_without_bounds():
    stored = load_audit(Path(__file__).parents[1] / "stored" / "result-format-1.json")
    (line,) = summarise(stored).scorecard.lines()
    assert (line.verdict, line.ratio) == ("gap", pytest.approx(24 / 2))
    assert "proved" not in line.text
    assert "nan" not in stored.to_brief().split()


@pytest.mark.parametrize("seed", range(12))
def test_any_small_audit_has_a_short_summary_that_survives_saving(seed):
    rng = np.random.default_rng(seed)
    sizes = rng.choice([2, 6, 40, 600], rng.integers(1, 5))
    parts = [
        guesses({f"s{n}": int(size * rng.choice([0, 0.05, 0.3, 1]))}, size)
        for n, size in enumerate(sizes)
    ]
    table = pd.concat(parts).assign(sex=lambda table: rng.choice(["f", "m"], len(table)))
    audit = run_audit(table, PREDICTIONS.replace(groups=["site", "sex"]))
    summary = summarise(audit)
    assert len(summary.points) <= 3
    assert all(len(point.text.split()) <= 30 for point in summary.points)
    if any(line.verdict == "gap" for line in summary.scorecard.lines()):
        assert summary.headline.answer == "No"
    reopened = summarise(from_json(to_json(audit)))
    assert reopened.step == summary.step
    texts = [[line.text for line in each.scorecard.every_line] for each in (summary, reopened)]
    assert texts[0] == texts[1]


def test_a_long_finding_keeps_whole_sentences_or_shows_that_it_was_cut():
    assert opening("One is 2.5 times two. Three four five.", 6) == "One is 2.5 times two."
    assert opening("a b c d e f", 3) == "a b c…"


def test_the_axis_is_logarithmic_and_holds_what_runs_past_it():
    axis = RatioAxis(8)
    assert [axis.place(ratio) for ratio in (0, 0.5, 1, 2, 8, 99)] == [0, 0, 25, 50, 100, 100]


def test_no_threshold_is_advised_where_most_searches_put_somebody_else_first():
    rng = np.random.default_rng(0)
    person = np.repeat(np.arange(300), 3)
    table = pd.DataFrame(rng.normal(size=(300, 6))[person] + rng.normal(0, 0.7, (900, 6)))
    table = table.add_prefix("emb_").assign(id=person)
    audit = run_audit(table, AuditConfig(task="identify", subject="id", threshold=0.999))
    assert audit.tables["rates"].set_index("metric").at["rank1_error", "estimate"] > 0.5
    assert audit.findings[0].code == "rejects_everybody"
    assert "--threshold" not in audit.findings[0].text
    assert summarise(audit).step.action.startswith("Get a better matcher")


def test_a_threshold_for_each_group_is_never_the_next_step():
    example = EXAMPLES["face-embeddings"]
    step = summarise(run_audit(example.build(), example.config.replace(analyses="mitigation"))).step
    assert step.action == "Improve the model for people with skin_tone = darker"
    assert (step.section, "may not be lawful" in step.reason) == ("mitigation", True)
