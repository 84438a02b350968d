"""A file that is read in parts gives what it gives in one piece."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from audit_core import AuditConfig, AuditError, run_audit

ROLES = AuditConfig(subject="a", other_subject="b", scores=["score"], groups=["site"])


@pytest.fixture(scope="module")
def trials():
    rng = np.random.default_rng(0)
    a = np.sort(rng.integers(400, size=3000)) * 100  # later rows need wider integers
    b = np.where(rng.random(3000) < 0.3, a, rng.permutation(a))
    score = rng.normal(2 * (a == b)).round(6)
    return pd.DataFrame({"a": a, "b": b, "site": np.take(["x", "y", "z"], a % 3), "score": score})


@pytest.fixture
def small_parts(monkeypatch):
    monkeypatch.setattr("audit_core.io.text_rows._PART_BYTES", 500)
    monkeypatch.setattr("audit_core.io.parquet._BATCH_ROWS", 64)


def assert_same_audit(path, trials):
    found, expected = run_audit(path, ROLES), run_audit(trials, ROLES)
    assert found.to_dict()["input"]["rows_used"] == len(trials)
    pd.testing.assert_frame_equal(found.tables["rates"], expected.tables["rates"])


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r", "\n\n"])
def test_text_loses_no_row_at_a_cut(line_end, trials, small_parts, tmp_path):
    path = tmp_path / "trials.csv"
    path.write_text(trials.to_csv(index=False, lineterminator=line_end), newline="")
    assert_same_audit(path, trials)


def test_a_line_break_inside_quotation_marks_is_no_cut(trials, small_parts, tmp_path):
    trials = trials.assign(remark="seen\nagain")
    trials.to_csv(tmp_path / "trials.csv", index=False)
    assert_same_audit(tmp_path / "trials.csv", trials)


def test_a_long_row_in_a_later_part_is_named(trials, small_parts, tmp_path):
    lines = trials.to_csv(index=False).splitlines()
    lines[2500] += ",7"
    (tmp_path / "trials.csv").write_text("\n".join(lines))
    with pytest.raises(AuditError, match="Row 2500 "):
        run_audit(tmp_path / "trials.csv", ROLES)


@pytest.mark.parametrize("rows_a_group", [50, 1000, 5000])
def test_parquet_batches_are_joined_whole(rows_a_group, trials, small_parts, tmp_path):
    pq.write_table(pa.table(trials), tmp_path / "trials.parquet", row_group_size=rows_a_group)
    assert_same_audit(tmp_path / "trials.parquet", trials)


def test_a_tensor_column_is_read_as_features(tmp_path):
    vectors = np.random.default_rng(0).normal(size=(60, 8))
    tensor = pa.FixedShapeTensorArray.from_numpy_ndarray(vectors)
    pq.write_table(pa.table({"id": np.arange(60) // 3, "face": tensor}), tmp_path / "t.parquet")
    config = AuditConfig(task="verify", subject="id")
    expected = run_audit(pd.DataFrame({"id": np.arange(60) // 3, "face": list(vectors)}), config)
    assert (
        run_audit(tmp_path / "t.parquet", config).tables["rates"].equals(expected.tables["rates"])
    )
