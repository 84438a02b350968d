"""How many impostor trials each two units had. A unit is one person in one cell."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Self

import numpy as np
from scipy.sparse import coo_array, csr_array

from audit_core.arrays import Ints, combined
from audit_core.batches import counted_keys


class CellSums(NamedTuple):
    trials: coo_array  # units × cells: each unit's trials against the people of each cell
    squares: coo_array  # cells × cells: Σn² over pairs of units, on either side of the diagonal


@dataclass(frozen=True, eq=False)
class Meetings:
    pairs: csr_array  # units × units, with nothing under the diagonal
    _sums: dict[Hashable, Any] = field(default_factory=dict, init=False)

    @classmethod
    def of_trials(cls, one: Ints, other: Ints, units: int) -> Self:
        """From each trial's two units."""

        def pair(batch: slice) -> Ints:
            sides = one[batch], other[batch]
            return combined(np.minimum(*sides), units, np.maximum(*sides))

        keys, trials = counted_keys(pair, len(one), units**2)
        firsts = (np.arange(units + 1) * units).astype(keys.dtype)
        starts = keys.searchsorted(firsts).astype(keys.dtype)
        keys -= firsts[:-1].repeat(np.diff(starts))
        return cls(csr_array((trials.astype(float), keys, starts), (units, units)))

    @classmethod
    def of_entries(cls, entries: coo_array) -> Self:
        """Those on either side of the diagonal, and repeated ones, add up."""
        places = np.minimum(*entries.coords), np.maximum(*entries.coords)
        return cls(csr_array((entries.data.astype(float), places), entries.shape))

    def by_cell(self, cell: Ints) -> CellSums:
        return self.once(CellSums, cell, lambda: _summed(self.pairs, cell))

    def once[Sums](self, what: Hashable, cell: Ints, work: Callable[[], Sums]) -> Sums:
        """There are millions of pairs, so what is summed from them serves every threshold."""
        key = what, cell.astype(np.intp).tobytes()
        if key not in self._sums:
            self._sums[key] = work()
        found: Sums = self._sums[key]
        return found


def _summed(pairs: csr_array, cell: Ints) -> CellSums:
    # With indices as wide as those of `pairs`, or SciPy would copy them all.
    units, width = len(cell), pairs.indices.dtype
    in_cell = csr_array(
        (np.ones(units), cell.astype(width), np.arange(units + 1, dtype=width)),
        (units, int(cell.max(initial=0)) + 1),
    )
    trials = pairs @ in_cell + (in_cell.T.tocsr() @ pairs).T
    squared = csr_array((pairs.data**2, pairs.indices, pairs.indptr), pairs.shape)
    return CellSums(coo_array(trials), coo_array(in_cell.T @ (squared @ in_cell)))
