"""Small feature tables, as arrays and as datasets."""

import numpy as np
import pandas as pd

from audit_core import AuditConfig, run_audit
from audit_core.config import ResolvedConfig
from audit_core.dataset.dataset import Dataset, Intake
from audit_core.dataset.grouping import Attribute, group_rows
from audit_core.tasks.registry import TASKS


def dataset_of(features, label, person=None, groups=(), classes=None, **settings):
    """An integer label holds class codes, and a fractional one is a quantity."""
    label = np.asarray(label)
    rows = len(label)
    if classes is None:
        classes = map(str, range(label.max() + 1)) if label.dtype.kind == "i" else ()
    classes = tuple(classes)
    codes = np.arange(rows) if person is None else np.unique(person, return_inverse=True)[1]
    people = int(codes.max()) + 1
    attributes = tuple(
        Attribute(f"g{place}", tuple(map(str, range(max(group) + 1))), np.asarray(group))
        for place, group in enumerate(groups)
    )
    grouping, cell = group_rows(attributes, rows)
    task = TASKS["classify" if classes else "regress"]
    return Dataset(
        ResolvedConfig(task=task.name, traits=task.traits, label="y", **task.defaults | settings),
        Intake(rows, rows, people, {}, (), ()),
        np.arange(1, rows + 1),
        codes,
        None if person is None else np.arange(people).astype(str),
        attributes,
        grouping,
        cell,
        label,
        classes,
        features=None if features is None else np.asarray(features, dtype=float),
    )


def signal(rows=300, width=4, classes=2, noise=1.0, missing=0.0, seed=0):
    """Features on different scales, a label that follows them, and about three rows a person."""
    random = np.random.default_rng(seed)
    features = random.normal(size=(rows, width))
    scores = features @ random.normal(size=(width, max(classes, 1)))
    scores += noise * random.normal(size=scores.shape)
    features = features * 10.0 ** random.integers(-1, 3, width) + random.normal(size=width)
    features[random.random(features.shape) < missing] = np.nan
    label = scores.argmax(axis=1) if classes else scores[:, 0]
    return features, label, random.integers(0, rows // 3, rows)


def frame_of(features, label, person):
    """With the roles of `ROLES`."""
    frame = pd.DataFrame(features).add_prefix("x")
    return frame.assign(y=label, id=person, site=np.array(["a", "b"])[person % 2])


ROLES = {"label": "y", "subject": "id", "groups": ["site"], "features": ["x*"]}


def trained(features, label, person=None, progress=lambda step, done: None, **settings):
    """An integer label holds classes, and a fractional one is a quantity."""
    frame = pd.DataFrame(features).add_prefix("x").assign(y=label)
    roles = {"label": "y", "features": ["x*"], "no_subject": True}
    if person is not None:
        frame["id"], roles = person, roles | {"subject": "id", "no_subject": False}
    return run_audit(frame, AuditConfig(**roles, **settings), progress=progress)
