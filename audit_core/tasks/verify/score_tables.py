"""Every group's scores, reduced to small tables: optima, curves and distributions."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from audit_core.arrays import Floats
from audit_core.group import Group
from audit_core.measures.group_sums import GroupSums
from audit_core.measures.metrics import EER, FMR, FNMR, MIN_COST
from audit_core.measures.score_curves import GroupCurves, Side, group_curves, threshold_grid
from audit_core.measures.scored_trials import Scored
from audit_core.measures.scores import CostWeights
from audit_core.progress import Progress
from audit_core.results.tables import Columns, stacked
from audit_core.stats.intervals import flawless_size, rate_estimate
from audit_core.tasks.verify.source import ScoreSource

_CURVE_POINTS = 100
_HISTOGRAM_BINS = 60
_HISTOGRAM_TAIL = 0.0005  # the share at each end that is folded into the outermost bin


@dataclass(frozen=True, eq=False)
class ScoreTables:
    """Thresholds and scores are in the user's units. Intersections are only in `optima`."""

    optima: pd.DataFrame  # rows of the `rates` table: the EER and the minimum cost
    curve: pd.DataFrame  # metric, group, threshold, estimate, low, high, errors, trials, people
    histogram: pd.DataFrame  # group, pairs, score, share, people


def tabulate_scores(
    source: ScoreSource,
    group_sums: Mapping[str, Sequence[GroupSums]],
    threshold: float,
    costs: CostWeights,
    progress: Progress,
) -> ScoreTables:
    """`group_sums` has the exact tallies at `threshold`, for each partition."""
    optima: list[Columns] = []
    curves: list[Columns] = []
    histograms: list[Columns] = []
    grid: Floats = np.empty(0)  # both are laid over everyone's scores, which come first
    edges: Floats = np.empty(0)
    for step, pair in enumerate(zip(group_sums[FNMR.name], group_sums[FMR.name], strict=True)):
        partition = pair[0].partition
        drawn = len(partition.columns) < 2
        sizes = [flawless_size(sums.tallies) for sums in pair]
        rates = [rate_estimate(sums.tallies) for sums in pair]
        exact = np.array([(rate.value, *rate.limits()) for rate in rates])
        by_group = source.by_group(partition, progress, costs)
        for index, group in enumerate(partition.groups):
            scores = next(by_group)
            progress("Tracing each group's errors", step / len(group_sums[FMR.name]))
            if step == 0:
                grid = np.union1d(threshold_grid(*scores, _CURVE_POINTS), threshold)
                edges = _histogram_edges(scores)
            sides = [Side(scores[i], pair[i].own(index), sizes[i][index]) for i in (0, 1)]
            found = group_curves(sides[0], sides[1], grid if drawn else grid[:1], costs)
            optima += _optimum_rows(group, found, sum(side.tally.trials for side in sides))
            if drawn:
                curves += _curve_rows(group, found, sides, exact[..., index], grid, threshold)
                histograms += _histogram_rows(group, sides, edges)
            del scores, sides  # before the next group's are copied out

    shown = source.direction.shown
    return ScoreTables(
        pd.DataFrame(sorted(optima, key=lambda row: row["metric"] != EER.name)),
        stacked([part | {"threshold": shown(part["threshold"])} for part in curves]),
        stacked([part | {"score": shown(part["score"])} for part in histograms]),
    )


def _optimum_rows(group: Group, found: GroupCurves, trials: float) -> list[Columns]:
    counts = {"errors": np.nan, "trials": trials, "people": found.people}
    return [
        {"metric": metric.name, "group": group, **limited._asdict(), **counts}
        for metric, limited in ((EER, found.eer), (MIN_COST, found.min_cost))
    ]


def _curve_rows(
    group: Group,
    found: GroupCurves,
    sides: Sequence[Side],
    exact: Floats,
    grid: Floats,
    threshold: float,
) -> list[Columns]:
    """At the operating point, each curve repeats its `exact` estimate and limits."""
    shared, operating = np.searchsorted(found.thresholds, grid), grid == threshold
    parts = []
    for metric, curve, side, figures in zip(
        (FNMR, FMR), (found.fnmr, found.fmr), sides, exact, strict=True
    ):
        traced = np.array([curve.estimate, curve.low, curve.high])[:, shared]
        estimate, low, high = np.where(operating, figures[:, None], traced)
        trials = side.tally.trials
        parts.append(
            {
                "metric": metric.name,
                "group": group,
                "threshold": grid,
                **{"estimate": estimate, "low": low, "high": high},
                "errors": np.round(np.nan_to_num(estimate) * trials),
                "trials": trials,
                "people": int(side.tally.people),
            }
        )
    return parts


def _histogram_edges(sides: Sequence[Scored]) -> Floats:
    shares = np.array([_HISTOGRAM_TAIL, 1 - _HISTOGRAM_TAIL])
    ends = np.concatenate([side.sorted.quantiles(shares) for side in sides if len(side.score)])
    return np.histogram_bin_edges(ends, _HISTOGRAM_BINS)


def _histogram_rows(group: Group, sides: Sequence[Side], edges: Floats) -> list[Columns]:
    parts = []
    for pairs, side in zip(("genuine", "impostor"), sides, strict=True):
        scores = side.scored.sorted
        if scores.trials:
            counts = np.diff(scores.rejected(edges[1:-1]), prepend=0, append=scores.trials)
            parts.append(
                {
                    "group": group,
                    "pairs": pairs,
                    "score": (edges[:-1] + edges[1:]) / 2,
                    "share": counts / scores.trials,
                    "people": int(side.tally.people),
                }
            )
    return parts
