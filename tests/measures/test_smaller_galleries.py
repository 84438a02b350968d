from itertools import combinations, product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import hypergeom

from audit_core.measures.smaller_galleries import error_at_size, error_with_equal_groups


@given(st.integers(2, 400), st.data())
def test_the_chance_at_a_size_is_hypergeometric(gallery, data):
    size, lookalikes = data.draw(st.integers(2, gallery)), np.arange(gallery)
    expected = hypergeom.sf(0, gallery - 1, lookalikes, size - 1)
    assert error_at_size(lookalikes, gallery, size) == pytest.approx(expected)


@given(st.lists(st.booleans(), min_size=9, max_size=9), st.integers(0, 8))
def test_equal_groups_match_a_count_of_every_such_gallery(alike, mate):
    group, alike = np.repeat([0, 1, 2], [4, 2, 3]), np.array(alike)
    alike[mate] = False
    pairs = [combinations(np.flatnonzero(group == own), 2) for own in range(3)]
    galleries = [np.concatenate(parts) for parts in product(*pairs)]
    expected = np.mean([alike[places].any() for places in galleries if mate in places])
    counts = np.bincount(group[alike], minlength=3)[None]
    found = error_with_equal_groups(counts, group[[mate]], np.bincount(group))
    assert found == pytest.approx([expected])
