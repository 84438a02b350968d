"""One-number summaries of how unequal the groups' FMRs and FNMRs are, with limits.

Every one of them grows with noise: equal groups never measure as equal. Resampled limits inherit
that bias, and miss the truth whenever the groups are alike. So the lower limit is found by a test
instead: the groups' differences are shrunk until noise would rarely give the index that was seen.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from audit_core.arrays import Floats, Ints
from audit_core.measures.metrics import FMR, FNMR
from audit_core.results.tables import Row
from audit_core.stats.intervals import Estimate, correlation, rate_estimate
from audit_core.stats.tally import Tally

ALPHA = 0.5  # the weight of the FMR, where an index mixes both rates
_DRAWS = 1000
_SHRINKAGE = np.linspace(0, 1, 5)
_TAIL = 0.025


def max_over_min(rates: Floats) -> Floats:
    """Groups are on the last axis, here and below."""
    return np.asarray(rates.max(axis=-1) / rates.min(axis=-1))


def max_over_geometric_mean(rates: Floats) -> Floats:
    return np.asarray(rates.max(axis=-1) / np.exp(np.log(rates).mean(axis=-1)))


def gini(rates: Floats) -> Floats:
    """With the n/(n − 1) correction, so that one group with all the errors gives 1."""
    groups = rates.shape[-1]
    spread = np.sort(rates, axis=-1) @ (2 * np.arange(groups) - groups + 1)
    return np.asarray(spread / ((groups - 1) * rates.sum(axis=-1)))


def garbe(fmr: Floats, fnmr: Floats) -> Floats:
    return ALPHA * gini(fmr) + (1 - ALPHA) * gini(fnmr)


def fairness_discrepancy_rate(fmr: Floats, fnmr: Floats) -> Floats:
    return np.asarray(1 - ALPHA * np.ptp(fmr, axis=-1) - (1 - ALPHA) * np.ptp(fnmr, axis=-1))


def inequity_rate(fmr: Floats, fnmr: Floats) -> Floats:
    return np.asarray(max_over_min(fmr) ** ALPHA * max_over_min(fnmr) ** (1 - ALPHA))


@dataclass(frozen=True)
class Index:
    name: str
    title: str
    metrics: tuple[str, ...]  # the rates that `formula` takes
    formula: Callable[..., Floats]
    equal: float  # its value when all groups are the same
    sign: int = 1  # -1 where a lower value is less equal

    def of(self, rates: Mapping[str, Floats]) -> Floats:
        """Infinite for a ratio over zero."""
        with np.errstate(all="ignore"):
            return self.formula(*(rates[metric] for metric in self.metrics))


_BOTH = FMR.name, FNMR.name
INDICES = (
    *(
        Index(f"{metric}_{name}", f"{metric.upper()} {title}", (metric,), formula, equal)
        for metric in _BOTH
        for name, title, formula, equal in (
            ("max_min", "max / min", max_over_min, 1.0),
            ("max_geomean", "max / geometric mean", max_over_geometric_mean, 1.0),
            ("gini", "Gini", gini, 0.0),
        )
    ),
    Index("garbe", "GARBE", _BOTH, garbe, 0.0),
    Index("fdr", "fairness discrepancy rate", _BOTH, fairness_discrepancy_rate, 1.0, sign=-1),
    Index("inequity_rate", "inequity rate", _BOTH, inequity_rate, 1.0),
)


@dataclass(frozen=True, eq=False)
class _Simulation:
    """Of one rate; groups are on the last axis."""

    observed: Floats
    shrunk: Floats  # steps × groups: from equal rates to the observed ones
    measured: Floats  # steps × draws × groups: what audits of those rates would find
    plausible: Floats  # draws × groups: the true rates that the observed ones leave open


def index_rows(tallies: Mapping[str, Sequence[Tally]], seed: int) -> list[Row]:
    """Every index of the given rates; each has the same groups, two or more, all with trials."""
    random = np.random.default_rng(seed)
    # A group's two rates rest on the same people, so their draws are ranked by linked normals.
    link = np.array([_link(*own) for own in zip(*tallies.values(), strict=True)])
    shared = np.sqrt(link) * random.normal(size=(_DRAWS, len(link)))
    simulations = {}
    for metric, groups in tallies.items():
        luck = shared + np.sqrt(1 - link) * random.normal(size=shared.shape)
        ranks = np.empty(luck.shape, dtype=np.intp)
        ranks[luck.argsort(axis=0), np.arange(len(link))] = np.arange(_DRAWS)[:, None]
        simulations[metric] = _simulate(groups, ranks, random)
    return [_row(index, simulations) for index in INDICES if set(index.metrics) <= set(tallies)]


def _link(*tallies: Tally) -> float:
    # Tallies with `copies` no longer tell who is who; their people mostly have one trial each.
    if len(tallies) < 2 or any(tally.who is None or tally.copies is not None for tally in tallies):
        return 0.0
    return max(correlation(tallies[0], tallies[1], cautious=False), 0.0)


def _simulate(tallies: Sequence[Tally], ranks: Ints, random: np.random.Generator) -> _Simulation:
    found = Estimate.stack([rate_estimate(tally) for tally in tallies])
    rate, own = found.value, np.maximum(found.size, 1.0)
    trials = np.array([tally.trials for tally in tallies])
    # A group that had few errors by luck also shows too little clustering, and one with none
    # shows nothing: neither is taken to cluster less than the typical group.
    telling = found.variance > 0
    typical = np.median((trials / own)[telling]) if telling.any() else (trials / own)
    size = np.maximum(np.where(telling, np.minimum(own, trials / typical), trials / typical), 1.0)

    common = np.average(rate, weights=trials)
    shrunk = common + _SHRINKAGE[:, None] * (rate - common)
    inside = np.clip(shrunk, 1e-12, 1 - 1e-12)[:, None, :]
    shape = len(_SHRINKAGE), _DRAWS, len(rate)
    measured = np.maximum(random.beta(inside * size, (1 - inside) * size, shape), 1e-300)
    surest = np.maximum(found.effective_size(), 1.0)
    plausible = random.beta(rate * surest + 0.5, (1 - rate) * surest + 0.5, shape[1:])

    def by_rank(draws: Floats) -> Floats:
        # The indices reduce over the few groups, which is quick only with that axis outermost.
        rising = np.sort(np.ascontiguousarray(np.moveaxis(draws, -1, 0)))
        ranked = [own.take(rank, axis=-1) for own, rank in zip(rising, ranks.T, strict=True)]
        return np.moveaxis(np.array(ranked), 0, -1)

    return _Simulation(rate, shrunk, by_rank(measured), by_rank(plausible))


def _low_middle_high(draws: Floats) -> Floats:
    """Linear quantiles on the last axis; on so few draws, a sort is quicker than `np.quantile`."""
    rising = np.sort(draws, axis=-1)
    share, place = np.modf(np.array([_TAIL, 0.5, 1 - _TAIL]) * (_DRAWS - 1))
    below, above = (rising[..., place.astype(int) + step] for step in (0, 1))
    return np.asarray(below + share * (above - below))


def _row(index: Index, simulations: Mapping[str, _Simulation]) -> Row:
    def inequality(part: str) -> Floats:
        rates = {metric: getattr(simulations[metric], part) for metric in index.metrics}
        return index.sign * index.of(rates)

    seen = float(inequality("observed"))
    measured = _low_middle_high(inequality("measured"))
    reach = np.maximum.accumulate(measured[:, -1])
    by_chance = index.sign * measured[0]
    limits = [np.nan, np.nan]
    if np.isfinite(seen):
        least = float(np.interp(seen, reach, inequality("shrunk")))
        most = float(_low_middle_high(inequality("plausible"))[-1])
        limits = sorted(index.sign * value for value in (min(least, seen), max(most, seen)))
        if seen <= reach[0]:
            limits[index.sign < 0] = index.equal
    # Where a group without errors is to be expected, so is a ratio over zero.
    by_chance = np.where(by_chance < 1e6, by_chance, np.nan)[:: index.sign]
    return {
        "index": index.name,
        "title": index.title,
        "estimate": index.sign * seen if np.isfinite(seen) else np.nan,
        "low": limits[0],
        "high": limits[1],
        "equal": index.equal,
        "chance": by_chance[1],
        "chance_low": by_chance[0],
        "chance_high": by_chance[2],
        "beyond_chance": bool(np.isfinite(seen) and seen > reach[0]),
    }
