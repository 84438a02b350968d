"""A threshold for each group, chosen on some people and judged on others."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd
from scipy.sparse import coo_array

from audit_core.analyses.plan.fixes import Fix
from audit_core.analyses.refitting import Refits
from audit_core.arrays import Bools, Floats, Ints
from audit_core.config import AuditConfig
from audit_core.data.dataset import Dataset
from audit_core.data.grouping import Grouping, Partition
from audit_core.group import EVERYONE
from audit_core.measures.metrics import FMR, FNMR, Metric
from audit_core.measures.scored_trials import places_by_code
from audit_core.measures.scores import just_above
from audit_core.measures.trials import AnyTrials, PairTrials, Trials
from audit_core.progress import Progress
from audit_core.stats.verdicts import FEWEST_PEOPLE
from audit_core.tasks.balancing import assign_folds
from audit_core.tasks.models import fit_model, unseen_scores
from audit_core.tasks.operating_point import choose_threshold
from audit_core.tasks.predictions import Predictions, true_labels
from audit_core.tasks.verification import Verification

LEAST_COST = "group thresholds for least cost"
EQUAL_ACCEPTS = "group thresholds for equal false accepts"
EQUAL_REJECTS = "group thresholds for equal false rejects"
RULES = (LEAST_COST, EQUAL_ACCEPTS, EQUAL_REJECTS)
# With fewer errors than this, made or aimed at, a threshold would follow one or two scores.
_FEWEST_ERRORS = 5


@dataclass(frozen=True, eq=False)
class Scores:
    """Scored trials; higher is more positive."""

    score: Floats
    positive: Bools
    person: Ints
    member: Ints  # the index of each one's group
    weight: Floats  # the trials that each stands for: more than 1 in a sample of a matcher's pairs

    def select(self, keep: Bools | Ints) -> Self:
        return type(self)(*(part[keep] for part in vars(self).values()))


@dataclass(frozen=True, eq=False)
class Tuning:
    """What one split's thresholds are chosen from, and where they are applied."""

    rows: Ints  # the training side
    score: Floats
    common: float  # the threshold that serves everybody
    tested: Ints  # entries of the predictions


def choose(scores: Scores, groups: int, common: float, rule: str, config: AuditConfig) -> Floats:
    """Each group's threshold. One with too little evidence keeps the common threshold."""
    side = scores.positive if rule == EQUAL_REJECTS else ~scores.positive
    wrong = side & ((scores.score >= common) != scores.positive)
    trials, errors = scores.weight * side, scores.weight * wrong
    target = errors.sum() / max(trials.sum(), 1)
    by_cost = config.model_copy(update={"target_fmr": None})

    thresholds = np.full(groups, common)
    for group, places in enumerate(places_by_code(scores.member, groups)):
        own = scores.select(places)
        people = (len(pd.unique(own.person[own.positive == label])) for label in (False, True))
        if min(people) < FEWEST_PEOPLE:
            continue
        if rule == LEAST_COST:
            thresholds[group] = choose_threshold(own.score, own.positive, by_cost, common)
        elif max(target * trials[places].sum(), errors[places].sum()) >= _FEWEST_ERRORS:
            thresholds[group] = _nearest_cut(own.score, trials[places], target, rule)
    return thresholds


def _nearest_cut(score: Floats, trials: Floats, target: float, rule: str) -> float:
    """The score whose rate is nearest the target; of equals, the best for the other error."""
    values, place = np.unique(score, return_inverse=True)
    cuts = np.append(values, just_above(values[-1]))
    rejected = np.append(0, np.cumsum(np.bincount(place, trials))) / trials.sum()
    if rule == EQUAL_ACCEPTS:
        return float(cuts[np.argmin(abs(1 - rejected - target))])
    return float(cuts[::-1][np.argmin(abs(rejected - target)[::-1])])


def trained_tunings(refits: Refits, progress: Progress) -> list[Tuning]:
    """Scores from folds within each training side, so that no test person shapes a threshold."""
    dataset, predictions, tunings = refits.dataset, refits.unchanged, []
    for split in refits.splits if predictions.score is not None else ():
        progress("Scoring the training side", split.fold / len(refits.splits))
        fitted = fit_model(dataset, refits.model, split.train)
        score = unseen_scores(dataset, refits.model, fitted, split.train, None, None)
        used = predictions.thresholds
        common = used[None] if None in used else used[split.fold + 1]
        tunings.append(
            Tuning(split.train, score, common, np.flatnonzero(predictions.fold == split.fold))
        )
    return tunings


def given_tunings(dataset: Dataset, predictions: Predictions) -> list[Tuning]:
    if predictions.score is None or None not in predictions.thresholds:
        return []
    config, folds = dataset.config, min(dataset.config.folds, dataset.people)
    strata = 2 * dataset.cell + true_labels(dataset, predictions.row)
    fold = assign_folds(dataset.person, strata, folds, config.seed)[dataset.person]
    common = predictions.sign * predictions.thresholds[None]
    return [
        Tuning(np.flatnonzero(~tested), predictions.score[~tested], common, np.flatnonzero(tested))
        for tested in (fold == index for index in range(folds))
    ]


