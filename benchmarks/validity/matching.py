"""How often the intervals of the EER, the minimum cost and the summary indices hold the truth."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import product

import numpy as np
import pandas as pd
from scipy.sparse import coo_array
from scipy.special import ndtr, ndtri

from audit_core.arrays import Floats, Ints
from audit_core.dataset.grouping import group_rows
from audit_core.measures.group_sums import sum_by_group
from audit_core.measures.indices import INDICES, index_rows
from audit_core.measures.meetings import Meetings
from audit_core.measures.metrics import FMR, FNMR
from audit_core.measures.score_curves import GroupCurves, Side, group_curves
from audit_core.measures.scored_trials import Scored
from audit_core.measures.scores import CostWeights
from audit_core.measures.trials import PairTrials, Trials
from audit_core.stats.intervals import flawless_size

PEOPLE = (5, 15, 30, 100, 300, 2000)  # in each group
COSTS = CostWeights(fmr=0.95, fnmr=0.05)
# Both kinds of score are normal with variance 1, of which people bring these shares.
GENUINE_SHARE, IMPOSTOR_SHARE = 0.4, 0.3
# Who is hard to match with themselves also tends to be easy to mistake for others.
PERSON_CORRELATION = -0.5

# Each group's FMR and FNMR.
INDEX_SETTINGS = {
    "2 equal groups": ((0.01,) * 2, (0.05,) * 2),
    "6 equal groups": ((0.01,) * 6, (0.05,) * 6),
    "one of 4 groups 1.5 times worse": ((0.01, 0.01, 0.01, 0.015), (0.05, 0.05, 0.05, 0.075)),
    "3 groups far apart, common errors": ((0.02, 0.04, 0.16), (0.05, 0.1, 0.2)),
    "3 groups far apart, rare errors": ((0.001, 0.002, 0.008), (0.01, 0.02, 0.04)),
}

_EVERYONE = group_rows([], 1)[0]


def coverage(draws: int = 400, people: Sequence[int] = PEOPLE, seed: int = 0) -> pd.DataFrame:
    """Columns: interval, people, setting, coverage, draws."""
    parts = optimum_coverage(draws, people, seed), index_coverage(draws, people, seed)
    return pd.concat(parts, ignore_index=True)


def optimum_coverage(
    draws: int = 400, people: Sequence[int] = PEOPLE, seed: int = 0
) -> pd.DataFrame:
    """Of the EER and the minimum cost, with rare and common errors and uneven trials a person."""
    random, rows = np.random.default_rng(seed), []
    for size, eer, partners in product(people, (0.005, 0.03, 0.2), (20, 200)):
        separation = -2 * ndtri(eer)
        thresholds = np.linspace(-5, 15, 20_001)
        costs = COSTS.fmr * ndtr(-thresholds) + COSTS.fnmr * ndtr(thresholds - separation)
        held: dict[str, list[bool]] = defaultdict(list)
        for _ in range(draws):
            found = draw_curves(random, size, partners, separation)[-1]
            held["eer"].append(found.eer.low <= eer <= found.eer.high)
            held["min_cost"].append(found.min_cost.low <= costs.min() <= found.min_cost.high)
        setting = f"EER {eer:.1%}, about {partners} impostor trials a person"
        rows += _rows(held, size, setting)
    return pd.DataFrame(rows)


def draw_curves(
    random: np.random.Generator, people: int, partners: int, separation: float
) -> tuple[Scored, Scored, GroupCurves]:
    genuine, impostor = _scores(random, people, partners)
    genuine = Scored(genuine.score + separation, genuine.person)
    sides = _sides(genuine, impostor, people, 0, 0)
    return genuine, impostor, group_curves(*sides, np.empty(0), COSTS)


def index_coverage(draws: int = 400, people: Sequence[int] = PEOPLE, seed: int = 0) -> pd.DataFrame:
    """Of each index; `draws` leaves out those in which it is undefined, and so has no interval."""
    random, rows = np.random.default_rng(seed), []
    for size, (setting, (fmr, fnmr)) in product(people, INDEX_SETTINGS.items()):
        rates = {FMR.name: np.array(fmr), FNMR.name: np.array(fnmr)}
        truth = np.array([index.of(rates) for index in INDICES])
        held: dict[str, list[bool]] = defaultdict(list)
        for draw in range(draws):
            groups = [
                _sides(*_scores(random, size, 40), size, ndtri(misses), -ndtri(matches))
                for matches, misses in zip(fmr, fnmr, strict=True)
            ]
            genuine, impostor = (
                [side.tally for side in sides] for sides in zip(*groups, strict=True)
            )
            found = pd.DataFrame(index_rows({FMR.name: impostor, FNMR.name: genuine}, draw))
            inside = (found["low"] - 1e-12 <= truth) & (truth <= found["high"] + 1e-12)
            for name, value, holds in zip(found["index"], found["estimate"], inside, strict=True):
                if not np.isnan(value):
                    held[name].append(holds)
        rows += _rows(held, size, setting)
    return pd.DataFrame(rows)


def _scores(random: np.random.Generator, people: int, partners: int) -> tuple[Scored, Scored]:
    """Standard normal scores; a person has about 20 genuine trials, log-normally spread."""
    link = [[1, PERSON_CORRELATION], [PERSON_CORRELATION, 1]]
    ease, lure = random.multivariate_normal([0, 0], link, people).T
    activity = random.lognormal(-0.18, 0.6, people)

    def probes(mean: int) -> Ints:
        return np.repeat(np.arange(people), np.ceil(mean * activity).astype(int))

    def mixed(effect: Floats, share: float) -> Floats:
        return np.asarray(
            np.sqrt(share) * effect + np.sqrt(1 - share) * random.normal(size=len(effect))
        )

    def rising(scored: Scored) -> Scored:
        return scored.take(np.argsort(scored.score))

    owner, one = probes(20), probes(partners)
    other = (one + random.integers(1, people, len(one))) % people
    impostor = mixed((lure[one] + lure[other]) / np.sqrt(2), IMPOSTOR_SHARE)
    return rising(Scored(mixed(ease[owner], GENUINE_SHARE), owner)), rising(
        Scored(impostor, one, other)
    )


def _sides(
    genuine: Scored, impostor: Scored, people: int, reject_below: float, accept_from: float
) -> tuple[Side, Side]:
    ones = np.ones(len(genuine.score))
    rejected = ones * (genuine.score < reject_below)
    misses = Trials(FNMR, genuine.person, genuine.person, 0 * genuine.person, rejected, ones)
    errors, count = (
        coo_array((values, (impostor.person, impostor.other)), (people, people))
        for values in (1.0 * (impostor.score >= accept_from), np.ones(len(impostor.score)))
    )
    cell = np.zeros(people, dtype=int)
    matches = PairTrials(FMR, np.arange(people), cell, errors, Meetings.of_entries(count))
    one, other = (next(sum_by_group(trials, _EVERYONE)).own(0) for trials in (misses, matches))
    return Side(genuine, one, flawless_size(one)), Side(impostor, other, flawless_size(other))


def _rows(held: dict[str, list[bool]], people: int, setting: str) -> Iterator[dict[str, object]]:
    for interval, outcomes in held.items():
        yield {
            "interval": interval,
            "people": people,
            "setting": setting,
            "coverage": float(np.mean(outcomes)),
            "draws": len(outcomes),
        }
