"""A classifier's error rate for every group at many thresholds, with person-level limits."""

from dataclasses import replace

import numpy as np
import pandas as pd

from audit_core.arrays import Floats
from audit_core.data.grouping import Grouping
from audit_core.measures.ledger import ledgers
from audit_core.measures.trials import Trials
from audit_core.stats.intervals import Tally, rate_estimate

_CELLS_AT_ONCE = 500_000


def sweep(
    trials: Trials, score: Floats, thresholds: Floats, accepted_is_error: bool, grouping: Grouping
) -> pd.DataFrame:
    """Each entry has a score, and is accepted by the rising thresholds at or below it."""
    passed = np.searchsorted(thresholds, score, side="right")
    banded = replace(trials, outcome=trials.count, stratum=passed)
    accepted = np.arange(int(passed.max(initial=0)) + 1)[:, None] > np.arange(len(thresholds))
    is_error = (accepted == accepted_is_error).astype(float)

    groups, figures = [], []
    for ledger in ledgers(banded, grouping):
        for index, group in enumerate(ledger.partition.groups):
            counts, copies = ledger.by_stratum(index)
            count = counts.sum(axis=1)
            batches = 1 + len(count) * len(thresholds) // _CELLS_AT_ONCE
            for batch in np.array_split(is_error, min(batches, len(thresholds)), axis=1):
                tally = Tally((counts @ batch).T, count, copies)
                found = rate_estimate(tally)
                columns = found.value, *found.limits(), tally.errors, tally.trials, tally.people
                figures.append(np.column_stack(np.broadcast_arrays(*columns)))
            groups += [group] * len(thresholds)
    names = ["estimate", "low", "high", "errors", "trials", "people"]
    curve = pd.DataFrame(np.concatenate(figures), columns=names).astype({"people": int})
    return curve.assign(
        metric=trials.metric.name,
        group=pd.Series(groups),
        threshold=np.resize(thresholds, len(curve)),
    )[["metric", "group", "threshold", *names]]
