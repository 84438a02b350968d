"""Tables on which a group is failed in a way that one error rate hides, and their clean twins."""

import numpy as np
import pandas as pd
import pytest

from audit_core import AuditConfig, run_audit
from audit_core.report.diff import diff, got_worse
from audit_core.report.release import release

GIVEN = {"label": "truth", "predictions": ["guess"], "groups": ["site"]}


def two_sites(rows):
    site = np.repeat(["a", "b"], rows // 2)
    return np.random.default_rng(0), site, site == "b"


def audit_of(table, **fields):
    return run_audit(pd.DataFrame(table), AuditConfig(**GIVEN | fields))


def answer(audit):
    return audit.to_dict()["release"]["answer"]


def gaps_in(audit, metric):
    gaps = audit.tables["gaps"]
    return gaps[gaps["metric"] == metric]


def counted_errors(false_accepts, false_rejects=(2000, 2000), negatives=100_000, positives=20_000):
    """Two sites, each with exactly that many errors of each kind."""
    parts = [
        pd.DataFrame({"site": site, "truth": truth, "guess": truth ^ (np.arange(rows) < errors)})
        for site, accepted, rejected in zip("ab", false_accepts, false_rejects, strict=True)
        for truth, rows, errors in ((0, negatives, accepted), (1, positives, rejected))
    ]
    return pd.concat(parts, ignore_index=True)


def test_a_proved_gap_in_rare_errors_stands_unless_the_user_calls_them_negligible():
    table = counted_errors((2, 62))
    audit = audit_of(table)
    assert gaps_in(audit, "false_positive_rate")["ratio"].max() == pytest.approx(31)
    assert answer(audit) == "no"
    assert answer(audit_of(table, negligible=0.001)) == "yes"


def test_a_group_cleared_only_as_rare_is_named_with_its_bound():
    audit = audit_of(counted_errors((0, 0)))
    bound = 1 - 0.05 ** (1 / 100_000)
    assert gaps_in(audit, "false_positive_rate")["rare_below"].tolist() == pytest.approx(
        [bound] * 2
    )
    assert answer(audit) == "yes"
    assert "only as rare: under 0.0030%" in release(audit).answer


@pytest.mark.parametrize(
    ("fields", "verdict"),
    [
        ({}, "within_tolerance"),
        ({"false_accept_cost": 100}, "inconclusive"),
        ({"false_reject_cost": 100}, "within_tolerance"),
        ({"predictions": [], "scores": ["guess"], "target_fmr": 0.0001}, "inconclusive"),
    ],
)
def test_what_is_negligible_follows_the_costs_and_the_target(fields, verdict):
    audit = audit_of(counted_errors((3, 5)), **fields)
    assert set(gaps_in(audit, "false_positive_rate")["verdict"]) == {verdict}


@pytest.mark.parametrize(("missed", "expected"), [((14_000, 16_400), "no"), ((14_000,) * 2, "yes")])
def test_successes_are_judged_where_errors_outnumber_them(missed, expected):
    assert answer(audit_of(counted_errors((5000, 5000), missed))) == expected


@pytest.mark.parametrize(("worse", "expected"), [((6, 34), "no"), ((12, 28), "yes")])
def test_a_low_quality_is_judged_on_its_own_ratio(worse, expected):
    rng, site, b = two_sites(4000)
    iou = np.where(b, rng.beta(*worse, len(site)), rng.beta(12, 28, len(site)))
    config = AuditConfig(qualities=["iou"], groups=["site"])
    assert answer(run_audit(pd.DataFrame({"site": site, "iou": iou}), config)) == expected


def test_opposite_biases_are_a_gap_though_the_misses_are_alike():
    rng, site, b = two_sites(2000)
    age = rng.uniform(10, 60, len(site))
    guess = age + np.where(b, -5, 5) + rng.normal(0, 2, len(site))
    audit = audit_of({"site": site, "truth": age, "guess": guess})
    signed = gaps_in(audit, "mean_residual")
    assert signed["verdict"].tolist() == ["gap", "gap"]
    assert signed["difference"].tolist() == pytest.approx([10, -10], abs=0.3)
    assert signed["ratio"].isna().all()
    assert set(gaps_in(audit, "mae")["verdict"]) == {"within_tolerance"}


def test_an_older_group_is_no_gap_under_a_model_that_pulls_to_the_mean():
    rng, site, b = two_sites(20_000)
    age = rng.normal(np.where(b, 48, 35), 10)
    guess = 40 + 0.6 * (age - 40) + rng.normal(0, 0.08, len(site)) * age
    table = {"site": site, "truth": age, "guess": guess}
    assert answer(audit_of(table)) == "yes"
    by_label = audit_of(table, groups=["truth"])
    assert gaps_in(by_label, "mean_residual").empty
    assert "gap" in set(gaps_in(by_label, "mae")["verdict"])


def test_errors_that_follow_age_alone_are_shown_raw_and_judged_at_one_mix(cases):
    audit = run_audit(cases / "age_mix.csv", AuditConfig(subject="id", **GIVEN))
    rates = audit.tables["rates"].query("metric == 'mae'")
    assert rates["estimate"].tolist()[1:] == pytest.approx([7.21, 3.32], abs=0.005)
    assert "gap" not in set(audit.tables["gaps"]["verdict"])


def test_groups_that_share_too_little_of_the_label_get_no_verdict():
    rng, site, b = two_sites(40_000)
    age = rng.uniform(np.where(b, 38, 10), np.where(b, 70, 42))
    guess = age + rng.normal(0, np.where(age > 42, 9, 3))
    audit = audit_of({"site": site, "truth": age, "guess": guess})
    assert answer(audit) == "not_known"
    assert "labels_not_shared" in [finding.code for finding in audit.findings]


@pytest.mark.parametrize(("missed", "expected"), [(0.8, "no"), (0.15, "yes")])
def test_a_rare_class_can_prove_a_gap_and_holds_up_no_answer(missed, expected):
    rng, site, b = two_sites(20_000)
    truth = rng.choice(3, len(site), p=[0.49, 0.49, 0.02])
    wrong = rng.random(len(site)) < np.where(b & (truth == 2), missed, 0.15)
    names = np.array(["calm", "happy", "pain"])
    audit = audit_of({"site": site, "truth": names[truth], "guess": names[(truth + wrong) % 3]})
    by_class = gaps_in(audit, "class_miss_rate")
    (pain,) = by_class[by_class["group"] == {"site": "b", "truth": "pain"}].itertuples()
    assert pain.estimate == pytest.approx(wrong[b & (truth == 2)].mean())
    assert pain.against_estimate == pytest.approx(wrong[~b & (truth == 2)].mean())
    assert pain.level == pytest.approx(1 - 0.01 / 3)
    assert pain.verdict == ("gap" if expected == "no" else "inconclusive")
    assert answer(audit) == expected


def test_an_open_crossing_holds_up_no_answer():
    rng, site, b = two_sites(60_000)
    truth = rng.integers(2, size=len(site))
    sex = np.where(b ^ (rng.random(len(site)) < 0.002), "f", "m")
    guess = truth ^ (rng.random(len(site)) < 0.1)
    table = {"site": site, "sex": sex, "truth": truth, "guess": guess}
    audit = audit_of(table, groups=["site", "sex"])
    assert "inconclusive" in set(audit.tables["gaps"]["verdict"])
    assert answer(audit) == "yes"


def test_a_group_that_had_no_chance_to_be_missed_is_not_cleared():
    tested = counted_errors((10_000, 10_000))
    negatives_alone = tested.query("site == 'a' and truth == 0").assign(site="c")
    assert answer(audit_of(tested)) == "yes"
    assert answer(audit_of(pd.concat([tested, negatives_alone]))) == "not_known"


@pytest.mark.parametrize(
    ("threshold", "code"), [(None, "accepts_everybody"), (0.9, "rejects_everybody")]
)
def test_a_threshold_that_decides_nothing_is_the_top_finding(cases, threshold, code):
    config = AuditConfig(
        subject="id", label="truth", scores="score", groups="site", threshold=threshold
    )
    audit = run_audit(cases / "accepts_everyone.csv", config)
    assert audit.findings[0].code == code
    assert "within_tolerance" not in set(audit.tables["gaps"]["verdict"])
    assert answer(audit) == "no"


def test_the_least_cost_of_a_risk_score_that_flags_everybody_clears_nobody(real_data):
    config = AuditConfig(
        no_subject=True,
        label="two_year_recid",
        scores="decile_score",
        groups=["race", "sex"],
        false_reject_cost=5,
        least_cost=True,
    )
    audit = run_audit(real_data / "compas" / "compas-scores-two-years.csv", config)
    assert (audit.findings[0].code, answer(audit)) == ("accepts_everybody", "no")


def test_one_wild_prediction_does_not_hide_a_regression_worse_than_guessing():
    rng, site, _ = two_sites(400)
    age = rng.uniform(18, 70, len(site))
    guess = np.r_[2500.5, rng.permutation(age)[1:]]
    audit = audit_of({"site": site, "truth": age, "guess": guess})
    assert audit.findings[0].code == "near_chance"


def test_many_classes_and_groups_list_only_the_confusions_that_happen():
    rng = np.random.default_rng(0)
    truth = rng.integers(1000, size=20_000)
    guess = np.where(rng.random(20_000) < 0.1, rng.integers(1000, size=20_000), truth)
    codes = pd.DataFrame({"site": rng.integers(490, size=20_000), "truth": truth, "guess": guess})
    audit = audit_of("c" + codes.astype(str))
    confusion = audit.tables["confusion"]
    assert (len(confusion), confusion["rows"].sum()) == (
        len(set(zip(truth, guess, strict=True))),
        20_000,
    )
    assert "labels_not_shared" not in [finding.code for finding in audit.findings]


def guessed(site, errors=0.1):
    rng = np.random.default_rng(1)
    truth = rng.integers(2, size=len(site))
    guess = truth ^ (rng.random(len(site)) < errors)
    return pd.DataFrame({"site": site, "truth": truth * 1.0, "guess": guess * 1.0})


@pytest.mark.parametrize(("missed", "expected"), [(1.0, "not_known"), (0.1, "yes")])
def test_a_class_that_only_one_group_has_is_not_passed_over(missed, expected):
    rng, site, b = two_sites(20_000)
    truth = np.where(b & (rng.random(len(site)) < 0.3), 2, rng.integers(2, size=len(site)))
    wrong = rng.random(len(site)) < np.where(truth == 2, missed, 0.1)
    names = np.array(["calm", "happy", "pain"])
    audit = audit_of({"site": site, "truth": names[truth], "guess": names[(truth + wrong) % 3]})
    assert answer(audit) == expected


def test_misses_at_ages_that_only_one_group_has_are_not_passed_over():
    rng, site, b = two_sites(20_000)
    age = rng.uniform(np.where(b, 25, 10), np.where(b, 70, 50))
    guess = age + rng.normal(0, np.where(age > 54, 12, 3))
    audit = audit_of({"site": site, "truth": age, "guess": guess})
    assert answer(audit) == "not_known"
    assert "labels_not_shared" in [finding.code for finding in audit.findings]


@pytest.mark.parametrize(("unlabelled", "expected"), [(10_000, "not_known"), (100, "yes")])
def test_a_group_without_labels_is_not_forgotten(unlabelled, expected):
    table = guessed(np.repeat(["a", "b", "c"], [10_000, 10_000, unlabelled]))
    table.loc[table["site"] == "c", "truth"] = np.nan
    assert answer(audit_of(table)) == expected


def test_a_yes_says_how_many_people_have_no_group():
    table = guessed(np.repeat(["a", "b", None], [10_000, 10_000, 60_000]))
    assert "75.0% of people with no site" in release(audit_of(table)).answer


def test_one_wild_quality_does_not_widen_the_margin():
    rng, site, b = two_sites(40_000)
    decibels = rng.normal(30, 2, len(site)) - 3 * b
    decibels[0] = 9000
    config = AuditConfig(qualities=["psnr"], groups=["site"])
    assert answer(run_audit(pd.DataFrame({"site": site, "psnr": decibels}), config)) == "no"


def test_failed_captures_are_not_dropped_as_copies():
    rng, who = np.random.default_rng(0), np.repeat(np.arange(100), 4)
    captures = rng.normal(size=(100, 8))[who] + 0.4 * rng.normal(size=(400, 8))
    captures[(who % 10 == 1) & (np.arange(400) % 4 > 0)] = np.nan
    table = pd.DataFrame(captures).add_prefix("e").assign(id=who, site=who % 2)
    config = AuditConfig(task="verify", subject="id", groups=["site"], drop_copies=True)
    rates = run_audit(table, config).tables["rates"]
    assert rates.query("metric == 'failure_to_acquire'")["errors"].iloc[0] == 30


@pytest.mark.parametrize("silent_for", [["b"], ["a", "b"]])
def test_a_new_model_that_stops_answering_got_worse(silent_for):
    table = guessed(np.repeat(["a", "b"], 1000))
    silent = table["site"].isin(silent_for) & (table.index % 5 < 2)
    old, new = audit_of(table), audit_of(table.assign(guess=table["guess"].mask(silent)))
    assert got_worse(diff(old, new))
    assert not got_worse(diff(new, old))


def test_an_open_gap_without_a_bound_gives_no_size():
    rng, site, _ = two_sites(200)
    age = rng.uniform(10, 70, len(site))
    assert "–" not in release(audit_of({"site": site, "truth": age, "guess": age})).answer


def test_beside_a_favoured_group_the_next_step_names_who_is_furthest_behind():
    site = np.repeat(["a", "b", "c", "d", "e"], 4000)
    table = guessed(site, np.select([site == "a", site == "c"], [0.13, 0.205], 0.185))
    table["hour"] = np.random.default_rng(2).integers(24, size=len(site))
    audit = audit_of(table, analyses=["confounders"], no_subject=True)
    assert audit.tables["answers"]["favoured"].item()
    assert "Improve the model for people with site = c" in str(audit)


def test_the_next_step_is_not_more_people_where_they_would_settle_nothing():
    table = guessed(np.repeat(["a", "b", "c"], [4, 10_000, 10_000]))
    assert "(--reference)" in str(audit_of(table, reference={"site": "a"}))
    negatives_only = table.query("site != 'c' or truth == 0")
    assert "Test site = c on the cases" in str(audit_of(negatives_only))


def test_a_baseline_beside_a_cleared_model_is_named_as_what_is_open():
    table = guessed(np.repeat(["a", "b"], 10_000)).assign(baseline=0.0)
    audit = audit_of(table, predictions=["guess", "baseline"])
    assert answer(audit) == "not_known"
    assert "baseline" in release(audit).answer


@pytest.mark.parametrize(("rate", "expected"), [(0.5, "not_known"), (0.2, "yes")])
def test_groups_too_small_to_judge_are_not_passed_when_they_are_failed_together(rate, expected):
    rng, site, _ = two_sites(40_000)
    site = np.r_[site, [f"village {index}" for index in range(400)]]
    truth = rng.integers(2, size=len(site))
    wrong = rng.random(len(site)) < np.r_[np.full(40_000, 0.2), np.full(400, rate)]
    audit = audit_of({"site": site, "truth": truth, "guess": truth ^ wrong})
    assert answer(audit) == expected
    assert ("small_groups_failed" in [f.code for f in audit.findings]) == (expected != "yes")


def test_a_bound_in_points_holds_for_every_group_of_its_attribute():
    site = np.repeat(["a", "b", "d"], [2000, 2000, 10])
    guess = (np.arange(len(site)) >= 4).astype(int)
    audit = audit_of({"site": site, "truth": 1, "guess": guess})
    [row] = audit.tables["answers"].itertuples()
    # No error in ten trials leaves room for a rate of 1 - 0.05 ** 0.1, which is 26%.
    assert (row.group, row.excess_at_most) == ({"site": "d"}, pytest.approx(0.26, abs=0.01))
