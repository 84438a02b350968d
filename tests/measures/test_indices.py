import numpy as np
import pandas as pd
import pytest

from audit_core.measures.indices import INDICES, index_rows
from audit_core.stats.tally import Tally
from benchmarks.validity.matching import index_coverage


def independent(errors, trials=1000):
    return Tally(1.0 * (np.arange(trials) < errors), np.ones(trials))


def rows_of(*errors):
    rows = index_rows({"fnmr": [independent(count) for count in errors]}, 0)
    return pd.DataFrame(rows).set_index("index")


def test_reference_values():
    rates = {"fmr": np.array([0.001, 0.002, 0.008]), "fnmr": np.array([0.01, 0.02, 0.04])}
    assert {index.name: float(index.of(rates)) for index in INDICES} == pytest.approx(
        {
            "fmr_max_min": 8,
            "fmr_max_geomean": 3.174802,
            "fmr_gini": 0.636364,
            "fnmr_max_min": 4,
            "fnmr_max_geomean": 2,
            "fnmr_gini": 0.428571,
            "garbe": 0.532468,
            "fdr": 0.9815,
            "inequity_rate": 5.656854,
        },
        abs=1e-6,
    )


def test_two_groups_agree_with_the_log_ratio_interval():
    ratio = rows_of(100, 200).loc["fnmr_max_min"]
    reach = np.exp(1.96 * np.sqrt(0.9 / 100 + 0.8 / 200))  # Katz
    assert (ratio.low, ratio.high) == pytest.approx((2 / reach, 2 * reach), rel=0.04)
    assert ratio.beyond_chance


def test_noise_among_equal_groups_does_not_exclude_equality():
    ratio = rows_of(42, 47, 50, 50, 53, 59).loc["fnmr_max_min"]
    assert ratio.low == 1 < ratio.chance_low < ratio.estimate < ratio.chance_high
    assert not ratio.beyond_chance


def test_a_ratio_over_zero_is_undefined():
    rows = rows_of(0, 30)
    assert rows.loc["fnmr_max_min", ["estimate", "low", "high"]].isna().all()
    assert rows.loc["fnmr_gini", "estimate"] == 1
    assert rows_of(0, 0)["estimate"].isna().all()


def test_intervals_hold_the_truth_with_thirty_people():
    found = index_coverage(draws=25, people=[30])
    assert np.average(found["coverage"], weights=found["draws"]) >= 0.9
