"""The false match rate between every two groups."""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import coo_array

from audit_core.arrays import Floats
from audit_core.dataset.grouping import Partition
from audit_core.measures.sum_table import SumTable
from audit_core.measures.trials import PairTrials
from audit_core.results.tables import Columns
from audit_core.stats.intervals import rate_estimate
from audit_core.stats.tally import PairSums, Tally


class CrossTally:
    """Each person's impostor trials and errors against each of the `chosen` groups."""

    def __init__(self, trials: PairTrials, partition: Partition, chosen: Sequence[int]) -> None:
        self._groups = [partition.groups[index] for index in chosen]
        self._width = width = len(chosen) + 1  # the last place takes every other group
        place = np.full(len(partition.groups), len(chosen))
        place[list(chosen)] = np.arange(len(chosen))
        self._place = place[partition.of_cell[trials.cell]]
        keys, self._member = np.unique(trials.person * width + self._place, return_inverse=True)
        self._person, self._member_place = np.divmod(keys, width)

        if isinstance(trials.count, np.ndarray):
            captures = np.bincount(self._member, trials.count)
            of_person = np.zeros((int(self._person.max(initial=0)) + 1, width))
            of_person[self._person, self._member_place] = captures
            self._count = captures[:, None] * (of_person.sum(axis=0) - of_person[self._person])
            squares = of_person**2
            self._squared = np.outer(*(squares.sum(axis=0),) * 2) - squares.T @ squares
        else:
            against, squares = trials.count.by_cell(trials.cell)
            of_cell = place[partition.of_cell]
            keys = self._member[against.row] * width + of_cell[against.col]
            self._count = np.bincount(keys, against.data, len(self._person) * width)
            self._count = self._count.reshape(-1, width)
            keys = of_cell[squares.row] * width + of_cell[squares.col]
            squared = np.bincount(keys, squares.data, width**2)
            squared = squared.reshape(width, width)
            self._squared = squared + squared.T

    def mixed_columns(self, errors: Floats) -> Columns:
        """A row for each two different groups that met, in one order only.

        `errors` are the false matches, as `by_member` sums them.
        """
        groups = len(self._groups)
        ones, others = np.triu_indices(groups, 1)
        pair_of = np.full((self._width, self._width), -1)
        pair_of[ones, others] = pair_of[others, ones] = np.arange(len(ones))
        pair = pair_of[self._member_place]
        member, against = np.nonzero((pair >= 0) & (self._count > 0))
        # Somebody who is in both groups is still one person: the matrix adds up their entries.
        values = errors[member, against], self._count[member, against]
        places = pair[member, against], self._person[member]
        sums = SumTable.of(*values, places, (len(ones), int(self._person.max(initial=0)) + 1))
        pairs = PairSums(self._squared[ones, others])
        tally = Tally(sums.outcome.data, sums.count.data, pairs=pairs, edges=sums.count.indptr)

        met = tally.trials > 0
        found, names = rate_estimate(tally)[met], np.fromiter(self._groups, object)
        low, high = found.limits()
        return {
            "group": names[ones[met]],
            "other": names[others[met]],
            "errors": tally.errors[met],
            "trials": tally.trials[met],
            "estimate": found.value,
            "low": low,
            "high": high,
            "people": found.people.astype(int),
        }

    def by_member(self, pairs: coo_array) -> Floats:
        """Each person's part in these pairs, within each of their groups, against each group."""
        sums = np.zeros((len(self._person), self._width))
        for one, other in (pairs.coords, pairs.coords[::-1]):
            places = (self._member * self._width).take(one) + self._place.take(other)
            np.add.at(sums.ravel(), places, pairs.data)
        return sums
