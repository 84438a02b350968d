"""Parquet files of a hundred million trials or predictions, written a part at a time."""

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from benchmarks.speed.trials import PEOPLE, write_people

KINDS = ("trials", "predictions")
_PART_ROWS = 1 << 20
_ROWS_A_PERSON = 100


def write_long_table(kind, rows, seed, folder):
    """The file to audit, and the `AuditConfig` fields."""
    rng = np.random.default_rng(seed)
    draw, fields = _trials(rng, folder) if kind == "trials" else _predictions(rng, rows)
    path = folder / f"{kind}.parquet"
    with pq.ParquetWriter(path, draw(1).schema) as writer:
        for start in range(0, rows, _PART_ROWS):
            writer.write_table(draw(min(_PART_ROWS, rows - start)))
    return path, fields


def _trials(rng, folder):
    ids, fields = write_people(rng, folder)
    ids = pa.array(ids)

    def draw(rows):
        first, second = rng.integers(PEOPLE, size=(2, rows))
        second = np.where(rng.random(rows) < 0.01, first, second)
        score = rng.normal(0.55 * (first == second), 0.1)
        return pa.table({"probe": ids.take(first), "reference": ids.take(second), "score": score})

    return draw, fields


def _predictions(rng, rows):
    sites = pa.array([f"site {index}" for index in range(10)])
    site = rng.integers(len(sites), size=rows // _ROWS_A_PERSON)

    def draw(rows):
        person, label = rng.integers(len(site), size=rows), rng.integers(2, size=rows)
        guess = label ^ (rng.random(rows) < 0.1)
        return pa.table(
            {"subject": person, "site": sites.take(site[person]), "label": label, "guess": guess}
        )

    return draw, {
        "subject": "subject",
        "groups": ["site"],
        "label": "label",
        "predictions": ["guess"],
    }
