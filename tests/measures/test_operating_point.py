import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import PredefinedSplit, cross_val_predict

from audit_core import AuditConfig, run_audit
from audit_core.measures.operating_point import choose_threshold
from audit_core.tasks.learners import cross_validation
from tests.audits import rate
from tests.tasks.tables import ROLES, frame_of, signal, trained

SCORE = np.array([0.1, 0.2, 0.4, 0.4, 0.6, 0.9])
LABEL = np.array([0, 0, 0, 1, 0, 1])


def rates(table, **settings):
    overall = trained(*table, **settings).tables["rates"]
    return overall.set_index("metric")["estimate"]


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({"target_fmr": 0.5}, 0.4),
        ({"target_fmr": 0.49}, 0.6),
        ({"target_fmr": 0.01}, 0.9),
        ({"false_reject_cost": 3}, 0.4),
        ({"false_accept_cost": 3}, 0.9),
    ],
)
def test_the_threshold_is_the_one_found_by_hand(settings, expected):
    assert choose_threshold(SCORE, LABEL, AuditConfig(**settings)) == expected


def test_the_natural_threshold_stands_until_another_is_clearly_cheaper():
    config = AuditConfig(false_reject_cost=3)
    assert choose_threshold(SCORE, LABEL, config, natural=0.7) == 0.7
    assert choose_threshold(np.tile(SCORE, 100), np.tile(LABEL, 100), config, natural=0.7) == 0.4


@pytest.mark.parametrize("model", ["linear", "knn", "svm", "pocket"])
def test_costs_move_the_errors_to_the_cheap_side(model):
    table = signal(600)
    plain, strict, lenient = (
        rates(table, models=model, costs=costs) for costs in (None, "high-security", "retail")
    )
    assert strict["false_positive_rate"] < plain["false_positive_rate"] / 4
    assert lenient["false_negative_rate"] < plain["false_negative_rate"] / 2


def test_costs_count_once_and_the_score_stays_a_probability():
    features, label, person = signal(3000)
    audit = trained(features, label, person, false_accept_cost=9, scale=False)
    lines = audit.predictions()
    ours = lines["prediction"].to_numpy(int)
    weighted = LogisticRegression(class_weight={0: 1.8, 1: 0.2}, max_iter=1000)
    theirs = cross_val_predict(
        weighted, features, label, cv=PredefinedSplit(lines["fold"]), method="predict_proba"
    )
    assert (ours != theirs.argmax(axis=1)).mean() < 0.01
    assert audit.tables["thresholds"]["threshold"].tolist() == [0.9]
    odds = 9 * theirs[:, 1] / theirs[:, 0]
    np.testing.assert_allclose(lines["score"], odds / (1 + odds), atol=0.01)
    false_accepts, false_rejects = (ours > label).sum(), (ours < label).sum()
    cost = rate(audit, "expected_cost").estimate
    assert cost == pytest.approx((9 * false_accepts + false_rejects) / 3000)


def test_a_target_rate_holds_on_new_people_for_a_model_that_memorises():
    found = rates(signal(1500), models="knn", neighbours=15, target_fmr=0.1)
    assert 0.04 < found["false_positive_rate"] < 0.13


def test_a_given_threshold_wins_over_the_costs():
    audit = trained(*signal(), costs="retail", threshold=0.7)
    lines = audit.predictions()
    assert audit.tables["thresholds"]["threshold"].tolist() == [0.7]
    assert ((lines["prediction"] == "1") == (lines["score"] >= 0.7)).all()


def test_a_moved_threshold_refits_nothing_and_its_configuration_repeats_it(monkeypatch):
    frame = frame_of(*signal())
    audit = run_audit(frame, AuditConfig(**ROLES, positive=1, costs="retail"))
    with monkeypatch.context() as patch:
        patch.delattr(cross_validation, "fit_model")
        moved = audit.at_threshold(0.8, false_accept_cost=4, false_reject_cost=1)
    again = run_audit(frame, AuditConfig(**moved.config))
    pd.testing.assert_frame_equal(moved.tables["rates"], again.tables["rates"])
    assert moved.to_dict()["tables"] == again.to_dict()["tables"]


@pytest.mark.parametrize(("model", "told"), [("linear", True), ("knn", False)])
def test_a_kept_training_weight_is_told_and_new_costs_reset_it(model, told):
    config = AuditConfig(**ROLES, positive=1, costs="retail", models=model)
    moved = run_audit(frame_of(*signal()), config).at_threshold(0.8, false_accept_cost=40)
    assert ("training_weight" in {f["code"] for f in moved.to_dict()["findings"]}) == told
    assert AuditConfig(**moved.config).replace(costs="high-security").negative_weight == 1000