def classifier_fixes(
    dataset: Dataset,
    predictions: Predictions,
    tunings: Sequence[Tuning],
    partition: Partition,
    progress: Progress,
) -> Iterator[tuple[Fix, pd.DataFrame]]:
    """Each rule's result, and its thresholds for use, chosen on everybody."""
    if not tunings:
        return
    assert predictions.score is not None
    member, groups = partition.of_cell[dataset.cell], len(partition.groups)

    def thresholds(rows: Ints, score: Floats, common: float, rule: str) -> Floats:
        positive, ones = true_labels(dataset, rows) == 1, np.ones(len(rows))
        scores = Scores(score, positive, dataset.person[rows], member[rows], ones)
        return choose(scores, groups, common, rule, dataset.config)

    for index, rule in enumerate(RULES):
        cut = np.empty(len(predictions.row))
        for tuning in tunings:
            progress("Choosing a threshold for each group", index / len(RULES))
            chosen = thresholds(tuning.rows, tuning.score, tuning.common, rule)
            cut[tuning.tested] = chosen[member[predictions.row[tuning.tested]]]
        fixed = replace(predictions, predicted=(predictions.score >= cut).astype(np.intp))
        common = float(np.median([tuning.common for tuning in tunings]))
        final = thresholds(predictions.row, predictions.score, common, rule)
        fix = Fix.of_predictions(rule, dataset, partition, predictions, fixed)
        yield fix, _table(rule, partition, final, common, predictions.sign)


def matcher_fixes(
    dataset: Dataset, verification: Verification, partition: Partition, progress: Progress
) -> Iterator[tuple[Fix, pd.DataFrame]]:
    """Each half of the people is judged at the other half's thresholds.

    An impostor trial counts when both its people are in one group and one half.
    """
    scores, other = _own_trials(verification, partition, progress)
    common, groups, config = verification.threshold, len(partition.groups), dataset.config
    # Whoever appears only as the second person of a trial still needs a half.
    group_of = np.zeros(dataset.people, dtype=np.intp)
    group_of[other], group_of[scores.person] = scores.member, scores.member
    half_of = assign_folds(np.arange(dataset.people), group_of, 2, config.seed)
    kept = half_of[scores.person] == half_of[other]
    judged, other = scores.select(kept), other[kept]
    half = half_of[judged.person]

    everyone = Partition((), (EVERYONE,), np.zeros(groups, dtype=np.intp))
    grouping = Grouping((everyone, replace(partition, of_cell=np.arange(groups))))
    before = _matcher_trials(judged, other, groups, judged.score >= common)
    for index, rule in enumerate((EQUAL_ACCEPTS, EQUAL_REJECTS)):
        progress("Choosing a threshold for each group", index / 2)
        cuts = np.array(
            [choose(judged.select(half != h), groups, common, rule, config) for h in (0, 1)]
        )
        after = _matcher_trials(judged, other, groups, judged.score >= cuts[half, judged.member])
        final = choose(scores, groups, common, rule, config)
        sign = verification.source.direction.shown(1.0)
        yield Fix(rule, grouping, before, after), _table(rule, partition, final, common, sign)


def _own_trials(
    verification: Verification, partition: Partition, progress: Progress
) -> tuple[Scores, Ints]:
    """The trials within each group, and each one's second person: its first, if it has no other."""
    parts = [
        (
            side.score,
            np.full(len(side.score), side is genuine),
            side.person,
            np.full(len(side.score), group),
            np.ones(len(side.score)) if side.weight is None else side.weight,
            side.person if side.other is None else side.other,
        )
        for group, (genuine, impostor) in enumerate(
            verification.source.by_group(partition, progress)
        )
        for side in (genuine, impostor)
    ]
    *columns, other = (np.concatenate(column) for column in zip(*parts, strict=True))
    return Scores(*columns), other


def _matcher_trials(scores: Scores, other: Ints, groups: int, match: Bools) -> dict[str, AnyTrials]:
    def single(metric: Metric, among: Bools) -> Trials:
        wrong, weight = (match != scores.positive)[among], scores.weight[among]
        person, member = scores.person[among], scores.member[among]
        return Trials(metric, np.flatnonzero(among), person, member, wrong * weight, weight)

    impostor = ~scores.positive
    if np.array_equal(scores.person, other):
        return {FMR.name: single(FMR, impostor), FNMR.name: single(FNMR, scores.positive)}
    sides = np.stack([scores.person[impostor], other[impostor]]).astype(np.int64)
    unit, keys = pd.factorize((sides * groups + scores.member[impostor]).ravel())
    places, shape = tuple(unit.reshape(2, -1)), (len(keys), len(keys))
    errors, count = (
        coo_array((values[impostor], places), shape)
        for values in (match * scores.weight, scores.weight)
    )
    false_matches = PairTrials(FMR, keys // groups, keys % groups, errors, count)
    return {FMR.name: false_matches, FNMR.name: single(FNMR, scores.positive)}


def _table(
    rule: str, partition: Partition, thresholds: Floats, common: float, sign: float
) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "method": rule,
            "group": list(partition.groups),
            "threshold": sign * thresholds,
            "common_threshold": sign * common,
        }
    )
