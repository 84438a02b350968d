"""One group's FMR and FNMR at many thresholds, and its EER and minimum cost, with limits."""

from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from scipy.special import ndtr, ndtri

from audit_core.arrays import Floats, Ints, Numbers
from audit_core.batches import batches_of, counted, over_batches
from audit_core.measures.scored_trials import Scored
from audit_core.measures.scores import CostWeights, Optimum, Roc, crossing, just_above
from audit_core.stats.intervals import correlation, rate_estimate
from audit_core.stats.tally import PairSums, Tally

# Beyond this, people are dealt into that many clusters. Clusters are as independent as people
# are, and so many give the variance to a few percent, in memory that does not grow.
_MOST_CLUSTERS = 2048
_OWN_GRID_POINTS = 36
_WIDE = 200  # from here, adding whole rows is quicker than `cumsum` down each column


class Limited(NamedTuple):
    estimate: float
    low: float
    high: float


UNDEFINED = Limited(np.nan, np.nan, np.nan)


@dataclass(frozen=True, eq=False)
class Side:
    """A group's genuine or impostor trials, and their exact tally at any one threshold."""

    scored: Scored
    tally: Tally
    flawless_size: float


@dataclass(frozen=True, eq=False)
class RateCurve:
    tally: Tally  # cuts × people; thresholds with no score between them make one cut
    cut: Ints  # of each threshold
    estimate: Floats
    low: Floats
    high: Floats

    def at(self, place: int) -> Tally:
        return replace(self.tally, outcome=self.tally.outcome[self.cut[place]])


@dataclass(frozen=True, eq=False)
class GroupCurves:
    thresholds: Floats
    fnmr: RateCurve
    fmr: RateCurve
    people: int
    eer: Limited
    min_cost: Limited


