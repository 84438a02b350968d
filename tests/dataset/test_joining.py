import numpy as np
import pandas as pd
import pytest

from audit_core import AuditConfig, AuditError, run_audit
from tests.audits import audit_of, codes, exclusions
from tests.dataset.assembled import assemble, groups_of

KEY = pd.DataFrame({"a": list("ppqqr"), "b": list("pqqrr"), "key": [1, 0, 1, 0, 1]})
SCORES = KEY[["a", "b"]].assign(score=[0.9, 0.1, 0.8, 0.2, 0.7])
ROLES = {"subject": "a", "other_subject": "b", "scores": "score", "label": "key"}


def unmatched(audit):
    return audit.tables["intake_unmatched"].to_numpy().tolist()


def test_what_one_file_lacks_is_counted_and_named():
    spare = pd.DataFrame({"a": ["z"], "b": ["p"], "score": [0.3]})
    table = pd.concat([SCORES[:0:-1], spare], ignore_index=True)
    scores = assemble(table, trials=KEY, **ROLES).scores["score"]
    np.testing.assert_equal(scores, [np.nan, 0.1, 0.8, 0.2, 0.7])
    audit = audit_of(table, trials=KEY, **ROLES)
    assert exclusions(audit) == {"score with no trial": 1}
    assert sorted(unmatched(audit)) == [
        ["score with no trial", "z p"],
        ["trial with no score", "p p"],
    ]


def test_two_scores_for_one_trial_are_refused():
    twice = pd.concat([SCORES, SCORES[:1].assign(score=0.5)], ignore_index=True)
    with pytest.raises(AuditError, match="Rows 1 and 6"):
        audit_of(twice, trials=KEY, **ROLES)


def test_people_tables_share_out_both_people_and_columns():
    people = [
        pd.DataFrame({"a": ["p", "q"], "sex": ["f", "m"]}),
        pd.DataFrame({"who": ["r"], "Sex": ["f"]}),
        pd.DataFrame({"a": ["r", "p"], "site": ["x", "y"]}),
    ]
    data = assemble(SCORES, trials=KEY, people=people, groups=["sex", "site"], **ROLES)
    assert groups_of(data) == list("ffmmf")
    assert groups_of(data, 1) == ["y", "y", "(missing)", "(missing)", "x"]
    people.append(pd.DataFrame({"a": ["p"], "sex": ["m"]}))
    with pytest.raises(AuditError, match="differ in 'sex'"):
        audit_of(SCORES, trials=KEY, people=people, groups="sex", **ROLES)


def test_a_capture_that_the_map_lacks_is_counted_and_named():
    owners = pd.DataFrame({"utterance": ["u1", "u2", "u3"], "speaker": ["s", "s", "t"]})
    table = {"file": ["u1", "u2", "u3", "u4"], "site": list("xxyy")}
    audit = audit_of(table, subject="file", people=owners, groups="site")
    assert (audit.input["people"], exclusions(audit)) == (2, {"no subject": 1})
    assert "captures_without_person" in codes(audit)
    assert unmatched(audit) == [["capture with no person", "u4"]]


def test_a_group_is_cut_from_a_path():
    table = {"path": ["x/1.png", "y/2.png", "3.png"]}
    data = assemble(table, extract={"site": {"path": "^(.+)/"}}, groups="site")
    assert groups_of(data) == ["x", "y", "(missing)"]


def test_trials_without_ids_are_never_cleared_nor_called_people():
    generator = np.random.default_rng(0)
    genuine = generator.random(40_000) < 0.5
    table = pd.DataFrame({"key": genuine, "score": generator.normal(size=40_000) + 2 * genuine})
    table["sex"] = generator.choice(["f", "m"], 40_000)
    config = AuditConfig(task="verify", label="key", scores="score", groups="sex", threshold=1)
    result = run_audit(table, config)
    assert set(result.tables["answers"]["verdict"]) == {"within_tolerance"}
    assert result.to_dict()["release"]["answer"] == "not_known"
    assert "40,000 trials" in repr(result)
    assert " people" not in repr(result)
