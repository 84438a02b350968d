import re

import numpy as np
import pandas as pd
import pytest

from audit_core import AuditConfig, run_audit


def audit_case(cases, name, *groups, **settings):
    config = AuditConfig(
        subject="id", label="truth", predictions=["guess"], groups=list(groups), **settings
    )
    return run_audit(cases / f"{name}.csv", config)


def row_of(audit, table, metric, group):
    rows = audit.tables[table]
    return rows[(rows["metric"] == metric) & (rows["group"] == group)].iloc[0]


def counts(audit, group):
    return row_of(audit, "rates", "error_rate", group)[["errors", "trials"]].tolist()


def test_a_rate_with_no_trials_is_undefined_and_gets_no_verdict(cases):
    audit = audit_case(cases, "no_positives", "site")
    assert np.isnan(row_of(audit, "rates", "false_negative_rate", {"site": "b"})["estimate"])
    assert row_of(audit, "rates", "false_negative_rate", {"site": "a"})["estimate"] == 0.5
    gaps = audit.tables["gaps"]
    assert gaps[gaps["metric"] == "false_negative_rate"]["group"].tolist() == [{"site": "a"}]


def test_three_people_without_errors_prove_little(cases):
    audit = audit_case(cases, "three_people", "site")
    row = row_of(audit, "rates", "error_rate", {"site": "a"})
    assert (row["errors"], row["trials"], row["low"]) == (0, 3, 0)
    assert row["high"] == pytest.approx(0.7076, abs=5e-5)
    assert row_of(audit, "gaps", "error_rate", {"site": "a"})["verdict"] == "inconclusive"


def test_spellings_merge_and_a_finding_says_so(cases):
    audit = audit_case(cases, "word_labels", "sex")
    rates = audit.tables["rates"].query("metric == 'error_rate'").iloc[1:]
    found = {row.group["sex"].lower(): (row.errors, row.trials) for row in rates.itertuples()}
    assert found == {"female": (1, 3), "male": (1, 2), "(missing)": (0, 1)}
    assert audit.config["positive"].lower() == "yes"
    assert any("FEMALE" in finding.text for finding in audit.findings)


def test_na_is_a_group_and_ids_stay_text(cases):
    audit = audit_case(cases, "na_and_zeros", "region")
    assert audit.input["people"] == 5
    assert [counts(audit, {"region": r}) for r in ("NA", "None", "EU")] == [[1, 2], [0, 1], [1, 2]]


def test_underscores_do_not_join_two_intersections(cases):
    audit = audit_case(cases, "underscores", "x", "y")
    assert counts(audit, {"x": "a_b", "y": "c"}) == [0, 2]
    assert counts(audit, {"x": "a", "y": "b_c"}) == [2, 2]


def test_one_failing_person_is_no_gap_and_the_finding_says_so(cases):
    audit = audit_case(cases, "one_person_fails", "site")
    assert [counts(audit, {"site": site}) for site in "ab"] == [[30, 180], [0, 180]]
    assert set(audit.tables["gaps"]["verdict"]) == {"inconclusive"}
    assert any("come from one person" in finding.text for finding in audit.findings)


@pytest.fixture(scope="module")
def two_models():
    """Model `old` fails 30% of f and 10% of m; `new` fails the same 10% of both."""
    place = np.arange(2000) // 2 % 100
    frame = pd.DataFrame({"sex": np.repeat(["f", "m"], 1000), "truth": np.arange(2000) % 2})
    frame["old"] = frame["truth"] ^ (place < np.where(frame["sex"] == "f", 30, 10))
    frame["new"] = frame["truth"] ^ (place < 10)
    config = AuditConfig(label="truth", predictions=["old", "new"], groups=["sex"])
    return run_audit(frame, config)


def test_a_proved_difference_is_never_put_down_to_chance():
    wrong = np.r_[np.arange(5000) < 1200, np.arange(5000) < 1000]
    truth = np.arange(10_000) % 2
    frame = pd.DataFrame({"y": truth, "p": truth ^ wrong, "site": np.repeat(["a", "b"], 5000)})
    audit = run_audit(frame, AuditConfig(label="y", predictions="p", groups="site"))
    text = next(f["text"] for f in audit.to_dict()["findings"] if f["code"] == "inconclusive")
    assert "24.0% against 20.0%" in text and "a real difference" in text


def test_an_undefined_interval_is_left_out_of_the_overall_finding():
    frame = pd.DataFrame({"id": "one", "sharpness": [5, 7]})
    findings = run_audit(frame, AuditConfig(subject="id", qualities="sharpness")).findings
    [overall] = [finding.text for finding in findings if finding.code == "overall"]
    assert re.findall(r"\d+|\bnan|\binf|\(", overall) == ["1", "6"]


def test_findings_lead_with_the_worse_off(two_models):
    top = two_models.findings[0]
    assert (top.code, top.severity, top.section) == ("gap", "high", "gaps")
    assert top.text.startswith("old: group f (sex)")
    assert re.search(r"3\.0 times\D+ m, 30\.0%\D+10\.0%", top.text)


def test_models_are_compared_in_pairs_overall_and_by_group(two_models):
    pairs = two_models.tables["model_pairs"].query("metric == 'error_rate'")
    assert pairs["difference"].tolist() == pytest.approx([0.1, 0.2, 0])
    assert pairs["better"].fillna("neither").tolist() == ["new", "new", "neither"]
    assert two_models.tables["model_tradeoff"]["worst"].tolist() == pytest.approx([0.3, 0.1])