def threshold_grid(genuine: Scored, impostor: Scored, points: int) -> Floats:
    """About that many thresholds: even on each axis of a DET curve, and over the scores' range."""
    parts = []
    for side in (genuine.sorted, impostor.sorted):
        if len(side.values):
            reach = -ndtri(0.5 / side.trials)
            near = min(reach, 2.0)  # the end at which nearly every trial is an error
            start, stop = (-reach, near) if side is genuine.sorted else (-near, reach)
            shares = ndtr(np.linspace(start, stop, points * 2 // 5))
            parts += [side.quantiles(shares), side.values[[0, -1]]]
    found = np.concatenate(parts)
    even = np.linspace(found.min(), found.max(), points // 5)
    return np.unique(np.concatenate([found, even, [just_above(found.max())]]))


def group_curves(genuine: Side, impostor: Side, grid: Floats, costs: CostWeights) -> GroupCurves:
    """At the thresholds of `grid`, and at those that the group's own optima need."""
    both_sides = len(genuine.scored.score) > 0 and len(impostor.scored.score) > 0
    if both_sides:
        roc = Roc(genuine.scored.sorted, impostor.scored.sorted)
        equal, cheapest = roc.equal_error(), roc.least_cost(costs)
        optima = [equal.threshold, just_above(equal.threshold), cheapest.threshold]
        own = threshold_grid(genuine.scored, impostor.scored, _OWN_GRID_POINTS)
        grid = np.unique(np.concatenate([grid, own, optima]))

    cluster, people = _clusters([*genuine.scored.sides, *impostor.scored.sides])
    width = min(people, _MOST_CLUSTERS)
    fnmr = _rate_curve(genuine, cluster, width, grid, accepted=False)
    fmr = _rate_curve(impostor, cluster, width, grid, accepted=True)
    if not both_sides:
        return GroupCurves(grid, fnmr, fmr, people, UNDEFINED, UNDEFINED)
    eer = _equal_error(fnmr, fmr, grid, equal)
    return GroupCurves(grid, fnmr, fmr, people, eer, _min_cost(fnmr, fmr, grid, cheapest, costs))


def _clusters(sides: list[Ints]) -> tuple[Ints, int]:
    """The cluster of each person in these trials, by their code; and how many they are."""
    size = max(int(side.max(initial=0)) for side in sides) + 1
    if size > 4 * sum(map(len, sides)):  # a few people out of very many
        present = np.unique(np.concatenate(sides))
    else:
        present = np.flatnonzero(sum(counted(side.__getitem__, len(side), size) for side in sides))
    cluster = np.empty(size, dtype=np.int16)
    cluster[present] = np.arange(len(present)) % _MOST_CLUSTERS
    return cluster, len(present)


def _rate_curve(side: Side, cluster: Ints, width: int, grid: Floats, accepted: bool) -> RateCurve:
    ends = side.scored.score.searchsorted(grid)
    new = np.concatenate([[True], ends[1:] != ends[:-1]])
    cut = new.cumsum() - 1
    below = _trials_below(side.scored, cluster, width, ends[new])
    outcome = below[-1] - below[:-1] if accepted else below[:-1]
    pairs = side.tally.pairs and PairSums(side.tally.pairs.trials_squared)
    tally = Tally(outcome, below[-1], pairs=pairs, who=np.arange(width))

    found = rate_estimate(tally)
    # Without errors the limit rests on the number of people or pairs, not on that of clusters.
    found = replace(found, size=np.where(found.variance > 0, found.size, side.flawless_size))
    low, high = found.limits()
    return RateCurve(tally, cut, found.value[cut], low[cut], high[cut])


def _trials_below(scored: Scored, cluster: Ints, width: int, cuts: Ints) -> Numbers:
    """Cuts (places among the scores) × clusters, with one more row for all the trials."""
    edges = np.concatenate([[0], cuts, [len(scored.score)]])

    def count(batch: slice) -> tuple[Ints, Numbers]:
        lengths = np.diff(edges.clip(batch.start, batch.stop))
        steps = np.flatnonzero(lengths)
        offset = np.repeat(np.arange(len(steps)) * width, lengths[steps])
        weight = None if scored.weight is None else scored.weight[batch]
        places = (offset + cluster.take(side[batch]) for side in scored.sides)
        first, *second = (np.bincount(each, weight, len(steps) * width) for each in places)
        return steps, sum(second, first).reshape(len(steps), width)

    below = np.zeros((len(cuts) + 1, width))
    for steps, trials in over_batches(count, batches_of(len(scored.score))):
        below[steps] += trials
    if width < _WIDE:
        return np.cumsum(below, axis=0, out=below)
    for earlier, row in pairwise(below):
        row += earlier
    return below


def _equal_error(fnmr: RateCurve, fmr: RateCurve, grid: Floats, equal: Optimum) -> Limited:
    """Each rate in turn goes to its limit; the two shifts of the crossing are then combined."""
    link = _link(fnmr, fmr, grid, equal)

    def reach(fnmr_limit: Floats, fmr_limit: Floats) -> float:
        by_fnmr = abs(crossing(fmr.estimate, fnmr_limit) - equal.value)
        by_fmr = abs(crossing(fmr_limit, fnmr.estimate) - equal.value)
        return float(_combined(by_fnmr, by_fmr, link))

    low, high = equal.value - reach(fnmr.low, fmr.low), equal.value + reach(fnmr.high, fmr.high)
    return Limited(equal.value, max(low, 0.0), min(high, 1.0))


def _min_cost(
    fnmr: RateCurve, fmr: RateCurve, grid: Floats, cheapest: Optimum, costs: CostWeights
) -> Limited:
    """Any threshold may be the truly best one, so the lower limit is the least of them all."""
    link = _link(fnmr, fmr, grid, cheapest)
    misses, matches = costs.fnmr * fnmr.estimate, costs.fmr * fmr.estimate
    down = _combined(misses - costs.fnmr * fnmr.low, matches - costs.fmr * fmr.low, link)
    up = _combined(costs.fnmr * fnmr.high - misses, costs.fmr * fmr.high - matches, link)
    low = float(np.min(misses + matches - down))
    high = cheapest.value + float(up[np.searchsorted(grid, cheapest.threshold)])
    # Rejecting or accepting everybody is always possible.
    return Limited(cheapest.value, max(low, 0.0), min(high, costs.fnmr, costs.fmr))


def _link(fnmr: RateCurve, fmr: RateCurve, grid: Floats, optimum: Optimum) -> float:
    """The same people are behind both rates. A negative link, often luck, narrows nothing."""
    place = int(np.searchsorted(grid, optimum.threshold))
    return max(correlation(fnmr.at(place), fmr.at(place), cautious=False), 0.0)


def _combined(first: Any, second: Any, link: float) -> Any:
    """Two distances to limits, as one (MOVER)."""
    return np.sqrt(first**2 + second**2 + 2 * link * first * second)
