"""Generated captures with no fault in them, into which a test plants one."""

import numpy as np
import pandas as pd
from scipy.stats import binom

from audit_core.progress import silent
from audit_core.tasks.running import run_deeper, run_study
from tests.audits import audit_of
from tests.dataset.assembled import assemble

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


def _settings(table, given):
    roles = {"subject": "id", "label": "label", "groups": ["sex"]}
    if isinstance(table, pd.DataFrame) and "guess" in table:
        roles["predictions"] = ["guess"]
    return roles | given


def sections_of(names, table, **settings):
    audit = audit_of(table, **_settings(table, settings) | {"analyses": names})
    return {section.name: section for section in audit.sections if section.name in names}


def section_of(name, table, **settings):
    return sections_of([name], table, **settings)[name]


def simulated(names, table, **settings):
    """Each analysis's evidence without the rest of an audit, which would double a simulation."""
    study = run_study(assemble(table, **_settings(table, settings)), silent)
    sections = [run_deeper(name, study, silent) for name in names]
    assert any(section.applies for section in sections)
    return [section.evidence for section in sections]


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
