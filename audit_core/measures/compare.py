"""The one comparison: from any task's trials to rates, gaps and verdicts."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from audit_core.arrays import Floats
from audit_core.config import AuditConfig
from audit_core.data.grouping import Grouping
from audit_core.group import Group
from audit_core.measures.estimates import as_error, best_value, estimate, rate_rows
from audit_core.measures.ledger import Ledger, ledgers
from audit_core.measures.metrics import FMR, Metric, shows_useless_threshold
from audit_core.measures.trials import AnyTrials, PairTrials, Trials
from audit_core.stats.differences import Contrast
from audit_core.stats.intervals import Estimate, correlation, no_steadier_than
from audit_core.stats.power import pair_share, people_needed
from audit_core.stats.verdicts import (
    FEWEST_PEOPLE,
    INCONCLUSIVE,
    INTERSECTION_BUDGET,
    SINGLE_BUDGET,
    Tolerance,
    judge,
    judgeable,
)

NEGLIGIBLE_RATE = 0.001
GAP_COLUMNS = [
    *("metric", "group", "against", "difference", "low", "high", "ratio", "verdict"),
    *("estimate", "against_estimate", "error_ratio", "people", "against_people"),
    *("worse", "differs", "beyond_tolerance", "extremes", "top_person_share", "level"),
    *("people_needed", "against_people_needed"),
]


@dataclass(frozen=True, eq=False)
class Comparison:
    """One model's rows of the `rates` and `gaps` tables.

    Beyond the published columns, `gaps` has both sides as compared (`estimate`,
    `against_estimate`), `error_ratio` (for a quality, the ratio of shortfalls), `differs` (some
    difference is proved), `beyond_tolerance` (a gap is proved to exceed the tolerance), `extremes`
    (the worst-against-best row), `top_person_share` (of the group's errors), the simultaneous
    `level`, and the people each side needs in all to settle an inconclusive verdict.
    """

    rates: pd.DataFrame
    gaps: pd.DataFrame


@dataclass(frozen=True, eq=False)
class _Pairing:
    group: Group
    against: Group | None
    first: Estimate  # on a scale where higher is worse
    second: Estimate
    correlation: float
    top_person_share: float
    shares: float  # of the budget: the two rows of a binary attribute spend a half each
    pairs: int  # for worst against best, how many pairs could have been those two; else 0
    pair_shares: tuple[float, float]  # of each side's variance, what falls with people squared


def compare(
    measured: Iterable[AnyTrials],
    grouping: Grouping,
    config: AuditConfig,
    near_chance: bool = False,
) -> Comparison:
    """All of one model's metrics at once, because its verdicts share one false-alarm budget."""
    rates, judged = [], []
    for trials in measured:
        books = list(ledgers(trials, grouping))
        rates.append(rate_rows(trials.metric, books))
        near_chance |= shows_useless_threshold(trials.metric, rates[-1]["estimate"].iloc[0])
        if trials.metric.judged:
            pairings = [p for ledger in books[1:] for p in _pairings(trials, ledger, config)]
            if pairings:
                tolerance = tolerance_for(trials, rates[-1]["estimate"].iloc[0], config)
                judged.append((trials.metric, tolerance, pairings))

    spent = np.zeros(2)
    for _, _, pairings in judged:
        eligible = judgeable(_contrast(pairings))
        np.add.at(
            spent, [len(p.group) - 1 for p in pairings], eligible * [p.shares for p in pairings]
        )
    alpha = np.array([SINGLE_BUDGET, INTERSECTION_BUDGET]) / np.maximum(spent, 1)
    gaps = [
        _gap_rows(metric, tolerance, pairings, alpha, near_chance)
        for metric, tolerance, pairings in judged
    ]
    return Comparison(
        pd.concat(rates, ignore_index=True),
        pd.concat(gaps, ignore_index=True) if gaps else pd.DataFrame(columns=GAP_COLUMNS),
    )


def tolerance_for(trials: AnyTrials, pooled: float, config: AuditConfig) -> Tolerance:
    if trials.metric.kind == "quality":
        assert isinstance(trials, Trials)
        margin = config.margin or float(np.std(trials.outcome / trials.count)) / 5
        return Tolerance(config.tolerance, margin=margin)
    if trials.metric.kind == "loss":  # it has units, so no size is small in itself
        return Tolerance(config.tolerance)
    default = pooled / 10 if trials.metric == FMR else NEGLIGIBLE_RATE
    return Tolerance(config.tolerance, default if config.negligible is None else config.negligible)


def _pairings(trials: AnyTrials, ledger: Ledger, config: AuditConfig) -> Iterator[_Pairing]:
    metric, partition = trials.metric, ledger.partition
    all_pairs = isinstance(trials, PairTrials) and isinstance(trials.count, np.ndarray)
    tallies = [ledger.own(index) for index in range(len(partition.groups))]
    present = [index for index, tally in enumerate(tallies) if tally.trials > 0]
    # Groups cut by the label itself share no classes, so there is no mix to hold equal.
    one_mix = config.label not in partition.columns

    def pairing(index: int, against: int | None, shares: float, pairs: int = 0) -> _Pairing:
        own, other = ledger.sides(index, against, one_mix)
        raw = tallies[index]
        counted = metric.kind == "rate"
        first, second = estimate(metric, own), estimate(metric, other)
        if not counted:
            first, second = no_steadier_than(first, second), no_steadier_than(second, first)
        return _Pairing(
            partition.groups[index],
            None if against is None else partition.groups[against],
            as_error(metric, first),
            as_error(metric, second),
            correlation(own, other, cautious=counted) if ledger.shares_people else 0.0,
            raw.outcome.max() / raw.errors if counted and raw.errors > 0 else np.nan,
            shares,
            pairs,
            (pair_share(own), pair_share(other)) if all_pairs else (0.0, 0.0),
        )

    wanted = {column: config.reference.get(column) for column in partition.columns}
    reference = next((i for i, group in enumerate(partition.groups) if group == wanted), None)
    for index in present:
        against = None if index == reference else reference
        yield pairing(index, against, 0.5 if len(present) == 2 else 1.0)

    large = [index for index in present if tallies[index].people >= FEWEST_PEOPLE]
    if len(partition.columns) == 1 and len(present) >= 3 and len(large) >= 2:
        sign = 1 if metric.higher_is_worse else -1
        large.sort(key=lambda index: sign * tallies[index].errors / tallies[index].trials)
        yield pairing(large[-1], large[0], 1.0, pairs=len(large) * (len(large) - 1) // 2)


def _contrast(pairings: Sequence[_Pairing]) -> Contrast:
    return Contrast(
        Estimate.stack([p.first for p in pairings]),
        Estimate.stack([p.second for p in pairings]),
        np.array([p.correlation for p in pairings]),
    )


def _gap_rows(
    metric: Metric,
    tolerance: Tolerance,
    pairings: Sequence[_Pairing],
    alpha: Floats,
    near_chance: bool,
) -> pd.DataFrame:
    contrast = _contrast(pairings)
    level = 1 - np.array([alpha[len(p.group) - 1] / max(p.pairs, 1) for p in pairings])
    judgement = judge(contrast, level, tolerance, may_clear=not near_chance)
    pair_shares = np.array([p.pair_shares for p in pairings]).T
    needed, against_needed = people_needed(contrast, level, tolerance, pair_shares)
    # More people would not make a model that guesses fit to clear.
    open_question = (judgement.verdict == INCONCLUSIVE) & (not near_chance)

    own, other = contrast.first.value, contrast.second.value
    low, high = judgement.low, judgement.high
    if not metric.higher_is_worse:
        own, other, low, high = best_value(metric) - own, best_value(metric) - other, -high, -low
    error_ratio = _ratio(contrast.first.value, contrast.second.value)
    return pd.DataFrame(
        {
            "metric": metric.name,
            "group": [p.group for p in pairings],
            "against": pd.Series([p.against for p in pairings], dtype=object),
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
            "worse": contrast.difference > 0,
            "differs": judgement.differs,
            "beyond_tolerance": judgement.beyond_tolerance,
            "extremes": [p.pairs > 0 for p in pairings],
            "top_person_share": [p.top_person_share for p in pairings],
            "level": level,
            "people_needed": np.where(open_question, needed, np.nan),
            "against_people_needed": np.where(open_question, against_needed, np.nan),
        }
    )


def _ratio(above: Floats, below: Floats) -> Floats:
    return above / np.where(below == 0, np.nan, below)
