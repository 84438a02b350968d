import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.special import softmax

from audit_core import AuditConfig, run_audit
from audit_core.analyses.causes.suspect_inputs import decimal_slips
from audit_core.dataset.duplicates import equal_feature_sets
from audit_core.tasks.supervised.causes.suspect_labels import doubt_classes
from tests.analyses.causes.builders import (
    FEATURES,
    alarms,
    captures,
    evidence_of,
    most_false_alarms,
    simulated,
)
from tests.analyses.causes.flipped_digits import precision_and_recall


def flip(table, rate, seed=0):
    flipped = np.random.default_rng([seed, 2]).random(len(table)) < rate
    return table.assign(label=(table.label ^ flipped).astype(int)), np.flatnonzero(flipped) + 1


def test_equal_features_give_the_best_guess_under_each_loss(cases):
    evidence = evidence_of("label-noise", cases / "two_labels.csv", groups=["site"])
    table = evidence.tables["label_noise_conflicts"]
    assert list(table.label) == ["1", "2", "3"]
    assert list(table.share) == pytest.approx([0.2, 0.7, 0.1])
    first = table.iloc[0]
    assert (first.first_row, first.best_guess, first.features) == (1, "2", "income = 50")
    assert first.expected_loss == pytest.approx(0.3)
    assert (first.best_guess_squared, first.expected_squared_loss) == pytest.approx((1.9, 0.29))
    assert "features" in evidence.private["label_noise_conflicts"]
    assert "15.0%" in evidence.answer and "50" not in evidence.answer
    assert "shared_captures" not in alarms(evidence)


def test_flipped_labels_are_proved_and_ranked_first():
    table, flipped = flip(captures(0, separation=4), 0.1)
    evidence = evidence_of("label-noise", table)
    assert "suspect_labels" in alarms(evidence)
    suspects = evidence.tables["label_noise_suspects"]
    assert suspects.chance_wrong.is_monotonic_decreasing
    assert suspects.row.head(50).isin(flipped).mean() >= 0.95


@pytest.mark.parametrize("model", ["knn", "svm"])
def test_flipped_labels_are_found_behind_a_model_without_smooth_probabilities(model):
    table, _ = flip(captures(0, separation=4), 0.1)
    assert "suspect_labels" in alarms(evidence_of("label-noise", table, models=[model]))


def test_labels_that_are_wrong_in_one_direction_only_are_proved():
    table = captures(0, separation=4)
    table, _ = flip(table, 0.2 * table.label)
    evidence = evidence_of("label-noise", table)
    assert "suspect_labels" in alarms(evidence)
    assert set(evidence.tables["label_noise_suspects"].label.head(50)) == {"0"}


def test_a_gap_that_rests_on_one_group_s_wrong_labels_is_told_as_such():
    table = captures(0, people=400, separation=4)
    table, _ = flip(table, np.where(table.sex == "f", 0.2, 0))
    found = alarms(evidence_of("label-noise", table))
    assert "sex = f" in found["suspect_labels_uneven"]
    assert "sex = f" in found["gap_rests_on_suspects"]


@pytest.mark.parametrize("separation", [0.8, 2, 4])
def test_classes_that_only_overlap_raise_no_alarm(separation):
    runs = 30
    tables = (captures(seed, separation=separation) for seed in range(runs))
    raised = sum(bool(alarms(*simulated(["label-noise"], table))) for table in tables)
    assert raised <= most_false_alarms(runs)


@pytest.mark.parametrize("seed", range(3))
def test_suspects_in_flipped_digits_match_cleanlab_on_precision_and_recall(seed):
    ours, theirs = precision_and_recall(seed)
    assert ours[0] >= theirs[0] and ours[1] >= theirs[1]


def test_a_dropped_and_an_added_zero_are_pointed_to():
    table = captures(0)
    table["income"] = np.random.default_rng(0).lognormal(10, 0.25, len(table)).round()
    table.loc[[6, 40], "income"] *= [0.1, 100]
    evidence = evidence_of("label-noise", table)
    cells = evidence.tables["label_noise_values"]
    assert list(zip(cells.row, cells.column, cells.times_off, strict=True)) == [
        (7, "income", 0.1),
        (41, "income", 100),
    ]
    assert "rows 7 and 41" in alarms(evidence)["suspect_values"]
    assert {"value", "subject"} <= set(evidence.private["label_noise_values"])


