import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_digits, load_iris

from audit_core import AuditError
from tests.audits import audit_of, codes, finding

ROWS = 400
_random = np.random.default_rng(0)
NOISE = _random.normal(size=ROWS)
BINARY = _random.integers(0, 2, ROWS)
MANY = _random.integers(0, 12, ROWS)
RARE = (np.arange(ROWS) % 25 == 0).astype(int)
AMOUNT = _random.normal(size=ROWS)


@pytest.mark.parametrize(
    ("label", "leak"),
    [
        (BINARY, BINARY),
        (BINARY, BINARY + 0.02 * NOISE),
        (BINARY, np.where(np.arange(ROWS) < 8, 1 - BINARY, BINARY)),
        (BINARY, np.where(BINARY, NOISE, np.nan)),
        (MANY, _random.permutation(12)[MANY] * 7),
        (RARE, RARE),
        (AMOUNT, 2.2 * AMOUNT + 0.01 * NOISE),
        (AMOUNT, np.exp(AMOUNT)),
    ],
)
def test_a_default_feature_that_determines_the_label_stops_the_audit(label, leak):
    table = {"y": label, "x": NOISE, "leak": leak}
    with pytest.raises(AuditError, match=r"feature 'leak' alone.*--ignore.*--feature"):
        audit_of(table, label="y")
    assert "give_away_features" not in codes(audit_of(table, label="y", ignore="leak"))
    named = audit_of(table, label="y", features="leak")
    assert finding(named, "give_away_features").severity == "high"


def test_features_named_after_classes_stop_it():
    table = {"y": np.array(["cat", "dog"])[BINARY], "p_cat": NOISE, "p_dog": AMOUNT}
    with pytest.raises(AuditError, match="'p_cat' and 'p_dog' are named after"):
        audit_of(table, label="y")


@pytest.mark.parametrize(
    ("label", "feature"),
    [(BINARY, 3.5 * BINARY + NOISE), (RARE, 2 * RARE + NOISE), (AMOUNT, 4 * AMOUNT + NOISE)],
)
def test_an_honestly_strong_feature_runs(label, feature):
    assert audit_of({"y": label, "x": feature}, label="y").config["features"] == ["x"]


@pytest.mark.parametrize("load", [load_iris, load_digits])
def test_easy_public_tables_run(load):
    assert audit_of(load(as_frame=True).frame, label="target").config["task"] == "classify"


def test_a_feature_that_only_names_the_person_runs():
    person = np.repeat(np.arange(40), 10)
    table = {"who": person, "y": BINARY[person], "height": NOISE[person]}
    assert audit_of(table, subject="who", label="y").config["features"] == ["height"]


def test_tiny_tables_with_many_features_run(cases):
    wide = pd.DataFrame(_random.normal(size=(12, 1000))).add_prefix("f").assign(y=[0, 1] * 6)
    assert len(audit_of(wide, label="y").config["features"]) == 1000
    assert audit_of(cases / "two_labels.csv", subject="id", label="label").input["rows_used"] == 20


def test_hillenbrand_s_listener_votes_stop_it(real_data):
    with pytest.raises(AuditError, match=r"'ae'.*'uw'"):
        audit_of(real_data / "hillenbrand_1995/h95_data.csv", label="vowel", subject="speaker")
