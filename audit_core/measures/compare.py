"""The one comparison: from any task's trials to rates, gaps and verdicts."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from audit_core.arrays import Floats
from audit_core.config import AuditConfig
from audit_core.data.grouping import Grouping
from audit_core.group import Group
from audit_core.measures.estimates import best_value, rate_columns
from audit_core.measures.ledger import ledgers
from audit_core.measures.metrics import FMR, Metric, shows_useless_threshold
from audit_core.measures.pairings import Pairings, pair_groups
from audit_core.measures.recruits import recruits, side_headcounts
from audit_core.measures.trials import AnyTrials, Trials
from audit_core.results.tables import Columns, stacked
from audit_core.stats.power import people_needed
from audit_core.stats.verdicts import (
    INCONCLUSIVE,
    INTERSECTION_BUDGET,
    SINGLE_BUDGET,
    Tolerance,
    judge,
    judgeable,
)

NEGLIGIBLE_RATE = 0.001
_ROUNDING = 1e-12  # equal rates differ by this share at most, once weighted to one label mix
GAP_COLUMNS = [
    *("metric", "group", "against", "difference", "low", "high", "ratio", "verdict"),
    *("estimate", "against_estimate", "error_ratio", "people", "against_people"),
    *("worse", "differs", "beyond_tolerance", "extremes", "top_person_share", "level"),
    *("collect", "collect_against"),
]


@dataclass(frozen=True, eq=False)
class Comparison:
    """One model's rows of the `rates` and `gaps` tables.

    Beyond the published columns, `gaps` has both sides as compared (`estimate`,
    `against_estimate`), `error_ratio` (for a quality, the ratio of shortfalls), `differs` (some
    difference is proved), `beyond_tolerance` (a gap is proved to exceed the tolerance), `extremes`
    (the worst-against-best row), `top_person_share` (of the group's errors), the simultaneous
    `level`, and the people to `collect` on each side to settle an inconclusive verdict.
    """

    rates: pd.DataFrame
    gaps: pd.DataFrame


def compare(
    measured: Iterable[AnyTrials],
    grouping: Grouping,
    config: AuditConfig,
    near_chance: bool = False,
    people: Mapping[Group, int] | None = None,
) -> Comparison:
    """All of one model's metrics at once, because its verdicts share one false-alarm budget.

    `people` are each group's in the data, with or without a metric's kind of trial.
    """
    rates, judged = [], []
    for trials in measured:
        metric, books = trials.metric, list(ledgers(trials, grouping))
        rates += [rate_columns(metric, ledger) for ledger in books]
        pooled = rates[-len(books)]["estimate"][0]
        near_chance |= shows_useless_threshold(metric, pooled)
        if metric.judged and (paired := pair_groups(trials, books[1:], config)):
            judged.append((metric, tolerance_for(trials, pooled, config), paired))

    spent = np.zeros(2)
    for _, _, paired in judged:
        np.add.at(spent, paired.crossed, judgeable(paired.contrast) * paired.shares)
    alpha = np.array([SINGLE_BUDGET, INTERSECTION_BUDGET]) / np.maximum(spent, 1)
    gaps = [_gap_columns(*each, alpha, near_chance, people) for each in judged]
    return Comparison(stacked(rates), stacked(gaps) if gaps else pd.DataFrame(columns=GAP_COLUMNS))


def tolerance_for(trials: AnyTrials, pooled: float, config: AuditConfig) -> Tolerance:
    if trials.metric.kind == "quality":
        assert isinstance(trials, Trials)
        margin = config.margin or float(np.std(trials.outcome / trials.count)) / 5
        return Tolerance(config.tolerance, margin=margin)
    if trials.metric.kind == "loss":  # it has units, so no size is small in itself
        return Tolerance(config.tolerance)
    default = pooled / 10 if trials.metric == FMR else NEGLIGIBLE_RATE
    return Tolerance(config.tolerance, default if config.negligible is None else config.negligible)


def _gap_columns(
    metric: Metric,
    tolerance: Tolerance,
    paired: Pairings,
    alpha: Floats,
    near_chance: bool,
    people: Mapping[Group, int] | None,
) -> Columns:
    contrast = paired.contrast
    level = 1 - alpha[paired.crossed] / np.maximum(paired.pairs, 1)
    judgement = judge(contrast, level, tolerance, may_clear=not near_chance)
    counted = np.array([contrast.first.people, contrast.second.people])
    needed = np.full(counted.shape, np.nan)
    # More people would not make a model that guesses fit to clear.
    if (unsettled := judgement.verdict == INCONCLUSIVE).any() and not near_chance:
        needed[:, unsettled] = people_needed(
            contrast[unsettled], level[unsettled], tolerance, paired.pair_shares[:, unsettled]
        )
    present = counted if people is None else side_headcounts(paired.group, paired.against, people)
    collect, collect_against = recruits(needed, counted, present)

    own, other = contrast.first.value, contrast.second.value
    low, high = judgement.low, judgement.high
    if not metric.higher_is_worse:
        own, other, low, high = best_value(metric) - own, best_value(metric) - other, -high, -low
    error_ratio = _ratio(contrast.first.value, contrast.second.value)
    return {
        "metric": metric.name,
        "group": paired.group,
        "against": paired.against,
        "difference": own - other,
        "low": low,
        "high": high,
        "ratio": _ratio(own, other),
        "verdict": judgement.verdict,
        "estimate": own,
        "against_estimate": other,
        "error_ratio": error_ratio if tolerance.margin is None else np.nan,
        "people": contrast.first.people.astype(int),
        "against_people": contrast.second.people.astype(int),
        "worse": contrast.difference > _ROUNDING * np.abs(contrast.second.value),
        "differs": judgement.differs,
        "beyond_tolerance": judgement.beyond_tolerance,
        "extremes": paired.pairs > 0,
        "top_person_share": paired.top_person_share,
        "level": level,
        "collect": collect,
        "collect_against": collect_against,
    }


def _ratio(above: Floats, below: Floats) -> Floats:
    return above / np.where(below == 0, np.nan, below)
