"""The expected cost of errors, with limits built from those of the two error rates.

A costly error is often too rare to be seen, so the spread of the costs that were seen would give
far too low an upper limit.
"""

import numpy as np
import pandas as pd

from audit_core.arrays import Floats
from audit_core.measures.metrics import (
    FALSE_NEGATIVE_RATE,
    FALSE_POSITIVE_RATE,
    FMR,
    FNIR,
    FNMR,
    FPIR,
)

FALSE_ACCEPTS = (FALSE_POSITIVE_RATE.name, FMR.name, FPIR.name)
FALSE_REJECTS = (FALSE_NEGATIVE_RATE.name, FNMR.name, FNIR.name)


def cost_curve(
    rates: pd.DataFrame, false_accept_cost: float, false_reject_cost: float, genuine_prior: float
) -> pd.DataFrame:
    """The cost a trial for each group, and each model and threshold where `rates` has those.

    A classifier's two errors are mixed as the group's own labels are; a matcher's by the prior.
    """
    keys = [column for column in ("model", "group", "threshold") if column in rates]
    metric = rates["metric"].to_numpy()
    names = list(zip(*(rates[key].tolist() for key in keys), strict=True))
    rejects = {names[row]: row for row in np.flatnonzero(np.isin(metric, FALSE_REJECTS))}
    accepts = [
        row for row in np.flatnonzero(np.isin(metric, FALSE_ACCEPTS)) if names[row] in rejects
    ]
    both = np.array([accepts, [rejects[names[row]] for row in accepts]], dtype=np.intp)

    def sides(column: str) -> Floats:
        return np.asarray(rates[column].to_numpy(dtype=float)[both])

    trials = sides("trials")
    observed = trials[1] / np.where(trials.any(axis=0), trials.sum(axis=0), np.nan)
    genuine = np.where(metric[both[0]] == FALSE_POSITIVE_RATE.name, observed, genuine_prior)
    weights = np.array([false_accept_cost * (1 - genuine), false_reject_cost * genuine])
    parts, lows, highs = (
        np.where(weights == 0, 0.0, weights * sides(name)) for name in ("estimate", "low", "high")
    )
    cost = parts.sum(axis=0)
    return pd.DataFrame(
        {key: rates[key].to_numpy()[both[0]] for key in keys}
        | {
            "estimate": cost,
            "low": cost - np.hypot(*(parts - lows)),
            "high": cost + np.hypot(*(highs - parts)),
            "people": sides("people").max(axis=0).astype(int),
        }
    )
