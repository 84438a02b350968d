"""A classifier's error rate for every group at many thresholds, with person-level limits."""

from dataclasses import replace

import numpy as np
import pandas as pd

from audit_core.arrays import Floats
from audit_core.data.grouping import Grouping
from audit_core.measures.ledger import ledgers
from audit_core.measures.trials import Trials
from audit_core.stats.intervals import Tally, rate_estimate

_CELLS_AT_ONCE = 200_000  # which stay in the processor's cache
_DENSE_CELLS = 10_000_000


def sweep(
    trials: Trials, score: Floats, thresholds: Floats, accepted_is_error: bool, grouping: Grouping
) -> pd.DataFrame:
    """Each entry has a score, and is accepted by the rising thresholds at or below it."""
    passed = np.searchsorted(thresholds, score, side="right")
    # Thresholds with no score between them make one cut, which is counted once.
    bands_up_to = np.cumsum(np.bincount(passed, minlength=len(thresholds)) > 0)
    cuts, cut_of_threshold = np.unique(bands_up_to[: len(thresholds)], return_inverse=True)
    banded = replace(trials, outcome=trials.count, stratum=bands_up_to[passed] - 1)
    accepted = np.arange(max(bands_up_to[-1], 1))[:, None] >= cuts
    is_error = (accepted == accepted_is_error).astype(float)

    groups, figures = [], []
    for ledger in ledgers(banded, grouping):
        for index, group in enumerate(ledger.partition.groups):
            by_band, own = ledger.by_stratum(index), ledger.own(index)
            count, copies = own.count, own.copies
            if len(count) * len(is_error) < _DENSE_CELLS:
                by_band = by_band.toarray()
            batches = 1 + len(count) * len(cuts) // _CELLS_AT_ONCE
            for batch in np.array_split(is_error, min(batches, len(cuts)), axis=1):
                tally = Tally(batch.T @ by_band, count, copies)
                found = rate_estimate(tally)
                columns = found.value, *found.limits(), tally.errors, tally.trials, tally.people
                figures.append(np.column_stack(np.broadcast_arrays(*columns)))
            groups += [group] * len(thresholds)
    names = ["estimate", "low", "high", "errors", "trials", "people"]
    by_cut = np.concatenate(figures).reshape(-1, len(cuts), len(names))
    curve = pd.DataFrame(by_cut[:, cut_of_threshold].reshape(-1, len(names)), columns=names).astype(
        {"people": int}
    )
    return curve.assign(
        metric=trials.metric.name,
        group=pd.Series(groups),
        threshold=np.resize(thresholds, len(curve)),
    )[["metric", "group", "threshold", *names]]
