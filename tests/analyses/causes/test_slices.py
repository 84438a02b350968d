import numpy as np
import pytest

from tests.analyses.causes.builders import (
    alarms,
    captures,
    evidence_of,
    most_false_alarms,
    section_of,
    simulated,
    with_guesses,
)


def slices_of(evidence):
    return list(evidence.tables["slices"]["slice"][:-1])


def test_a_crossing_of_two_spare_columns_is_found_and_measured_on_half_of_the_people():
    table = captures(0, people=800)
    hidden = (table.site == "north") & (table.device == "old")
    evidence = evidence_of("slices", with_guesses(table, np.where(hidden, 0.5, 0.05), 0))
    assert slices_of(evidence) == ["site = north and device = old"]
    found, everyone = evidence.tables["slices"].itertuples()
    assert found.low < 0.5 < found.high and everyone.people == 400


def test_a_weak_tail_of_a_feature_is_named_without_its_threshold():
    table = captures(0, people=800, separation=4)
    table["x4"] += 7000
    broken = table.x4 > table.x4.quantile(0.75)
    table.loc[broken, ["x0", "x1"]] = np.random.default_rng(1).normal(size=(broken.sum(), 2))
    evidence = evidence_of("slices", table)
    assert slices_of(evidence)[0] == "x4 in its highest quarter"
    assert "7,00" in evidence.tables["slices"].thresholds[0] and "7,00" not in evidence.answer
    assert evidence.private["slices"] == ["thresholds"]


def test_large_misses_of_a_regression_are_traced_to_a_site():
    table = captures(0, people=400)
    noise = np.random.default_rng(1).normal(size=len(table))
    table["label"] = table.x2 + noise * np.where(table.site == "east", 3, 1)
    assert slices_of(evidence_of("slices", table)) == ["site = east"]


def test_a_known_gap_is_not_found_again_under_another_name():
    table = captures(0, people=800)
    table["ward"] = np.where(table.sex == "f", "maternity", "general")
    table = with_guesses(table, np.where(table.sex == "f", 0.3, 0.05), 0)
    assert not alarms(evidence_of("slices", table))


def test_the_boundary_between_classes_is_no_slice_however_many_people_there_are():
    assert not alarms(evidence_of("slices", captures(0, people=4000)))


def test_one_person_who_always_fails_is_no_slice():
    table = captures(0, people=60, each=40)
    unlucky = table.id == "person-0003"
    table["site"] = np.where(unlucky, "north", table.site)
    assert not alarms(evidence_of("slices", with_guesses(table, np.where(unlucky, 1, 0.01), 0)))


def test_too_few_people_to_halve_is_said():
    section = section_of("slices", with_guesses(captures(0, people=12), 0.2, 0))
    assert not section.applies and "20 people" in section.evidence.answer


def test_a_threshold_far_from_a_half_does_not_turn_the_boundary_into_a_slice():
    table = captures(0, people=600, separation=3)
    assert not alarms(evidence_of("slices", table, threshold=0.97))


@pytest.mark.parametrize("column", ["sex", "site"])
def test_another_mix_of_labels_is_no_slice(column):
    raised = 0
    for seed in range(20):
        table = captures(seed, people=400)
        share = np.where(table[column].isin(["f", "north"]), 0.7, 0.1)
        label = (np.random.default_rng([seed, 5]).random(len(table)) < share) * 1
        for feature in ("x0", "x1"):
            table[feature] += (label - table["label"]) * np.sqrt(2)
        raised += bool(alarms(*simulated(["slices"], table.assign(label=label))))
    assert raised <= most_false_alarms(20)


def test_the_tails_of_a_feature_that_a_regression_rests_on_are_no_slices():
    table = captures(0, people=2000)
    table["label"] = table.x2 + np.random.default_rng(1).normal(size=len(table))
    assert not alarms(evidence_of("slices", table))
