import math

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.audits import audit_of

TABLE = {
    "who": list("aaabcd"),
    "sex": list("ffffmm"),
    "site": list("xxyxxx"),
    "y": [1, 1, 0, 0, 1, 1],
}


def by_group(table, *columns):
    return {row["group"].label: tuple(row[c] for c in columns) for row in table.to_dict("records")}


def texts(audit):
    return {finding.code: finding.text for finding in audit.findings}


def test_shares_are_of_people_and_a_person_in_two_groups_counts_in_both():
    table = audit_of(TABLE, subject="who", groups=["sex", "site"]).tables["representation"]
    assert list(table) == ["group", "rows", "people", "share", "reference_share"]
    assert by_group(table, "rows", "people", "share") == {
        "everyone": (6, 4, 1),
        "f": (4, 2, 0.5),
        "m": (2, 2, 0.5),
        "x": (5, 4, 1),
        "y": (1, 1, 0.25),
        "f · x": (3, 2, 0.5),
        "f · y": (1, 1, 0.25),
        "m · x": (2, 2, 0.5),
    }


@given(st.lists(st.tuples(*(st.sampled_from(v) for v in ("abcde", "fm", "xyz"))), min_size=1))
def test_counts_equal_pandas(rows):
    frame = pd.DataFrame(rows, columns=["who", "sex", "site"])
    table = audit_of(frame, subject="who", groups=["sex", "site"]).tables["representation"]
    for group, rows, people in table[["group", "rows", "people"]].to_numpy():
        inside = frame[(frame[list(group)] == pd.Series(group, dtype=str)).all(axis=1)]
        assert (rows, people) == (len(inside), inside["who"].nunique())


def test_empty_intersections_are_shown():
    audit = audit_of(TABLE, subject="who", groups=["sex", "site"])
    assert by_group(audit.tables["representation_crossings"], "people")["m · y"] == (0,)
    assert "sex = m, site = y" in texts(audit)["empty_intersections"]


def test_imbalance_and_evenness_leave_out_the_missing():
    audit = audit_of({"g": ["a"] * 30 + ["b"] * 10 + [None] * 2}, groups="g")
    (row,) = audit.tables["representation_balance"].to_dict("records")
    assert row["imbalance_ratio"] == 3
    assert row["evenness"] == pytest.approx(-0.75 * math.log2(0.75) - 0.25 * math.log2(0.25))
    assert "b (10 people)" in texts(audit)["small_groups"]


def test_the_label_within_each_group():
    audit = audit_of(TABLE, task="dataset", subject="who", label="y", groups="sex")
    table = audit.tables["representation_labels"]
    assert by_group(table[table["label"] == "1"], "rows", "people", "share") == {
        "everyone": (4, 3, 4 / 6),
        "f": (2, 1, 0.5),
        "m": (2, 2, 1),
    }


def test_absent_short_and_unmatched_groups_are_told():
    table = {"g": ["a"] * 90 + ["b"] * 10 + ["z"] * 5}
    audit = audit_of(table, groups="g", population={"g": {"a": 50, "b": 30, "c": 20}})
    found = by_group(audit.tables["representation"], "people", "reference_share")
    assert (found["b"], found["c"]) == ((10, 0.3), (0, 0.2))
    assert np.isnan(found["z"][1])
    assert "b (10.0% against 30.0%)" in texts(audit)["under_represented"]
    assert "population: group c." in texts(audit)["absent_groups"]
    assert "'z'" in texts(audit)["unmatched_groups"]


def test_people_on_either_side_of_a_trial_count():
    trials = {"left": list("aaa"), "right": list("abc"), "score": [0.9, 0.1, 0.2]}
    people = pd.DataFrame({"left": list("abc"), "sex": list("ffm")})
    roles = {"subject": "left", "other_subject": "right", "scores": "score", "groups": "sex"}
    table = audit_of(trials, people=people, **roles).tables["representation"]
    assert by_group(table, "rows", "people") == {"everyone": (3, 3), "f": (3, 2), "m": (1, 1)}


def test_who_is_missing_from_ansur(real_data):
    audit = audit_of(
        sorted((real_data / "ansur2").glob("*.csv")),
        subject="subjectid",
        groups=["Gender", "Age"],
        bins={"Age": [40, 60]},
        population={"Gender": "uniform"},
    )
    found = by_group(audit.tables["representation"], "people")
    assert (found["Male"], found["Female"], found["60+"]) == ((4082,), (1986,), (0,))
    assert "Female" in texts(audit)["under_represented"]
    assert audit.tables["representation_population"]["shortfall"].max() == 1048
    assert "Age = 60+" in texts(audit)["empty_bands"]


def test_who_is_missing_from_fairface(real_data):
    path = real_data / "fairface/fairface_label_train.csv"
    found = texts(audit_of(path, groups=["race", "gender", "age"], population={"race": "us-2020"}))
    assert "Pacific Islander" in found["absent_groups"]
    assert "more than 70" in found["imbalance"]
    assert "race = Middle Eastern, gender = Female" in found["thin_intersections"]
