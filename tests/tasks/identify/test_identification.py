import re
from unittest.mock import patch

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from audit_core import AuditConfig, AuditError, run_audit
from audit_core.tasks.identify import search
from tests.audits import row_of, tally
from tests.tasks.identify.galleries import brute_force, findings_of, identified, line_table
from tests.tasks.matching.builders import embedding_table, faces, without_copies

METRICS = st.sampled_from(["cosine", "euclidean", "manhattan"])


def evaluation_of(person, features, **fields):
    """Each search's own rank and scores, which no output shows."""
    with patch.multiple(search, BLOCK_SCORES=1, _FEWEST_PROBES=7):
        audit = identified(embedding_table(person, features), features=["e*"], **fields)
    return audit.study.explained


def uses(audit):
    return dict(audit.tables["searches_rows"].to_numpy())


def test_a_hand_worked_gallery():
    audit = identified(line_table(), metric="euclidean", threshold=5, groups=["site"])
    assert tally(audit, "rank1_error") == (2, 4)
    assert tally(audit, "rank1_error", site="a") == (1, 3)
    assert tally(audit, "fnir") == (1, 4)  # a distance of 5 is accepted
    assert tally(audit, "fpir") == (2, 4)
    assert audit.study.evaluations[0].headline.row.tolist() == [4, 5, 6, 7]
    assert audit.tables["thresholds"]["threshold"].tolist() == [5]
    assert re.search(r"\b1 had\D+row 4\b", findings_of(audit)["gallery_only"].text)


@given(st.integers(0, 10_000), METRICS, st.sampled_from([2, 3, 500]), st.sampled_from([0.01, 0.3]))
def test_blocks_equal_brute_force_with_ties(seed, metric, levels, target):
    random = np.random.default_rng(seed)
    person = random.integers(0, 25, 70)
    # Drawn from a small pool, so that ties occur among many levels too.
    features = random.integers(1, levels + 1, (40, 4))[random.integers(0, 40, 70)]
    person = without_copies(person, features)
    probes, _, mate, strangers = brute_force(person, features, metric)
    best = strangers.max(axis=1)
    observed = np.unique(np.r_[mate, best, np.nextafter(max(*mate, *best), np.inf)])
    threshold = min(t for t in observed if np.mean(best >= t) <= target)

    found = evaluation_of(person, features, metric=metric, target_fpir=target)
    searches = found.detail.searches
    assert found.headline.row.tolist() == probes.tolist()
    assert searches.rivals.tolist() == (strangers >= mate[:, None]).sum(axis=1).tolist()
    assert searches.stranger_score.tolist() == best.tolist()
    assert found.detail.threshold == threshold
    assert found.trials["fnir"].outcome.tolist() == (mate < threshold).tolist()
    assert found.trials["fpir"].outcome.tolist() == (best >= threshold).tolist()
    counts = np.zeros(len(probes), dtype=int)
    for places, reached in searches.strangers_above(float(best[0]), lambda *_: None):
        counts[places] = reached.sum(axis=1)
    assert counts.tolist() == (strangers >= best[0]).sum(axis=1).tolist()


@pytest.mark.parametrize("metric", ["cosine", "euclidean"])
def test_differences_below_single_precision_keep_their_order(metric):
    random = np.random.default_rng(1)
    person = np.tile(np.arange(60), 3)
    features = random.normal(size=(180, 12))
    features[:60] = np.repeat(features[:6], 10, axis=0) + 1e-8 * random.normal(size=(60, 12))
    _, _, mate, strangers = brute_force(person, features, metric)
    searches = evaluation_of(person, features, metric=metric).detail.searches
    assert searches.rivals.tolist() == (strangers >= mate[:, None]).sum(axis=1).tolist()
    assert searches.enrolment.gallery[searches.stranger].tolist() == strangers.argmax(1).tolist()


def test_the_template_is_the_mean_of_the_first_rows():
    places = [[0], [4], [10], [3], [30], [12], [11]]
    found = evaluation_of([0, 0, 1, 0, 2, 1, 1], places, metric="manhattan", enrol=2)
    searches = found.detail.searches  # templates at 2, 11 and 30
    assert found.headline.row.tolist() == [3, 6]
    assert searches.mate_score.tolist() == [-1, 0]
    assert searches.stranger_score.tolist() == [-8, -9]


