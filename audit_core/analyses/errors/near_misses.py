"""Warnings from trials that nearly failed, which need far fewer people than a gap does."""

from collections.abc import Iterator, Sequence

import pandas as pd

from audit_core.analyses.drawing import dots
from audit_core.config import AuditConfig
from audit_core.errors import NotApplicableError
from audit_core.measures.metrics import METRICS
from audit_core.measures.near_misses import COMMON, NO_ERRORS, PLENTY, TIED, near_misses
from audit_core.progress import Progress
from audit_core.results.blocks import Axis, Block, Table, Text
from audit_core.results.section import Evidence, Finding
from audit_core.results.tables import Columns, Row, records, stacked
from audit_core.results.wording import listed, percent
from audit_core.stats.verdicts import GAP, WITHIN_TOLERANCE
from audit_core.study import Study

_COLUMNS = ["model", "metric", "group", "ratio", "at_least", "warning"]
_MOST_FINDINGS = 3
_WHY_SKIPPED = {
    NO_ERRORS: "there are no such errors to scale up",
    COMMON: "these errors are common already",
    TIED: "too many scores are tied",
    PLENTY: "these errors are very many already",
}
_CAPTION = (
    "The threshold is moved until errors are ten times as common, or 25% if that is less, and the "
    "groups are compared again. A warning proves no gap at the real threshold, and its absence "
    "clears nobody."
)


def run(study: Study, progress: Progress) -> Evidence:
    scored = [evaluation for evaluation in study.evaluations if evaluation.movable]
    if not scored:
        raise NotApplicableError("It needs scores or probabilities that decide the errors.")
    parts: list[Columns] = []
    skipped = []
    for evaluation in scored:
        model = evaluation.model
        rates = records(study.comparisons[model].rates)
        pooled = {row["metric"]: row["estimate"] for row in rates if not row["group"]}
        found = near_misses(
            evaluation.movable, pooled, study.dataset.grouping, study.config, progress
        )
        parts += [{"model": model, **part} for part in found.compared]
        skipped += [
            f"Not sought for {_measure(study, model, metric)}: {_WHY_SKIPPED[why]}."
            for metric, why in found.skipped.items()
        ]
    if not parts:
        answer = " ".join(skipped[:2]) or "No group has the five people that it takes."
        return Evidence(answer, tables={"near_misses": pd.DataFrame(columns=_COLUMNS)})

    table = stacked(parts)
    warned = sorted(records(table[table["warning"]]), key=lambda row: -row["at_least"])
    answer = "No group is shown to come close to an error more often than the others."
    if warned:
        names = listed(list(dict.fromkeys(row["group"].name for row in warned)), 3)
        answer = f"Trials that nearly fail are more common for {names}."
    blocks = list(_blocks(study.config))
    if skipped:
        blocks.append(Text(text=" ".join(skipped), role="caption"))
    findings = sorted(_findings(study, warned), key=lambda each: each.severity != "medium")
    return Evidence(answer, findings[:_MOST_FINDINGS], blocks, {"near_misses": table})


def _measure(study: Study, model: str, metric: str) -> str:
    return f"the {METRICS[metric].title}" + (f" of {model}" if study.evaluations[1:] else "")


def _findings(study: Study, warned: Sequence[Row]) -> Iterator[Finding]:
    """One for each model and attribute. Where the errors prove a gap, that has been told."""
    verdicts = {
        (model, gap["metric"], gap["group"]): gap["verdict"]
        for model in {row["model"] for row in warned}
        for gap in records(study.comparisons[model].gaps)
        if not gap["extremes"]
    }

    def verdict(row: Row) -> str | None:
        return verdicts.get((row["model"], row["metric"], row["group"]))

    told = set()
    for row in sorted(warned, key=lambda row: verdict(row) == WITHIN_TOLERANCE):
        if verdict(row) == GAP or (key := (row["model"], row["group"].attribute)) in told:
            continue
        told.add(key)
        cleared = verdict(row) == WITHIN_TOLERANCE
        text = (
            f"{row['group'].name} comes close to an error more often: {percent(row['estimate'])} "
            f"against {percent(row['against_estimate'])}, in "
            f"{_measure(study, row['model'], row['metric'])}. "
            + ("Its errors are within tolerance." if cleared else "A warning, not a proved gap.")
        )
        yield Finding("near_miss", "low" if cleared else "medium", text, weight=row["at_least"])


def _blocks(config: AuditConfig) -> Iterator[Block]:
    title = f"Times as often as {'everyone' if config.against_everyone else 'the others'}"
    split = ("attribute", "metric", "model")
    yield dots(
        title="Near misses by group",
        table="near_misses",
        split=split,
        x=Axis(column="ratio", title=title, format="ratio", reference=1),
        low="at_least",
        high="at_most",
        caption=f"{_CAPTION} It takes a whisker clear of 1, and a ratio over {config.tolerance:g}.",
    )
    yield Table(
        title="The near misses behind this chart",
        table="near_misses",
        split=split,
        columns={
            "group": "text",
            **dict.fromkeys(("estimate", "against_estimate"), "percent"),
            **dict.fromkeys(("ratio", "at_least"), "ratio"),
            "warning": "text",
            "people": "count",
        },
    )
