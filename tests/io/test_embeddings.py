import io
import pickle

import numpy as np
import pandas as pd
import pytest

from audit_core import AuditConfig, AuditError
from audit_core.io import read_embeddings, read_table
from audit_core.io.table import Upload
from audit_core.tasks.resolving import build_dataset

MATRIX = np.arange(6).reshape(3, 2)


def saved(array):
    stream = io.BytesIO()
    np.save(stream, array)
    return stream.getvalue()


@pytest.mark.parametrize(
    "array", [MATRIX, np.asfortranarray(MATRIX), MATRIX.astype(">f4"), MATRIX[:, None].astype("f2")]
)
def test_an_array_reads_alike_from_memory_and_from_a_file(array):
    for source in (array, Upload("e.npy", saved(array))):
        assert read_embeddings(source).tolist() == [[0, 1], [2, 3], [4, 5]]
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
def test_anything_else_is_refused(content, message):
    with pytest.raises(AuditError, match=message):
        read_embeddings(Upload("e.npy", content))


def test_embeddings_follow_the_positions_of_a_frame_with_a_blank_row():
    frame = pd.DataFrame({"id": ["a", "a", None, "b", "b"]})
    config = AuditConfig(task="verify", subject="id", embeddings=np.arange(10).reshape(5, 2))
    dataset = build_dataset(read_table(frame, config), config)
    assert dataset.features[:, 0].tolist() == [0, 2, 6, 8]