@pytest.mark.parametrize(
    "draw",
    [
        lambda random, shape: random.normal(50, 10, shape),
        lambda random, shape: random.lognormal(0, 1, shape),
        lambda random, shape: random.exponential(1, shape),
        lambda random, shape: random.uniform(0, 1, shape),
        lambda random, shape: random.gamma(5, 1, shape),
        lambda random, shape: 1 + random.pareto(3, shape),
        lambda random, shape: random.pareto(3, shape),
        lambda random, shape: 100 + 10 * random.standard_t(4, shape),
        lambda random, shape: abs(random.standard_t(2, shape)),
    ],
)
@pytest.mark.parametrize("rows", [60, 500])
def test_wide_or_skewed_columns_are_not_taken_for_slips(draw, rows):
    runs = 60
    tables = (draw(np.random.default_rng(seed), (rows, 10)) for seed in range(runs))
    assert sum(len(decimal_slips(t, 0).row) > 0 for t in tables) <= most_false_alarms(runs)


def test_a_numeric_label_far_from_its_prediction_is_suspect():
    table = captures(0)
    table["label"] = 5 * table.x0 + np.random.default_rng(0).normal(size=len(table))
    table.loc[12, "label"] += 15
    assert list(evidence_of("label-noise", table).tables["label_noise_suspects"].row) == [13]


def test_a_sex_that_changes_within_one_person_is_pointed_to():
    table = captures(0)
    table.loc[10, "sex"] = {"f": "m", "m": "f"}[table.sex[10]]
    evidence = evidence_of("label-noise", table, groups=["sex", "device"])
    found = evidence.tables["label_noise_demographics"]
    assert list(zip(found.row, found.column, strict=True)) == [(11, "sex")]


def test_one_capture_under_two_ids_is_found_among_embeddings():
    table = captures(0, people=40).drop(columns="label")
    table.loc[100, FEATURES] = table.loc[3, FEATURES]
    table.loc[1, FEATURES] = table.loc[0, FEATURES]  # the same person twice is no second id
    evidence = evidence_of("label-noise", table, label=None, task="verify")
    assert list(evidence.tables["label_noise_copies"].row) == [4, 101]
    assert "person-" not in alarms(evidence)["shared_captures"]


@given(arrays(float, (30, 3), elements=st.sampled_from([0.0, -0.0, 1.0, -1.0, 2.0, 0.1])))
def test_rows_share_a_set_exactly_when_their_features_are_equal(features):
    sets = equal_feature_sets(features)
    assert np.array_equal(sets[:, None] == sets, (features[:, None] == features).all(axis=2))


def test_a_model_that_is_never_sure_proves_no_label_wrong():
    random = np.random.default_rng(0)
    label, spread = random.integers(100, size=8000), random.choice([1, 1.5], size=(8000, 1))
    centres = random.normal(size=(100, 32)) / 3
    logits = (centres[label] + spread * random.normal(size=(8000, 32))) @ centres.T
    probabilities = softmax(logits - (centres**2).sum(axis=1) / 2, axis=1)
    assert not doubt_classes(probabilities, label, np.arange(8000)).proved


def test_the_shared_main_table_has_the_label_distribution_and_the_ranked_suspects(cases):
    config = AuditConfig(subject="id", label="label", analyses=["label-noise"])
    lines = run_audit(cases / "two_labels.csv", config).to_dict()["tables"]["label_noise"]
    assert [line["share"] for line in lines] == pytest.approx([0.2, 0.7, 0.1])
    assert (lines[0]["best_guess"], lines[0]["best_guess_squared"]) == ("2", pytest.approx(1.9))
    assert not {"features", "subject"} & set(lines[0])

    table, flipped = flip(captures(0, separation=4), 0.1)
    lines = run_audit(table, config).to_dict()["tables"]["label_noise"]
    assert {line["row"] for line in lines[:10]} <= set(flipped)
    assert "subject" not in lines[0]


def test_a_changing_demographic_is_one_finding():
    table = captures(0, people=40)
    table.loc[11, "sex"] = {"f": "m", "m": "f"}[table.sex[11]]
    config = AuditConfig(subject="id", label="label", groups=["sex"], analyses=["label-noise"])
    codes = [finding.code for finding in run_audit(table, config).findings]
    assert [code for code in codes if "demographic" in code] == ["changing_demographic"]


def test_a_rounded_copy_of_a_capture_is_found_under_another_id():
    table = captures(0)
    table.loc[100, FEATURES] = table.loc[3, FEATURES].astype(float).round(2)
    assert list(evidence_of("label-noise", table).tables["label_noise_copies"].row) == [4, 101]


@pytest.mark.parametrize("causes", [1, 2])
def test_features_that_all_follow_a_few_causes_are_not_taken_for_copies(causes):
    table, random = captures(0), np.random.default_rng(0)
    table[FEATURES] = random.normal(size=(len(table), causes)) @ random.normal(size=(causes, 6))
    assert "shared_captures" not in alarms(evidence_of("label-noise", table))


def test_copies_are_found_among_three_continuous_features():
    table = captures(0, people=40).drop(columns=FEATURES[3:])
    table.loc[100, FEATURES[:3]] = table.loc[3, FEATURES[:3]]
    assert "shared_captures" in alarms(evidence_of("label-noise", table))
