import numpy as np
import pandas as pd
import pytest

from audit_core import AuditError
from tests.audits import audit_of, roles_of, rows_told
from tests.dataset.assembled import assemble

_random = np.random.default_rng(1)
TABLE = {
    "Unnamed: 0": _random.permutation(100)[:40],
    "n": range(1, 41),
    "image_id": _random.integers(0, 10**6, 40),
    "who": np.repeat(np.arange(20), 2),
    "repetition": [1, 2] * 20,
    "sex": np.repeat([0, 1], 20),
    "site": list("abba") * 10,
    "gain": 5,
    "y": _random.integers(0, 2, 40),
    **{name: _random.normal(size=40) for name in ("f0", "f1", "f[0]", "width")},
}


def features(**roles):
    return tuple(
        audit_of(TABLE, subject="who", label="y", groups="sex", **roles).config["features"]
    )


def test_defaults_leave_out_ids_counters_constants_and_roles():
    assert features() == ("f0", "f1", "f[0]", "width")


def test_an_exact_name_wins_over_a_pattern():
    assert features(features="f[0]") == ("f[0]",)
    assert features(features="f[0-1]") == ("f0", "f1")
    assert features(features=["f1", "w*"], ignore="f*") == ("f1", "width")
    assert features(features="F*", ignore="f1") == ("f0", "f[0]")


def test_a_group_is_a_feature_only_when_named():
    assert not {"sex", "y", "who", "image_id"} & set(features(features="*"))
    assert features(features=["sex", "f0"]) == ("sex", "f0")


def test_named_text_becomes_indicators():
    data = assemble(TABLE, subject="who", label="y", features="site")
    assert data.features[:4].tolist() == [[1, 0], [0, 1], [0, 1], [1, 0]]


@pytest.mark.parametrize("roles", [{"features": "z*"}, {"ignore": "z*"}, {"features": "si*"}])
def test_a_pattern_that_gives_nothing_is_refused(roles):
    with pytest.raises(AuditError, match=r"matches no column|leaves no column"):
        features(**roles)


def test_a_stray_cell_is_missing_and_its_row_is_told():
    table = "y,x\na,1.5\nb,?\na,2.5\nb,1.99.\na,0.5\nb,3.5\na,1.1\nb,1.2\n"
    assert np.flatnonzero(np.isnan(assemble(table, label="y").features)).tolist() == [1, 3]
    assert rows_told(audit_of(table, label="y"), "unreadable_cells") == [2, 4]


def test_a_matcher_takes_a_vector_column_alone():
    table = {"who": list("aabb"), "age": [30, 30, 50, 50], "face": ["[0.5, 2]"] * 4}
    data = assemble(table, task="verify", subject="who")
    assert data.features.tolist() == [[0.5, 2]] * 4


def test_single_precision_embeddings_are_not_copied():
    embeddings = _random.normal(size=(40, 8)).astype(np.float32)
    data = assemble(TABLE, task="verify", subject="who", embeddings=embeddings)
    assert data.features.dtype == np.float32
    assert np.shares_memory(data.features, embeddings)


def test_embeddings_follow_the_rows_that_are_kept():
    table, embeddings = {"who": ["a", None, "b"], "g": list("xyz")}, np.arange(6.0).reshape(3, 2)
    data = assemble(table, task="verify", subject="who", embeddings=embeddings)
    assert data.features.tolist() == [[0, 1], [4, 5]]
    with pytest.raises(AuditError, match="2 rows and the table 3"):
        audit_of(table, task="verify", subject="who", embeddings=embeddings[:2])


@pytest.mark.parametrize(("offset", "dtype"), [(0, np.float32), (1e9, np.float64)])
def test_a_large_matrix_is_single_precision_unless_that_loses_a_column(offset, dtype):
    values = _random.normal(size=(100_000, 40))
    values[:, 3] += offset
    frame = pd.DataFrame(values).add_prefix("f").assign(y=_random.integers(0, 2, len(values)))
    matrix = assemble(frame, label="y").features
    assert matrix.dtype == dtype
    assert matrix.flags.c_contiguous
    np.testing.assert_array_equal(matrix, values.astype(dtype))


def test_a_date_saved_as_a_number_is_no_default_feature():
    table = {"visit_date": [45364, 45371, 45366], "days_to_date": [3, 9, 4], "g": list("aab")}
    assert roles_of(audit_of(table, groups="g"))["features"] == "days_to_date"
