import numpy as np
import pytest
from sklearn.dummy import DummyClassifier

from audit_core import AuditConfig, run_audit
from tests.tasks.tables import ROLES, frame_of, signal


def test_a_model_that_costs_more_than_the_cheaper_answer_is_not_said_to_save():
    features, _, person = signal(600)
    label = np.arange(len(person)) % 2
    accepts_all = DummyClassifier(strategy="constant", constant=1)
    config = AuditConfig(**ROLES, models=[accepts_all], false_accept_cost=3.7, threshold=0.5)
    audit = run_audit(frame_of(features, label, person), config)
    cost = audit.tables["fit"].set_index("side")["estimate"]
    # Half of the rows are negatives at 3.7 each; rejecting all loses the other half at 1.
    assert [cost["test"], cost["no skill"]] == pytest.approx([1.85, 0.5])
    (fit,) = (section for section in audit.sections if section.name == "fit")
    assert "does no better than" in fit.evidence.answer
    assert "saves" not in fit.evidence.answer
