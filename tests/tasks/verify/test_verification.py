from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from audit_core import AuditConfig, AuditError, run_audit
from audit_core.dataset.grouping import Attribute, group_rows
from audit_core.measures.compare import compare
from audit_core.measures.trials import Trials
from tests.audits import codes, rate, tally
from tests.tasks.matching.builders import (
    TRIAL_ROLES,
    reference_optima,
    threshold_of,
    trial_table,
    verified,
)

CAVEATS = {"second_person_unknown", "trials_assumed_independent"}
VOXCELEB_THRESHOLD = -1.023943305015564


def test_distances_are_refused_without_the_option(cases):
    with pytest.raises(AuditError, match="add --distance"):
        verified(cases / "distances.csv", **TRIAL_ROLES, groups=["site"])
    audit = verified(cases / "distances.csv", **TRIAL_ROLES, groups=["site"], distance=True)
    eer = rate(audit, "eer")
    assert (eer.estimate, eer.low) == (0, 0) and eer.high > 0.2
    assert threshold_of(audit) == 0.21


def test_similarities_are_refused_with_the_option():
    with pytest.raises(AuditError, match="leave out --distance"):
        verified(trial_table(20), **TRIAL_ROLES, distance=True)


def test_scores_without_signal_are_near_chance_and_not_refused():
    audit = verified(trial_table(40, shift=(4.05, 4.05)), **TRIAL_ROLES)
    assert rate(audit, "eer").estimate > 0.5
    assert "near_chance" in codes(audit)


def test_ties_are_never_split(cases):
    audit = verified(cases / "all_tied.csv", **TRIAL_ROLES, groups=["site"], threshold=0.5)
    assert rate(audit, "eer").estimate == 0.5
    assert (tally(audit, "fmr"), tally(audit, "fnmr")) == ((12, 12), (0, 12))
    at_target = verified(cases / "all_tied.csv", **TRIAL_ROLES)
    assert (tally(at_target, "fmr"), tally(at_target, "fnmr")) == ((0, 12), (12, 12))


def test_empty_scores_are_failures_to_acquire(cases):
    audit = verified(cases / "failed_captures.csv", **TRIAL_ROLES, groups=["site"], threshold=0.5)
    assert list(audit.tables["rates"]["metric"].unique()[:3]) == [
        "fnmr",
        "fmr",
        "failure_to_acquire",
    ]
    assert tally(audit, "failure_to_acquire") == (2, 24)
    assert (tally(audit, "fnmr"), tally(audit, "fmr")) == ((1, 10), (0, 12))


def test_unequal_costs_choose_the_threshold_of_least_cost():
    audit = verified(trial_table(40), **TRIAL_ROLES, false_reject_cost=10, genuine_prior=0.5)
    cost = 5 * rate(audit, "fnmr").estimate + 0.5 * rate(audit, "fmr").estimate
    assert cost == pytest.approx(rate(audit, "min_cost").estimate)


def test_the_curve_counts_errors_at_each_threshold_in_the_users_units():
    table = trial_table(30).assign(score=lambda frame: (9 - frame["score"]).round(1))
    audit = verified(table, **TRIAL_ROLES, groups=["site"], distance=True, threshold=7.0)
    curve = audit.tables["threshold_curve"]
    curve = curve[[group == {"site": "b"} for group in curve["group"]]]
    own = table[table["site"] == "b"]
    genuine = own["probe"] == own["reference"]
    for row in curve.itertuples():
        match = own["score"] <= row.threshold
        assert row.errors == np.sum(genuine & ~match if row.metric == "fnmr" else ~genuine & match)
        assert row.low <= row.estimate <= row.high
    operating = curve[(curve["threshold"] == 7.0) & (curve["metric"] == "fmr")].iloc[0]
    assert operating.high == pytest.approx(rate(audit, "fmr", site="b").high)


def test_one_id_column_runs_and_says_what_it_assumes():
    table = trial_table(20).assign(same=lambda frame: frame["probe"] == frame["reference"])
    audit = verified(table.drop(columns="reference"), subject="probe", label="same", scores="score")
    assert rate(audit, "fmr").people == 20
    assert codes(audit) & CAVEATS == {"second_person_unknown"}


def test_no_genuine_trials_points_to_the_pattern():
    table = trial_table(20).assign(reference=lambda frame: frame["reference"] + "/1.wav")
    with pytest.raises(AuditError, match="--subject-pattern"):
        verified(table, **TRIAL_ROLES)


@pytest.fixture(scope="module")
def voxceleb(real_data):
    return verified(
        real_data / "voxceleb1_h/resnetse34v2_H-eval_scores.csv.gz",
        scores=["sc"],
        subject="ref_file",
        other_subject="com_file",
        subject_pattern="^([^/]+)",
        people=real_data / "voxceleb1_h/vox1_meta.csv",
        people_id="VoxCeleb1 ID",
        groups=["Gender", "Nationality"],
        least_cost=True,
    )


