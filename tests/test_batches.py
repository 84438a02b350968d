"""Columns long enough for many batches and several threads, beside NumPy on the whole of them."""

import numpy as np
import pytest

from audit_core.batches import counted_keys, looked_up, rows_where
from audit_core.sorting import rising

ROWS = 2_345_678


@pytest.mark.parametrize("size", [7, 400_000, 3_000_000, 2**40])
def test_keys_are_counted_as_numpy_counts_them(size):
    keys = np.random.default_rng(0).integers(size, size=ROWS)
    found, expected = (
        counted_keys(keys.__getitem__, ROWS, size),
        np.unique(keys, return_counts=True),
    )
    assert all(map(np.array_equal, found, expected, strict=True))


def test_no_keys_give_no_counts():
    assert [len(part) for part in counted_keys(np.empty(0, int).__getitem__, 0, 9)] == [0, 0]


def test_rows_are_found_and_looked_up_in_order():
    rng = np.random.default_rng(1)
    table, places = rng.random(300), rng.integers(-1, 300, ROWS, dtype=np.int16)
    assert np.array_equal(looked_up(table, places), table[places])
    assert np.array_equal(rows_where(lambda at: places[at] < 9, ROWS), np.flatnonzero(places < 9))


@pytest.mark.parametrize(("centre", "digits"), [(0, 2), (0, 17), (-1e5, 17), (1e9, 17)])
def test_sorting_is_that_of_a_stable_argsort_even_where_only_the_last_bits_differ(centre, digits):
    rng = np.random.default_rng(2)
    values, among = rng.normal(centre, 1, ROWS).round(digits) + 0.0, rng.random(ROWS) < 0.7
    expected = np.flatnonzero(among)[np.argsort(0.0 - values[among], kind="stable")]
    in_order, rows = rising(values, np.arange(ROWS), among=among, convert=lambda part: 0.0 - part)
    assert np.array_equal(rows, expected)
    assert np.array_equal(in_order, -values[expected])
