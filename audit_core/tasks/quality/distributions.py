"""The spread of a per-sample result in each group, which a mean can hide."""

import numpy as np
import pandas as pd

from audit_core.measures.trials import Trials
from audit_core.progress import Progress
from audit_core.results.blocks import Axis, Block, Chart, Table
from audit_core.results.section import Evidence
from audit_core.results.wording import number
from audit_core.stats.verdicts import FEWEST_PEOPLE
from audit_core.study import Study

_BINS = 20
_QUANTILES = {"lowest_tenth": 0.1, "median": 0.5, "highest_tenth": 0.9}


def run(study: Study[Trials], progress: Progress) -> Evidence:
    shapes, summaries = [], []
    for evaluation in study.evaluations:
        trials = evaluation.detail
        values = trials.outcome / trials.count
        edges = np.histogram_bin_edges(values, _BINS)
        people = study.comparisons[evaluation.model].rates.set_index("group")["people"].to_dict()
        for partition in study.dataset.grouping.without_intersections().partitions:
            member = partition.of_cell[trials.cell]
            for _, own in pd.Series(values).groupby(member):
                group = partition.groups[member[own.index[0]]]
                named = {"model": evaluation.model, "group": group}
                shares = np.histogram(own, edges)[0] / len(own)
                shapes += [
                    named | {"value": centre, "share": share}
                    for centre, share in zip((edges[:-1] + edges[1:]) / 2, shares, strict=True)
                ]
                marks = np.quantile(own, list(_QUANTILES.values()))
                quantiles = dict(zip(_QUANTILES, marks, strict=True))
                summaries.append(named | quantiles | {"rows": len(own), "people": people[group]})

    table = pd.DataFrame(summaries)
    split = ("attribute", "model")
    blocks: list[Block] = [
        Chart(
            title="Distribution by group",
            table="quality_distribution",
            split=split,
            kind="lines",
            x=Axis(column="value", title="result (higher is better)", format="number"),
            y=Axis(column="share", title="share of the group's rows", format="percent"),
            series="group",
        ),
        Table(
            title="Quantiles",
            table="quality_quantiles",
            split=split,
            columns={"group": "text"}
            | dict.fromkeys(_QUANTILES, "number")
            | {"rows": "count", "people": "count"},
        ),
    ]
    tables = {"quality_distribution": pd.DataFrame(shapes), "quality_quantiles": table}
    return Evidence(_answer(table), (), blocks, tables)


def _answer(table: pd.DataFrame) -> str:
    first = table[table["model"] == table["model"].iloc[0]]
    everyone, groups = first.iloc[0], first.iloc[1:]
    answer = (
        f"A tenth of the values of {everyone['model']} are under {number(everyone['lowest_tenth'])}"
    )
    large = groups[groups["people"] >= FEWEST_PEOPLE]
    if large.empty:
        return answer + "."
    worst = large.sort_values("lowest_tenth").iloc[0]
    return f"{answer}; for {worst['group'].name}, under {number(worst['lowest_tenth'])}."
