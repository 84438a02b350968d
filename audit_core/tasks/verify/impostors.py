"""The impostor scores of a table of embeddings: all of a small one, the tail of a large one."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from audit_core.arrays import Floats, Ints
from audit_core.dataset.grouping import Partition
from audit_core.measures.scored_trials import Scored, ScoreList, places_by_code
from audit_core.measures.scores import CostWeights, Roc, just_above
from audit_core.progress import Progress
from audit_core.sorting import rising
from audit_core.tasks.matching.scorers import DoublePrecisionScorer, Scorer
from audit_core.tasks.verify.pair_scores import Pairs, PairScores, joined
from audit_core.tasks.verify.sampling import sample_impostors, score_reached_by
from audit_core.tasks.verify.tiles import impostor_walk

# The curves use every pair among this share of the highest scores, within the limits below.
_TAIL_SHARE = 0.01
# A small table can afford enough for the equal error rate of any fair matcher.
_SMALL_TAIL_SHARE = 0.1
_TAIL_REACH = 0.95


@dataclass(frozen=True)
class Limits:
    """How much is held in memory. No count at the operating point depends on any of these."""

    tile_rows: int = 1024
    genuine_tile_rows: int = 48
    sorted_pairs: int = 1_000_000  # up to here every score is sorted, and curves are exact
    all_pairs: int = 5_000_000  # up to here a table is small: its EER and least cost are exact
    tail_pairs: int = 1_000_000
    tail_pairs_per_row: int = 20
    kept_pairs_per_row: int = 160  # past this, the pairs above a threshold are scored afresh
    listed_errors: int = 2_000_000  # past this, false matches are summed as they are found


@dataclass(frozen=True, eq=False)
class Impostors:
    scores: PairScores
    person: Ints  # of each of the scorer's rows
    cell: Ints
    tail: ScoreList  # every pair whose rough score is at least `tail_floor`
    tail_floor: float
    overall_sample: Pairs  # a fair sample of all the pairs, by rising score
    limits: Limits
    seed: int

    @property
    def sampled(self) -> bool:
        return math.isfinite(self.tail_floor)

    @property
    def reach(self) -> float:
        """The highest FMR whose pairs are all in the tail, with room for those in doubt."""
        return (
            _TAIL_REACH * len(self.tail.trials.score) / self.scores.trials if self.sampled else 1.0
        )

    def expected_matches(self, threshold: float) -> float:
        above = self.overall_sample.rough >= self.scores.scorer.rough(threshold)
        return self.scores.trials * int(np.count_nonzero(above)) / max(len(above), 1)

    def score_at_rank(self, higher: int, progress: Progress) -> float:
        """The exact score with that many others before it, counting from the highest."""
        sampled = self.overall_sample.rough
        guess = score_reached_by((higher + 1) / self.scores.trials, sampled)
        if higher < len(self.tail.trials.score):
            scorer = self.scores.scorer
            guess = scorer.rough(float(self.tail.trials.score[-1 - higher])) - scorer.margin
        top = float(sampled[-1])
        step = max(top - guess, self.scores.scorer.margin, 1e-30)
        while (found := self.scores.score_at_rank(higher, guess, top, progress)) is None:
            guess, step = guess - step, 4 * step
        return found

    def by_group(
        self,
        genuine: Iterable[Scored],
        partition: Partition,
        costs: CostWeights | None,
        progress: Progress,
    ) -> Iterator[tuple[Scored, Scored]]:
        """Each group's tail, on top of a sample of its other pairs weighted up to their number.

        In a small table, a group whose optima for `costs` may lie in the sample gets every pair.
        """
        tails = self.tail.by_group(partition)
        if not self.sampled:
            yield from zip(genuine, tails, strict=True)
            return
        random, scorer = np.random.default_rng([self.seed, 1]), self.scores.scorer
        members = places_by_code(partition.of_cell[self.cell], len(partition.groups))
        small = self.scores.trials <= self.limits.all_pairs
        for own, places, tail in zip(genuine, members, tails, strict=True):
            sample = self.overall_sample
            if len(places) < len(self.person):
                drawn = sample_impostors(scorer, self.person, places, random, progress)
                sample = _by_rising_score(drawn)
            impostor = self._tail_over_sample(sample, tail, impostor_pairs(self.person[places]))
            if small and (costs is None or not self._tail_holds_optima(own, impostor, costs)):
                impostor = self._every_pair(places, progress)
            yield own, impostor

    def _tail_holds_optima(self, genuine: Scored, impostor: Scored, costs: CostWeights) -> bool:
        if not (len(genuine.score) and len(impostor.score)):
            return True
        roc = Roc(genuine.sorted, impostor.sorted)
        lowest = float(self.scores.scorer.similarity(np.array(self.tail_floor)))
        # Under the tail, the false matches alone cost at least what they do at its edge.
        cheapest_inside = roc.least_cost(costs).value <= costs.fmr * roc.fmr(lowest)
        return bool(cheapest_inside and roc.equal_error().threshold > lowest)

    def _every_pair(self, places: Ints, progress: Progress) -> Scored:
        whole, person = self.scores.scorer, self.person[places]
        scorer = DoublePrecisionScorer(whole.matcher, whole.rows[places])
        every = PairScores(
            scorer, impostor_pairs(person), impostor_walk(person, self.limits.tile_rows)
        )
        return _scored(
            _by_rising_score(joined(list(every.above(-math.inf, progress)))), scorer, person
        )

    def _tail_over_sample(self, sample: Pairs, tail: Scored, trials: int) -> Scored:
        assert tail.other is not None
        size = int(np.count_nonzero(sample.rough < self.tail_floor))
        weight = np.repeat([(trials - len(tail.score)) / max(size, 1), 1], [size, len(tail.score)])
        return Scored(
            np.concatenate([self.scores.scorer.similarity(sample.rough[:size]), tail.score]),
            np.concatenate([self.person.take(sample.first[:size]), tail.person]),
            np.concatenate([self.person.take(sample.second[:size]), tail.other]),
            weight,
        )


def impostor_pairs(person: Ints) -> int:
    rows = np.unique_counts(person).counts.astype(np.int64)
    return (len(person) ** 2 - int(rows @ rows)) // 2


def score_impostors(
    scorer: Scorer,
    person: Ints,
    cell: Ints,
    *,
    threshold: float | None,
    target: float | None,
    limits: Limits,
    seed: int,
    progress: Progress,
) -> Impostors:
    """One pass over every pair, keeping what the curves and the coming operating point need."""
    trials = impostor_pairs(person)
    scores = PairScores(scorer, trials, impostor_walk(person, limits.tile_rows))
    tail_floor = floor = -math.inf
    sample = None
    if trials > min(limits.sorted_pairs, limits.all_pairs):
        random, everybody = np.random.default_rng([seed, 0]), np.arange(len(person))
        sample = _by_rising_score(sample_impostors(scorer, person, everybody, random, progress))
        tail_floor = _tail_floor(sample.rough, trials, len(person), scorer.margin, limits)
        needed = tail_floor
        if threshold is not None:
            needed = scorer.rough(threshold) - 3 * scorer.margin
        elif target is not None:
            needed = score_reached_by(target + 1 / trials, sample.rough) - 3 * scorer.margin
        room = max(limits.all_pairs, limits.kept_pairs_per_row * len(person))
        fits = np.mean(sample.rough >= needed) * trials <= room
        floor = min(tail_floor, needed) if fits else tail_floor

    scores = scores.keeping(floor, progress)
    progress("Sorting the scores", 0.0)
    top = _by_rising_score(joined(list(scores.above(tail_floor, progress))))
    tail = ScoreList(_scored(top, scorer, person), cell, top.first, top.second)
    sample = top if sample is None else sample
    return Impostors(scores, person, cell, tail, tail_floor, sample, limits, seed)


def _tail_floor(sampled: Floats, trials: int, rows: int, margin: float, limits: Limits) -> float:
    share = _SMALL_TAIL_SHARE if trials <= limits.all_pairs else _TAIL_SHARE
    size = min(share * trials, max(limits.tail_pairs, limits.tail_pairs_per_row * rows))
    # Strictly above a sampled score, since it may be tied with any number of others.
    return just_above(float(sampled[-1 - int(size / trials * len(sampled))]) + margin)


def _scored(pairs: Pairs, scorer: Scorer, person: Ints) -> Scored:
    people = person.take(pairs.first), person.take(pairs.second)
    return Scored(scorer.similarity(pairs.rough), *people)


def _by_rising_score(pairs: Pairs) -> Pairs:
    rough, first, second = rising(pairs.rough, pairs.first, pairs.second)
    return Pairs(first, second, rough)
