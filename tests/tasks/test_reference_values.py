"""Figures that scikit-learn, or the data's publisher, gives on public tables."""

import pytest

from audit_core import AuditConfig, run_audit

VOICE = ["Jitter*", "Shimmer*", "NHR", "HNR", "RPDE", "DFA", "PPE"]


def rate(audit, metric, **group):
    rates = audit.tables["rates"].itertuples()
    return next(row for row in rates if row.metric == metric and row.group == group)


def test_hillenbrand_vowels_are_hardest_for_girls(real_data):
    config = AuditConfig(
        label="vowel", subject="speaker", groups="type", features=["dur", "f[0-3]"]
    )
    audit = run_audit(real_data / "hillenbrand_1995/h95_data.csv", config)
    assert 0.195 <= rate(audit, "error_rate").estimate <= 0.201
    assert rate(audit, "error_rate", type="m").estimate == pytest.approx(0.15, abs=0.01)
    assert 0.23 <= rate(audit, "error_rate", type="g").estimate <= 0.25


@pytest.mark.parametrize(
    ("who", "error", "between_seeds"),
    [({"subject": "subject#"}, 0.282, 0.03), ({"no_subject": True}, 0.132, 0.01)],
)
def test_parkinsons_error_doubles_when_people_stay_on_one_side(
    real_data, who, error, between_seeds
):
    config = AuditConfig(label="sex", features=VOICE, models="knn", **who)
    audit = run_audit(real_data / "parkinsons_telemonitoring/parkinsons_updrs.data", config)
    assert rate(audit, "error_rate").estimate == pytest.approx(error, abs=between_seeds)


def test_mnist_leave_one_out_counts(real_data):
    config = AuditConfig(label="column_785", models="knn", scale=False, validation="leave-one-out")
    audit = run_audit(real_data / "mnist_5k/mnist_5k.csv.gz", config)
    assert rate(audit, "error_rate").errors == 305
    curve = audit.tables["neighbours"].set_index(["side", "k"])["estimate"]
    assert round(5000 * curve["test", 1]) == 278


def test_compas_gives_the_published_counts(real_data):
    config = AuditConfig(label="two_year_recid", scores="decile_score", threshold=5, groups="race")
    audit = run_audit(real_data / "compas/compas-scores-two-years.csv", config)
    for metric, race, counts in [
        ("false_positive_rate", "African-American", (805, 1795)),
        ("false_positive_rate", "Caucasian", (349, 1488)),
        ("false_negative_rate", "African-American", (532, 1901)),
        ("false_negative_rate", "Caucasian", (461, 966)),
    ]:
        row = rate(audit, metric, race=race)
        assert (row.errors, row.trials) == counts
