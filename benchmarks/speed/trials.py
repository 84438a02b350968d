"""A benchmark the size of IJB-C, in each form that the field keeps it in, and listed pairs."""

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import csv

from benchmarks.speed.work import audit_source

PEOPLE, CAPTURES = 3500, 7
FORMS = ("ids", "paths", "kaldi")


def write_people(rng, folder):
    """Their ids, and the `AuditConfig` fields for a table of their trials."""
    ids = [f"s{index:05}" for index in range(PEOPLE)]
    people = {
        "id": ids,
        "sex": rng.choice(["f", "m"], PEOPLE),
        "skin": rng.choice(list("abcdef"), PEOPLE),
    }
    pd.DataFrame(people).to_csv(folder / "people.csv", index=False)
    return ids, {
        **{"subject": "probe", "other_subject": "reference", "scores": ["score"]},
        **{"people": folder / "people.csv", "people_id": "id", "groups": ["sex", "skin"]},
    }


def write_trials(form, trials, seed, folder):
    """The files to audit, and the `AuditConfig` fields."""
    rng = np.random.default_rng(seed)
    ids, fields = write_people(rng, folder)

    # Distinct pairs of captures, of which a hundredth are genuine.
    captures = PEOPLE * CAPTURES
    first, second = np.divmod(rng.choice(captures**2, trials, replace=False), captures)
    own = rng.choice(captures * CAPTURES, min(trials // 100, captures * CAPTURES), replace=False)
    strangers = first // CAPTURES != second // CAPTURES
    first = np.r_[first[strangers], own // CAPTURES]
    second = np.r_[second[strangers], own // CAPTURES**2 * CAPTURES + own % CAPTURES]
    order = rng.permutation(len(first))[:trials]
    first, second = first[order], second[order]
    genuine = first // CAPTURES == second // CAPTURES
    score = np.round(rng.normal(0.55 * genuine, 0.1), 6)

    pattern = {"ids": "{0}", "paths": "{0}/img/{1:04}.jpg", "kaldi": "{0}-{1:04}"}[form]
    names = pa.array([pattern.format(who, take) for who in ids for take in range(CAPTURES)])
    pairs = {"probe": names.take(first), "reference": names.take(second)}
    fields["subject_pattern"] = None if form == "ids" else "^([^/-]+)"
    if form != "kaldi":
        _write(pairs | {"score": score}, folder / "trials.csv", ",")
        return folder / "trials.csv", fields
    key = pa.array(["nontarget", "target"]).take(genuine.astype(np.int8))
    _write(pairs | {"key": key}, folder / "trials", " ")
    _write(pairs | {"score": score}, folder / "scores", " ")
    return folder / "scores", fields | {"label": "key", "trials": folder / "trials"}


def _write(columns, path, separator):
    options = csv.WriteOptions(
        include_header=separator == ",",
        delimiter=separator,
        quoting_style="none",
        quoting_header="none",
    )
    csv.write_csv(pa.table(columns), path, options)


def roc_script(form, path):
    """pandas and scikit-learn: one ROC, with no groups and no intervals."""
    from sklearn.metrics import roc_curve

    def work():
        if form == "kaldi":
            names = ["probe", "reference"]
            scores = pd.read_csv(path, sep=" ", names=[*names, "score"])
            key = pd.read_csv(path.with_name("trials"), sep=" ", names=[*names, "key"])
            table = scores.merge(key, on=names)
            genuine = table["key"] == "target"
        else:
            table = pd.read_csv(path)
            sides = [table[side] for side in ("probe", "reference")]
            first, second = (side.str[:6] if form == "paths" else side for side in sides)
            genuine = first == second
        roc_curve(genuine, table["score"])

    return work


def listed_pairs(pairs, seed, captures=50_000, width=512):
    """The captures, their embeddings, and the places of each pair's two."""
    rng = np.random.default_rng(seed)
    person = np.arange(captures) // 5
    embeddings = rng.standard_normal((captures, width), dtype=np.float32)
    embeddings += 0.5 * rng.standard_normal((captures // 5, width), dtype=np.float32)[person]
    first, second = rng.integers(captures, size=(2, pairs))
    second[: pairs // 20] = (first // 5 * 5 + (first + 1) % 5)[: pairs // 20]
    names = [f"image{index}" for index in range(captures)]
    table = pd.DataFrame({"image": names, "id": person, "site": np.take(list("abcd"), person % 4)})
    return table, embeddings, first[first != second], second[first != second]


def audit_listed_pairs(pairs, seed):
    table, embeddings, first, second = listed_pairs(pairs, seed)
    names = table["image"].array
    trials = pd.DataFrame({"reference": names.take(first), "probe": names.take(second)})
    roles = {"task": "verify", "subject": "id", "groups": ["site"]}
    return audit_source(table, roles | {"embeddings": embeddings, "trials": trials})


def gather_and_dot(pairs, seed):
    from sklearn.metrics import roc_curve

    table, embeddings, first, second = listed_pairs(pairs, seed)
    person = table["id"].to_numpy()

    def work():
        unit = embeddings / np.linalg.norm(embeddings, axis=1, keepdims=True)
        scores = np.einsum("ij,ij->i", unit[first], unit[second])
        roc_curve(person[first] == person[second], scores)

    return work
