from collections import Counter

import numpy as np
import pytest

from audit_core.arrays import combined
from audit_core.batches import counted_pairs


def test_narrow_codes_are_combined_without_overflow():
    first, second = np.array([200, 255], np.uint8), np.array([0, 255], np.uint8)
    assert combined(first, 2**31, second).tolist() == [200 * 2**31, 255 * 2**31 + 255]


@pytest.mark.parametrize(("firsts", "size"), [(5, 3), (250, 250), (60_000, 60_000)])
def test_pairs_are_counted_as_a_counter_counts_them(firsts, size):
    rng = np.random.default_rng(0)
    first = rng.integers(firsts, size=70_000).astype(np.uint16)
    second = rng.integers(size, size=70_000).astype(np.uint16)
    expected = sorted(Counter(zip(first.tolist(), second.tolist(), strict=True)).items())
    found = zip(*(part.tolist() for part in counted_pairs(first, size, second)), strict=True)
    assert [((one, other), count) for one, other, count in found] == expected
