"""Array types, and the narrowing of codes, shared by every layer."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.floating[Any]]
Ints: TypeAlias = NDArray[np.integer[Any]]
Bools: TypeAlias = NDArray[np.bool_]
Numbers: TypeAlias = NDArray[Any]


def narrow(codes: Ints) -> Ints:
    """NumPy sorts small integers by radix, in linear time."""
    return codes.astype(np.min_scalar_type(int(codes.max(initial=0))))
