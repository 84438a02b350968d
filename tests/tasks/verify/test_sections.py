import json

import numpy as np
import pandas as pd
import pytest

from audit_core import AuditConfig, AuditError, run_audit
from tests.audits import codes
from tests.tasks.matching.builders import (
    TRIAL_ROLES,
    all_similarities,
    faces,
    holding,
    trial_table,
    verified,
)


def trials_audit(table, **fields):
    return verified(table, **TRIAL_ROLES, groups=["site"], **fields)


def texts(audit):
    return {finding.code: finding.text for finding in audit.findings}


@pytest.mark.parametrize("limits", [{}, {"all_pairs": 0, "listed_errors": 0, "tile_rows": 9}])
def test_the_matrix_counts_every_pair_of_groups(limits):
    table = faces(20, 4)
    table["site"] = site = np.random.default_rng(0).choice(["a", "b", "c"], len(table))
    with holding(**limits):
        audit = verified(table, subject="id", groups=["site"], threshold=0.2)
    matrix = audit.tables["false_matches"]

    first, second, score = all_similarities(table.filter(regex=r"^e\d").to_numpy(), "cosine")
    assert len(matrix) == 9
    for row in matrix.itertuples():
        one, other = site == row.group["site"], site == row.other["site"]
        pairs = (one[first] & other[second]) | (other[first] & one[second])
        pairs &= first // 4 != second // 4
        assert (row.errors, row.trials) == (np.sum(score[pairs] >= 0.2), pairs.sum())
        assert row.low < row.estimate < row.high


def test_mixed_trials_of_a_table_fill_the_matrix():
    table = pd.DataFrame(
        [("a1", "a1", 9), ("a1", "a2", 1), ("a1", "b1", 7), ("b1", "a2", 2), ("b2", "a1", 3)],
        columns=["probe", "reference", "score"],
    )
    roster = pd.DataFrame({"id": ["a1", "a2", "b1", "b2"], "site": list("aabb")})
    audit = trials_audit(table, people=roster, people_id="id", threshold=5)
    cells = {
        row.group.label + row.other.label: (row.errors, row.trials)
        for row in audit.tables["false_matches"].itertuples()
    }
    assert cells == {"aa": (0, 1), "ab": (1, 3), "ba": (1, 3)}


@pytest.mark.parametrize(
    ("threshold", "code"),
    [(99, "rejects"), (6, "rejects"), (-2, "accepts"), (-99, "accepts")],
)
def test_a_threshold_that_fails_nearly_everybody_clears_no_group(threshold, code):
    audit = trials_audit(trial_table(200), threshold=threshold)
    assert f"{code}_everybody" in codes(audit)
    assert set(audit.tables["gaps"]["verdict"]) == {"inconclusive"}
    assert audit.tables["gaps"]["collect"].isna().all()
    assert "little better than guessing" not in repr(audit)


def test_a_strict_but_working_threshold_still_clears_equal_groups():
    gaps = trials_audit(trial_table(200), threshold=4).tables["gaps"]
    assert set(gaps.loc[gaps["metric"] == "fnmr", "verdict"]) == {"within_tolerance"}


def test_a_search_that_returns_nobody_clears_no_group():
    config = AuditConfig(task="identify", subject="id", groups=["site"], threshold=2)
    audit = run_audit(faces(200, 3), config)
    assert "--target-fpir" in texts(audit)["rejects_everybody"]
    assert "within_tolerance" not in set(audit.tables["gaps"]["verdict"])


@pytest.mark.parametrize(
    ("task", "field", "default"),
    [("verify", "target_fmr", 0.001), ("identify", "target_fpir", 0.01)],
)
def test_the_default_target_is_recorded_only_when_it_set_the_threshold(task, field, default):
    config = AuditConfig(task=task, subject="id")
    assert run_audit(faces(20, 3), config).config[field] == default
    assert run_audit(faces(20, 3), config.replace(threshold=0.5)).config[field] is None


def test_the_target_of_a_search_is_refused_in_verification():
    with pytest.raises(AuditError, match=r"use for --target-fpir.*--task identify.*--target-fmr"):
        verified(faces(20, 3), subject="id", target_fpir=0.1)


