"""With several models, the analyses say which they are about, and it can be chosen."""

import numpy as np
import pandas as pd
import pytest

from audit_core import AuditConfig, AuditError, run_audit
from audit_core.tasks.running import obstacle
from tests.audits import ANALYSES
from tests.report.builders import PREDICTIONS, guesses

BOTH = AuditConfig(subject="id", label="y", groups=["site"], models=["linear", "knn"])


@pytest.fixture(scope="module")
def recognisable():
    """A person's rows lie together and share a label that the features do not give."""
    rng = np.random.default_rng(0)
    person = np.repeat(np.arange(80), 6)
    features = rng.normal(size=(80, 3))[person] + rng.normal(0, 0.02, (len(person), 3))
    table = pd.DataFrame(features, columns=["x1", "x2", "x3"])
    return table.assign(id=person, site=np.where(person < 40, "a", "b"), y=person % 2)


def answers(audit):
    return {section.name: section.evidence.answer for section in audit.sections}


def test_another_model_is_explained_as_if_it_were_audited_alone(recognisable):
    asked = {"analyses": ["leakage", "transfer", "learning-curve"]}
    first = run_audit(recognisable, BOTH.replace(**asked))
    chosen = first.with_analyses([], explain="knn")
    alone = run_audit(recognisable, BOTH.replace(models=["knn"], **asked))
    for name in ("leakage", "transfer", "learning_curve"):
        pd.testing.assert_frame_equal(chosen.tables[name], alone.tables[name])
        assert not chosen.tables[name].equals(first.tables[name])
    assert chosen.study.evaluations is first.study.evaluations
    for name in ("fit", "threshold", *asked["analyses"]):
        assert "linear" in answers(first)[name]
        assert "knn" in answers(chosen)[name]
    assert answers(run_audit(recognisable, AuditConfig(**chosen.config))) == answers(chosen)


def test_the_leak_of_a_model_that_was_not_chosen_is_still_told(recognisable):
    audit = run_audit(recognisable, BOTH.replace(analyses=["leakage"]))
    worst = next(finding for finding in audit.findings if finding.code == "row_folds_leak")
    assert ("knn" in worst.text, worst.severity) == (True, "medium")
    assert worst.text in answers(audit)["leakage"]


def test_only_a_model_of_the_audit_can_be_explained():
    with pytest.raises(AuditError, match="Name one of guess"):
        run_audit(guesses({"a": 5, "b": 5}), PREDICTIONS.replace(explain="knn"))


@pytest.mark.parametrize("rows", [36, 96, 240])
@pytest.mark.parametrize("given", [{}, {"predictions": ["guess"], "ignore": ["x*"]}], ids=str)
def test_what_is_offered_is_just_what_applies(recognisable, rows, given):
    table = recognisable.iloc[240 - rows // 2 : 240 + rows // 2]
    table = table.assign(guess=(table["x1"] > 0).astype(int)) if given else table
    audit = run_audit(table, AuditConfig(subject="id", label="y", groups=["site"], **given))
    offered = {name for name in ANALYSES if obstacle(name, audit.study) is None}
    sections = audit.with_analyses(["all"]).sections
    assert offered == {s.name for s in sections if s.applies and s.name in ANALYSES}
