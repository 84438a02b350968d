"""A table with copies, or with a column fixed for each person, gives the clean table's figures."""

import numpy as np
import pandas as pd
import pytest

from audit_core import AuditConfig, AuditError, run_audit
from tests.audits import codes


def faces(people=60, each=3):
    random = np.random.default_rng(0)
    person = np.repeat(np.arange(people), each)
    values = random.normal(size=(people, 6))[person] + 0.8 * random.normal(size=(len(person), 6))
    table = pd.DataFrame(values).add_prefix("x")
    return table.assign(id=[f"p{index}" for index in person], sex=np.where(person % 2, "f", "m"))


def copied(table):
    twice = pd.concat([table, table]).sort_index(kind="stable").reset_index(drop=True)
    return twice.assign(file=[f"{index}.png" for index in twice.index])


def with_height(table):
    person = pd.factorize(table["id"])[0]
    heights = np.random.default_rng(1).normal(0, 10, (person.max() + 1, 2))[person]
    heights[4, 0] += 0.5  # measured again
    return table.assign(height=heights[:, 0], weight=heights[:, 1])


def audit(table, **settings):
    return run_audit(table, AuditConfig(subject="id", groups=["sex"], **settings))


@pytest.mark.parametrize("task", ["identify", "verify"])
@pytest.mark.parametrize("spoil", [copied, with_height])
def test_a_matcher_is_not_flattered(task, spoil):
    clean, spoilt = (audit(table, task=task, scale=True) for table in (faces(), spoil(faces())))
    figures = ["estimate", "low", "high", "trials"]
    pd.testing.assert_frame_equal(spoilt.tables["rates"][figures], clean.tables["rates"][figures])
    assert codes(spoilt) - codes(clean) & {"copies_left_out", "fixed_features_left_out"}


@pytest.mark.parametrize("spoil", [copied, with_height])
def test_re_identification_is_not_flattered(spoil):
    clean, spoilt = (audit(table, analyses="proxies") for table in (faces(), spoil(faces())))
    found = [each.tables["proxies_identity"]["estimate"][0] for each in (clean, spoilt)]
    assert found[0] == pytest.approx(found[1]) and found[0] < 0.5
    assert "reidentification_leaves_out" in codes(spoilt) - codes(clean)


def test_a_fixed_column_is_matched_on_when_it_is_named():
    result = audit(with_height(faces()), task="identify", features=["x*", "height", "w*"])
    assert {"fixed_features", "fixed_features_left_out"} <= codes(result)
    assert result.config["features"][6:] == ["height"]


def test_a_stable_code_keeps_its_bits():
    random = np.random.default_rng(0)
    person = np.repeat(np.arange(100), 4)
    bits = (random.random((100, 64)) < 0.5)[person] ^ (random.random((400, 64)) < 0.02)
    table = pd.DataFrame(bits * 1).add_prefix("b").assign(id=person, sex=person % 2)
    assert len(audit(table, task="identify").config["features"]) == 64


def test_nothing_but_copies_is_nothing_to_search_for():
    with pytest.raises(AuditError, match="Copies"):
        audit(copied(faces(each=1)), task="identify")


def test_dropped_copies_are_excluded_rows():
    table = faces().assign(y=lambda rows: rows["x0"] + rows["x1"] + rows["x2"] > 0)
    gappy = copied(table).astype({"y": object})
    gappy.loc[:1, "y"] = None
    kept, dropped = (audit(gappy, label="y", drop_copies=drop) for drop in (False, True))
    assert "--drop-copies" in next(f.text for f in kept.findings if f.code == "duplicated_rows")
    assert dropped.input["rows_used"] == 179 and "duplicated_rows" not in codes(dropped)
    assert [reason["rows"] for reason in dropped.input["excluded"]] == [2, 179]
    clean = audit(table[1:], label="y")
    pd.testing.assert_frame_equal(dropped.tables["rates"], clean.tables["rates"])


def test_rows_that_are_equal_by_chance_are_not_dropped():
    random = np.random.default_rng(0)
    table = faces(each=2)[["id", "sex"]].assign(
        y=random.integers(2, size=120), guess=random.integers(2, size=120)
    )
    assert audit(table, label="y", predictions="guess", drop_copies=True).input["rows_used"] == 120
