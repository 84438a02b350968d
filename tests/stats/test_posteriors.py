import numpy as np
import pytest

from audit_core.stats.posteriors import Prior, pool

EFFECTS = np.array([28.0, 8, -3, 7, -1, 1, 18, 12])
ERRORS = np.array([15.0, 10, 16, 11, 9, 11, 10, 18])


def test_eight_schools_matches_the_published_posterior():
    found = pool(EFFECTS, ERRORS, Prior(), np.random.default_rng(0))
    assert found.centre.mean() == pytest.approx(7.9, abs=0.25)
    assert found.spread.mean() == pytest.approx(6.6, abs=0.25)
    # Bayesian Data Analysis, table 5.3.
    assert np.median(found.effects, axis=0) == pytest.approx([10, 8, 7, 8, 5, 6, 10, 8], abs=1)


def test_with_no_spread_the_centre_is_the_precision_weighted_mean_with_its_prior():
    found = pool(EFFECTS, ERRORS, Prior(mean=-10, sd=2, spread=1e-3), np.random.default_rng(0))
    expected = np.average([*EFFECTS, -10], weights=np.array([*ERRORS, 2]) ** -2)
    assert found.centre.mean() == pytest.approx(expected, abs=0.1)
