"""Which numbers, such as -999, stand for a missing value."""

import numpy as np

from audit_core.arrays import Bools, Floats, Ints

_NINES = [10.0**digits - 1 for digits in range(2, 11)]
_CODES = [
    *(sign * (nines + part) for sign in (1, -1) for nines in _NINES for part in (0, 0.9, 0.99)),
    *(-1, -9, -999.25, -(2**15), -(2**31), 2**31 - 1),
]
_CODE_SET = frozenset(_CODES)
_LONGEST_CODE = max(_CODES)
# What programs fill with: round powers of ten, netCDF's default, and the largest floats.
_FILLS = np.array([1e20, 1e30, 9.969e36, 1e38, 3.4e38, 1e99, 1.797e308])
# These are often real, so they need more evidence than a longer run of nines.
_SHORT_CODES = (-1, -9, 99, 99.9, 99.99)
_LARGEST_CATEGORY = 20
_FEWEST_REPEATS = 3
_FEWEST_STEPS = 10


def missing_codes(values: Floats) -> list[float]:
    """The usual codes that lie beyond the other values, and apart from them."""
    low = np.fmin.reduce(values, axis=None, initial=np.inf)
    high = np.fmax.reduce(values, axis=None, initial=-np.inf)
    ends = float(low), float(high)
    # Asking a set first matters in a table of thousands of columns.
    if _CODE_SET.isdisjoint(ends) and max(map(abs, ends)) <= _LONGEST_CODE:
        return []
    if not _is_usual_code(np.array(ends)).any():
        return []
    distinct, counts = np.unique(values[~np.isnan(values)], return_counts=True)
    distinct = distinct.astype(float)
    long = _is_usual_code(distinct) & ~np.isin(distinct, _SHORT_CODES)
    codes = _standing_apart(distinct, counts, long)
    # Judged without the long codes, which would hide how far out a short one is.
    left = ~np.isin(distinct, codes)
    return sorted(
        codes + _standing_apart(distinct[left], counts[left], np.isin(distinct[left], _SHORT_CODES))
    )


def _is_usual_code(values: Floats) -> Bools:
    usual = np.isin(values, _CODES)
    huge = np.abs(values) > _LONGEST_CODE
    usual[huge] = (np.abs(np.abs(values[huge])[:, None] / _FILLS - 1) < 0.002).any(axis=1)
    return usual


def _standing_apart(distinct: Floats, counts: Ints, suspect: Bools) -> list[float]:
    rest = distinct[~suspect]
    if not len(rest):
        return []
    suspects = zip(distinct[suspect].tolist(), counts[suspect].tolist(), strict=True)
    return [code for code, cells in suspects if _is_missing(code, cells, rest)]


def _is_missing(code: float, cells: int, rest: Floats) -> bool:
    """`rest` are the column's other distinct values, in order."""
    low, high = float(rest[0]), float(rest[-1])
    if abs(code) > _LONGEST_CODE:
        return max(-low, high) < abs(code) / 1000
    distance = max(low - code, code - high)
    if distance <= abs(code) / 10:
        return False
    repeats = cells >= _FEWEST_REPEATS
    spike = repeats and len(rest) >= _FEWEST_STEPS and distance > 3 * np.diff(rest).max()
    if code not in _SHORT_CODES:
        # A positive number beside one other value may be the second of two classes.
        far = distance > high - low and len(rest) > 1
        return bool(far or spike or code < 0 <= low)
    categories = repeats and len(rest) > 1 and low >= 0 and high <= _LARGEST_CATEGORY
    if code > 0:
        return categories
    return bool(low >= 0 and (spike or (categories and distance > high - low and code != -1)))
