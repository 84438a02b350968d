"""The false match rate between every two groups."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy.sparse import coo_array

from audit_core.arrays import Floats
from audit_core.data.grouping import Partition
from audit_core.measures.trials import PairTrials
from audit_core.stats.intervals import Estimate, PairSums, Tally, rate_estimate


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
        self._errors = np.zeros((len(keys), width))
        self._count = np.zeros_like(self._errors)

        if isinstance(trials.count, np.ndarray):
            captures = np.bincount(self._member, trials.count)
            of_person = np.zeros((int(self._person.max()) + 1, width))
            of_person[self._person, self._member_place] = captures
            self._count = captures[:, None] * (of_person.sum(axis=0) - of_person[self._person])
            squares = of_person**2
            self._squared = np.outer(*(squares.sum(axis=0),) * 2) - squares.T @ squares
        else:
            self._enter(self._count, trials.count)
            one, other = (self._place.take(side) for side in trials.count.coords)
            squared = np.bincount(one * width + other, trials.count.data**2.0, width**2)
            squared = squared.reshape(width, width)
            self._squared = squared + squared.T

    def add_errors(self, errors: coo_array) -> None:
        self._enter(self._errors, errors)

    def mixed_rows(self) -> pd.DataFrame:
        """A row for each two different groups that met, in one order only."""
        members = [np.flatnonzero(self._member_place == place) for place in range(self._width)]
        shared = len(self._person) > len(np.unique(self._person))
        rows, estimates = [], []
        for one, other in zip(*np.triu_indices(len(self._groups), 1), strict=True):
            who = np.concatenate([members[one], members[other]])
            against = np.repeat([other, one], [len(members[one]), len(members[other])])
            errors, count = self._errors[who, against], self._count[who, against]
            if shared:
                person = np.unique(self._person[who], return_inverse=True)[1]
                errors, count = np.bincount(person, errors), np.bincount(person, count)
            if count.any():
                tally = Tally(errors, count, pairs=PairSums(self._squared[one, other]))
                rows.append((self._groups[one], self._groups[other], tally.errors, tally.trials))
                estimates.append(rate_estimate(tally))
        names = ["group", "other", "errors", "trials"]
        if not rows:
            return pd.DataFrame(columns=names)
        found = Estimate.stack(estimates)
        low, high = found.limits()
        counts = dict(zip(names, zip(*rows, strict=True), strict=True))
        people = found.people.astype(int)
        return pd.DataFrame(
            {**counts, "estimate": found.value, "low": low, "high": high, "people": people}
        )

    def _enter(self, sums: Floats, pairs: coo_array) -> None:
        for one, other in (pairs.coords, pairs.coords[::-1]):
            places = (self._member * self._width).take(one) + self._place.take(other)
            np.add.at(sums.ravel(), places, pairs.data)
