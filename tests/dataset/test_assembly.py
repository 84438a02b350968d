import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from audit_core import AuditError
from audit_core.io.table import Upload
from tests.audits import audit_of, finding
from tests.dataset.assembled import assemble, assert_same_dataset

ROWS = 60
_random = np.random.default_rng(0)
TABLE = {
    "who": np.repeat(np.arange(20), 3).astype(str),
    "partner": np.tile(np.arange(20), 3).astype(str),
    "sex": np.repeat(["f", "m"], 30),
    "age": np.repeat(_random.integers(18, 80, 20), 3),
    "kind": _random.choice(["cat", "dog"], ROWS),
    "guess": _random.choice(["cat", "dog"], ROWS),
    "pay": _random.normal(size=ROWS),
    "x": _random.normal(size=ROWS),
    "p": _random.random(ROWS),
}
TASKS = [
    ("quality", {"qualities": "p"}),
    ("verify", {"scores": "p", "other_subject": "partner", "distance": True}),
    ("verify", {"task": "verify"}),
    ("predictions", {"scores": "p", "label": "kind"}),
    ("predictions", {"predictions": "guess", "label": "KIND "}),
    ("predictions", {"predictions": "x", "label": "pay"}),
    ("identify", {"label": "who"}),
    ("regress", {"label": "pay"}),
    ("classify", {"label": "kind"}),
    ("classify", {"label": "sex"}),
    ("dataset", {"population": {"Sex": "uniform"}, "reference": {"sex": "M"}}),
]


@pytest.mark.parametrize(("task", "roles"), TASKS)
def test_the_task_and_its_defaults_follow_from_the_roles(task, roles):
    config = audit_of(TABLE, subject="who", groups=["sex"], **roles).config
    matcher = task in ("verify", "identify")
    assert config["task"] == task
    assert config["metric"] == ("cosine" if matcher else "euclidean")
    assert config["scale"] is not matcher


@pytest.mark.parametrize("roles", [roles for _, roles in TASKS])
def test_the_resolved_configuration_gives_the_same_dataset(roles):
    first = assemble(TABLE, subject="WHO", groups=["sex", "Age"], **roles)
    assert_same_dataset(first, assemble(TABLE, **first.config.model_dump()))


@pytest.mark.parametrize(("values", "task"), [(20, "classify"), (21, "regress")])
def test_whole_numbers_are_classes_up_to_twenty_values(values, task):
    table = {"y": np.arange(ROWS) % values * 2, "x": TABLE["x"]}
    assert audit_of(table, label="y").config["task"] == task


@pytest.mark.parametrize(
    ("roles", "words"),
    [
        ({"label": "kind", "predictions": "kind"}, "'kind'.*--label and --prediction"),
        ({"subject": "who", "groups": "who"}, "--subject and --group"),
        ({"label": "pay", "features": "pay"}, "--label and --feature"),
        ({"predictions": "guess"}, "needs --label"),
        ({"task": "verify"}, "needs --subject"),
        ({"task": "quality"}, "needs --quality"),
        ({"task": "regress", "label": "kind"}, "'kind' holds text"),
        ({"task": "classify", "label": "who", "subject": "who"}, "--task identify"),
        ({"task": "classify", "label": "kind", "scores": "p"}, "no use for --score"),
        ({"other_subject": "who", "scores": "p"}, "--other-subject needs --subject"),
        ({"label": "kind", "scores": "guess"}, "'guess' holds .* row 1.*--prediction"),
        ({"groups": "sex", "bins": {"age": [40]}}, "Add --group 'age'"),
        ({"groups": "sex", "reference": {"sex": "x"}}, "'x'.*'f' and 'm'"),
        ({"label": "kind", "ignore": "*"}, "needs features"),
        ({"groups": "sx"}, "Did you mean 'sex'"),
        ({}, "--group"),
    ],
)
def test_missing_and_clashing_roles_are_refused_with_the_way_out(roles, words):
    with pytest.raises(AuditError, match=words):
        audit_of(TABLE, no_subject="subject" not in roles, **roles)


