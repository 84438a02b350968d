import numpy as np
import pandas as pd
import pytest

from audit_core.dataset.examples import EXAMPLES
from audit_core.report.views import full_title, views
from tests.analyses.causes.builders import (
    alarms,
    captures,
    evidence_of,
    most_false_alarms,
    section_of,
    sections_of,
    simulated,
    with_guesses,
)


def women_on_the_old_device(seed):
    table = captures(seed, people=400)
    old = np.random.default_rng(seed + 1).random(len(table)) < np.where(table.sex == "f", 0.8, 0.2)
    return table.assign(device=np.where(old, "old", "new"))


def old_device_fails(seed):
    table = women_on_the_old_device(seed)
    return with_guesses(table, np.where(table.device == "old", 0.35, 0.05), seed)


def readings(evidence, metric="error_rate"):
    table = evidence.tables["confounders"]
    return table[table.metric == metric].set_index("column")


def test_a_device_that_causes_the_gap_is_named_and_the_site_is_not():
    evidence = evidence_of("confounders", old_device_fails(0))
    assert [finding.code for finding in evidence.findings] == ["confounder"]
    assert "device = old" in evidence.answer and "site" not in evidence.answer
    device = readings(evidence).loc["device"]
    assert device.low < 0 < device.high
    assert readings(evidence).loc["site"].low > 0


def test_a_device_coded_as_a_number_is_named_without_its_value():
    table = old_device_fails(0)
    table["device"] = np.where(table.device == "old", 731, 2)
    answer = evidence_of("confounders", table).answer
    assert "device at its highest value" in answer and "731" not in answer


def test_the_standardised_gap_matches_a_hand_calculation():
    # Both sexes err at 40% on the old device and 10% on the new; raw, 34% against 16%.
    cells = [("f", "old", 400, 160), ("f", "new", 100, 10), ("m", "old", 100, 40)]
    cells.append(("m", "new", 400, 40))
    table = pd.DataFrame(
        [(sex, device, i % 2, i < wrong) for sex, device, n, wrong in cells for i in range(n)],
        columns=["sex", "device", "label", "wrong"],
    )
    table["guess"] = table.label ^ table.pop("wrong")
    found = readings(evidence_of("confounders", table, subject=None))
    assert found.difference["(nothing)"] == pytest.approx(0.18)
    assert found.difference["device"] == pytest.approx(0, abs=1e-12)
    assert found.overlap["device"] == pytest.approx(0.4)


def test_a_column_that_follows_the_group_but_not_the_errors_is_seldom_named():
    named, runs = 0, 60
    for seed in range(runs):
        table = women_on_the_old_device(seed)
        table = with_guesses(table, np.where(table.sex == "f", 0.2, 0.1), seed)
        named += bool(alarms(*simulated(["confounders"], table)))
    assert named <= most_false_alarms(runs)


def test_groups_that_never_share_a_device_cannot_be_told_from_it():
    table = captures(0, people=400)
    table["device"] = np.where(table.sex == "f", "old", "new")
    evidence = evidence_of("confounders", with_guesses(table, 0.05 + 0.2 * (table.sex == "f"), 0))
    assert list(alarms(evidence)) == ["confounder_no_overlap"]
    assert np.isnan(readings(evidence).difference["device"])


def test_outcomes_copies_and_ids_are_never_causes():
    table = old_device_fails(0)
    table = table.assign(
        correct=np.where(table.label == table.guess, "y", "n"),
        flag=np.where(table.label == table.guess, "ok", "bad"),
        kind=table.label.map({0: "spoof", 1: "live"}),
        said=table.guess.map({0: "no", 1: "yes"}),
        path=[f"images/{index}.png" for index in range(len(table))],
    )
    evidence = evidence_of("confounders", table)
    left_out = set(evidence.tables["confounders_left_out"].column)
    assert left_out == {"correct", "flag", "kind", "said", "path"}
    assert set(readings(evidence).index) == {"(nothing)", "device", "site"}


