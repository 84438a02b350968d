"""Groups laid end to end give what each gives alone."""

from dataclasses import astuple
from functools import partial

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from audit_core.stats.intervals import mean_estimate, rate_estimate, share_estimate
from audit_core.stats.power import pair_share
from audit_core.stats.tally import PairSums, Tally

seeds = st.integers(0, 10_000)
group_sizes = st.lists(st.integers(0, 6), min_size=1, max_size=5)


def end_to_end(seed, sizes, kind):
    random, people = np.random.default_rng(seed), sum(sizes)
    count = random.integers(1, random.choice([2, 9]), people)
    shape = (3, people) if kind == "thresholds" else people
    extra = {
        "copies": {"copies": random.integers(1, 4, people) * 1.0},
        "pairs": {"pairs": PairSums(*random.uniform(1, 9, (3, len(sizes))))},
        "weighted": {"independent": random.choice([2.5, np.inf], len(sizes))},
    }.get(kind, {})
    outcome = random.binomial(count, random.choice([0, 0.3, 1]), shape)
    return Tally(outcome * 1.0, count * 1.0, edges=np.cumsum([0, *sizes]), **extra)


@pytest.mark.parametrize("kind", ["plain", "copies", "pairs", "weighted", "thresholds"])
@given(seed=seeds, sizes=group_sizes)
def test_estimates_equal_those_of_one_group_at_a_time(kind, seed, sizes):
    tally = end_to_end(seed, sizes, kind)
    for estimate in (rate_estimate, share_estimate, partial(mean_estimate, log=True)):
        together = estimate(tally)
        for group in range(len(sizes)):
            alone = estimate(tally[group])
            for joint, own in zip(astuple(together)[:-1], astuple(alone)[:-1], strict=True):
                np.testing.assert_allclose(joint[..., group], own, atol=1e-12)


@given(seeds, group_sizes)
def test_pair_shares_equal_those_of_one_group_at_a_time(seed, sizes):
    tally = end_to_end(seed, sizes, "pairs")
    alone = [pair_share(tally[group]) for group in range(len(sizes))]
    np.testing.assert_allclose(pair_share(tally), alone)


def test_an_empty_group_takes_nothing_from_its_neighbours():
    tally = Tally(np.array([1.0, 2, 4]), np.array([3.0, 5, 7]), edges=np.array([0, 0, 2, 2, 3, 3]))
    assert tally.errors.tolist() == [0, 3, 0, 4, 0]
    assert tally.most_trials.tolist() == [0, 5, 0, 7, 0]
