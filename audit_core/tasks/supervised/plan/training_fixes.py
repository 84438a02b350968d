"""Fixes that change the training, each worked out from the training side of a split alone."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from audit_core.analyses.plan.fixes import Fix
from audit_core.arrays import Floats, Ints
from audit_core.dataset.dataset import Dataset
from audit_core.dataset.grouping import Grouping, Partition
from audit_core.progress import Progress
from audit_core.tasks.learners.folds import Split
from audit_core.tasks.learners.models import Fitted, fit_model, labelled_features
from audit_core.tasks.learners.predictions import Predictions, row_trials
from audit_core.tasks.learners.preparation import prepare
from audit_core.tasks.supervised.refitting import Refits

REWEIGHTING, RESAMPLING, DROPPING_PROXIES = "reweighting", "balanced resampling", "dropping proxies"
# Uncapped, a group of two people would count for as much as one of two thousand.
HEAVIEST = 10.0
# The share of a feature's variance that lies between groups; from 0.14 it is by custom "large".
_PROXY_STRENGTH = 0.14


def fix_of(method: str, dataset: Dataset, partition: Partition, *sides: Predictions) -> Fix:
    """`sides` are the predictions without it and with it."""
    before, after = (
        {name: each for name, each in row_trials(dataset, side).items() if each.metric.judged}
        for side in sides
    )
    return Fix(method, Grouping((dataset.grouping.partitions[0], partition)), before, after)


def training_fixes(refits: Refits, partition: Partition, progress: Progress) -> Iterator[Fix]:
    dataset, model = refits.dataset, refits.model

    def weights(split: Split) -> Floats:
        return row_weights(dataset, partition, split.train)

    def reweighted(split: Split) -> Fitted:
        return fit_model(dataset, model, split.train, weights(split))

    def resampled(split: Split) -> Fitted:
        rng = np.random.default_rng([dataset.config.seed, split.fold])
        expected = weights(split)
        copies = (expected + rng.random(len(expected))).astype(np.intp)
        return fit_model(dataset, model, np.repeat(split.train, copies))

    dropped = [proxies(dataset, partition, split.train) for split in refits.splits]

    def without_proxies(split: Split) -> Fitted:
        kept = np.delete(np.arange(len(dataset.feature_names)), dropped[split.fold])
        return fit_model(dataset, model, split.train, columns=kept)

    methods = {REWEIGHTING: reweighted, RESAMPLING: resampled}
    if any(len(columns) for columns in dropped):
        methods[DROPPING_PROXIES] = without_proxies
    for index, (method, fit) in enumerate(methods.items()):
        step = f"Trying fixes for {partition.columns[0]}"
        fixed = refits.predict(fit, progress, step, index / len(methods))
        yield fix_of(method, dataset, partition, refits.unchanged, fixed)


def row_weights(dataset: Dataset, partition: Partition, rows: Ints) -> Floats:
    member, label = _members_and_classes(dataset, partition, rows)
    return balancing_weights(member, label)[member, label]


def balancing_weights(member: Ints, label: Ints) -> Floats:
    """Groups × classes: each group weighs the same, and holds the classes in everyone's mix.

    Kamiran and Calders's reweighing, with equal groups. The rows' mean weight is 1.
    """
    shape = int(member.max()) + 1, int(label.max()) + 1
    rows = np.bincount(member * shape[1] + label, minlength=shape[0] * shape[1]).reshape(shape)
    mix = np.where(rows > 0, rows.sum(axis=0), 0)
    wanted = mix / np.maximum(mix.sum(axis=1, keepdims=True), 1)
    weights = np.minimum(wanted * (len(member) / wanted.sum()) / np.maximum(rows, 1), HEAVIEST)
    return np.asarray(weights * len(member) / (weights * rows).sum())


def proxies(dataset: Dataset, partition: Partition, rows: Ints) -> Ints:
    """The features that differ most between the groups, strongest first; a quarter at most."""
    features = labelled_features(dataset)[0]
    member = partition.of_cell[dataset.cell[rows]]
    sums = np.zeros((len(partition.groups), features.shape[1]))
    standardised, _ = prepare(dataset, rows, scale=True)
    for block in np.array_split(np.arange(len(rows)), len(rows) * features.shape[1] // 10**6 + 1):
        by_group = pd.DataFrame(standardised.apply(rows[block])).groupby(member[block]).sum()
        sums[by_group.index] += by_group.to_numpy()
    counts = np.bincount(member, minlength=len(sums))
    between = (sums**2 / np.maximum(counts, 1)[:, None]).sum(axis=0) / len(rows)
    # Groups of few people differ by chance: take off the share that this alone gives.
    chance = (np.count_nonzero(counts) - 1) / max(len(np.unique(dataset.person[rows])) - 1, 1)
    strongest = np.argsort(-between, kind="stable")[: (len(between) + 2) // 4]
    return np.asarray(strongest[between[strongest] - chance >= _PROXY_STRENGTH])


def weight_table(dataset: Dataset, partition: Partition) -> pd.DataFrame:
    """The weights for a final model, trained on every row."""
    member, label = _members_and_classes(dataset, partition, np.arange(dataset.rows))
    weights = balancing_weights(member, label)
    group, code = np.nonzero(weights)
    return pd.DataFrame(
        {
            "group": [partition.groups[index] for index in group],
            "label": [dataset.classes[index] for index in code] if dataset.classes else None,
            "weight": weights[group, code],
        }
    )


def proxy_table(dataset: Dataset, partition: Partition) -> pd.DataFrame:
    names = [dataset.feature_names[i] for i in proxies(dataset, partition, np.arange(dataset.rows))]
    return pd.DataFrame({"attribute": partition.columns[0], "feature": pd.Series(names, dtype=str)})


def _members_and_classes(dataset: Dataset, partition: Partition, rows: Ints) -> tuple[Ints, Ints]:
    label = labelled_features(dataset)[1][rows] if dataset.classes else np.zeros(len(rows))
    return partition.of_cell[dataset.cell[rows]], label.astype(np.intp)
