"""Each class compared by group: a rare class can fail one group and not move its error rate."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from audit_core.arrays import narrow
from audit_core.config import AuditConfig
from audit_core.dataset.grouping import Grouping, Partition
from audit_core.group import Group
from audit_core.measures.group_sums import sum_by_group
from audit_core.measures.metrics import CLASS_MISS_RATE
from audit_core.measures.pairings import Pairings, pair_groups
from audit_core.measures.trials import Trials
from audit_core.stats.verdicts import FEWEST_PEOPLE


def pair_classes(
    errors: Trials, classes: Sequence[str], grouping: Grouping, config: AuditConfig
) -> Iterator[Pairings]:
    """For each class, those comparisons that have people enough. The strata are the classes.

    A group is named as a crossing with the label, such as `site = b, truth = pain`, and is set
    against other people's rows of that class.
    """
    assert errors.stratum is not None and config.label is not None
    partitions = [each for each in grouping.single if config.label not in each.columns]
    order = np.argsort(narrow(errors.stratum), kind="stable")
    ends = np.bincount(errors.stratum, minlength=len(classes)).cumsum()
    misses = replace(errors, metric=CLASS_MISS_RATE, stratum=None)
    for name, entries in zip(classes, np.split(order, ends[:-1]), strict=True):
        own = misses.select(entries)
        if not (filled := [each for each in partitions if _has_two_sides(each, own)]):
            continue
        group_sums = list(sum_by_group(own, Grouping((grouping.partitions[0], *filled))))
        if paired := pair_groups(own, group_sums[1:], config):
            paired = paired.select(np.flatnonzero(paired.judgeable & (paired.pairs == 0)))
            within = {config.label: name}
            yield replace(
                paired,
                group=[Group(group | within) for group in paired.group],
                against=[other and Group(other | within) for other in paired.against],
            )


def _has_two_sides(partition: Partition, trials: Trials) -> bool:
    """By entries, which spares counting the people of a thousand thin classes."""
    people = None if trials.copies is None else trials.copies[trials.person]
    entries = np.bincount(partition.of_cell[trials.cell], people)
    return bool((np.minimum(entries, entries.sum() - entries) >= FEWEST_PEOPLE).any())
