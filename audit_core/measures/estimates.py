"""A metric's value and limits for every group."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from audit_core.arrays import Ints
from audit_core.data.grouping import Grouping, Partition
from audit_core.group import EVERYONE
from audit_core.measures.ledger import Ledger, ledgers
from audit_core.measures.metrics import Metric
from audit_core.measures.trials import AnyTrials, Trials
from audit_core.stats.intervals import (
    Estimate,
    Tally,
    mean_estimate,
    rate_estimate,
    share_estimate,
)


def estimate(metric: Metric, tally: Tally) -> Estimate:
    """By the interval that suits the metric."""
    match metric.kind:
        case "rate":
            return rate_estimate(tally)
        case "unit_quality":
            return share_estimate(tally)
        case kind:
            return mean_estimate(tally, log=kind == "loss")


def as_error(metric: Metric, found: Estimate) -> Estimate:
    """On a scale where higher is worse: the shortfall of a quality."""
    if metric.higher_is_worse:
        return found
    return replace(found, value=best_value(metric) - found.value)


def best_value(metric: Metric) -> float:
    return 1.0 if metric.kind == "unit_quality" else 0.0


def overall(trials: AnyTrials) -> Estimate:
    cells = int(trials.cell.max(initial=0)) + 1
    everyone = Grouping((Partition((), (EVERYONE,), np.zeros(cells, dtype=np.intp)),))
    return estimate(trials.metric, next(ledgers(trials, everyone)).own(0))


def estimate_by_group(trials: AnyTrials, grouping: Grouping) -> pd.DataFrame:
    """Rows of the `rates` table, everyone's first."""
    return rate_rows(trials.metric, ledgers(trials, grouping))


def estimate_by_band(trials: Trials, band: Ints, grouping: Grouping) -> pd.DataFrame:
    """As `estimate_by_group`, with each group cut by its entries' `band`; empty ones left out."""
    bands = int(band.max(initial=0)) + 1
    partitions = tuple(
        Partition(
            partition.columns,
            tuple(group for group in partition.groups for _ in range(bands)),
            (partition.of_cell[:, None] * bands + np.arange(bands)).ravel(),
        )
        for partition in grouping.partitions
    )
    banded = replace(trials, cell=trials.cell * bands + band, stratum=None)
    rows = estimate_by_group(banded, Grouping(partitions))
    rows["band"] = np.arange(len(rows)) % bands
    return rows[rows["trials"] > 0].reset_index(drop=True)


def rate_rows(metric: Metric, books: Iterable[Ledger]) -> pd.DataFrame:
    groups, estimates = [], []
    counts: list[tuple[Any, float]] = []
    for ledger in books:
        for index, group in enumerate(ledger.partition.groups):
            tally = ledger.own(index)
            groups.append(group)
            estimates.append(estimate(metric, tally))
            counts.append((tally.errors, tally.trials))
    found = Estimate.stack(estimates)
    low, high = found.limits()
    # Means over repeats are sums of thirds and the like: whole counts must come out whole.
    errors, trials = np.round(counts, 6).T
    return pd.DataFrame(
        {
            "metric": metric.name,
            "group": groups,
            "estimate": found.value,
            "low": low,
            "high": high,
            "errors": errors if metric.kind == "rate" else np.nan,
            "trials": trials,
            "people": found.people.astype(int),
        }
    )
