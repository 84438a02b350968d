import shlex

import numpy as np
import pandas as pd
import pytest

from audit_core import AuditConfig, AuditError, run_audit
from audit_core.cli.parser import parse
from audit_core.cli.settings import read_config
from audit_core.report.command import command_line
from audit_core.report.config_file import from_toml, to_toml
from tests.tasks.tables import frame_of, signal

TRAINED = {"subject": "id", "label": "y", "groups": "site", "models": ["svm", "linear", "knn"]}
SCORED = {"label": "y", "groups": "site", "scores": ["a", "b"]}


def two_scores():
    rng = np.random.default_rng(0)
    y = np.arange(200) % 2
    a, b = 1 / (1 + np.exp(1 - 2 * y + rng.normal(size=(2, 200))))
    return pd.DataFrame({"y": y, "site": np.repeat(["n", "s"], 100), "a": a, "b": b})


def rates(audit, model):
    return [row for row in audit.to_dict()["tables"]["rates"] if row["model"] == model]


def thresholds(audit, model):
    return audit.tables["thresholds"].query("model == @model")["threshold"].tolist()


AUDITS = [
    (TRAINED, "svm", "linear"),
    (TRAINED | {"target_fmr": 0.1}, "svm", "linear"),
    (TRAINED | {"threshold": 0.4}, "linear", "knn"),
    (SCORED, "b", "a"),
    (SCORED | {"task": "verify"}, "b", "a"),
    (SCORED | {"task": "verify", "target_fmr": 0.1}, "a", "b"),
]


def table_for(settings):
    return frame_of(*signal(120)) if "models" in settings else two_scores()


@pytest.mark.parametrize(("settings", "model", "other"), AUDITS)
def test_moving_one_model_leaves_the_others_as_they_were(settings, model, other):
    audit = run_audit(table_for(settings), AuditConfig(**settings))
    moved = audit.at_threshold(0.25, model=model)
    assert thresholds(moved, model) == [0.25]
    assert rates(moved, model) == rates(audit.at_threshold(0.25), model) != rates(audit, model)
    assert rates(moved, other) == rates(audit, other)


@pytest.mark.parametrize("costs", [{}, {"false_reject_cost": 5}])
@pytest.mark.parametrize(("settings", "model", "other"), AUDITS)
def test_the_saved_settings_and_the_command_repeat_it(settings, model, other, costs):
    table = table_for(settings)
    audit = run_audit(table, AuditConfig(**settings))
    moved = audit.at_threshold(0.25, model=model, **costs)
    saved = AuditConfig(**from_toml(to_toml(moved.config).encode()))
    typed = read_config(parse(shlex.split(command_line(["t.csv"], moved.config))[1:]))
    for config in (saved, typed):
        assert run_audit(table, config).to_dict()["tables"] == moved.to_dict()["tables"]
    if len(thresholds(audit, other)) == 1:
        assert thresholds(moved, other) == thresholds(audit, other)


def test_a_plain_threshold_serves_every_model_without_its_own():
    audit = run_audit(two_scores(), AuditConfig(**SCORED, threshold=0.3, model_thresholds={"b": 0}))
    assert audit.tables["thresholds"]["threshold"].tolist() == [0.3, 0]
    assert audit.at_threshold(0.7).tables["thresholds"]["threshold"].tolist() == [0.7, 0.7]


def test_refits_use_the_models_own_threshold():
    table, settings = table_for(TRAINED), TRAINED | {"analyses": "leakage"}
    own = run_audit(table, AuditConfig(**settings, model_thresholds={"svm": 0.9}))
    plain = run_audit(table, AuditConfig(**settings, threshold=0.9))
    assert own.to_dict()["tables"]["leakage"] == plain.to_dict()["tables"]["leakage"]


@pytest.mark.parametrize("settings", [TRAINED, SCORED, SCORED | {"task": "verify"}])
def test_a_threshold_for_an_absent_model_is_refused(settings):
    with pytest.raises(AuditError, match="'forest'"):
        run_audit(table_for(settings), AuditConfig(**settings, model_thresholds={"forest": 0.5}))


@pytest.mark.parametrize("distance", [False, True])
def test_a_threshold_of_zero_reads_as_zero(distance):
    table = two_scores().assign(a=lambda t: (t["a"] - 0.5) * (-1 if distance else 1))
    config = AuditConfig(task="verify", label="y", scores="a", distance=distance, threshold=0)
    page = run_audit(table, config).to_html()
    assert " of 0, " in page
    assert "e-324" not in page
