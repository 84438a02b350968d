"""What the usual fixes would buy: overall error against the error of the worst-off group."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import pandas as pd

from audit_core.analyses.drawing import difference_axis, dots, interval
from audit_core.analyses.plan.cause_first import cause_first
from audit_core.analyses.plan.fix_findings import (
    AT_DECISION_TIME,
    attributes_with_gaps,
    fix_advice,
)
from audit_core.analyses.plan.fixes import Tried
from audit_core.analyses.plan.tradeoffs import HELPS, HURTS, UNCLEAR, WORST_GROUP_PEOPLE, weigh
from audit_core.dataset.grouping import Partition
from audit_core.errors import NotApplicableError
from audit_core.measures.metrics import METRICS, Metric
from audit_core.progress import Progress
from audit_core.results.blocks import Axis, Block, Chart, Table, Text
from audit_core.results.section import Evidence
from audit_core.results.wording import listed
from audit_core.study import Study

_MOST_ATTRIBUTES = 4
_EXPORTS = {
    "mitigation_weights": (
        "Training weights",
        "Choose one column's groups, and give each row the weight of its group and label; for "
        "balanced resampling, copy it that many times on average.",
    ),
    "mitigation_proxies": (
        "Features dropped as proxies",
        "Those that differ most between the groups, a quarter of the features at most. Leave them "
        "out with --ignore.",
    ),
    "mitigation_thresholds": (
        "Thresholds by group",
        f"A group with too little data keeps the common threshold. {AT_DECISION_TIME}",
    ),
}


def run[Detail](
    study: Study[Detail],
    progress: Progress,
    try_fixes: Callable[[Study[Detail], Sequence[Partition], Progress], Tried],
) -> Evidence:
    partitions = _attributes(study)
    tried = try_fixes(study, partitions, progress)
    if not tried.fixes:
        raise NotApplicableError("The model has no scores that could be cut at other thresholds.")
    joined = {name: pd.concat(parts, ignore_index=True) for name, parts in tried.exports.items()}
    exports = {name: table for name, table in joined.items() if len(table)}
    note = tried.note.strip()
    summary, by_group = weigh(tried.fixes)
    if summary.empty:
        raise NotApplicableError(_too_few())
    tables = {"mitigation": summary, "mitigation_groups": by_group} | exports
    if len(partitions) < len(study.dataset.attributes):
        note += f" Fixes were tried by {listed([p.columns[0] for p in partitions])} only."
    blocks = _blocks(METRICS[summary["metric"].iloc[0]], note, study.dataset.unit)
    for name in exports:
        title, caption = _EXPORTS[name]
        blocks.append(Table(title=title, table=name, caption=caption))
    evidence = replace(fix_advice(summary, study), blocks=blocks, tables=tables)
    # The plan has the cause as a finding.
    answer = cause_first(evidence, study, progress, "Short of that,").answer
    return replace(evidence, answer=answer)


def _too_few() -> str:
    return (
        f"It needs a demographic column, other than the label, with two groups of at least "
        f"{WORST_GROUP_PEOPLE} people. Join small groups with --merge."
    )


def _attributes(study: Study) -> list[Partition]:
    """Those with a gap come first, in case there are too many to try."""
    comparison = study.comparisons[study.explained.model]
    large = set(comparison.rates.query(f"people >= {WORST_GROUP_PEOPLE}")["group"])
    with_gap = {attribute for attribute, _ in attributes_with_gaps(study)}
    usable = [
        partition
        for partition in study.dataset.grouping.single
        if partition.columns[0] != study.config.label and len(large & set(partition.groups)) > 1
    ]
    if not usable:
        raise NotApplicableError(_too_few())
    return sorted(usable, key=lambda p: p.columns[0] not in with_gap)[:_MOST_ATTRIBUTES]


def _blocks(metric: Metric, note: str, unit: str) -> list[Block]:
    style, change = metric.format, metric.difference_format
    views = ("attribute", "metric")
    return [
        dots(
            title="Change in the worst group's error",
            table="mitigation",
            where={"effect": (HELPS, HURTS, UNCLEAR)},
            split=views,
            x=difference_axis("With the fix minus without", change, "worst_change"),
            y="method",
            note="effect",
            caption="Below zero is better. The worst group is found afresh after each fix, among "
            f"groups of {WORST_GROUP_PEOPLE} {unit} or more, and the intervals hold for all groups "
            "and fixes at once.",
        ),
        Chart(
            title="Overall error against the worst group's",
            table="mitigation",
            split=views,
            kind="points",
            x=Axis(column="overall", title="Everyone's error", format=style),
            y=Axis(column="worst", title="The worst group's error", format=style),
            series="method",
            caption="Lower and further left is better.",
        ),
        Text(text=note, role="caption"),
        Table(
            title="Every fix",
            table="mitigation",
            columns={"attribute": "text", "metric": "text", "method": "text", "overall": style}
            | dict.fromkeys(("overall_change", "overall_low", "overall_high"), change)
            | {"worst_group": "text", "worst": style}
            | interval(change, "worst_change")
            | {"people": "count", "effect": "text"},
        ),
        Table(
            title="Every fix, for every group",
            table="mitigation_groups",
            columns=dict.fromkeys(("attribute", "metric", "method", "group"), "text")
            | {"before": style, "after": style}
            | interval(change, "difference")
            | {"people": "count"},
        ),
    ]
