"""SciPy's L-BFGS-B, kept from fighting NumPy for the cores.

Their wheels each bring an OpenBLAS, whose idle threads spin. An optimiser that alternates between
the two runs three times slower, and SciPy's part is too small to need threads.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy.optimize import minimize

from audit_core.arrays import Floats
from audit_core.tasks.threads import BlasPools

SCIPY_POOLS = BlasPools(scipys_own=True)


def lowest_point(
    objective: Callable[[Floats], tuple[float, Floats]], start: Floats, **options: Any
) -> Floats:
    """`objective` gives its value and its gradient."""
    with SCIPY_POOLS.limited(1):
        return np.asarray(
            minimize(objective, start, method="L-BFGS-B", jac=True, options=options).x
        )
