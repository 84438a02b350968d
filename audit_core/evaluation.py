"""What every task returns for each model, prediction, score or quality column."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from audit_core.measures.movable import MovableError
from audit_core.measures.trials import AnyTrials, Trials


@dataclass(frozen=True, eq=False)
class Evaluation[Detail = Any]:
    model: str
    trials: Mapping[str, AnyTrials]  # by metric name; the first is the task's headline error
    detail: Detail  # the task's own outputs, for its own analyses
    # Rows for the `rates` table of metrics that are not tallies, such as AUC and EER.
    derived: pd.DataFrame | None = None
    # By fold, from 1, or under None when one serves all; in the units of the user's scores.
    thresholds: Mapping[int | None, float] = field(default_factory=dict)
    near_chance: str | None = None  # when it is, a sentence with the figures that show it
    defaults: Mapping[str, object] = field(default_factory=dict)  # settings that it filled in
    # By metric, the errors that scores decide, to be counted at other thresholds.
    movable: Mapping[str, MovableError] = field(default_factory=dict)
    attacks: Mapping[str, Trials] = field(default_factory=dict)  # by type of attack
    looks_reversed: bool = False  # so far below chance that its classes seem swapped
    # Some of `trials` with people alike merged, which gives the same rates and limits far sooner.
    merged: Mapping[str, Trials] = field(default_factory=dict)

    def for_rates(self, name: str) -> AnyTrials:
        """A metric's trials, where it matters neither who is who nor which row is which."""
        return self.merged.get(name) or self.trials[name]

    @property
    def headline(self) -> AnyTrials:
        return next(iter(self.trials.values()))