def test_det_curves_mark_each_groups_rates_at_the_threshold():
    audit = trials_audit(trial_table(40, shift=(0, 1)), threshold=2)
    marked = audit.tables["scores_det"].query("operating_point")
    rates = audit.tables["rates"]
    for metric in ("fmr", "fnmr"):
        assert list(marked[metric]) == list(rates.loc[rates["metric"] == metric, "estimate"])
    shares = audit.tables["scores"].groupby(["group", "pairs"])["share"].sum()
    assert shares.to_numpy() == pytest.approx(np.ones(6))


def test_a_gap_across_a_group_is_broad():
    audit = trials_audit(trial_table(200, shift=(0, 1)), threshold=2)
    gaps = audit.tables["hard_people_gaps"].query("metric == 'fnmr'")
    assert gaps["breadth"].tolist() == ["broad"]
    assert "for site = b than" in texts(audit)["gap_is_broad"]


def test_a_gap_from_a_few_people_names_their_rows_and_keeps_their_ids_private():
    table = trial_table(1000, each=10)
    hard = [f"p{code}" for code in range(1, 50, 2)]
    table.loc[table["probe"].isin(hard) & (table["probe"] == table["reference"]), "score"] = 0
    audit = trials_audit(table, threshold=2)
    assert "rests mostly on 25 of 500 people" in texts(audit)["gap_rests_on_few"]
    listed = audit.tables["hard_people"].head(25)
    assert set(listed["subject"]) == set(hard)
    assert list(table["probe"].iloc[listed["row"] - 1]) == list(listed["subject"])
    assert "p49" not in json.dumps(audit.to_dict())


def test_false_matches_between_two_hard_people_are_set_aside_once():
    table = faces(80, 4, width=64, noise=(0.1, 0.1))
    features = table.filter(regex=r"^e\d").columns
    table.loc[table["id"] == "p3", features] = table.loc[table["id"] == "p1", features].to_numpy()
    audit = verified(table, subject="id", groups=["site"], threshold=0.8)
    (gap,) = audit.tables["hard_people_gaps"].itertuples()
    assert (gap.subjects, gap.share_of_errors, gap.estimate_without) == ("p1, p3", 1, 0)


def test_two_score_columns_each_get_their_sections():
    table = trial_table(60).assign(second=lambda rows: rows["score"].round())
    audit = verified(table, **{**TRIAL_ROLES, "scores": ["score", "second"]}, groups=["site"])
    for name in (
        "requirements",
        "scores",
        "scores_det",
        "false_matches",
        "indices",
        "hard_people_curve",
    ):
        assert list(audit.tables[name]["model"].unique()) == ["score", "second"]


@pytest.mark.parametrize("threshold", [-1e300, 0.5, 1e300])
@pytest.mark.parametrize(("people", "captures"), [(1, 4), (2, 2), (3, 3), (12, 1), (12, 2)])
def test_small_tables_at_any_threshold_give_strict_json(people, captures, threshold):
    audit = verified(faces(people, captures), subject="id", groups=["site"], threshold=threshold)
    result = json.loads(json.dumps(audit.to_dict(), allow_nan=False))
    rows = people * captures
    trials = [r["trials"] for r in result["tables"]["rates"] if r["metric"] == "eer"]
    assert trials[0] == rows * (rows - 1) / 2


@pytest.mark.parametrize(("people", "approximate"), [(30, True), (120, False)])
def test_indices_of_groups_under_thirty_people_have_no_gini_limits(people, approximate):
    audit = verified(faces(people, 4), subject="id", groups=["site"], target_fmr=0.01)
    indices = audit.tables["indices"].set_index("index")
    assert set(indices["approximate"]) == {approximate}
    limits = indices.loc[["fmr_gini", "fnmr_gini", "garbe"], ["low", "high"]]
    assert set(limits.isna().to_numpy().ravel()) == {approximate}
    assert indices.loc["fdr", "low"] <= indices.loc["fdr", "high"]


@pytest.mark.parametrize(("task", "charts"), [("verify", 2), ("identify", 3)])
@pytest.mark.parametrize("sites", [12, 13])
def test_captions_speak_of_the_largest_groups_only_where_some_are_left_out(task, charts, sites):
    table = faces(78, 3, noise=(1.5, 1.5)).assign(
        site=[f"s{row // 3 % sites}" for row in range(234)]
    )
    audit = run_audit(table, AuditConfig(task=task, subject="id", groups=["site"]))
    blocks = [block for section in audit.sections for block in section.evidence.blocks]
    said = ["At most the" in block.caption for block in blocks if block.block == "chart"]
    assert sum(said) == (charts if sites > 12 else 0)
