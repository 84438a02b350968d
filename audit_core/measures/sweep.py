"""A classifier's error rate for every group at many thresholds, with person-level limits."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from scipy.sparse import csr_array

from audit_core.arrays import Floats
from audit_core.data.grouping import Grouping
from audit_core.measures.ledger import Ledger, ledgers
from audit_core.measures.trials import Trials
from audit_core.results.tables import Columns
from audit_core.stats.intervals import rate_estimate

_CELLS_AT_ONCE = 200_000  # which stay in the processor's cache
_DENSE_CELLS = 10_000_000


def sweep(
    trials: Trials, score: Floats, thresholds: Floats, accepted_is_error: bool, grouping: Grouping
) -> Iterator[Columns]:
    """Rows by partition. An entry is accepted by the rising thresholds at or below its score."""
    passed = np.searchsorted(thresholds, score, side="right")
    # Thresholds with no score between them make one cut, which is counted once.
    bands_up_to = np.cumsum(np.bincount(passed, minlength=len(thresholds)) > 0)
    cuts, cut_of_threshold = np.unique(bands_up_to[: len(thresholds)], return_inverse=True)
    banded = replace(trials, outcome=trials.count, stratum=bands_up_to[passed] - 1)
    accepted = np.arange(max(bands_up_to[-1], 1)) >= cuts[:, None]
    is_error = (accepted == accepted_is_error).astype(float)

    for ledger in ledgers(banded, grouping):
        own, by_band = ledger.tallies, _by_band(ledger)
        if len(own.count) * ledger.strata < _DENSE_CELLS:
            by_band = by_band.toarray()
        step, figures = max(1, _CELLS_AT_ONCE // max(len(own.count), 1)), []
        for start in range(0, len(cuts), step):
            tally = replace(own, outcome=is_error[start : start + step] @ by_band)
            found = rate_estimate(tally)
            figures.append([found.value, *found.limits(), tally.errors])
        by_threshold = np.concatenate(figures, axis=1)[:, cut_of_threshold]
        estimate, low, high, errors = (each.T.ravel() for each in by_threshold)
        yield {
            "metric": trials.metric.name,
            "group": np.fromiter(ledger.partition.groups, object).repeat(len(thresholds)),
            "threshold": np.resize(thresholds, len(errors)),
            **{"estimate": estimate, "low": low, "high": high, "errors": errors},
            "trials": own.trials.repeat(len(thresholds)),
            "people": own.people.astype(int).repeat(len(thresholds)),
        }


def _by_band(ledger: Ledger) -> csr_array:
    """The trials, as strata × the entries of the ledger's tallies."""
    own, sums = ledger.tallies, ledger.sums.tocoo()
    assert own.who is not None
    groups = len(ledger.partition.groups)
    group, band = np.divmod(sums.col, ledger.strata)
    # A tally's entry for each person and group, found in the order that the rows come in.
    keys = own.who.astype(np.int64) * groups + own.for_people(np.arange(groups))
    order = keys.argsort(kind="stable")
    entry = order[keys[order].searchsorted(sums.row.astype(np.int64) * groups + group)]
    return csr_array((sums.data.imag, (band, entry)), (ledger.strata, len(keys)))
