"""Who is in the data, and who is missing."""

import numpy as np
import pandas as pd

from audit_core.analyses.balance.counts import Counts, balance_evidence, empty_bands, group_counts
from audit_core.analyses.balance.crossings import crossing_evidence
from audit_core.analyses.balance.label_mix import label_evidence
from audit_core.analyses.balance.population import population_evidence
from audit_core.dataset.dataset import Dataset
from audit_core.group import Group
from audit_core.progress import Progress
from audit_core.results.blocks import Axis, Block, Chart, Table
from audit_core.results.section import Evidence
from audit_core.results.wording import counted, people, percent
from audit_core.study import Study


def run(study: Study, progress: Progress) -> Evidence:
    data = study.dataset
    everyone, *counts = group_counts(study)
    single, pairs = counts[: len(data.attributes)], counts[len(data.attributes) :]
    tables = {"representation": _table(data, [everyone, *counts])}
    blocks: list[Block] = []
    if single:
        # Everyone's bar would dwarf the others.
        alone = tables["representation"]["group"].map(len) == 1
        tables["representation_groups"] = tables["representation"][alone].reset_index(drop=True)
        blocks += [_chart(data.unit.title()), _table_block(data)]
    # Where there is a population, its chart comes first: the findings are about those shares.
    return Evidence(_answer(data, single), (), (), tables).followed_by(
        population_evidence(data, single),
        Evidence("", blocks=blocks),
        balance_evidence(data, single),
        crossing_evidence(single, pairs, data.unit),
        label_evidence(data, everyone, single),
    )


def _table(data: Dataset, every: list[Counts]) -> pd.DataFrame:
    lines: list[tuple[Group, int, int, float]] = []
    for counts in every:
        match = data.population_matches.get(counts.attribute)
        parts = (
            [(n, match.shares[n], groups) for n, groups in match.members.items()] if match else []
        )
        # A share that several groups stand for belongs to none of them alone.
        reference = {groups[0]: share for _, share, groups in parts if len(groups) == 1}
        lines += [
            (group, rows, count, reference.get(group.label, np.nan))
            for group, rows, count in zip(
                counts.partition.groups, counts.rows.tolist(), counts.people.tolist(), strict=True
            )
        ]
        absent = dict.fromkeys(empty_bands(data, counts), np.nan)
        absent |= {Group({counts.attribute: n}): share for n, share, groups in parts if not groups}
        lines += [(g, 0, 0, s) for g, s in absent.items() if g not in counts.partition.groups]
    table = pd.DataFrame(lines, columns=["group", "rows", "people", "reference_share"])
    table.insert(3, "share", table["people"] / data.people)
    return table


def _chart(unit: str) -> Chart:
    return Chart(
        kind="bars",
        title=f"{unit} in each group",
        table="representation_groups",
        split=("attribute",),
        x=Axis(column="people", title=unit, format="count"),
        y=Axis(column="group"),
    )


def _table_block(data: Dataset) -> Table:
    trials = data.other_person is not None
    return Table(
        title="The size of each group",
        table="representation",
        split=("attribute",),
        columns={"group": "text", "people": "count", "share": "percent", "rows": "count"},
        caption="A person in two groups counts in both." * (not data.only_trials)
        + " So does a trial, and the people on either side of it count." * trials,
    )


def _answer(data: Dataset, single: list[Counts]) -> str:
    total = f"The data holds {people(data.people)} in {counted(data.rows, 'row')}"
    if data.ids is None:
        total = f"The data holds {counted(data.rows, 'row')}, each taken as one person"
    if data.only_trials:
        total = f"The data holds {counted(data.rows, 'trial')}, with no ids"
    if not single:
        return f"{total}. Name a demographic column (--group) to see who they are."
    sizes = [
        (int(count), group)
        for counts in single
        for count, group, known in zip(
            counts.people, counts.partition.groups, counts.known, strict=True
        )
        if known
    ]
    if len(sizes) < 2:
        return f"{total}, with no two groups to compare."
    count, group = min(sizes, key=lambda size: size[0])
    if all(other == count for other, _ in sizes):
        return f"{total}. Every group has {people(count, data.only_trials)}."
    return (
        f"{total}. The smallest group is {group.name}, with {people(count, data.only_trials)} "
        f"({percent(count / data.people)})."
    )
