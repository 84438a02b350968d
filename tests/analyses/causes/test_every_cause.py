import json
from collections import Counter

import numpy as np
import pytest

from audit_core import AuditConfig, run_audit
from tests.analyses.causes.builders import (
    FEATURES,
    alarms,
    captures,
    most_false_alarms,
    sections_of,
    simulated,
    with_guesses,
)

CAUSES = ["label-noise", "proxies", "confounders", "slices", "clusters"]


def test_clean_data_raises_an_alarm_in_no_more_than_one_run_in_twenty():
    runs, raised = 60, Counter()
    for seed in range(runs):
        found = simulated(CAUSES, captures(seed, people=120), seed=seed)
        raised.update(name for name, each in zip(CAUSES, found, strict=True) if alarms(each))
    assert max(raised.values(), default=0) <= most_false_alarms(runs), raised


def with_holes():
    table = captures(0)
    table.loc[::3, "x2"] = np.nan
    table.loc[::7, ["sex", "site"]] = None
    return table.assign(x3=1.0)


def many_groups():
    table = captures(0, people=600, each=2)
    return table.assign(sex="g" + (table.groupby("id").ngroup() % 200).astype(str))


SHAPES = {
    "three people": (lambda: captures(1, people=3, each=12), {"validation": "leave-one-out"}),
    "one row a person": (lambda: captures(0, each=1), {"subject": None, "ignore": ["id"]}),
    "no groups": (lambda: captures(0), {"groups": []}),
    "one group": (lambda: captures(0).assign(sex="f"), {}),
    "200 groups": (many_groups, {}),
    "empty and constant cells": (with_holes, {}),
    "no errors": (lambda: with_guesses(captures(0), 0, 0), {"predictions": ["guess"]}),
    "parted classes": (lambda: captures(0, separation=30), {"features": FEATURES}),
    "repeated holdout": (lambda: captures(0), {"validation": "holdout", "repeats": 2}),
    "baseline": (lambda: captures(0), {"models": ["baseline"]}),
    "label as a group": (lambda: captures(0), {"groups": ["label", "sex"]}),
    "regression": (lambda: captures(0), {"label": "x0", "ignore": ["label"]}),
    "dataset": (lambda: captures(0), {"label": None}),
    "verify": (lambda: captures(0, 60), {"label": None, "task": "verify"}),
    "identify": (lambda: captures(0, 60), {"label": None, "task": "identify"}),
}


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("shape", SHAPES)
def test_every_shape_gets_an_answer_that_can_be_shared(shape):
    build, settings = SHAPES[shape]
    roles = {"subject": "id", "label": "label", "groups": ["sex"], "analyses": CAUSES}
    audit = run_audit(build(), AuditConfig(**roles | settings))
    sections = [section for section in audit.sections if section.page == "causes"]
    assert {section.name for section in sections} == set(CAUSES)
    for section in sections:
        assert (
            section.evidence.answer.endswith(".") and "nan" not in section.evidence.answer.split()
        )
        assert section.applies == (section.name.replace("-", "_") in audit.tables)
    assert "person-0" not in json.dumps(audit.to_dict(), allow_nan=False)


def test_hillenbrand_s_listeners_are_no_cause_and_pitch_reveals_the_speaker_s_type(real_data):
    sections = sections_of(
        CAUSES,
        real_data / "hillenbrand_1995" / "h95_data.csv",
        subject="speaker",
        label="vowel",
        groups=["type"],
        features=["dur", "f0", "f1", "f2", "f3"],
    )
    found = {name: sections[name].evidence for name in CAUSES}
    left_out = set(found["confounders"].tables["confounders_left_out"].column)
    assert {"file", "ipa", "vote", "correct", "ae", "uw"} <= left_out
    assert "Most telling: f0" in alarms(found["proxies"])["proxy"]
    assert not alarms(found["label-noise"])
