import numpy as np
import pandas as pd
import pytest

from audit_core import AuditConfig, run_audit
from tests.audits import audit_of, by_group
from tests.dataset.assembled import assemble, groups_of

AGES = list(range(18, 71))


def has_code(data):
    return any(note.code == "missing_code" for note in data.intake.notes)


def feature(values):
    return assemble({"y": np.arange(len(values)) % 2, "x": values}, label="y", features="x")


def test_a_coded_label_is_excluded_and_makes_no_gap():
    generator = np.random.default_rng(0)
    age = generator.uniform(18, 70, 6000)
    table = pd.DataFrame({"site": np.repeat(["a", "b"], 3000), "truth": age})
    table["guess"] = age + generator.normal(0, 4, 6000)
    table.loc[5940:, "truth"] = -999
    audit = run_audit(table, AuditConfig(label="truth", predictions="guess", groups="site"))
    assert audit.input["excluded"] == [{"reason": "no label", "rows": 60}]
    assert "missing_code" in {finding.code for finding in audit.findings}
    assert "gap" not in set(audit.tables["gaps"]["verdict"])


@pytest.mark.parametrize(
    ("real", "codes"),
    [
        (AGES, [-999]),
        (AGES, [-9999, -999, -99, 999, 9999, 999.9]),
        (AGES, [3.4e38, -3.4028235e38, 9.96921e36, 1.7976931348623157e308]),
        (AGES, [-1, -1, -1, -999]),
        ([-2.5, 0.1, 1.5], [-999]),
        ([1, 2, 2, 1], [99] * 3),
        ([1, 2, 2, 1], [-9] * 3),
        (list(range(1000, 8000, 100)), [9999] * 3),
        ([*range(-2000, 2000, 7), -999, 999], [99999]),
    ],
)
def test_codes_in_a_feature_are_missing_values(real, codes):
    data = feature([*real, *codes])
    np.testing.assert_array_equal(data.features[:, 0], [*real, *[np.nan] * len(codes)])
    assert has_code(data)


@pytest.mark.parametrize(
    "real",
    [
        [*range(-2000, 12000, 50), -999, -999, -999, 9999],
        [*range(1000)] * 3,
        [990, 991, 993, 999, 999, 999],
        [*AGES, 99, 99, 99],
        [-1, 0, 1] * 3,
        [-1, 1] * 3,
        [*range(-1, 30)] * 3,
        [*range(-9, 10)] * 3,
        [0, 999] * 3,
        [0, 0, 3, 99],
        [10.0**power for power in range(21)],
    ],
)
def test_real_values_stay(real):
    data = feature(real)
    assert data.features[:, 0].tolist() == real
    assert not has_code(data)


def test_a_code_in_a_list_is_a_missing_value():
    data = feature(["[0.5, 1]", "[3.4e38, 2]", "[0.1, -999]", "[1, 1]"])
    assert np.argwhere(np.isnan(data.features)).tolist() == [[1, 0], [2, 1]]


def test_codes_in_groups_scores_and_qualities_but_not_in_ids():
    table = {"id": [1, 2, 3, 999], "race": [1, 2, 999, 1], "s": [0.2, -999, 0.7, 0.9]}
    data = assemble(table, subject="id", groups="race", qualities="s")
    assert (data.people, groups_of(data)) == (4, ["1", "2", "(missing)", "1"])
    assert np.isnan(data.measurements["s"]).tolist() == [False, True, False, False]
    data = assemble(table | {"y": [0, 1, 0, 1]}, label="y", scores="s")
    assert np.isnan(data.scores["s"]).tolist() == [False, True, False, False]


def test_a_code_in_the_people_table_is_missing():
    people = pd.DataFrame({"id": ["a", "b", "c"], "sex": [1, -999, 2]})
    audit = audit_of({"id": list("aabccc")}, subject="id", people=people, groups="sex")
    assert by_group(audit, "sex") == {"1": 2, "(missing)": 1, "2": 3}


def test_a_code_that_a_setting_names_is_real():
    audit = audit_of({"race": [1, 2, 999]}, groups="race", merge={"race": {"other": ["999"]}})
    assert by_group(audit, "race") == {"1": 1, "2": 1, "other": 1}
