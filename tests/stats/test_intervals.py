import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from audit_core.stats.differences import Contrast
from audit_core.stats.intervals import mean_estimate, rate_estimate
from audit_core.stats.tally import PairSums, Tally

people = st.lists(st.tuples(st.integers(0, 9), st.integers(1, 9)), min_size=2, max_size=30)


def tally_of(pairs):
    errors, correct = np.array(pairs, dtype=float).T
    return Tally(errors, errors + correct)


@pytest.mark.parametrize(("errors", "trials"), [(0, 3), (1, 2), (7, 40), (12, 12)])
def test_one_trial_each_gives_the_exact_binomial_interval(errors, trials):
    found = rate_estimate(Tally(1.0 * (np.arange(trials) < errors), np.ones(trials)))
    exact = stats.binomtest(errors, trials).proportion_ci()
    assert found.limits() == pytest.approx((exact.low, exact.high))


def test_clustered_rate_follows_the_hand_calculation():
    # 4 errors in 40 trials; the residuals are 2, -1, 0 and -1.
    found = rate_estimate(Tally(np.array([3.0, 0, 1, 0]), np.full(4, 10.0)))
    variance = max(6 / 40**2, 3 / 4 * 6 / 30**2)
    freedom = min(3, 2 * 6**2 / 18)
    size = 0.1 * 0.9 / variance * (stats.norm.ppf(0.975) / stats.t.ppf(0.975, freedom)) ** 2
    low = stats.beta.ppf(0.025, 0.1 * size, 0.9 * size + 1)
    high = stats.beta.ppf(0.975, 0.1 * size + 1, 0.9 * size)
    assert found.limits() == pytest.approx((low, high))


def test_no_errors_counts_people_not_rows():
    found = rate_estimate(Tally(np.zeros(6), np.full(6, 30.0)))
    assert found.limits() == pytest.approx((0, 1 - 0.025 ** (1 / 6)))


def test_no_false_matches_counts_each_pair_of_people_once():
    # Four people with two captures each: six pairs of four trials.
    found = rate_estimate(Tally(np.zeros(4), np.full(4, 12.0), pairs=PairSums(6 * 16, 0, 0)))
    assert found.limits() == pytest.approx((0, 1 - 0.025 ** (1 / 6)))


@pytest.mark.parametrize("trials", [1, 50])
def test_one_person_tells_nothing(trials):
    assert rate_estimate(Tally(np.array([1.0]), np.array([trials]))).limits() == (0, 1)


def test_no_trials_is_undefined():
    found = rate_estimate(Tally(np.zeros(0), np.zeros(0)))
    assert np.isnan([found.value, *found.limits()]).all()


def test_mean_of_one_value_each_is_the_t_interval():
    values = np.array([1.0, 2, 3, 4, 5, 6])
    expected = stats.ttest_1samp(values, 0).confidence_interval()
    assert mean_estimate(Tally(values, np.ones(6))).limits() == pytest.approx(tuple(expected))


def test_difference_combines_the_limits_of_its_sides():
    first, second = (rate_estimate(Tally(1.0 * (np.arange(50) < k), np.ones(50))) for k in (20, 5))
    a, b = (stats.binomtest(k, 50).proportion_ci() for k in (20, 5))
    expected = 0.3 - np.hypot(0.4 - a.low, b.high - 0.1), 0.3 + np.hypot(a.high - 0.4, 0.1 - b.low)
    assert Contrast(first, second).limits(0.95) == pytest.approx(expected)


@given(people)
def test_limits_hold_the_estimate_and_are_never_surer_than_the_binomial(pairs):
    tally = tally_of(pairs)
    found = rate_estimate(tally)
    low, high = found.limits()
    exact = stats.binomtest(int(tally.errors), int(tally.trials)).proportion_ci()
    assert 0 <= low <= exact.low + 1e-9 <= found.value + 2e-9
    assert found.value <= exact.high <= high + 1e-9 <= 1 + 1e-9


@given(people, st.integers(2, 4))
def test_copies_equal_listing_each_person(pairs, copies):
    once = tally_of(pairs)
    short = Tally(once.outcome, once.count, np.full(len(pairs), float(copies)))
    assert rate_estimate(short).limits() == pytest.approx(
        rate_estimate(tally_of(pairs * copies)).limits()
    )


@pytest.mark.filterwarnings("error")
def test_a_boundless_upper_limit_is_undefined_and_overflows_nothing():
    # Two people: t is 636.6 at 99.9% and the standard error 3/4 of the mean, so the limit is e⁴⁷⁷.
    skewed = mean_estimate(Tally(np.array([1.0, 7]), np.ones(2)), log=True)
    steady = mean_estimate(Tally(np.array([3.0, 4, 5, 4]), np.ones(4)), log=True)
    low, high = Contrast(skewed, steady, 0.0).limits(0.999)
    assert low < 0 and np.isnan(high)
