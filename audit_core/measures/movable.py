"""One kind of error, counted at any threshold. Scores and thresholds are similarities."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Protocol

import numpy as np

from audit_core.arrays import Floats
from audit_core.measures.scores import SortedScores, rejecting_threshold, target_threshold
from audit_core.measures.trials import AnyTrials, Trials
from audit_core.progress import Progress


class MovableError(Protocol):
    @property
    def count(self) -> int:
        """Of the scores that can be this error."""

    @property
    def reach(self) -> float:
        """The highest rate that can be counted without scoring everything again."""

    def threshold(self, rate: float, progress: Progress, /) -> float:
        """The furthest observed score at which everyone's rate does not pass this one."""

    def errors(self, threshold: float, progress: Progress, /) -> AnyTrials: ...


@dataclass(frozen=True, eq=False)
class ScoredErrors:
    """Trials that weigh alike, with a score for each; their outcomes are not read."""

    trials: Trials
    score: Floats
    accepted_is_error: bool
    # Those of the other kind of trial, which are observed scores too.
    other_scores: Floats = field(default_factory=lambda: np.empty(0))
    reach: float = 1.0

    @property
    def count(self) -> int:
        return len(self.score)

    def threshold(self, rate: float, progress: Progress) -> float:
        if self.accepted_is_error:
            return target_threshold(self._other_rising, self._rising, rate)
        return rejecting_threshold(self._rising, rate)

    def errors(self, threshold: float, progress: Progress) -> Trials:
        wrong = (self.score >= threshold) == self.accepted_is_error
        return replace(self.trials, outcome=wrong * self.trials.count)

    @cached_property
    def _rising(self) -> SortedScores:
        return SortedScores.of(self.score)

    @cached_property
    def _other_rising(self) -> SortedScores:
        return SortedScores.of(self.other_scores)
