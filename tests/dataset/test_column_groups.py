import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from audit_core import AuditError
from tests.audits import audit_of, by_group, finding, rows_told
from tests.dataset.assembled import assemble, groups_of


def test_a_band_includes_its_lower_edge():
    data = assemble({"age": [39.9, 40, 59, 60, None], "x": 1}, groups="age", bins={"age": [60, 40]})
    assert groups_of(data) == ["<40", "40 to <60", "40 to <60", "60+", "(missing)"]


def test_numbers_are_banded_past_ten_distinct_values():
    assert len(by_group(audit_of({"age": range(10)}, groups="age"), "age")) == 10
    assert len(by_group(audit_of({"age": range(11)}, groups="age"), "age")) == 4
    assert len(by_group(audit_of({"age": range(11)}, groups="age", bins={"age": []}), "age")) == 11


def test_default_edges_are_round_and_follow_people_not_rows():
    ages = [*range(1, 81), *[80] * 500]
    audit = audit_of({"who": ages, "age": ages}, subject="who", groups="age")
    assert audit.config["bins"] == {"age": [20, 40, 60]}


@given(st.sets(st.floats(-1e6, 1e6).map(lambda x: round(x, 3)), min_size=11, max_size=60))
def test_default_bands_keep_the_order_and_part_the_people(values):
    (attribute,) = assemble({"x": sorted(values)}, groups="x").attributes
    known = np.array([attribute.values[code] != "(missing)" for code in attribute.codes])
    assert np.all(np.diff(attribute.codes[known]) >= 0)
    assert np.bincount(attribute.codes).max() <= 0.6 * len(values)


def test_a_code_for_missing_is_in_no_band():
    audit = audit_of({"age": [-999, *range(20, 60)]}, groups="age")
    assert by_group(audit, "age")["(missing)"] == 1
    assert rows_told(audit, "missing_code") == [1]


@pytest.mark.parametrize(
    "ordered",
    [
        ["0-2", "3-9", "10-19", "more than 70"],
        ["Less than 25", "25 - 45", "Greater than 45"],
        ["site 2", "Site 3", "site 10", "(missing)"],
        ["-2", "-1", "0.5", "10"],
    ],
)
def test_groups_come_in_natural_order(ordered):
    assert list(by_group(audit_of({"g": ordered[::-1]}, groups="g"), "g")) == ordered


def test_spellings_merge_and_are_listed(cases):
    audit = audit_of(cases / "word_labels.csv", subject="id", groups="sex")
    assert [value.casefold() for value in by_group(audit, "sex")] == ["female", "male", "(missing)"]
    assert "FEMALE" in finding(audit, "merged_spellings").text


def test_merge_joins_and_renames():
    merge = {"sex": {"Female": ["f"], "male": [0], "unknown": ["(missing)"]}}
    data = assemble({"sex": ["F", "female", "0", None], "x": 1}, groups="sex", merge=merge)
    assert groups_of(data) == ["Female", "Female", "male", "unknown"]


@pytest.mark.parametrize(
    ("merge", "words"), [({"x": ["q"]}, "'q'.*'a', 'b'"), ({"x": "a", "y": "a"}, "both")]
)
def test_a_wrong_merge_is_refused(merge, words):
    with pytest.raises(AuditError, match=words):
        audit_of({"g": ["a", "b"]}, groups="g", merge={"g": merge})


def test_among_codes_a_stray_is_missing_and_a_common_word_is_a_group():
    audit = audit_of({"race": ["1", "2"] * 20 + ["other"] * 5 + ["1.9.", "NA"]}, groups="race")
    assert list(by_group(audit, "race")) == ["1", "2", "other", "(missing)"]
    assert rows_told(audit, "unreadable_cells") == [46]


def test_the_reference_takes_the_table_s_spelling():
    audit = audit_of({"Sex": ["Male", "Female"]}, groups="sex", reference={"SEX": " male"})
    assert audit.config["reference"] == {"Sex": "Male"}


def test_too_many_groups_are_refused():
    with pytest.raises(AuditError, match="'g' has 501 different"):
        audit_of({"g": [f"g{n}" for n in range(501)]}, groups="g")


def test_ages_cut_off_at_either_end_join_the_end_bands():
    ages = [*map(str, range(20, 60)), "90+", ">89", "<18", "<40", "50+"]
    audit = audit_of({"age": ages}, groups="age", bins={"age": [40, 60]})
    assert by_group(audit, "age") == {"<40": 20 + 2, "40 to <60": 20, "60+": 2, "(missing)": 1}
    assert rows_told(audit, "unreadable_cells") == [45]
    assert "from 18 to 90" in finding(audit, "bands").text


def test_a_rare_open_class_among_numbers_is_a_group():
    audit = audit_of({"children": [*"0123" * 5, "4+"]}, groups="children")
    assert by_group(audit, "children")["4+"] == 1
