"""Rows as users count them: 1 is the first data row."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from audit_core.arrays import Bools, Ints


@dataclass(frozen=True)
class Consecutive:
    """Indexed like the array from 1 to `count`, which would be a tenth of a long audit's memory."""

    count: int

    def __len__(self) -> int:
        return self.count

    def __getitem__(self, key: int | np.integer[Any] | Ints | Bools) -> Any:
        if isinstance(key, int | np.integer):
            return range(1, self.count + 1)[key]
        places = np.asarray(key)
        return 1 + (
            np.flatnonzero(places) if places.dtype == bool else places % np.intp(self.count)
        )

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Ints:
        return np.arange(1, self.count + 1, dtype=dtype)


type RowNumbers = Consecutive | Ints
