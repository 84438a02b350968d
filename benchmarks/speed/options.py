"""Options that change an audit's work: the columns and settings that each adds to people's rows."""

from functools import partial

import numpy as np


def _trials(frame, rng, **settings):
    genuine = rng.random(len(frame)) < 0.2
    other = np.where(genuine, frame["subject"], rng.permutation(frame["subject"]))
    columns = {"other": other, "score": rng.normal(5 * (other == frame["subject"]))}
    return columns, {"task": "verify", "other_subject": "other", "scores": ["score"], **settings}


def _attacks(frame, rng):
    columns, settings = _trials(frame, rng, attack="attack")
    attack = rng.choice(["none", "print", "replay"], len(frame), p=[0.8, 0.1, 0.1])
    score = np.where(attack == "none", columns["score"], rng.normal(2, 1, len(frame)))
    return columns | {"attack": attack, "score": score}, settings


def _legal_limit(frame, rng):
    age = 10 + frame["subject"] % 50
    settings = {"label": "age", "predictions": ["guess"], "legal_limit": 18, "threshold": 25}
    return {"age": age, "guess": rng.normal(age, 4)}, {"task": "predictions", **settings}


def _two_models(frame, rng):
    """With scores, so that near misses are counted too."""
    label = rng.integers(2, size=len(frame))
    columns = {"label": label, "old": rng.normal(4 * label), "new": rng.normal(4.5 * label)}
    settings = {"label": "label", "scores": ["old", "new"], "threshold": 2}
    return columns, {"task": "predictions", "require": {"error_rate": 0.05}, **settings}


OPTIONS = {
    "a policy": partial(_trials, policy="nist-800-63a"),
    "a threshold for every group": partial(_trials, for_every_group=True, target_fmr=0.01),
    "attacks": _attacks,
    "a legal limit": _legal_limit,
    "two models": _two_models,
}
