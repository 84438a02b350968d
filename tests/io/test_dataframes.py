import io
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest

from audit_core import AuditError
from tests.audits import audit_of
from tests.io.tables import contents, read, texts, told


@pytest.fixture
def frame():
    return pd.DataFrame(
        {
            "long": [9007199254740993001, 5, 5, 2],
            "nullable": pd.array([1, None, 3, 1], dtype="Int64"),
            "text": [" b", None, "NA", "b"],
            "category": pd.Categorical(["z", "a", None, "z"], categories=["a", "unused", "z"]),
            "coded": pd.Categorical([3, 1, 3, None]),
            "truth": [True, False, True, True],
            "maybe": pd.array([True, None, False, True], dtype="boolean"),
            "single": np.array([0.7, 0.1, np.nan, 0.25], dtype=np.float32),
            "double": [0.1 + 0.2, np.inf, -1e-300, 2.0],
            "decimal": [Decimal("1.5"), Decimal("2.5"), None, Decimal("0.1")],
            "day": pd.date_range("2024-02-28", periods=4),
            "vector": list(np.arange(8.0).reshape(4, 2)),
            "empty": None,
        },
        index=pd.Index(["p1", "p2", "p3", "p4"], name="id"),
    )


def test_a_frame_and_its_parquet_read_as_its_csv_does(frame):
    expected = read(frame.to_csv())
    for table in (read(frame), read(frame.to_parquet())):
        assert list(contents(table).items()) == list(contents(expected).items())
        assert texts(table.find("long", "--subject")) == ["9007199254740993001", "5", "5", "2"]
        assert list(table.find("category", "--group").text().values) == ["z", "a"]
        assert table.find("double", "--feature").unreadable().tolist() == [1]


def test_awkward_columns_read_as_their_csv_does():
    frame = pd.DataFrame(
        {
            "mixed": [1, "?", 2.5, None],
            "huge": [10**30, 1, 2, 3],
            "band": pd.cut([1, 2, 3, 4], [0, 2, 4]),
            "month": pd.period_range("2024-01", periods=4, freq="M"),
            "sparse": pd.arrays.SparseArray([0.0, 1.0, 0.0, 2.0]),
            "half": np.array([0.5, 1, 2, 3], dtype=np.float16),
            0: [1.5, 2, 3, 4],
        }
    )
    assert contents(read(frame)) == contents(read(frame.to_csv()))


def test_a_frame_is_never_changed(frame):
    before = frame.copy(deep=True)
    for column in read(frame).columns:
        column.text()
        assert not column.numbers().flags.writeable
    pd.testing.assert_frame_equal(frame, before)


def test_float_ids_are_written_in_full():
    column = read(pd.DataFrame({"id": [12345678901234.0, np.nan, 7.0], "x": 1})).columns[0]
    assert texts(column) == ["12345678901234", None, "7"]


def test_only_a_named_index_is_a_column():
    frame = pd.DataFrame({"x": [1.5, 2.5]}, index=[7, 3])
    for source in (frame, frame.to_parquet()):
        assert list(contents(read(source))) == ["x"]
    named = frame.reset_index(drop=True).rename_axis("id")
    for source in (named, named.to_parquet()):
        assert contents(read(source)) == {"id": [0, 1], "x": [1.5, 2.5]}


def test_a_saved_index_is_no_feature_unless_an_option_names_it():
    frame = pd.read_csv(io.StringIO(",x\n0,1.5\n1,2.5\n"))
    assert told(read(frame)) == ["index_column"]
    assert list(contents(read(frame, subject="Unnamed: 0"))) == ["Unnamed: 0", "x"]


def test_rows_of_a_frame_keep_their_positions():
    table = read(pd.DataFrame({"a": [1, None, 3], "b": ["x", None, "y"]}))
    assert (list(table.row_numbers), table.excluded) == ([1, 3], {"blank row": 1})


@pytest.mark.parametrize("frame", [pd.DataFrame(), pd.DataFrame({"a": []})])
def test_an_empty_frame_is_refused(frame):
    with pytest.raises(AuditError, match=r"empty|no rows"):
        read(frame)


def test_a_cut_off_parquet_file_is_refused(frame):
    with pytest.raises(AuditError, match="cut off"):
        read(frame.to_parquet()[:-20])


def test_ids_that_were_rounded_on_the_way_are_refused():
    floats = pd.DataFrame({"id": [7, 9007199254740993001.0], "sex": ["f", "m"]})
    for source in (floats, "id,sex\n7,f\n9.0072E+18,m\n"):
        with pytest.raises(AuditError, match=r"row 2 .*'id'.* digits"):
            audit_of(source, subject="id", groups=["sex"])


@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize("order", ["C", "F"])
def test_a_wide_run_of_floats_reads_as_each_column_does_alone(dtype, order):
    matrix = np.random.default_rng(0).normal(size=(30, 40))
    matrix[:, 1], matrix[:8, 2], matrix[20, 3], matrix[20, 4] = 0.7, 0.7, np.nan, np.inf
    wide = pd.DataFrame(np.array(matrix, dtype, order=order), copy=False).add_prefix("x")
    together = contents(read(wide))
    assert together["x1"] == [0.7] * 30
    for name in ("x0", "x2", "x3", "x4", "x39"):
        assert together[name] == contents(read(wide[["x1", name]]))[name]
