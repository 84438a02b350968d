"""Generated captures with no fault in them, into which a test plants one."""

import numpy as np
import pandas as pd
from scipy.stats import binom

from audit_core import AuditConfig
from audit_core.io import read_table
from audit_core.progress import silent
from audit_core.tasks.resolving import build_dataset
from audit_core.tasks.running import run_deeper, run_study

FEATURES = [f"x{index}" for index in range(6)]


def captures(seed, people=200, each=5, separation=2.0):
    """Two overlapping classes, parted along x0 and x1. Sex, site and device matter to nothing."""
    random = np.random.default_rng(seed)
    person = np.repeat(np.arange(people), each)
    label = random.integers(2, size=len(person))
    values = random.normal(size=(len(person), len(FEATURES)))
    values[:, :2] += (label[:, None] - 0.5) * separation / np.sqrt(2)
    return pd.DataFrame(values, columns=FEATURES).assign(
        id=[f"person-{index:04d}" for index in person],
        label=label,
        sex=random.choice(["f", "m"], people)[person],
        site=random.choice(["north", "south", "east"], people)[person],
        device=random.choice(["new", "old"], len(person), p=[0.75, 0.25]),
    )


def with_guesses(table, error_rate, seed):
    """A prediction table whose rows are wrong at the given rates."""
    wrong = np.random.default_rng([seed, 1]).random(len(table)) < error_rate
    return table.drop(columns=FEATURES).assign(guess=table["label"] ^ wrong)


def study_of(table, **settings):
    roles = {"subject": "id", "label": "label", "groups": ["sex"]}
    if isinstance(table, pd.DataFrame) and "guess" in table:
        roles["predictions"] = ["guess"]
    config = AuditConfig(**roles | settings)
    return run_study(build_dataset(read_table(table, config), config), silent)


def section_of(name, table, **settings):
    return run_deeper(name, study_of(table, **settings), silent)


def evidence_of(name, table, **settings):
    section = section_of(name, table, **settings)
    assert section.applies, section.evidence.answer
    return section.evidence


def alarms(evidence):
    """The text of each finding above `info`, by code."""
    return {f.code: f.text for f in reversed(evidence.findings) if f.severity != "info"}


def most_false_alarms(runs):
    """What a true rate of 5% stays within, 19 times in 20."""
    return binom.ppf(0.95, runs, 0.05)
