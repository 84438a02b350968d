from collections import Counter

import numpy as np
import pytest

from audit_core.dataset import alike
from audit_core.dataset.alike import counted_kinds, people_alike


def histories(person, columns, rows):
    """Each person's rows, as a set of kinds with how often each occurs."""
    own = {}
    for who, *kind, count in zip(person, *columns, rows, strict=True):
        own.setdefault(who, Counter())[tuple(kind)] += count
    return {who: frozenset(kinds.items()) for who, kinds in own.items()}


def people_with_each_history(found):
    people = Counter()
    for who, history in histories(found.person, found.codes, found.rows).items():
        people[history] += found.copies[who]
    return people


@pytest.mark.parametrize("sizes", [(2, 2), (127, 1), (128, 2), (70_000, 70_000)])
@pytest.mark.parametrize("rows_at_once", [100, 10_000])
def test_merged_people_have_the_rows_of_those_they_stand_for(sizes, rows_at_once, monkeypatch):
    monkeypatch.setattr(alike, "_ROWS_AT_ONCE", rows_at_once)
    random = np.random.default_rng(0)
    person = random.choice(np.r_[0:400, 900:1000], 1500).astype(np.int16)
    columns = [random.choice([0, size - 1], len(person)) for size in sizes]
    expected = Counter(histories(person, columns, [1] * len(person)).values())
    found = people_alike(person, columns, sizes)
    assert people_with_each_history(found) == expected
    assert len(found.copies) == len(expected)


def test_people_of_one_row_each_are_merged_by_its_kind():
    columns = np.array([0, 1, 0, 0]), np.array([True, False, True, False])
    assert people_with_each_history(people_alike(None, columns, (2, 2))) == {
        frozenset({((0, 1), 1)}): 2,
        frozenset({((1, 0), 1)}): 1,
        frozenset({((0, 0), 1)}): 1,
    }


def test_narrow_codes_do_not_overflow_when_joined():
    columns = np.array([200, 200, 3], np.uint8), np.array([100, 100, 0], np.int8)
    (first, second), rows = counted_kinds(columns, (201, 101))
    assert (first.tolist(), second.tolist(), rows.tolist()) == ([3, 200], [0, 100], [1, 2])
