import numpy as np
import pytest

from benchmarks.validity.matching import optimum_coverage
from tests.audits import rate
from tests.tasks.matching.builders import TRIAL_ROLES, trial_table, verified


def width(row):
    return row.high - row.low


def test_intervals_hold_the_truth_with_thirty_people():
    found = optimum_coverage(draws=40, people=[30])
    assert found.groupby("interval")["coverage"].mean().min() >= 0.9


def test_repeating_every_trial_adds_no_certainty():
    table = trial_table(60, shift=(1, 2))
    once, often = (
        verified(rows, **TRIAL_ROLES) for rows in (table, table.loc[table.index.repeat(9)])
    )
    assert width(rate(often, "eer")) == pytest.approx(width(rate(once, "eer")), rel=0.1)


def test_independent_trials_give_the_binomial_width():
    random, trials = np.random.default_rng(0), 10_000
    table = trial_table(trials, each=1).assign(genuine=lambda rows: 1 - rows.index % 2)
    table["score"] = random.normal(2 * table["genuine"])
    eer = rate(verified(table[["genuine", "score"]], label="genuine", scores="score"), "eer")
    # With equal slopes, the EER is the mean of two independent rates.
    error = np.sqrt(eer.estimate * (1 - eer.estimate) / (2 * trials))
    assert width(eer) == pytest.approx(2 * 1.96 * error, rel=0.1)
