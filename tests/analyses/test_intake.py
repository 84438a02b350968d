import numpy as np
import pandas as pd

from tests.audits import audit_of


def test_rows_people_and_the_task_are_told():
    table = {"who": ["a", "a", "b", None, "c"], "y": [1, 0, 1, 1, None], "guess": 1}
    audit = audit_of(table, subject="who", label="y", predictions="guess")
    assert all(
        fact in audit.sections[0].evidence.answer
        for fact in ("3 of 5 rows", "2 people", "predictions")
    )
    assert audit.tables["intake"].to_numpy().tolist() == [
        ["used", 3],
        ["excluded: no subject", 1],
        ["excluded: no label", 1],
    ]
    assert audit.tables["intake_rows_per_person"].to_numpy().tolist() == [["1", 1], ["2", 1]]


def test_many_row_counts_are_banded_without_losing_a_person():
    person = np.repeat(np.arange(60), np.arange(1, 61))
    table = audit_of({"who": person, "g": "a"}, subject="who", groups="g").tables
    assert len(table["intake_rows_per_person"]) <= 12
    assert table["intake_rows_per_person"]["people"].sum() == 60


def test_missing_values_are_counted_by_group():
    values = np.random.default_rng(0).normal(size=20)
    values[:4] = np.nan
    table = {"sex": ["f"] * 10 + ["m"] * 10, "y": [0, 1] * 10, "x": values}
    audit = audit_of(table, label="y", groups="sex")
    assert audit.tables["intake_missing"]["share"].tolist() == [0.2, 0.4, 0]
    (finding,) = [f for f in audit.findings if f.code == "missing_values"]
    assert "sex = f: 40.0% of rows" in finding.text


def test_unlisted_subjects_are_named_in_a_private_column_only():
    people = pd.DataFrame({"who": ["listed"], "sex": ["f"]})
    table = {"who": ["listed", "stranger", "stranger"], "take": [1, 1, 2]}
    audit = audit_of(table, subject="who", people=people, groups="sex")
    assert audit.tables["intake_unlisted"].to_numpy().tolist() == [["stranger", 2, 2]]
    assert list(audit.shared_tables["intake_unlisted"]) == ["first_row", "rows"]
    assert "unlisted_people" in [finding.code for finding in audit.findings]
    assert not any("stranger" in finding.text for finding in audit.findings)


def test_a_named_give_away_makes_the_results_untrustworthy():
    audit = audit_of({"y": [0, 1] * 20, "copy": [0, 1] * 20}, label="y", features="copy")
    assert [f.severity for f in audit.findings if f.code == "give_away_features"] == ["high"]