@pytest.mark.parametrize("name", ["id", "subject#", "SubjectId", "speaker", "patient_no", "userid"])
def test_a_repeating_id_stops_an_audit_without_a_subject(name):
    table = {name: [1, 1, 2, 3], "sex": list("ffmm")}
    with pytest.raises(AuditError, match=r"--subject .* or --no-subject"):
        audit_of(table, groups="sex")
    assert audit_of(table, groups="sex", no_subject=True).input["people"] == 4
    assert audit_of(table, groups="sex", subject=name).input["people"] == 3
    assert audit_of(table | {name: [1, 2, 3, 4]}, groups="sex").input["people"] == 4


@pytest.mark.parametrize("name", ["valid", "device_id", "SubjectsBirthLocation", "speaker_age"])
def test_other_repeating_columns_do_not_stop_it(name):
    assert audit_of({name: [1, 1, 2, 3], "sex": list("ffmm")}, groups="sex").input["people"] == 4


def test_ids_stay_text(cases):
    audit = audit_of(cases / "na_and_zeros.csv", subject="id", label="truth", predictions="guess")
    assert audit.input["people"] == 5
    assert {"007", "7", "07"} <= set(audit.predictions()["subject"])


@given(st.lists(st.tuples(st.booleans(), st.booleans(), st.booleans()), max_size=20))
def test_every_row_is_used_or_counted_under_one_reason(filled):
    filled = [(True, True, True), *filled]
    lines = [
        f"{f'p{row // 2}' * who},a,{'yes' * truth},{'0.5' * score}"
        for row, (who, truth, score) in enumerate(filled)
    ]
    text = "\n".join(["who,site,truth,p", *lines])
    data = assemble(text, subject="who", label="truth", scores="p")
    kept = [row for row, cells in enumerate(filled) if all(cells[:2])]
    assert data.intake.rows_read == len(filled) == data.rows + sum(data.intake.excluded.values())
    assert data.intake.excluded.get("no subject", 0) == sum(not cells[0] for cells in filled)
    assert list(data.row_numbers) == [row + 1 for row in kept]
    assert data.subject_ids[data.person].tolist() == [f"p{row // 2}" for row in kept]
    assert data.people == len({row // 2 for row in kept})


def test_rows_left_out_of_one_group_are_told():
    table = {"sex": ["f"] * 10 + ["m"] * 190, "guess": [0, 1] * 100, "y": [None] * 6 + [1] * 194}
    note = finding(audit_of(table, label="y", predictions="guess", groups="sex"), "excluded_rows")
    assert note.severity == "medium"
    assert re.search(r"60\.0%\D+sex = f", note.text)


@pytest.mark.parametrize("field", ["people", "embeddings", "population"])
def test_with_attachments_no_file_is_read_from_disk(field, tmp_path):
    path = tmp_path / ("side.npy" if field == "embeddings" else "side.csv")
    if field == "embeddings":
        np.save(path, np.ones((ROWS, 2)))
    else:
        path.write_text("who,born\n0,a\n1,b\n" if field == "people" else "sex,share\nf,1\nm,1\n")
    roles = {"subject": "who", "groups": "sex"}
    roles[field] = {"sex": str(path)} if field == "population" else str(path)
    from_disk = assemble(TABLE, **roles)
    with pytest.raises(AuditError, match="not uploaded"):
        audit_of(TABLE, attachments={}, **roles)
    attachments = {str(path): Upload(path.name, path.read_bytes())}
    path.unlink()
    assert_same_dataset(from_disk, assemble(TABLE, attachments=attachments, **roles))


def test_captures_of_unknown_sitting_share_none():
    table = {"who": list("aaaa"), "visit": ["x", "x", None, None], "f": [0.1, 0.2, 0.3, 0.4]}
    session = assemble(table, task="verify", subject="who", session="visit").session
    assert session[0] == session[1]
    assert len(set(session)) == 3
