"""Trials that still have their scores, so that any threshold can be tried on them."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from audit_core.arrays import Floats, Ints
from audit_core.batches import by_row, looked_up
from audit_core.dataset.grouping import Partition
from audit_core.measures.scores import SortedScores

_FEW_CODES = 24  # up to here, a pass for each is quicker than one sort


@dataclass(frozen=True, eq=False)
class Scored:
    """Genuine or impostor trials, by rising similarity."""

    score: Floats
    person: Ints
    other: Ints | None = None  # an impostor trial's second person, where known
    weight: Floats | None = None  # in a sample, the number of trials that each stands for

    @cached_property
    def sorted(self) -> SortedScores:
        return SortedScores(self.score, self.weight)

    @property
    def sides(self) -> list[Ints]:
        return [self.person] if self.other is None else [self.person, self.other]

    def take(self, places: Ints) -> Scored:
        return Scored(
            looked_up(self.score, places),
            looked_up(self.person, places),
            None if self.other is None else looked_up(self.other, places),
            None if self.weight is None else looked_up(self.weight, places),
        )


@dataclass(frozen=True, eq=False)
class ScoreList:
    """Scored trials, and the unit on each side: a capture, or one person in one cell."""

    trials: Scored
    cell: Ints  # of each unit
    unit: Ints
    other_unit: Ints | None = None

    def by_group(self, partition: Partition) -> Iterator[Scored]:
        """A trial with two sides is a group's own when both are in it."""
        groups = len(partition.groups)
        if groups == 1:
            yield self.trials
            return
        # Groups are counted from 1 here, which leaves 0 for a trial between two of them.
        of_unit = (partition.of_cell + 1).astype(np.min_scalar_type(groups)).take(self.cell)

        def group_of(batch: slice) -> Ints:
            own = of_unit.take(self.unit[batch])
            if self.other_unit is not None:
                own *= own == of_unit.take(self.other_unit[batch])
            return np.asarray(own - 1)  # 0 wraps round to the highest code, which no group has

        member = by_row(group_of, len(self.unit), of_unit.dtype)
        yield from map(self.trials.take, places_by_code(member, groups))


def places_by_code(codes: Ints, count: int) -> Iterable[Ints]:
    """Where each code below `count` occurs, in the original order."""
    if count <= _FEW_CODES:
        return (np.flatnonzero(codes == code) for code in range(count))
    places = np.flatnonzero(codes < count)
    codes = codes.take(places)
    order = places.take(np.argsort(codes, kind="stable"))
    return np.split(order, np.cumsum(np.bincount(codes, minlength=count))[:-1])
