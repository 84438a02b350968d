"""SciPy's L-BFGS-B, kept from fighting NumPy for the cores.

Their wheels each bring an OpenBLAS, whose idle threads spin. An optimiser that alternates between
the two runs three times slower, and SciPy's part is too small to need threads.
"""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from threading import Lock
from typing import Any

import numpy as np
import scipy
from scipy.optimize import minimize
from threadpoolctl import ThreadpoolController

from audit_core.arrays import Floats


class _ScipyThreads:
    """The limit is the whole process's, so it lasts from the first caller in to the last out."""

    def __init__(self) -> None:
        pools = ThreadpoolController()
        # `scipy.libs`, or on macOS `scipy/.dylibs`. A library that NumPy shares is elsewhere.
        home = str(Path(scipy.__file__).resolve().parent)
        own = [pool["filepath"] for pool in pools.info() if pool["filepath"].startswith(home)]
        self._pools = pools.select(filepath=own)
        self._lock, self._callers, self._limit = Lock(), 0, ExitStack()

    @contextmanager
    def single(self) -> Iterator[None]:
        with self._lock:
            self._callers += 1
            if self._callers == 1:
                self._limit.enter_context(self._pools.limit(limits=1))
        try:
            yield
        finally:
            with self._lock:
                self._callers -= 1
                if not self._callers:
                    self._limit.close()


_THREADS = _ScipyThreads()


def lowest_point(
    objective: Callable[[Floats], tuple[float, Floats]], start: Floats, **options: Any
) -> Floats:
    """`objective` gives its value and its gradient."""
    with _THREADS.single():
        return np.asarray(
            minimize(objective, start, method="L-BFGS-B", jac=True, options=options).x
        )
