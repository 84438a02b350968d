"""Generated tables of any shape, and the settings that audit them."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from benchmarks.speed.options import OPTIONS


@dataclass(frozen=True)
class Shape:
    rows: int = 10_000
    rows_a_person: int = 5
    groups: int = 10
    classes: int = 2
    features: int = 32
    correlated: bool = False


TASKS = ("dataset", "predictions", "quality", "classify", "regress", "verify", "identify")
MATCHERS = ("verify", "identify")
AWKWARD = {
    "One row a person": Shape(20_000, rows_a_person=1),
    "2,000 rows a person": Shape(20_000, rows_a_person=2000, groups=2),
    "200 groups": Shape(20_000, groups=200),
    "100 classes": Shape(20_000, classes=100),
    "5,000 features": Shape(2000, features=5000),
}


def sizes_of(task):
    """Small, large, and ten times that. All-pairs work starts smaller."""
    large = 5000 if task in MATCHERS else 50_000
    return [Shape(rows) for rows in (1000, large, 10 * large)]


def suits(task, shape):
    if shape.classes > 2:
        return task in ("predictions", "classify")
    if shape.features > Shape.features:
        return task in ("classify", "regress", *MATCHERS)
    return shape.rows_a_person > 1 or task not in MATCHERS


def table(task, shape, seed, device=False):
    """The table, and the `AuditConfig` fields for this task. `device` adds a spare column."""
    if task in OPTIONS:
        frame, roles = table("dataset", shape, seed, device)
        columns, settings = OPTIONS[task](frame, np.random.default_rng(seed + 1))
        return frame.assign(**columns), roles | settings
    rng = np.random.default_rng(seed)
    people = shape.rows // shape.rows_a_person
    person = rng.permutation(np.arange(shape.rows) % people)
    group = rng.integers(shape.groups, size=people)[person]
    names = np.array([f"site {index}" for index in range(shape.groups)])
    frame = pd.DataFrame({"subject": person + 1000, "site": names[group]})
    roles = {"task": task, "subject": "subject", "groups": ["site"]}
    noise = 1 + 0.5 * (group == 0)

    if task == "predictions":
        frame["label"] = rng.integers(shape.classes, size=shape.rows)
        wrong = rng.random(shape.rows) < 0.1 * noise
        frame["guess"] = (frame["label"] + wrong) % shape.classes
        roles |= {"label": "label", "predictions": ["guess"]}
    elif task == "quality":
        frame["iou"] = rng.beta(12, 3 * noise)
        roles |= {"qualities": ["iou"]}
    elif task != "dataset":
        matching = task in MATCHERS
        features = rng.standard_normal((shape.rows, shape.features), dtype=np.float32)
        features *= noise[:, None].astype(np.float32)
        identity = min(2.0, 2.7 * shape.features**-0.25) if matching else 0.5
        features += identity * rng.standard_normal((people, shape.features), np.float32)[person]
        if not matching:
            signal = features @ rng.normal(size=(shape.features, shape.classes))
            signal = signal / signal.std() + 0.4 * rng.normal(size=signal.shape)
            frame["label"] = signal.argmax(axis=1) if task == "classify" else signal[:, 0]
            roles |= {"label": "label"}
        if shape.correlated:
            # As in real embeddings, the k-th principal axis has about 1/k of the first's variance.
            axes = np.linalg.qr(rng.normal(size=(shape.features, shape.features)))[0]
            lengths = np.arange(1, shape.features + 1)[:, None] ** -0.5
            features = features @ (lengths * axes).astype(np.float32)
        columns = [f"x{index}" for index in range(shape.features)]
        frame = pd.concat([frame, pd.DataFrame(features, columns=columns, copy=False)], axis=1)
    if device:
        frame["device"] = rng.choice(["a", "b", "c"], shape.rows)
    return frame, roles


def write_csv(task, shape, seed, path, device=False):
    frame, roles = table(task, shape, seed, device)
    frame.to_csv(path, index=False, float_format="%.6f")
    return roles
