"""Trial tables, id patterns and the people table."""

import re

import numpy as np
import pandas as pd
import pytest

from audit_core import AuditError
from audit_core.dataset.id_patterns import suggest_patterns
from tests.audits import audit_of, rows_told
from tests.dataset.assembled import assemble, groups_of
from tests.io.tables import read

TRIALS = {
    "left": ["a/1.wav", "a/2.wav", "b/1.wav", "b/2.wav"],
    "right": ["a/3.wav", "b/1.wav", "c/1.wav", "b/3.wav"],
    "score": [0.9, 0.1, None, 0.8],
}
SIDES = {"subject": "left", "other_subject": "right", "scores": "score"}
CUT = SIDES | {"subject_pattern": "^([^/]+)"}
PEOPLE = pd.DataFrame({"key": ["b", "a", "z"], "sex": ["m", "f", "f"], "town": list("xyz")})


def ids_cut_from(paths, pattern):
    table, roles = {"path": paths, "y": 1, "guess": 1}, {"label": "y", "predictions": "guess"}
    audit = audit_of(table, subject="path", subject_pattern=pattern, **roles)
    return audit.predictions()["subject"].tolist()


def other_groups(data):
    partition = data.grouping.single[0]
    return [partition.groups[index].label for index in partition.of_cell[data.other_cell]]


def test_both_sides_share_one_coding_and_equal_ids_are_genuine():
    data = assemble(TRIALS, **CUT)
    assert data.subject_ids[data.person].tolist() == list("aabb")
    assert data.subject_ids[data.other_person].tolist() == list("abcb")
    assert (data.people, data.classes) == (3, ("impostor", "genuine"))
    assert data.label.tolist() == [1, 0, 0, 1]
    assert np.isnan(data.scores["score"][2])


def test_a_label_overrules_the_ids_and_is_told():
    table = TRIALS | {"same": [1, 0, 0, 0]}
    assert assemble(table, label="same", **CUT).label.tolist() == [1, 0, 0, 0]
    assert rows_told(audit_of(table, label="same", **CUT), "label_against_ids") == [4]


def test_the_ids_say_which_label_is_genuine():
    data = assemble(TRIALS | {"differ": [0, 1, 1, 0]}, label="differ", **CUT)
    assert data.label.tolist() == [1, 0, 0, 1]


def test_trials_with_no_ids_run_on_their_label():
    data = assemble(
        TRIALS | {"kind": ["genuine"] * 3 + ["impostor"]},
        task="verify",
        label="kind",
        scores="score",
    )
    assert (data.label.tolist(), data.people, data.other_person) == ([1, 1, 1, 0], 4, None)


def test_paths_taken_as_people_are_refused():
    with pytest.raises(AuditError, match="--subject-pattern"):
        audit_of(TRIALS, **SIDES)


@pytest.mark.parametrize(
    "pattern",
    [r"^([^/]+)", r"^(?:x|i)d((\d)+)", r"[(/](\w+)", r"\(?(?P<who>\d+)", r"\d+", r"(?i)(ID[^]/]+)"],
)
def test_a_pattern_takes_what_python_s_first_group_would(pattern):
    values = ["id10001/clip/1.wav", "xd2/take/(2).wav/id7"]
    matches = [re.search(pattern, value) for value in values]
    expected = [match[min(1, match.re.groups)] for match in matches]
    assert ids_cut_from(values, pattern) == expected


def test_a_pattern_that_backtracks_elsewhere_finishes():
    with pytest.raises(AuditError, match="row 1"):
        ids_cut_from(["a" * 5000 + "b"], "^(a+)+$")


@pytest.mark.parametrize(
    ("pattern", "words"), [("(a", "cannot be used"), ("(?=a)", "look-around"), ("^(a)", "row 3")]
)
def test_a_bad_pattern_is_refused(pattern, words):
    with pytest.raises(AuditError, match=words):
        audit_of(TRIALS, subject_pattern=pattern, **SIDES)


def test_the_first_pattern_suggested_makes_trials_genuine():
    table = read("a,b\nm_x_1.jpg,m_x_2.jpg\nm_y_1.jpg,m_z_1.jpg\n")
    description, _, ids = suggest_patterns(table.columns)[0]
    assert (description, ids) == ("text before the last _", ["m_x", "m_y", "m_z"])


def test_the_people_table_describes_both_sides():
    data = assemble(TRIALS, people=PEOPLE, people_id="KEY", groups="sex", **CUT)
    assert groups_of(data) == list("ffmm")
    assert other_groups(data) == ["f", "m", "(missing)", "m"]
    assert data.intake.unlisted_ids == ("c",)
    assert [column.name for column in data.spare_columns] == ["town"]


def test_the_people_table_serves_other_tasks():
    table = {"key": list("abab"), "x": [0.1, 0.4, 0.2, 0.3]}
    data = assemble(table, subject="key", people=PEOPLE, label="town", groups="sex")
    assert [data.classes[code] for code in data.label] == list("yxyx")
    assert groups_of(data) == list("fmfm")


def test_a_people_table_that_fits_nobody_or_contradicts_itself_is_refused():
    with pytest.raises(AuditError, match="--people-id"):
        audit_of(TRIALS, people=PEOPLE, people_id="town", groups="sex", **CUT)
    with pytest.raises(AuditError, match=r"Rows 1 and 3 .* differ in 'sex'"):
        audit_of(
            TRIALS, people=PEOPLE.assign(key=list("bab")), people_id="key", groups="sex", **CUT
        )


def test_the_other_side_s_group_comes_from_their_own_rows_or_else_the_row():
    assert other_groups(assemble(TRIALS | {"sex": list("ffmm")}, groups="sex", **CUT)) == list(
        "fmmm"
    )


def test_a_group_that_describes_the_trial_holds_for_both_sides():
    table = {"left": list("aabb"), "right": list("bbab"), "score": 0.5, "site": list("xyxy")}
    assert other_groups(assemble(table, groups="site", **SIDES)) == list("xyxy")
