"""A classifier's error rate for every group at many thresholds, with person-level limits."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from audit_core.arrays import Floats, Ints
from audit_core.data.grouping import Grouping
from audit_core.measures.ledger import Ledger, ledgers
from audit_core.measures.trials import Trials
from audit_core.results.tables import Columns
from audit_core.stats.intervals import rate_estimate

_CELLS_AT_ONCE = 100_000  # which stay in the processor's cache


def sweep(
    trials: Trials, score: Floats, thresholds: Floats, accepted_is_error: bool, grouping: Grouping
) -> Iterator[Columns]:
    """Rows by partition. An entry is accepted by the rising thresholds at or below its score."""
    passed = np.searchsorted(thresholds, score, side="right")
    # Thresholds with no score between them make one cut, which is counted once.
    cuts: Ints = np.cumsum(np.bincount(passed, minlength=len(thresholds) + 1) > 0, dtype=np.intp)
    onset = cuts[passed]  # the cut from which an entry is an error
    if accepted_is_error:  # then cuts are counted from the top
        onset, cuts = cuts[-1] + 1 - onset, cuts[-1] - cuts

    for ledger in ledgers(replace(trials, outcome=trials.count, stratum=onset), grouping):
        own, figures = ledger.tallies, []
        for outcome in _errors_by_cut(ledger):
            tally = replace(own, outcome=outcome)
            found = rate_estimate(tally)
            figures.append([found.value, *found.limits(), tally.errors])
        by_threshold = np.concatenate(figures, axis=1)[:, cuts[:-1]]
        estimate, low, high, errors = (each.T.ravel() for each in by_threshold)
        yield {
            "metric": trials.metric.name,
            "group": np.fromiter(ledger.partition.groups, object).repeat(len(thresholds)),
            "threshold": np.resize(thresholds, len(errors)),
            **{"estimate": estimate, "low": low, "high": high, "errors": errors},
            "trials": own.trials.repeat(len(thresholds)),
            "people": own.people.astype(int).repeat(len(thresholds)),
        }


def _errors_by_cut(ledger: Ledger) -> Iterator[Floats]:
    """The running sums of the strata, as cuts × the entries of the tallies, a few at a time."""
    own, sums = ledger.tallies, ledger.by_column
    assert own.who is not None
    groups, people = np.arange(len(ledger.partition.groups)), sums.shape[0]
    group, onset = np.divmod(np.arange(sums.shape[1]).repeat(np.diff(sums.indptr)), ledger.strata)
    keys = own.for_people(groups * people) + own.who
    places = onset * len(keys) + keys.searchsorted(group * people + sums.indices)

    order = onset.astype(np.min_scalar_type(ledger.strata)).argsort(kind="stable")
    places, onset, trials = places[order], onset[order], sums.data.imag[order]
    step, errors = max(1, _CELLS_AT_ONCE // max(len(keys), 1)), np.zeros(len(keys))
    for start in range(0, ledger.strata, step):
        block = np.zeros((min(step, ledger.strata - start), len(keys)))
        new = slice(*onset.searchsorted([start, start + step]))
        block.ravel()[places[new] - start * len(keys)] = trials[new]
        for row in block:
            errors = np.add(row, errors, out=row)
        yield block
