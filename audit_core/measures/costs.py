"""The expected cost of errors, with limits built from those of the two error rates.

A costly error is often too rare to be seen, so the spread of the costs that were seen would give
far too low an upper limit.
"""

import numpy as np
import pandas as pd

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
    both = rates[rates["metric"].isin(FALSE_ACCEPTS)].merge(
        rates[rates["metric"].isin(FALSE_REJECTS)], on=keys, suffixes=("_accept", "_reject")
    )
    observed = both["trials_reject"] / (both["trials_accept"] + both["trials_reject"])
    genuine = observed.where(both["metric_accept"] == FALSE_POSITIVE_RATE.name, genuine_prior)
    weights = {"accept": false_accept_cost * (1 - genuine), "reject": false_reject_cost * genuine}

    def costs(column: str) -> np.ndarray:
        return np.array(
            [np.where(w > 0, w * both[f"{column}_{side}"], 0.0) for side, w in weights.items()]
        )

    parts = costs("estimate")
    cost = parts.sum(axis=0)
    return both[keys].assign(
        estimate=cost,
        low=cost - np.hypot(*(parts - costs("low"))),
        high=cost + np.hypot(*(costs("high") - parts)),
        people=np.maximum(both["people_accept"], both["people_reject"]),
    )
