"""Scores computed from embeddings: every capture against every other."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
from scipy.sparse import coo_array

from audit_core.arrays import Ints
from audit_core.dataset.dataset import Dataset
from audit_core.dataset.grouping import Partition
from audit_core.errors import AuditError
from audit_core.measures.metrics import FMR, FNMR
from audit_core.measures.pair_sums import pair_errors
from audit_core.measures.scored_trials import Scored, ScoreList
from audit_core.measures.scores import CostWeights, allowed_errors, just_above, threshold_over
from audit_core.measures.trials import AnyTrials, PairTrials, Trials
from audit_core.progress import Progress
from audit_core.results.section import Finding
from audit_core.tasks.matching.capture_findings import capture_findings, copy_findings
from audit_core.tasks.matching.matcher import build_matcher, failures_to_acquire
from audit_core.tasks.matching.scorers import DoublePrecisionScorer, quickest_scorer
from audit_core.tasks.verify.impostors import Limits, impostor_pairs, score_impostors
from audit_core.tasks.verify.pair_scores import Pairs, PairScores
from audit_core.tasks.verify.sampling import sample_genuine
from audit_core.tasks.verify.source import MatchTally, Sums
from audit_core.tasks.verify.tiles import genuine_walk


class AllPairs:
    """The later row of a genuine pair is its probe, and the trial counts for that row's groups."""

    def __init__(
        self, dataset: Dataset, target: float | None, limits: Limits, progress: Progress
    ) -> None:
        config, matcher = dataset.config, build_matcher(dataset)
        self.name: str = matcher.metric
        self.units, self.direction = matcher.units, matcher.direction
        self._dataset, self._limits, self._usable = dataset, limits, matcher.usable
        rows = matcher.compared
        if len(rows) < 2:
            raise AuditError(
                "Fewer than two rows have features to compare: the others are empty or all zero. "
                "Check --feature or --embeddings."
            )
        self._rows = rows = rows[np.argsort(dataset.person[rows], kind="stable")]
        person, cell = dataset.person[rows].astype(np.int32), dataset.cell[rows].astype(np.int32)
        self._unit, units = pd.factorize(person.astype(np.int64) * dataset.grouping.cells + cell)
        self._unit = self._unit.astype(np.int32)
        self._unit_person, self._unit_cell = np.divmod(units, dataset.grouping.cells)

        session = rows if dataset.session is None else dataset.session[rows]
        earlier = _earlier_rows(person)
        self._references = earlier - _earlier_rows(person, session)
        self.genuine_trials = int(self._references.sum())
        self.impostor_trials = impostor_pairs(person)

        precise = DoublePrecisionScorer(matcher, rows)
        self._genuine, self._genuine_list = self._score_genuine(precise, person, session, progress)
        small = self.impostor_trials <= limits.all_pairs
        given = config.threshold
        self._impostors = score_impostors(
            precise if small else quickest_scorer(matcher, rows),
            person,
            cell,
            threshold=None if given is None else self.direction.similarity(given),
            target=target,
            limits=limits,
            seed=config.seed,
            progress=progress,
        )
        self.sampled = self._impostors.sampled or self._genuine_list.trials.weight is not None
        self.reach = self._impostors.reach
        same_session = int(earlier.sum()) - self.genuine_trials
        self.findings: Sequence[Finding] = [
            *capture_findings(dataset, matcher),
            *copy_findings(dataset, self._copies(progress), self.genuine_trials, same_session),
        ]

    def by_group(
        self, partition: Partition, progress: Progress, costs: CostWeights | None = None
    ) -> Iterator[tuple[Scored, Scored]]:
        genuine = self._genuine_list.by_group(partition)
        return self._impostors.by_group(genuine, partition, costs, progress)

    def target_threshold(self, target: float, progress: Progress) -> float:
        allowed = allowed_errors(target, self.impostor_trials)
        barred = self._impostors.score_at_rank(allowed, progress)
        sides = self._genuine, self._impostors.scores
        return threshold_over(barred, min(side.lowest_above(barred, progress) for side in sides))

    def rejecting_threshold(self, rate: float, progress: Progress) -> float:
        (score,) = self._genuine_list.trials.sorted.quantiles(np.array([rate]))
        return self.exact_genuine(float(score), progress)

    def exact_genuine(self, score: float, progress: Progress) -> float:
        scorer = self._genuine.scorer
        below = scorer.similarity(np.array(scorer.rough(score) - 2 * scorer.margin))
        return self._genuine.lowest_above(-just_above(-float(below)), progress)

    def trials(self, threshold: float, progress: Progress) -> dict[str, AnyTrials]:
        found = {
            FNMR.name: self.genuine_errors(threshold, progress),
            FMR.name: self.impostor_errors(threshold, progress),
        }
        return found | failures_to_acquire(self._dataset, ~self._usable)

    def genuine_errors(self, threshold: float, progress: Progress) -> AnyTrials:
        dataset = self._dataset
        rejected = (self._references - self._genuine_matches(threshold, progress)).astype(float)
        probes = np.flatnonzero(self._references)
        probes = probes[np.argsort(self._rows[probes])]
        count = self._references[probes].astype(float)
        return Trials.of_rows(FNMR, dataset, self._rows[probes], rejected[probes], count)

    def over_false_matches(self, threshold: float, tally: MatchTally, progress: Progress) -> Sums:
        by_unit = partial(_tally_by_unit, self._unit, len(self._unit_person), tally)
        return self._impostors.scores.over_accepted(threshold, by_unit, progress)

    def _genuine_matches(self, threshold: float, progress: Progress) -> Ints:
        """For each compared row, as the probe."""

        def by_probe(pairs: Pairs) -> Sums:
            return (np.bincount(pairs.second, minlength=len(self._rows)),)

        return np.asarray(self._genuine.over_accepted(threshold, by_probe, progress)[0])

    def _score_genuine(
        self, scorer: DoublePrecisionScorer, person: Ints, session: Ints, progress: Progress
    ) -> tuple[PairScores, ScoreList]:
        walk = genuine_walk(person, session, self._limits.genuine_tile_rows)
        scores = PairScores(scorer, self.genuine_trials, walk)
        if self.genuine_trials <= self._limits.all_pairs:
            scores = scores.keeping(-math.inf, progress)
        pairs, weight = sample_genuine(
            scores.above(-math.inf, progress),
            person,
            np.bincount(person, self._references),
            self._limits.all_pairs,
            np.random.default_rng([self._dataset.config.seed, 2]),
        )
        order = np.argsort(pairs.rough)
        probe = self._rows[pairs.second[order]]
        listed = Scored(
            scorer.similarity(pairs.rough[order]),
            person[pairs.second[order]],
            weight=None if weight is None else weight[order],
        )
        return scores, ScoreList(listed, self._dataset.cell, probe.astype(np.int32))

    def impostor_errors(self, threshold: float, progress: Progress) -> PairTrials:
        units = len(self._unit_person)
        empty = coo_array((units, units))
        trials = PairTrials(FMR, self._unit_person, self._unit_cell, empty, np.bincount(self._unit))
        if self._impostors.expected_matches(threshold) > self._limits.listed_errors:
            partitions = self._dataset.grouping.partitions
            tally = partial(_errors_by_partition, trials, partitions)
            sums = zip(partitions, self.over_false_matches(threshold, tally, progress), strict=True)
            return replace(trials, errors={partition.columns: own for partition, own in sums})
        (listed,) = self.over_false_matches(threshold, lambda errors: ([errors],), progress)
        places = tuple(np.concatenate([part.coords[side] for part in listed]) for side in (0, 1))
        errors = coo_array((np.concatenate([part.data for part in listed]), places), empty.shape)
        return replace(trials, errors=errors)

    def _copies(self, progress: Progress) -> Ints:
        """For each row, how many of its genuine trials score as a capture does against itself."""
        perfect = float(self._genuine.scorer.exact(np.zeros(1, int), np.zeros(1, int))[0])
        copies = np.zeros(self._dataset.rows, dtype=np.int64)
        copies[self._rows] = self._genuine_matches(perfect, progress)
        return copies


def _tally_by_unit(unit: Ints, units: int, tally: MatchTally, pairs: Pairs) -> Sums:
    places = unit[pairs.first], unit[pairs.second]
    errors = coo_array((np.ones(len(pairs.rough)), places), (units, units))
    return tally(errors.tocsr().tocoo() if units < len(unit) else errors)


def _errors_by_partition(
    trials: PairTrials, partitions: Sequence[Partition], errors: coo_array
) -> Sums:
    return tuple(pair_errors(replace(trials, errors=errors), each) for each in partitions)


def _earlier_rows(*keys: Ints) -> Ints:
    """How many rows before each one share its keys."""
    return pd.Series(keys[0]).groupby(list(keys), sort=False).cumcount().to_numpy()
