"""Numbers such as -999 that stand for a missing value."""

import numpy as np

from audit_core.arrays import Floats

_CODES = frozenset(sign * (10.0**digits - 1) for sign in (1, -1) for digits in range(2, 8)) - {99}


def missing_codes(values: Floats) -> list[float]:
    """Runs of nines at either end of a column, and far from its other values."""
    ends = np.fmin.reduce(values, initial=np.inf), np.fmax.reduce(values, initial=-np.inf)
    suspects = sorted(_CODES.intersection(map(float, ends)))
    if not suspects:
        return []
    rest = values[~np.isin(values, suspects) & ~np.isnan(values)]
    if not len(rest):
        return []
    low, high = rest.min(), rest.max()
    return [
        code for code in suspects if code < 0 <= low or max(low - code, code - high) > high - low
    ]
