import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from audit_core.measures.scores import (
    CostWeights,
    Direction,
    Roc,
    SortedScores,
    allowed_errors,
    target_threshold,
)
from audit_core.sorting import rising
from tests.tasks.matching.builders import reference_optima

COSTS = CostWeights(fmr=0.95, fnmr=0.05)


@st.composite
def tied_scores(draw):
    random = np.random.default_rng(draw(st.integers(0, 10**6)))
    sizes = [draw(st.sampled_from([1, 2, 9, 700])) for _ in range(2)]
    shift, digits = draw(st.sampled_from([-1, 0, 2, 9])), draw(st.sampled_from([0, 1, 8]))
    return [
        np.sort(random.normal(m, 1, n).round(digits))
        for m, n in zip((shift, 0), sizes, strict=True)
    ]


@settings(max_examples=100)
@given(tied_scores())
def test_optima_equal_scikit_learn(scores):
    roc = Roc(*map(SortedScores, scores))
    eer, cost = reference_optima(*scores)
    assert roc.equal_error().value == pytest.approx(eer, abs=1e-9)
    assert roc.least_cost(COSTS).value == pytest.approx(cost, abs=1e-12)


@given(tied_scores())
def test_a_weight_is_that_many_copies(scores):
    distinct = [np.unique_counts(side) for side in scores]
    weighted = Roc(*(SortedScores(side.values, 1.0 * side.counts) for side in distinct))
    copied = Roc(*map(SortedScores, scores))
    assert weighted.equal_error() == copied.equal_error()
    assert weighted.least_cost(COSTS) == copied.least_cost(COSTS)


@pytest.mark.parametrize(
    ("target", "threshold"),
    [(0.1, 6.0), (0.2, 4.5), (0.4, 4.5), (0.6, 4.0), (0.8, 2.0)],
)
def test_the_target_takes_the_lowest_observed_score_within_it(target, threshold):
    genuine, impostor = np.array([6.0, 4.5]), np.array([5.0, 4, 4, 2, 1])
    assert target_threshold(*map(SortedScores.of, (genuine, impostor)), target) == threshold


def test_a_target_below_the_top_impostor_rejects_everybody():
    assert target_threshold(SortedScores.of([1.0]), SortedScores.of([2.0]), 0.5) == np.nextafter(
        2, 3
    )


def test_a_target_is_read_as_its_decimal():
    assert 0.29 * 100 < 29 == allowed_errors(0.29, 100)


def test_a_distance_of_zero_is_shown_without_a_sign():
    assert str(Direction(distance=True).shown(0.0)) == "0.0"


@pytest.mark.parametrize("kind", [np.float32, np.float64])
def test_the_rising_order_sorts_scores_of_either_sign(kind):
    drawn = np.random.default_rng(0).normal(size=500).round(1)
    scores = np.r_[drawn, 0.0, -0.0, 1e-40, -1e-40, np.inf, -np.inf].astype(kind)
    scores = np.r_[scores, np.nextafter(scores[:500], 9), np.nextafter(scores[:500], -9)]
    in_order, order = rising(scores, np.arange(len(scores)))
    assert np.array_equal(in_order, scores[order])
    assert sorted(order) == list(range(len(scores)))
    assert np.array_equal(scores[order], np.sort(scores))