def test_probes_from_an_enrolled_sitting_are_left_out_and_counted():
    table = line_table().assign(day=["x", "x", "x", "x", "y", "x", None, "y"])
    audit = identified(table, metric="euclidean", session="day")
    assert tally(audit, "rank1_error") == (1, 3)
    assert uses(audit) == {"enrolled": 4, "searched for": 3, "same sitting as an enrolled row": 1}
    assert findings_of(audit)["same_session_probes"].text.startswith("1 capture from")


def test_a_failed_capture_is_not_enrolled():
    features = [[0, 0], [1, 0], [0, 1], [3, 1], [1, 3]]
    audit = identified(embedding_table([0, 0, 1, 0, 1], features), enrol=1)
    assert tally(audit, "rank1_error") == (0, 2)
    assert tally(audit, "failure_to_acquire") == (1, 5)
    assert uses(audit) == {"enrolled": 2, "searched for": 2, "could not be compared": 1}


def test_scaling_stops_one_wide_feature_from_deciding():
    table = faces(40, 4, noise=(0.3, 0.3))
    table["e0"] = np.random.default_rng(0).normal(0, 1000, len(table))
    plain, scaled = (identified(table, metric="euclidean", scale=scale) for scale in (False, True))
    assert "--scale" in findings_of(plain)["near_chance"].text
    assert "near_chance" not in findings_of(scaled)
    assert tally(scaled, "rank1_error")[0] < 6


def test_the_default_threshold_allows_one_false_identification_in_a_hundred():
    assert tally(identified(faces(100, 4)), "fpir") == (3, 300)
    assert "too_few_searches" in findings_of(identified(faces(20, 4)))


@pytest.mark.parametrize(("accept", "reject", "expected"), [(1, 1, 2), (1, 1000, 17)])
def test_the_threshold_of_least_cost(accept, reject, expected):
    costs = {"false_accept_cost": accept, "false_reject_cost": reject, "least_cost": True}
    audit = identified(line_table(), metric="euclidean", **costs)
    assert audit.tables["thresholds"]["threshold"].tolist() == [expected]


@pytest.mark.parametrize("metric", ["cosine", "manhattan"])
def test_the_curve_and_a_moved_threshold_agree_with_a_fresh_audit(metric):
    table, fields = faces(60, 4), {"metric": metric, "groups": ["site"]}
    audit = identified(table, **fields)
    curve = audit.tables["threshold_curve"]
    assert curve["operating"].sum() == 2 * 3
    threshold = curve["threshold"].iloc[40]
    moved, fresh = audit.at_threshold(threshold), identified(table, threshold=threshold, **fields)
    assert moved.study.evaluations[0].detail.searches is audit.study.evaluations[0].detail.searches
    pd.testing.assert_frame_equal(moved.tables["rates"], fresh.tables["rates"])
    for name in ("fnir", "fpir"):
        where = {"metric": name, "group": {"site": "b"}}
        point = row_of(audit, "threshold_curve", threshold=threshold, **where)
        rate = row_of(fresh, "rates", **where)
        assert (point["errors"], point["high"]) == pytest.approx((rate["errors"], rate["high"]))


@pytest.mark.parametrize(
    ("table", "fields", "message"),
    [
        (line_table(), {"target_fmr": 0.001}, "--target-fpir"),
        (line_table(), {"enrol": 3}, "--enrol 2 or less"),
        (line_table().assign(day="x"), {"session": "day"}, "Check --session"),
        (line_table()[:4], {}, "nobody has two captures"),
        (line_table().assign(id="p0"), {}, "at least two people"),
        (embedding_table([0, 0, 0, 1], [[1, 2], [-1, -2], [3, 1], [1, 5]]), {"enrol": 2}, "zero"),
    ],
)
def test_refusals_name_the_way_out(table, fields, message):
    metric = "cosine" if "e1" in table else "euclidean"
    with pytest.raises(AuditError, match=message):
        identified(table, metric=metric, **fields)


def test_the_keystroke_workbook_is_identified_from_its_label(real_data):
    from sklearn.metrics import pairwise_distances_argmin
    from sklearn.preprocessing import scale

    config = AuditConfig(subject="Subject", label="Subject", metric="manhattan", scale=True)
    audit = run_audit(real_data / "meu_keystroke" / "MEU-Mobile KSD 2016.xlsx", config)
    assert audit.config["task"] == "identify"
    dataset = audit.study.dataset
    features, person = scale(dataset.features), dataset.person
    first = np.unique(person, return_index=True)[1]
    nearest = pairwise_distances_argmin(features, features[first], metric="manhattan")
    assert tally(audit, "rank1_error") == (np.sum(person[first][nearest] != person), 2856 - 56)
