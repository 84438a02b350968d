"""A classifier's thresholds by group, chosen on some folds of people and judged on the others."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from audit_core.analyses.plan.fixes import Fix
from audit_core.analyses.plan.group_thresholds import RULES, Scores, choose, threshold_table
from audit_core.arrays import Floats, Ints, combined
from audit_core.dataset.dataset import Dataset
from audit_core.dataset.grouping import Partition
from audit_core.progress import Progress
from audit_core.tasks.learners.balancing import assign_folds
from audit_core.tasks.learners.models import fit_model, unseen_scores
from audit_core.tasks.learners.predictions import Predictions, true_labels
from audit_core.tasks.supervised.plan.training_fixes import fix_of
from audit_core.tasks.supervised.refitting import Refits


@dataclass(frozen=True, eq=False)
class Tuning:
    """What one split's thresholds are chosen from, and where they are applied."""

    rows: Ints  # the training side
    score: Floats
    common: float  # the threshold that serves everybody
    tested: Ints  # entries of the predictions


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
    strata = combined(dataset.cell, 2, true_labels(dataset, np.arange(dataset.rows)))
    row = predictions.row
    fold = assign_folds(dataset.person, strata, folds, config.seed)[dataset.person[row]]
    common = predictions.sign * predictions.thresholds[None]
    return [
        Tuning(row[~tested], predictions.score[~tested], common, np.flatnonzero(tested))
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
        fix = fix_of(rule, dataset, partition, predictions, fixed)
        yield fix, threshold_table(rule, partition, final, common, predictions.sign)
