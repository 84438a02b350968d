"""Whether the features alone lead from one capture to another of the same person."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from audit_core.analyses.causes.feature_space import FeatureSpace
from audit_core.data.dataset import Dataset
from audit_core.measures.estimates import estimate_by_group
from audit_core.measures.metrics import Metric
from audit_core.measures.trials import Trials
from audit_core.stats.verdicts import FEWEST_PEOPLE

_MOST_PROBES = 3_000
_BLOCK = 250
_REIDENTIFIED = Metric(
    "reidentified", "rate", "re-identification rate", "Rows nearest to one of the same person."
)


@dataclass(frozen=True, eq=False)
class Reidentification:
    rates: pd.DataFrame  # by group, everyone first
    chance: float
    people: int  # among whom the search was made


def reidentify(data: Dataset, space: FeatureSpace) -> Reidentification | None:
    """None unless enough people have a second row to be found by."""
    random = np.random.default_rng(data.config.seed)
    # Shuffled, or a tie would go to the next line of the file, which is often the same person.
    rows = random.permutation(space.rows)
    person = data.person[rows]
    captures = np.bincount(person)
    if np.count_nonzero(captures > 1) < FEWEST_PEOPLE:
        return None
    probes = random.permutation(np.flatnonzero(captures[person] > 1))[:_MOST_PROBES]
    values = space.standardised(rows)
    half_norms = np.einsum("ij,ij->i", values, values) / 2
    nearest = []
    for block in np.split(probes, range(_BLOCK, len(probes), _BLOCK)):
        closeness = values[block] @ values.T
        closeness -= half_norms
        closeness[np.arange(len(block)), block] = -np.inf
        nearest.append(closeness.argmax(axis=1))
    found = person[np.concatenate(nearest)] == person[probes]
    trials = Trials.of_rows(_REIDENTIFIED, data, rows[probes], found * 1.0, np.ones(len(probes)))
    rates = estimate_by_group(trials, data.grouping.without_intersections())
    chance = float((captures[person[probes]] - 1).mean() / (len(rows) - 1))
    columns = ["group", "estimate", "low", "high", "trials", "people"]
    table = rates[columns].assign(chance=chance)
    return Reidentification(table, chance, int(np.count_nonzero(captures)))
