"""Near misses, requirements, the threshold for every group, and changes of a gap.

Scores are standard normal about their group's mean, so the true rate at any threshold is known.
"""

from dataclasses import dataclass, replace

import numpy as np
from joblib import Parallel, delayed
from scipy.sparse import coo_array
from scipy.stats import norm

from audit_core.config import AuditConfig
from audit_core.measures.ceilings import Ceiling
from audit_core.measures.compare import compare
from audit_core.measures.gap_changes import NOT_SHOWN, Contest, gap_changes
from audit_core.measures.meetings import Meetings
from audit_core.measures.metrics import FMR, FNMR
from audit_core.measures.movable import ScoredErrors
from audit_core.measures.near_misses import near_misses
from audit_core.measures.requirements import MEETS, MISSES, Measured, judge_ceilings
from audit_core.measures.scores import SortedScores, target_threshold
from audit_core.measures.target_threshold import threshold_for
from audit_core.measures.trials import PairTrials
from audit_core.progress import silent
from benchmarks.markdown import heading, row
from benchmarks.validity.people import grouped, row_trials

PERSONAL = 0.3  # the part of a score's variance that belongs to its people
_CONFIG = AuditConfig()


@dataclass(frozen=True)
class PairScores:
    """Everybody against everybody, once."""

    trials: PairTrials
    score: np.ndarray
    reach = 1.0

    @property
    def count(self):
        return len(self.score)

    def threshold(self, rate, progress):
        return target_threshold(SortedScores(np.empty(0)), SortedScores.of(self.score), rate)

    def errors(self, threshold, progress):
        met, accepted = self.trials.errors, self.score >= threshold
        places = tuple(side[accepted] for side in met.coords)
        return replace(self.trials, errors=coo_array((met.data[accepted], places), met.shape))


def draw(rng, sizes, rows, means=0.0, metric=FMR):
    """Scores where high is an error, and their grouping. With `rows` of 0, trials are pairs."""
    group = np.repeat(np.arange(len(sizes)), sizes)
    mean, own = np.resize(means, len(sizes))[group], rng.normal(size=len(group))
    person = np.arange(len(group)).repeat(max(rows, 1))
    grouping, cell = grouped(person, group)
    if rows:
        score = mean[person] + _blend(rng, own[person])
        trials = row_trials(metric, person, np.zeros(len(person)), cell)
        return ScoredErrors(trials, score, accepted_is_error=True), grouping
    one, other = np.triu_indices(len(group), 1)
    score = np.minimum(mean[one], mean[other]) + _blend(rng, (own[one] + own[other]) / np.sqrt(2))
    met = coo_array((np.ones(len(one)), (one, other)), (len(group),) * 2)
    trials = PairTrials(metric, person, cell, met, Meetings.of_entries(met))
    return PairScores(trials, score), grouping


def _blend(rng, personal):
    return np.sqrt(PERSONAL) * personal + np.sqrt(1 - PERSONAL) * rng.normal(size=len(personal))


def warned(rng, sizes, rows, rate, times=1):
    """Whether errors prove a gap, and whether near misses warn.

    Both kinds of error are audited, and the first group has `times` the rate of one of them.
    """
    cut, worse = norm.isf(rate), np.zeros(len(sizes))
    worse[0] = cut - norm.isf(times * rate)
    accepts, grouping = draw(rng, sizes, rows, worse)
    kinds = {FMR.name: accepts, FNMR.name: draw(rng, sizes, rows or 1, metric=FNMR)[0]}
    comparison = compare([kind.errors(cut, silent) for kind in kinds.values()], grouping, _CONFIG)
    rates = comparison.rates.drop_duplicates("metric")
    pooled = dict(zip(rates["metric"], rates["estimate"], strict=True))
    parts = near_misses(kinds, pooled, grouping, _CONFIG, silent).compared
    gap = (comparison.gaps["verdict"] == "gap").any()
    return gap, any(part["warning"].any() for part in parts)


def at_the_ceiling(rng, sizes, rows, rate):
    """Every group's true rate is the ceiling: the share that meet it, and whether any misses."""
    accepts, grouping = draw(rng, sizes, rows)
    measured = Measured.of_trials([accepts.errors(norm.isf(rate), silent)], grouping)
    [judged] = judge_ceilings([(Ceiling(FMR, rate, "require"), measured)])
    return np.mean(judged["verdict"] == MEETS), np.any(judged["verdict"] == MISSES)


