"""A matcher's thresholds by group, chosen on half of the people and judged on the others."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.sparse import coo_array

from audit_core.analyses.plan.fixes import Fix, Tried
from audit_core.analyses.plan.group_thresholds import (
    EQUAL_ACCEPTS,
    EQUAL_REJECTS,
    Scores,
    choose,
    threshold_table,
)
from audit_core.arrays import Bools, Ints
from audit_core.dataset.dataset import Dataset
from audit_core.dataset.grouping import Grouping, Partition
from audit_core.group import EVERYONE
from audit_core.measures.meetings import Meetings
from audit_core.measures.metrics import FMR, FNMR, Metric
from audit_core.measures.trials import AnyTrials, PairTrials, Trials
from audit_core.progress import Progress
from audit_core.study import Study
from audit_core.tasks.learners.balancing import assign_folds
from audit_core.tasks.verify.verification import Verification


def try_fixes(
    study: Study[Verification], partitions: Sequence[Partition], progress: Progress
) -> Tried:
    verification = study.explained.detail
    tried = Tried(
        f"Thresholds were chosen on half of the {study.dataset.unit} and judged on the other half, "
        "both ways round. Only impostor pairs within one group and one half count, so "
        "the false match rates differ from the audit's."
    )
    if verification.source.sampled:
        tried.note += " There are too many pairs to keep, so low scores are a weighted sample."
    for partition in partitions:
        tried.add_thresholds(_fixes(study.dataset, verification, partition, progress))
    return tried


def _fixes(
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
        yield (
            Fix(rule, grouping, before, after),
            threshold_table(rule, partition, final, common, sign),
        )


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
    person, member = np.divmod(keys, groups)
    false_matches = PairTrials(FMR, person, member, errors, Meetings.of_entries(count))
    return {FMR.name: false_matches, FNMR.name: single(FNMR, scores.positive)}
