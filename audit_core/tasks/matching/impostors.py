"""The impostor scores of a table of embeddings: all of a small one, the tail of a large one."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from audit_core.arrays import Floats, Ints
from audit_core.data.grouping import Partition
from audit_core.measures.scored_trials import Scored, ScoreList, places_by_code, rising_order
from audit_core.measures.scores import CostWeights, Roc, just_above
from audit_core.progress import Progress
from audit_core.tasks.matching.sampling import level_of, sample_impostors
from audit_core.tasks.matching.scan import Pairs, PairScores, impostor_tiles, in_batches, joined
from audit_core.tasks.matching.screens import PreciseScreen, Screen

# The curves use every pair among this share of the highest scores, within the limits below.
_TAIL_SHARE = 0.01
# A small table can afford enough for the equal error rate of any fair matcher.
_SMALL_TAIL_SHARE = 0.1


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
    person: Ints  # of each of the screen's rows
    cell: Ints
    tail: ScoreList  # every pair whose rough score is at least `cut`
    cut: float
    pilot: Pairs  # a fair sample of all the pairs, by rising score
    limits: Limits
    seed: int

    @property
    def sampled(self) -> bool:
        return math.isfinite(self.cut)

    def ranked(self, higher: int, progress: Progress) -> float:
        """The exact score with that many others before it, counting from the highest."""
        pilot = self.pilot.rough
        guess, top = level_of((higher + 1) / self.scores.trials, pilot), float(pilot[-1])
        step = max(top - guess, self.scores.screen.margin, 1e-30)
        while (found := self.scores.ranked(higher, guess, top, progress)) is None:
            guess, step = guess - step, 4 * step
        return found

    def beside(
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
        random, screen = np.random.default_rng([self.seed, 1]), self.scores.screen
        members = places_by_code(partition.of_cell[self.cell], len(partition.groups))
        small = self.scores.trials <= self.limits.all_pairs
        for own, places, tail in zip(genuine, members, tails, strict=True):
            sample = self.pilot
            if len(places) < len(self.person):
                sample = _rising(sample_impostors(screen, self.person, places, random, progress))
            impostor = self._stack(sample, tail, impostor_pairs(self.person[places]))
            if small and (costs is None or not self._tail_holds_optima(own, impostor, costs)):
                impostor = self._every_pair(places, progress)
            yield own, impostor

    def _tail_holds_optima(self, genuine: Scored, impostor: Scored, costs: CostWeights) -> bool:
        if not (len(genuine.score) and len(impostor.score)):
            return True
        roc = Roc(genuine.sorted, impostor.sorted)
        lowest = float(self.scores.screen.similarity(np.array(self.cut)))
        # Under the tail, the false matches alone cost at least what they do at its edge.
        cheapest_inside = roc.least_cost(costs).value <= costs.fmr * roc.fmr(lowest)
        return bool(cheapest_inside and roc.equal_error().threshold > lowest)

    def _every_pair(self, places: Ints, progress: Progress) -> Scored:
        whole, person = self.scores.screen, self.person[places]
        screen = PreciseScreen(whole.matcher, whole.rows[places])
        tiles = impostor_tiles(screen, person, self.limits.tile_rows, -math.inf, progress)
        return _scored(_rising(joined(list(tiles))), screen, person)

    def _stack(self, sample: Pairs, tail: Scored, trials: int) -> Scored:
        assert tail.other is not None
        size = int(np.count_nonzero(sample.rough < self.cut))
        weight = np.repeat([(trials - len(tail.score)) / max(size, 1), 1], [size, len(tail.score)])
        return Scored(
            np.concatenate([self.scores.screen.similarity(sample.rough[:size]), tail.score]),
            np.concatenate([self.person.take(sample.first[:size]), tail.person]),
            np.concatenate([self.person.take(sample.second[:size]), tail.other]),
            weight,
        )


def impostor_pairs(person: Ints) -> int:
    rows = np.unique_counts(person).counts.astype(np.int64)
    return (len(person) ** 2 - int(rows @ rows)) // 2


def score_impostors(
    screen: Screen,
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
    scores = PairScores(screen, trials, partial(impostor_tiles, screen, person, limits.tile_rows))
    cut = floor = -math.inf
    pilot = None
    if trials > min(limits.sorted_pairs, limits.all_pairs):
        random, everybody = np.random.default_rng([seed, 0]), np.arange(len(person))
        pilot = _rising(sample_impostors(screen, person, everybody, random, progress))
        cut = _tail_cut(pilot.rough, trials, len(person), screen.margin, limits)
        needed = cut
        if threshold is not None:
            needed = screen.rough(threshold) - 3 * screen.margin
        elif target is not None:
            needed = level_of(target + 1 / trials, pilot.rough) - 3 * screen.margin
        room = max(limits.all_pairs, limits.kept_pairs_per_row * len(person))
        floor = min(cut, needed) if np.mean(pilot.rough >= needed) * trials <= room else cut

    scores = replace(scores, kept=list(in_batches(scores.tiles(floor, progress))), floor=floor)
    progress("Sorting the scores", 0.0)
    top = _rising(joined(list(scores.above(cut, progress))))
    tail = ScoreList(_scored(top, screen, person), cell.take(top.first), cell.take(top.second))
    pilot = top if pilot is None else pilot
    return Impostors(scores, person, cell, tail, cut, pilot, limits, seed)


def _tail_cut(pilot: Floats, trials: int, rows: int, margin: float, limits: Limits) -> float:
    share = _SMALL_TAIL_SHARE if trials <= limits.all_pairs else _TAIL_SHARE
    size = min(share * trials, max(limits.tail_pairs, limits.tail_pairs_per_row * rows))
    # Strictly above a sampled score, since it may be tied with any number of others.
    return just_above(float(pilot[-1 - int(size / trials * len(pilot))]) + margin)


def _scored(rising: Pairs, screen: Screen, person: Ints) -> Scored:
    people = person.take(rising.first), person.take(rising.second)
    return Scored(screen.similarity(rising.rough), *people)


def _rising(pairs: Pairs) -> Pairs:
    return pairs.select(rising_order(pairs.rough))