def test_a_gap_in_quality_is_traced_to_its_device():
    table = women_on_the_old_device(0)[["id", "sex", "site", "device"]]
    noise = np.random.default_rng(0).uniform(-0.05, 0.05, len(table))
    table["iou"] = np.where(table.device == "old", 0.7, 0.9) + noise
    evidence = evidence_of("confounders", table, label=None, qualities=["iou"])
    assert "device = old" in alarms(evidence)["confounder"]


def test_without_another_column_it_says_what_to_add():
    section = section_of("confounders", old_device_fails(0).drop(columns=["site", "device"]))
    assert not section.applies and "no other column" in section.evidence.answer


def test_iris_brazil_is_blamed_on_the_device_and_not_on_its_labels():
    example = EXAMPLES["iris-brazil"]
    sections = sections_of(["confounders", "label-noise"], example.build(), **dict(example.config))
    found = alarms(sections["confounders"].evidence)
    assert "The column device explains most" in found["confounder"]
    assert not alarms(sections["label-noise"].evidence)


def test_a_gap_that_is_proved_only_in_one_group_s_favour_is_explained_too():
    table = captures(0, people=400, each=10)
    random = np.random.default_rng(0)
    table["site"] = np.repeat(
        [*["best"] * 250, *np.repeat(list("abcdefghijklmnopqrstuvwxy"), 6)], 10
    )
    old = random.random(len(table)) < np.where(table.site == "best", 0.1, 0.5)
    table = with_guesses(table.assign(device=np.where(old, "old", "new")), 0.05 + 0.2 * old, 0)
    text = alarms(evidence_of("confounders", table, groups=["site"]))["confounder"]
    assert "in favour of site = best" in text
    assert "worse with device = old" in text


def test_a_numeric_column_beside_given_predictions_is_tried_once():
    table = captures(0, people=600)
    priors = np.random.default_rng(0).poisson(np.where(table.sex == "f", 4, 2)).clip(0, 8)
    table = with_guesses(table.assign(priors=priors, again=priors), 0.07 * priors, 0)
    evidence = evidence_of("confounders", table)
    assert alarms(evidence)["confounder"].startswith("The column priors explains most")
    assert "again" in set(evidence.tables["confounders_left_out"]["column"])


@pytest.mark.parametrize("rates", [(0.35, 0.05), (0.1, 0.1)], ids=["several gaps", "no gap"])
def test_every_chart_names_its_comparison_once(rates):
    table = women_on_the_old_device(0)
    table = with_guesses(table, np.where(table.device == "old", *rates), 0)
    evidence = evidence_of("confounders", table)
    chart = evidence.blocks[0]
    for view in views(chart, evidence.tables):
        assert full_title(chart, view.label).count(view.frame["comparison"][0]) == 1


def older_fail_more():
    table = captures(0, people=1500, each=2)
    age = np.random.default_rng(1).uniform(18, 70, 1500).round().repeat(2)
    table = with_guesses(table, (age / 90) ** 3, 0)
    return table.assign(age_cat=np.where(age < 50, "young", "old")), age


@pytest.mark.parametrize("name", ["age", "AgeYears", "year_of_birth", "seniority"])
def test_a_number_does_not_explain_the_bands_that_were_cut_from_it(name):
    table, age = older_fail_more()
    evidence = evidence_of("confounders", table.assign(**{name: age}), groups=["age_cat"])
    assert set(alarms(evidence)) == ({"confounder_no_overlap"} if name == "seniority" else set())


@pytest.mark.parametrize(
    ("name", "stamps"),
    [
        ("seen", ["2021-03-01", "2021-04-01 10:00"]),
        ("seen", ["1/3/2021", "13/4/2021"]),
        ("capture_date", [20210301, 20210401]),
    ],
)
def test_a_date_is_not_blamed(name, stamps):
    table = captures(0, people=600)
    late = np.random.default_rng(1).random(len(table)) < np.where(table.sex == "f", 0.8, 0.2)
    table = with_guesses(table, np.where(late, 0.3, 0.05), 0)
    evidence = evidence_of("confounders", table.assign(**{name: np.take(stamps, late * 1)}))
    assert "confounder" not in alarms(evidence)
    assert name in set(evidence.tables["confounders_left_out"]["column"])