def every_group(rng, sizes, rows, target, means):
    """Whether the groups said to meet the target all do, their share, and the worst true rate."""
    accepts, grouping = draw(rng, sizes, rows, means)
    cut = threshold_for(target, accepts, grouping, AuditConfig(for_every_group=True), silent)
    said = Measured.of_trials([accepts.errors(cut, silent)], grouping).meets(target)[1:]
    true = norm.sf(cut - np.resize(means, len(sizes))) / target
    return np.all(true[said] <= 1), said.mean(), true.max()


def gap_changed(rng, sizes, rows, before, after):
    """Whether any gap is called narrower or wider. Two models share half of a score's variance."""
    common, grouping = draw(rng, sizes, rows)
    trials = []
    for rates in (after, before):
        cut = norm.isf(np.resize(rates, len(sizes)))[common.trials.cell]
        score = (common.score + draw(rng, sizes, rows)[0].score) / np.sqrt(2)
        trials.append(replace(common.trials, outcome=(score >= cut) * 1.0))
    changes = gap_changes([Contest("new", "old", *trials)], grouping, None)
    return [(changes["verdict"] != NOT_SHOWN).any()]


def _mean(simulate, draws, settings):
    rng = np.random.default_rng(0)
    return np.mean([simulate(rng, *settings) for _ in range(draws)], axis=0)


def _table(title, columns, simulate, draws, cases):
    heading(title, "Setting", *columns)
    jobs = (delayed(_mean)(simulate, draws, settings) for settings in cases.values())
    for name, shares in zip(cases, Parallel(-1, return_as="generator")(jobs), strict=True):
        row(name, *(f"{share:.1%}" for share in shares))


def near_miss_warnings(draws):
    columns = "By errors", "By near misses"
    equal = {
        "5%, four groups of 200 × 1 row": ([200] * 4, 1, 0.05),
        "1%, four groups of 50 × 10 rows": ([50] * 4, 10, 0.01),
        "5%, two groups of 30 × 10 rows": ([30] * 2, 10, 0.05),
        "2%, groups of 300, 40, 10 and 6 × 10 rows": ([300, 40, 10, 6], 10, 0.02),
        "Pairs, 1%, four groups of 30": ([30] * 4, 0, 0.01),
    }
    _table("Audits of equal groups that raise an alarm", columns, warned, draws, equal)
    sizes = (0.05, 200, 1), (0.05, 400, 1), (0.05, 50, 10), (0.01, 800, 1), (0.01, 200, 10)
    doubled = {
        f"{rate:.0%}, {people} people × {rows}": ([people] * 4, rows, rate, 2)
        for rate, people, rows in sizes
    }
    _table("A doubled rate in one of four groups is found", columns, warned, draws // 4, doubled)


def requirements(draws):
    cases = {
        "5%, four groups of 200 × 1 row": ([200] * 4, 1, 0.05),
        "5%, four groups of 30 × 10 rows": ([30] * 4, 10, 0.05),
        "1%, four groups of 400 × 10 rows": ([400] * 4, 10, 0.01),
        "Pairs, 1%, two groups of 60": ([60] * 2, 0, 0.01),
    }
    columns = "Rows that meet it", "Audits with a miss"
    _table("Groups exactly at a ceiling", columns, at_the_ceiling, draws, cases)
    cases = {
        "5%, four equal groups of 500 × 1 row": ([500] * 4, 1, 0.05, 0),
        "5%, two groups of 500 × 1 row, one worse": ([500] * 2, 1, 0.05, [0.5, 0]),
        "5%, two groups of 100 × 10 rows, one worse": ([100] * 2, 10, 0.05, [0.5, 0]),
        "5%, groups of 70 and 500 × 10 rows, the first worse": ([70, 500], 10, 0.05, [0.5, 0]),
        "Pairs, 1%, two groups of 60, one worse": ([60] * 2, 0, 0.01, [0.5, 0]),
    }
    columns = "All that are said to meet it do", "Said to meet it", "Worst rate, of the target"
    _table("The threshold for every group", columns, every_group, draws // 2, cases)


def changes_of_gap(draws):
    cases = {
        "No change, four equal groups of 200 × 1 row": ([200] * 4, 1, 0.1, 0.1),
        "No change, two groups of 30 × 10 rows, a gap": ([30] * 2, 10, [0.2, 0.1], [0.2, 0.1]),
        "No change, groups of 300, 40, 10 and 6 × 10 rows": ([300, 40, 10, 6], 10, 0.1, 0.1),
        "No change of ratio, all errors halved": ([200] * 2, 10, [0.2, 0.1], [0.1, 0.05]),
        "A doubled rate is cured, 200 people × 10 rows": ([200] * 2, 10, [0.2, 0.1], 0.1),
    }
    _table("Two models", ["Any gap called narrower or wider"], gap_changed, draws, cases)


PARTS = (near_miss_warnings, requirements, changes_of_gap)
