import io
import pickle

import numpy as np
import pandas as pd
import pytest

from audit_core import AuditError
from tests.audits import audit_of
from tests.dataset.assembled import assemble

MATRIX = np.arange(6).reshape(3, 2)
CAPTURES, ROLES = {"id": ["a", "a", "b"]}, {"task": "verify", "subject": "id"}


def saved(array):
    stream = io.BytesIO()
    np.save(stream, array)
    return stream.getvalue()


@pytest.mark.parametrize(
    "array", [MATRIX, np.asfortranarray(MATRIX), MATRIX.astype(">f4"), MATRIX[:, None].astype("f2")]
)
def test_an_array_reads_alike_from_memory_and_from_a_file(array, tmp_path):
    (tmp_path / "e.npy").write_bytes(saved(array))
    for source in (array, tmp_path / "e.npy"):
        assert assemble(CAPTURES, **ROLES, embeddings=source).features.tolist() == [
            [0, 1],
            [2, 3],
            [4, 5],
        ]
    assert array.flags.writeable


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (saved(np.array([{}], dtype=object)), "never opened"),
        (pickle.dumps(MATRIX), "not a .npy file"),
        (saved(MATRIX)[:-8], "cut off"),
        (saved(MATRIX).replace(b"(3, 2), }         ", b"(3000000000, 2), }"), "cut off"),
        (saved(np.arange(3)), r"shape \(3,\)"),
        (saved(np.array([["a"]])), "plain numbers"),
    ],
)
def test_anything_else_is_refused(content, message, tmp_path):
    (tmp_path / "e.npy").write_bytes(content)
    with pytest.raises(AuditError, match=message):
        audit_of(CAPTURES, **ROLES, embeddings=tmp_path / "e.npy")


def test_embeddings_follow_the_positions_of_a_frame_with_a_blank_row():
    frame = pd.DataFrame({"id": ["a", "a", None, "b", "b"]})
    dataset = assemble(frame, **ROLES, embeddings=np.arange(10).reshape(5, 2))
    assert dataset.features[:, 0].tolist() == [0, 2, 6, 8]
