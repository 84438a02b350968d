"""Each function draws one data set, and says whether the 95% interval holds the truth."""

import numpy as np
from scipy.sparse import coo_array
from scipy.special import ndtr, ndtri

from audit_core.measures import metrics
from audit_core.measures.auc import auc_by_group
from audit_core.measures.estimates import overall
from audit_core.measures.meetings import Meetings
from audit_core.measures.paired import paired_difference
from audit_core.measures.trials import PairTrials
from benchmarks.validity.people import grouped, personal_rates, row_trials, rows_of_people


def coverage(covers, draws, *settings):
    rng = np.random.default_rng(0)
    return float(np.mean([covers(rng, *settings) for _ in range(draws)]))


def holds(limits, truth):
    # An undefined limit claims nothing, and so is no miss.
    return not (limits[0] > truth or limits[1] < truth)


def draw_errors(rng, people, rate, rows=20):
    person = rows_of_people(rng, people, rows)
    return person, rng.random(len(person)) < personal_rates(rng, rate, people)[person]


def rate(rng, people, truth, rows=20):
    person, wrong = draw_errors(rng, people, truth, rows)
    return holds(overall(row_trials(metrics.ERROR_RATE, person, wrong)).limits(), truth)


def draw_impostors(rng, people, truth):
    """Some people resemble many others, and some pairs each other."""
    captures = np.bincount(rows_of_people(rng, people, 4))
    one, other = np.triu_indices(people, 1)
    if len(one) > 50_000:  # a list of trials, as large evaluations use
        kept = rng.integers(len(one), size=50_000)
        one, other = one[kept], other[kept]
    wolf = rng.gamma(3, 1 / 3, people)
    chance = np.minimum(truth * wolf[one] * wolf[other] * rng.gamma(1, 1, len(one)), 1)
    count = captures[one] * captures[other]
    errors, trials = (
        coo_array((values, (one, other)), (people, people))
        for values in (rng.binomial(count, chance), count)
    )
    cell = np.zeros(people, int)
    return PairTrials(metrics.FMR, np.arange(people), cell, errors, Meetings.of_entries(trials))


def pairs(rng, people, truth):
    return holds(overall(draw_impostors(rng, people, truth)).limits(), truth)


def draw_misses(rng, people, spread):
    """Sizes of misses with mean 1, on a log-normal scale of each person's own."""
    person = rows_of_people(rng, people)
    scale = rng.lognormal(-(spread**2) / 2, spread, people)
    return person, scale[person] * rng.exponential(1, len(person))


def mean_error(rng, people, spread):
    return holds(overall(row_trials(metrics.MAE, *draw_misses(rng, people, spread))).limits(), 1)


def quality(rng, people, truth):
    person = rows_of_people(rng, people)
    own = np.clip(personal_rates(rng, truth, people), 1e-9, 1 - 1e-9)[person]
    values = rng.beta(10 * own, 10 * (1 - own))
    return holds(overall(row_trials(metrics.UNIT_QUALITY, person, values)).limits(), truth)


def draw_scores(rng, people, truth):
    """Each person has one class, and half of the scores' variance is between people."""
    person = rows_of_people(rng, people)
    positive = (np.arange(people) % 3 == 0)[person]
    noise = rng.normal(size=people)[person] + rng.normal(size=len(person))
    return person, positive, 2 * ndtri(truth) * positive + noise


def auc_limits(person, positive, score):
    grouping, cell = grouped(person)
    return auc_by_group(score, positive, person, cell, grouping).loc[0, ["low", "high"]].tolist()


def auc(rng, people, truth):
    return holds(auc_limits(*draw_scores(rng, people, truth)), truth)


def draw_two_models(rng, people, first):
    """Two models that mostly fail on the same rows; the second fails 1.5 times as often."""
    person = rows_of_people(rng, people)
    shared = 0.45 * rng.normal(size=people)[person] + 0.75 * rng.normal(size=len(person))
    models = []
    for truth in (first, 1.5 * first):
        own = 0.2 * rng.normal(size=people)[person] + 0.4416 * rng.normal(size=len(person))
        models.append(row_trials(metrics.ERROR_RATE, person, ndtr(shared + own) < truth))
    return models


def paired_limits(first, second):
    found = paired_difference(first, second, grouped(first.person)[0])
    return found.loc[0, ["low", "high"]].tolist()


def paired_rates(rng, people, first):
    return holds(paired_limits(*draw_two_models(rng, people, first)), -0.5 * first)


def paired_means(rng, people, spread):
    person, first = draw_misses(rng, people, spread)
    second = 1.2 * first * rng.gamma(25, 1 / 25, people)[person]
    models = [row_trials(metrics.MAE, person, misses) for misses in (first, second)]
    return holds(paired_limits(*models), -0.2)
