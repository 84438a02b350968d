"""Scores read from a table with one trial a row."""

from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np
from scipy.sparse import coo_array

from audit_core.arrays import Bools, Ints, narrow
from audit_core.batches import by_row, looked_up
from audit_core.dataset.dataset import Dataset
from audit_core.dataset.grouping import Partition
from audit_core.measures.meetings import Meetings
from audit_core.measures.metrics import FAILURE_TO_ACQUIRE, FMR, FNMR, Metric
from audit_core.measures.scored_trials import Scored, ScoreList
from audit_core.measures.scores import CostWeights, Direction, rejecting_threshold, target_threshold
from audit_core.measures.trials import AnyTrials, PairTrials, Trials
from audit_core.progress import Progress
from audit_core.results.section import Finding
from audit_core.sorting import rising
from audit_core.tasks.verify.source import MatchTally, Sums

_IMPOSTOR, _GENUINE = 0, 1  # as the label codes them


class TrialTable:
    """One score column. A trial without a score is a failure to acquire, and in neither rate."""

    sampled, reach = False, 1.0

    def __init__(self, dataset: Dataset, column: str) -> None:
        assert dataset.label is not None
        self.name = column
        self.direction = Direction(dataset.config.distance)
        self.units = "distance" if dataset.config.distance else "score"
        self._dataset = dataset
        self._given = np.asarray(dataset.scores[column], np.float64)
        self._genuine = self._listed(_GENUINE)
        self._impostor = self._listed(_IMPOSTOR)
        self.genuine_trials = len(self._genuine.trials.score)
        self.impostor_trials = len(self._impostor.trials.score)
        self.findings: Sequence[Finding] = _assumptions(dataset)

    def by_group(
        self, partition: Partition, progress: Progress, costs: CostWeights | None = None
    ) -> Iterator[tuple[Scored, Scored]]:
        genuine, impostor = self._genuine.by_group(partition), self._impostor.by_group(partition)
        return ((own, next(impostor)) for own in genuine)  # `zip` would hold on to the last pair

    def target_threshold(self, target: float, progress: Progress) -> float:
        return target_threshold(self._genuine.trials.sorted, self._impostor.trials.sorted, target)

    def rejecting_threshold(self, rate: float, progress: Progress) -> float:
        return rejecting_threshold(self._genuine.trials.sorted, rate)

    def exact_genuine(self, score: float, progress: Progress) -> float:
        return score

    def trials(self, threshold: float, progress: Progress) -> dict[str, AnyTrials]:
        dataset = self._dataset
        found = {
            FNMR.name: self.genuine_errors(threshold, progress),
            FMR.name: self.impostor_errors(threshold, progress),
        }
        if any(np.isnan(scores).any() for scores in dataset.scores.values()):
            rows = np.flatnonzero(np.asarray(dataset.label) <= _GENUINE)
            failed = np.isnan(self._given[rows])
            found[FAILURE_TO_ACQUIRE.name] = self._of_rows(FAILURE_TO_ACQUIRE, rows, failed)
        return found

    def genuine_errors(self, threshold: float, progress: Progress) -> Trials:
        rows = np.flatnonzero(self._scored(_GENUINE))
        return self._of_rows(FNMR, rows, self.direction.similarity(self._given[rows]) < threshold)

    def impostor_errors(self, threshold: float, progress: Progress) -> AnyTrials:
        if self._dataset.other_person is None:
            rows = np.flatnonzero(self._scored(_IMPOSTOR))
            accepted = self.direction.similarity(self._given[rows]) >= threshold
            return self._of_rows(FMR, rows, accepted)
        units, errors = self._dataset.census, self._false_matches(threshold)
        return PairTrials(FMR, units.person, units.cell, errors, self._all_meetings)

    def over_false_matches(self, threshold: float, tally: MatchTally, progress: Progress) -> Sums:
        return tally(self._false_matches(threshold))

    def _false_matches(self, threshold: float) -> coo_array:
        return self._meetings(int(self._impostor.trials.sorted.rejected(threshold))).pairs.tocoo()

    def _scored(self, kind: int) -> Bools:
        label, given = np.asarray(self._dataset.label), self._given
        return by_row(lambda at: (label[at] == kind) & ~np.isnan(given[at]), len(given), bool)

    def _listed(self, kind: int) -> ScoreList:
        """A unit is an entry of the census."""
        dataset, census = self._dataset, self._dataset.census
        sides = dataset.sides if kind == _IMPOSTOR else dataset.sides[:1]
        score, *units = rising(
            self._given,
            *(narrow(census.entry_of(*side)) for side in sides),
            among=self._scored(kind),
            convert=self.direction.similarity,
        )
        people = units
        if not census.one_cell_each:
            people = [looked_up(narrow(census.person), unit) for unit in units]
        return ScoreList(Scored(score, *people), census.cell, *units)

    def _of_rows(self, metric: Metric, rows: Ints, is_error: Bools) -> Trials:
        outcome = is_error.astype(float)
        return Trials.of_rows(metric, self._dataset, rows, outcome, np.ones(len(rows)))

    @cached_property
    def _all_meetings(self) -> Meetings:
        return self._meetings(0)

    def _meetings(self, start: int) -> Meetings:
        """Of the impostor trials from this place up."""
        listed = self._impostor
        assert listed.other_unit is not None
        return Meetings.of_trials(listed.unit[start:], listed.other_unit[start:], len(listed.cell))


def _assumptions(dataset: Dataset) -> list[Finding]:
    if dataset.ids is None:
        text = (
            "The table does not say who is in each trial, so the intervals assume that no person "
            "appears in two trials. If people do repeat, the intervals are too narrow and a gap "
            "may be chance. Name both people with --subject and --other-subject."
        )
        return [Finding("trials_assumed_independent", "medium", text, weight=1.0)]
    if dataset.other_person is not None:
        return []
    text = (
        "The table names only one person of each trial. The intervals allow for that person's "
        "repeats, but assume that the other person of an impostor trial is new each time, so those "
        "of the false match rate may be too narrow; a trial counts for the named person's group. "
        "Name the second person with --other-subject."
    )
    return [Finding("second_person_unknown", "medium", text)]
