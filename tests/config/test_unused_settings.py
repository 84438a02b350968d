"""Settings that a task uses only beside certain others, and what becomes of those left over."""

import numpy as np
import pandas as pd
import pytest

from audit_core import AuditConfig, AuditError, run_audit
from audit_core.config import OPTIONS
from audit_core.report.config_file import from_toml, to_toml

TRAINED = {"task": "classify", "subject": "id", "label": "y"}
PREDICTED = {"task": "predictions", "subject": "id", "label": "y", "predictions": ["guess"]}
MATCHED = {"task": "verify", "subject": "id", "features": ["x*"]}
SCORED = {"task": "verify", "label": "y", "scores": ["x0"], "no_subject": True}
KNN = TRAINED | {"models": ["knn"], "neighbours": 3, "metric": "cosine"}


@pytest.fixture(scope="module")
def table():
    rng = np.random.default_rng(0)
    person = np.repeat(np.arange(30), 4)
    x = rng.normal(size=(30, 3))[person] + rng.normal(scale=0.2, size=(120, 3))
    return pd.DataFrame(x, columns=["x0", "x1", "x2"]).assign(
        id=person, y=(x[:, 0] > 0) * 1, guess=(x[:, 1] > 0) * 1, light=rng.integers(1, 4, 120)
    )


@pytest.mark.parametrize(
    ("roles", "field", "value", "cause"),
    [
        (PREDICTED, "distance", True, "--score"),
        (SCORED, "metric", "manhattan", "--score"),
        (SCORED, "scale", True, "--score"),
        (MATCHED | {"label": "y"}, "positive", "1", "--score"),
        (TRAINED, "neighbours", 3, "--model knn"),
        (TRAINED, "metric", "cosine", "--model knn"),
        (TRAINED | {"validation": "leave-one-out"}, "repeats", 2, "--validation"),
        ({"subject": "id", "qualities": ["x0"]}, "box_format", "xyxy", "--true-box"),
    ],
)
def test_a_setting_that_others_leave_idle_is_refused_with_the_cause(
    table, roles, field, value, cause
):
    with pytest.raises(AuditError, match=f"no use for {OPTIONS[field].flag} .*{cause}"):
        run_audit(table, AuditConfig(**roles, **{field: value}))


@pytest.mark.parametrize("roles", [TRAINED, KNN, PREDICTED, MATCHED, SCORED])
def test_a_results_configuration_runs_again(table, roles):
    audit = run_audit(table, AuditConfig(**roles))
    saved = from_toml(to_toml(audit.config).encode())
    assert run_audit(table, AuditConfig(**saved)).config == audit.config


def test_a_search_may_be_told_in_distances(table):
    config = AuditConfig(**MATCHED | {"task": "identify"})
    similar = run_audit(table, config.replace(threshold=0.75))
    distant = run_audit(table, config.replace(threshold=0.25, distance=True))
    assert list(distant.tables["rates"]["estimate"]) == list(similar.tables["rates"]["estimate"])


def test_a_label_keeps_its_column_out_of_a_matchers_features(table):
    config = AuditConfig(task="verify", subject="id", ignore=["y", "guess"])
    assert "light" in run_audit(table, config).study.dataset.feature_names
    assert (
        "light" not in run_audit(table, config.replace(label="light")).study.dataset.feature_names
    )


def test_a_session_that_format_1_gave_a_classifier_stays_out_of_the_features(table):
    old = 'format = 1\ntask = "classify"\nsubject = "id"\nlabel = "y"\nignore = ["guess"]\n'
    saved = from_toml(f'{old}session = "light"\nneighbours = 3'.encode())
    assert run_audit(table, AuditConfig(**saved)).study.dataset.feature_names == ("x0", "x1", "x2")