def test_confusion_matrices_are_by_group(two_models):
    cells = two_models.tables["confusion"]
    own = cells[(cells["model"] == "old") & (cells["group"] == {"sex": "f"})]
    assert own["rows"].tolist() == [350, 150, 150, 350]


def test_bayes_finds_the_gap_and_clears_the_equal_model(two_models):
    audit = two_models.with_analyses(["bayes"])
    differences = audit.tables["bayes_differences"].query("metric == 'error_rate'")
    old, new = differences.to_dict("records")
    assert old["group"] == {"sex": "f"}
    assert old["p_worse"] > 0.999
    assert old["low"] < 0.2 < old["high"]
    assert new["p_worse"] == pytest.approx(0.5, abs=0.05)
    assert new["p_within_tolerance"] > 0.85


def test_bayes_pools_a_small_group_and_follows_its_prior():
    sizes, errors = [500, 500, 500, 6], [50, 50, 50, 3]
    wrong = np.concatenate([np.arange(n) < e for n, e in zip(sizes, errors, strict=True)])
    frame = pd.DataFrame({"site": np.repeat(list("abcd"), sizes), "truth": np.arange(1506) % 2})
    frame["guess"] = frame["truth"] ^ wrong
    audit = run_audit(frame, AuditConfig(label="truth", predictions=["guess"], groups=["site"]))

    def small_group(**prior):
        return row_of(audit.with_analyses(["bayes"], **prior), "bayes", "error_rate", {"site": "d"})

    assert 0.1 < small_group()["estimate"] < 0.3
    assert small_group(prior_spread=0.001)["estimate"] == pytest.approx(0.1, abs=0.01)


def test_an_unseen_costly_error_still_widens_the_cost_interval():
    frame = pd.DataFrame({"truth": [0, 1] * 50, "guess": [0, 0] + [0, 1] * 49})
    audit = run_audit(frame, AuditConfig(label="truth", predictions="guess", costs="high-security"))
    row = row_of(audit, "rates", "expected_cost", {})
    assert row["estimate"] == pytest.approx(0.01)
    assert row["high"] == pytest.approx(1000 * 0.5 * (1 - 0.025 ** (1 / 50)), rel=0.01)


def test_roc_calibration_and_threshold_curve_follow_the_scores():
    # Scores of 0.2 and 0.8 that are right 20% and 80% of the time.
    frame = pd.DataFrame({"p": np.repeat([0.2, 0.8], 50), "truth": [1] * 10 + [0] * 50 + [1] * 40})
    audit = run_audit(frame, AuditConfig(label="truth", scores=["p"]))
    calibration = audit.tables["calibration"]
    assert calibration[["claimed", "observed"]].to_numpy() == pytest.approx(
        np.array([[0.2, 0.2], [0.8, 0.8]])
    )
    point = audit.tables["roc"].query("operating").iloc[0]
    assert (point["false_positive_rate"], point["true_positive_rate"]) == pytest.approx((0.2, 0.8))
    curve = audit.tables["threshold_curve"].query("threshold == 0.2")
    assert curve["estimate"].tolist() == [1, 0]  # a score on the threshold is accepted


@pytest.mark.parametrize(
    ("errors_in_100", "codes"),
    [((30, 30, 10, 10), ["gap"]), ((50, 10, 10, 10), ["gap", "gap", "intersection_gap"])],
)
def test_a_gap_is_told_once_and_an_intersection_only_when_it_adds_to_it(errors_in_100, codes):
    cell = np.arange(4000) // 1000
    frame = pd.DataFrame({"sex": cell // 2, "site": cell % 2, "truth": np.arange(4000) % 2})
    frame["guess"] = frame["truth"] ^ (np.arange(4000) // 2 % 100 < np.array(errors_in_100)[cell])
    audit = run_audit(
        frame, AuditConfig(label="truth", predictions="guess", groups=["sex", "site"])
    )
    assert [finding.code for finding in audit.findings if finding.severity == "high"] == codes


@pytest.mark.parametrize(
    ("sites", "said"), [(4, [False, False]), (5, [False, True]), (9, [True, True])]
)
def test_bayes_speaks_of_its_limit_on_curves_only_where_it_leaves_some_out(sites, said):
    """Four groups make six pairs, and five make ten."""
    rows = np.arange(40 * sites)
    frame = pd.DataFrame(
        {"site": rows // 40, "truth": rows % 2, "guess": rows % 2 ^ (rows % 5 == 0)}
    )
    config = AuditConfig(label="truth", predictions="guess", groups="site", analyses="bayes")
    (section,) = [each for each in run_audit(frame, config).sections if each.name == "bayes"]
    charts = [block for block in section.evidence.blocks if block.block == "chart"]
    assert ["At most 8" in chart.caption for chart in charts] == said


def test_the_brier_score_of_a_tiny_group_has_an_upper_limit_of_one():
    frame = pd.DataFrame({"site": ["a"] * 100 + ["b", "b", "c"], "truth": np.arange(103) % 2})
    frame["p"] = [0.2, 0.7] * 50 + [0.1, 0.3, 0.5]
    audit = run_audit(frame, AuditConfig(label="truth", scores="p", groups="site"))
    many, two, one = (row_of(audit, "rates", "brier", {"site": site}) for site in "abc")
    assert (two["estimate"], two["high"]) == (pytest.approx((0.1**2 + 0.7**2) / 2), 1)
    assert many["high"] < 0.1
    assert np.isnan(one["low"]) and np.isnan(one["high"])
