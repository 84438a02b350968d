import numpy as np
import pytest

from tests.audits import audit_of, codes, finding, rows_told


def test_duplicated_rows_are_kept_and_told():
    table = {"g": list("abcab") + list("cde"), "x": [0.1, 0.2, 0.3, 0.1, 0.25, 0.3, 0.7, 0.8]}
    audit = audit_of(table, groups="g")
    assert audit.input["rows_used"] == 8
    assert rows_told(audit, "duplicated_rows") == [4, 6]


def test_rows_that_repeat_by_nature_are_no_duplicates():
    generator = np.random.default_rng(0)
    person = generator.integers(0, 300, 6000)
    table = {"who": person, "age": person % 60 + 18, "y": generator.integers(0, 2, 6000), "p": 1}
    for roles in ({"subject": "who"}, {"subject": "who", "groups": "age"}):
        assert "duplicated_rows" not in codes(audit_of(table, label="y", predictions="p", **roles))


def test_a_doubled_file_is_told(real_data):
    path = real_data / "messy/parkinsons_replicated_rows_doubled.csv"
    audit = audit_of(path, subject="ID", label="Status", groups="Gender")
    assert (audit.input["rows_used"], audit.input["people"]) == (480, 80)
    # In the file that was doubled, recordings 2 and 3 of CONT-36 already agree in every measure.
    assert "241 rows" in finding(audit, "duplicated_rows").text


@pytest.mark.parametrize(
    ("values", "rows"),
    [([1.5, -999, 2.5, 9999], [2, 4]), ([300, 999, 700, 650], []), ([-999, -1200, 5, 80], [])],
)
def test_codes_for_missing_are_told_only_far_from_the_other_values(values, rows):
    audit = audit_of({"y": list("abab"), "x": values}, label="y", folds=2)
    assert (rows_told(audit, "missing_code") if "missing_code" in codes(audit) else []) == rows


def test_a_demographic_that_changes_within_a_person_is_told_without_the_id():
    table = {"who": ["ann"] * 3 + list("bcdef"), "sex": ["f", "m", None, *"ffmmm"]}
    audit = audit_of(table, subject="who", groups="sex")
    note = finding(audit, "changing_demographic")
    assert (rows_told(audit, note.code), note.severity) == ([2], "medium")
    assert "ann" not in note.text


@pytest.mark.parametrize("date", ["9-Mar", "Mar-09", "2024-03-09"])
def test_bands_that_became_dates_are_told_with_the_merge(date):
    audit = audit_of({"age": [date, "20-29", "30-39"]}, groups="age")
    assert f"--merge 'age:3-9={date}'" in finding(audit, "bands_as_dates").text


def test_real_dates_are_left_alone():
    assert "bands_as_dates" not in codes(audit_of({"day": ["9-Mar", "10-Mar"]}, groups="day"))