@pytest.mark.parametrize(
    ("group", "false_matches", "false_non_matches"),
    [
        ({}, (744, 275_406), (28_547, 275_488)),
        ({"Gender": "f"}, (431, 113_324), (11_463, 113_365)),
        ({"Gender": "m"}, (313, 162_082), (17_084, 162_123)),
        ({"Gender": "f", "Nationality": "India"}, (59, 4_269), (584, 4_266)),
        ({"Gender": "m", "Nationality": "Mexico"}, (0, 1_130), (280, 1_130)),
    ],
)
def test_voxceleb_counts(voxceleb, group, false_matches, false_non_matches):
    assert tally(voxceleb, "fmr", **group) == false_matches
    assert tally(voxceleb, "fnmr", **group) == false_non_matches


def test_voxceleb_optima(voxceleb):
    assert threshold_of(voxceleb) == VOXCELEB_THRESHOLD
    assert rate(voxceleb, "eer").estimate == pytest.approx(0.024023, abs=5e-7)
    assert rate(voxceleb, "min_cost").estimate == pytest.approx(0.00774756, abs=5e-9)


def test_shuffled_nationality_rarely_raises_an_alarm(voxceleb):
    dataset, (genuine, impostor) = voxceleb.study.dataset, voxceleb.study.explained.trials.values()
    nationality = dataset.attributes[1]
    of_person = np.zeros(dataset.people, dtype=int)
    of_person[dataset.person] = nationality.codes
    people = np.arange(dataset.people)
    sums = (np.bincount(genuine.person, values) for values in (genuine.outcome, genuine.count))
    genuine = Trials(genuine.metric, people, people, people, *sums)

    random, alarms, audits = np.random.default_rng(0), 0, 100
    for _ in range(audits):
        shuffled = Attribute(nationality.name, nationality.values, random.permutation(of_person))
        grouping, cell = group_rows([shuffled], dataset.people)
        trials = replace(genuine, cell=cell), replace(impostor, cell=cell[impostor.person])
        alarms += (compare(trials, grouping, dataset.config).gaps["verdict"] == "gap").any()
    assert alarms / audits <= 0.05 + 2 * np.sqrt(0.05 * 0.95 / audits)


def test_rfw_distances_agree_with_scikit_learn(real_data):
    path = real_data / "rfw_distances/BUPT_RFW.csv"
    roles = {"subject": "img_1", "other_subject": "img_2", "subject_pattern": "^(.*)_"}
    audit = verified(path, **roles, scores=["dist"], distance=True)
    table = pd.read_csv(path)
    names = [table[column].str.rpartition("_")[0] for column in ("img_1", "img_2")]
    same = names[0] == names[1]
    eer, cost = reference_optima(-table["dist"][same], -table["dist"][~same])
    assert rate(audit, "eer").estimate == pytest.approx(eer, abs=1e-9)
    assert eer == pytest.approx(0.0921, abs=5e-5)
    assert rate(audit, "min_cost").estimate == pytest.approx(cost, abs=1e-12)


@pytest.mark.parametrize("experiment", ["exp1", "exp2", "exp3"])
def test_pyeer_lists_agree_with_scikit_learn(real_data, experiment):
    genuine, impostor = (
        np.loadtxt(real_data / f"pyeer/{experiment}_{kind}.txt") for kind in ("true", "false")
    )
    label = np.repeat([1, 0], [len(genuine), len(impostor)])
    table = pd.DataFrame({"score": np.r_[genuine, impostor], "genuine": label})
    audit = verified(table, label="genuine", scores=["score"])
    eer, cost = reference_optima(genuine, impostor)
    assert rate(audit, "eer").estimate == pytest.approx(eer, abs=1e-9)
    assert rate(audit, "min_cost").estimate == pytest.approx(cost, abs=1e-12)
    assert codes(audit) & CAVEATS == {"trials_assumed_independent"}


@pytest.mark.parametrize(
    ("genuine", "measured", "undefined"), [(True, "fnmr", "fmr"), (False, "fmr", "fnmr")]
)
def test_one_kind_of_trial_alone_is_audited_at_a_given_threshold(genuine, measured, undefined):
    table = trial_table(20)
    table = table[(table["probe"] == table["reference"]) == genuine]
    config = AuditConfig(task="verify", **TRIAL_ROLES, groups=["site"], threshold=2.0)
    rates = run_audit(table, config).tables["rates"]
    overall = rates[rates["group"].map(len) == 0].set_index("metric")
    assert overall.loc[measured, "errors"] == ((table["score"] < 2) == genuine).sum()
    assert np.isnan(overall.loc[undefined, "estimate"])
