"""Array types and whole-number codes, shared by every layer.

A long table's codes are held in as few bytes as they need, so a product of two could overflow.
`combined` is the way to join them.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

type Floats = NDArray[np.floating[Any]]
type Ints = NDArray[np.integer[Any]]
type Bools = NDArray[np.bool_]
type Numbers = NDArray[Any]


def narrow(codes: Ints) -> Ints:
    """NumPy sorts small integers by radix, in linear time."""
    kind = np.min_scalar_type(int(codes.max(initial=0)))
    return codes.astype(kind) if kind.itemsize < codes.itemsize else codes


def combined(first: Ints, size: int, second: Ints) -> Ints:
    """One code for each pair, where every code of `second` is under `size`."""
    codes = np.multiply(first, size, dtype=np.int64)
    codes += second
    return codes
