import numpy as np
import pytest
from scipy.stats import norm
from sklearn.metrics import roc_auc_score

from audit_core.analyses.causes import proxies
from tests.analyses.causes.builders import (
    FEATURES,
    alarms,
    captures,
    evidence_of,
    most_false_alarms,
    simulated,
)


def with_signatures(table, size, seed=0):
    person = table.groupby("id").ngroup()
    signature = np.random.default_rng([seed, 4]).normal(size=(person.max() + 1, len(FEATURES)))
    table[FEATURES] += size * signature[person]
    return table


def test_a_feature_that_carries_sex_is_named_with_the_auc_that_theory_gives():
    table = captures(0, people=600)
    table["x4"] += 1.5 * (table.sex == "f")
    evidence = evidence_of("proxies", table, label=None)
    assert "Most telling: x4." in alarms(evidence)["proxy"]
    (found,) = evidence.tables["proxies"].itertuples()
    assert found.low < norm.cdf(1.5 / np.sqrt(2)) < found.high
    (carrier,) = evidence.tables["proxies_features"].itertuples()
    assert carrier.estimate == pytest.approx(roc_auc_score(table.sex == "f", table.x4))


def test_one_proxy_among_many_features_is_not_lost_to_the_projection():
    table = captures(0, people=300, each=1)
    values = np.random.default_rng(1).normal(size=(300, 700))
    values[:, 123] += 2 * (table.sex == "f")
    evidence = evidence_of("proxies", table.drop(columns=FEATURES), label=None, embeddings=values)
    assert len(evidence.tables["proxies_features"]) == 1 and "proxy" in alarms(evidence)


def test_features_that_know_the_person_but_not_the_group_are_seldom_called_proxies():
    # Row by row, each person's signature would give their sex away.
    runs, called = 40, 0
    for seed in range(runs):
        table = with_signatures(captures(seed, people=40, each=10), 3, seed)
        (evidence,) = simulated(["proxies"], table, label=None, groups=["sex", "site"], seed=seed)
        called += evidence.tables["proxies"].revealed.any()
    assert called <= most_false_alarms(runs)


def test_signatures_re_identify_people():
    evidence = evidence_of(
        "proxies", with_signatures(captures(0, people=50), 30), label=None, features=FEATURES
    )
    everyone = evidence.tables["proxies_identity"].iloc[0]
    assert everyone.estimate == 1 and everyone.chance == pytest.approx(4 / 249)
    assert "reidentifiable" in alarms(evidence)


def test_equal_rows_do_not_re_identify_by_their_order_in_the_file():
    table = captures(0)
    table[FEATURES] = (table[FEATURES] > 1).astype(int)
    assert not alarms(evidence_of("proxies", table, label=None))


def test_a_gap_in_a_crossing_alone_is_not_called_a_gap_of_its_columns(monkeypatch):
    table = captures(0)
    table["x5"] += 4 * (table.sex == "f")
    for columns, severity in ((2, "low"), (1, "medium")):
        monkeypatch.setattr(proxies, "makes_gap", lambda gap, n=columns: len(gap["group"]) == n)
        findings = evidence_of("proxies", table, groups=["sex", "site"]).findings
        assert next(each for each in findings if each.code == "proxy").severity == severity
