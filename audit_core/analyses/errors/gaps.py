"""Every metric by group, and the verdicts."""

import math
from collections.abc import Iterator

import numpy as np
import pandas as pd

from audit_core.analyses.drawing import difference_axis, dots, interval
from audit_core.analyses.errors.gap_findings import GapWriter
from audit_core.analyses.errors.useless import useless_findings
from audit_core.analyses.gap_rows import recruit_advice, times
from audit_core.config import AuditConfig
from audit_core.evaluation import Evaluation
from audit_core.measures.answers import ANSWER_COLUMNS, answer_row, standings
from audit_core.measures.costs import cost_curve
from audit_core.measures.metrics import (
    CLASS_MISS_RATE,
    ERROR_RATE,
    EXPECTED_COST,
    MAE,
    METRICS,
    Metric,
)
from audit_core.progress import Progress
from audit_core.results.blocks import Axis, Block, Format, Stat, Stats, Table, Text
from audit_core.results.section import SEVERITIES, Evidence, Finding
from audit_core.results.tables import Row, records
from audit_core.results.wording import formatted, listed, people, span
from audit_core.stats.intervals import ENOUGH_FOR_MEANS
from audit_core.stats.verdicts import INCONCLUSIVE
from audit_core.study import Study

_QUALIFIERS = ("worse", "compared", "favoured")  # of a verdict
_TITLES = {"percent": "Error rates by group", "number": "Errors by group"}


def run(study: Study, progress: Progress) -> Evidence:
    config, several = study.config, len(study.evaluations) > 1
    rates, gaps = [], []
    findings: list[Finding] = []
    rate_rows: list[Row] = []
    told: list[tuple[Finding, Row]] = []
    answers: list[Row] = []
    headcount = study.dataset.census.headcount(study.dataset.grouping)
    for evaluation in study.evaluations:
        model = evaluation.model
        gaps.append(_with_model(study.comparisons[model].gaps, model))
        own_gaps = records(gaps[-1])
        rates.append(_with_model(_rates(study, evaluation, own_gaps), model))
        # There may be thousands of crossings, and only those that were compared are spoken of.
        spoken_of = [len(group) < 2 for group in rates[-1]["group"].tolist()]
        name = model if several else None
        rate_rows = records(rates[-1][rates[-1]["verdict"].notna().to_numpy() | spoken_of])
        by_attribute = list(
            standings(own_gaps, rate_rows, headcount, config.label, config.tolerance)
        )
        useless = list(useless_findings(evaluation, _everyone(rate_rows), several, config.require))
        writer = GapWriter(study.dataset, rate_rows, name)
        for standing in by_attribute:
            answers.append({"model": model} | answer_row(standing))
            if finding := writer.of_attribute(standing):
                told.append((finding, answers[-1]))
                findings.append(finding)
            findings += writer.caveats(standing)
        crossings = list(writer.of_crossings(own_gaps, by_attribute))
        told += [(each, {}) for each in (*useless, *crossings) if each.code != "usually_wrong"]
        findings += [*useless, *crossings]
        findings.append(_overall(rate_rows, name, study.dataset.only_trials))

    thresholds = [(e.model, *each) for e in study.evaluations for each in e.thresholds.items()]
    models, folds, values = zip(*thresholds, strict=True) if thresholds else ((), (), ())
    tables = {
        "rates": pd.concat(rates, ignore_index=True),
        "gaps": pd.concat(gaps, ignore_index=True),
        "answers": pd.DataFrame(answers, columns=["model", *ANSWER_COLUMNS]),
        "thresholds": pd.DataFrame(
            {
                "model": pd.array(models, dtype="str"),
                "fold": pd.array(folds, dtype="Int64"),
                "threshold": np.array(values, dtype=float),
            }
        ),
    }
    blocks: list[Block] = (
        []
        if several
        else [Stats(items=tuple(_stats(_everyone(rate_rows), study.dataset.only_trials)))]
    )
    blocks += _blocks(tables["rates"], tables["gaps"], config, study.dataset.unit)
    if thresholds:
        blocks.append(Table(title="Thresholds", table="thresholds"))
    return Evidence(
        _answer(told, answers, config.tolerance, study.dataset.only_trials),
        findings,
        blocks,
        tables,
    )


def _with_model(table: pd.DataFrame, model: str) -> pd.DataFrame:
    named = table.copy(deep=False)
    named.insert(0, "model", model)
    return named


def _rates(study: Study, evaluation: Evaluation, gaps: list[Row]) -> pd.DataFrame:
    config, rates = study.config, study.comparisons[evaluation.model].rates
    if evaluation.derived is not None:
        rates = pd.concat([rates, evaluation.derived], ignore_index=True)
    metric = rates["metric"].to_numpy()
    limits = {name: rates[name].to_numpy(copy=True) for name in ("low", "high")}
    if (is_cost := metric == EXPECTED_COST.name).any():
        costs = cost_curve(
            rates, config.false_accept_cost, config.false_reject_cost, config.genuine_prior
        )
        for name, limit in limits.items():
            limit[is_cost] = costs[name]

    judged = {(g["metric"], g["group"]): g for g in gaps if not g["extremes"]}
    own = [judged.get(key, {}) for key in zip(metric, rates["group"].tolist(), strict=True)]
    inexact = np.array([METRICS[name].kind != "rate" for name in metric])
    return rates.assign(
        **limits,
        verdict=pd.Series([gap.get("verdict") for gap in own]),
        **{name: pd.Series([gap.get(name) for gap in own]) for name in _QUALIFIERS},
        approximate=inexact & (rates["people"].to_numpy() < ENOUGH_FOR_MEANS),
    )


def _everyone(rates: list[Row]) -> list[Row]:
    return [row for row in rates if not row["group"] and not math.isnan(row["estimate"])]


def _overall(rates: list[Row], model: str | None, only_trials: bool) -> Finding:
    parts = []
    for row in _everyone(rates):
        metric = METRICS[row["metric"]]
        if metric.judged:
            value = formatted(row["estimate"], metric.format)
            if not math.isnan(row["high"]):
                value += f" ({span(row['low'], row['high'], metric.format)})"
            parts.append(f"the {metric.title} is {value}")
    text = f"Over {people(max(row['people'] for row in rates), only_trials)}, {listed(parts)}."
    return Finding("overall", "info", f"{model}: {text}" if model else text, 10)


def _answer(
    told: list[tuple[Finding, Row]], answers: list[Row], tolerance: float, only_trials: bool
) -> str:
    """The gravest finding, each being `told` with its row of `answers`. The charts open on it."""
    if not answers:
        return "No demographic column was given, so these figures are for everyone together."
    if not told:
        if not all(row["at_most"] < tolerance and row["covered"] == 1 for row in answers):
            return "Every group that could be compared is within tolerance."
        most = times(max(row["at_most"] for row in answers), math.ceil)
        return f"No group fares more than {most} worse than those it is compared with."
    lead, row = min(told, key=lambda each: (SEVERITIES.index(each[0].severity), -each[0].weight))
    if lead.code == INCONCLUSIVE and not math.isnan(row["collect"]):
        return f"{lead.text} {recruit_advice(row, only_trials)}"
    return lead.text


def _blocks(
    rates: pd.DataFrame, gaps: pd.DataFrame, config: AuditConfig, unit: str
) -> Iterator[Block]:
    metrics = [METRICS[name] for name in dict.fromkeys(rates["metric"].tolist())]
    judged = [metric for metric in metrics if metric.gets_verdicts]
    for style in dict.fromkeys(metric.format for metric in judged):
        alike = [metric for metric in judged if metric.format == style]
        yield from _rate_blocks(_TITLES[style], alike, unit, verdicts=not gaps.empty)
        if not gaps.empty:
            yield from _gap_blocks(alike, config)
    if (gaps["metric"] == CLASS_MISS_RATE.name).any():
        yield from _gap_blocks([CLASS_MISS_RATE], config)
    others = [metric for metric in metrics if not metric.gets_verdicts]
    for style, title in (("percent", "Other rates"), ("number", "Other measures")):
        if alike := [metric for metric in others if metric.format == style]:
            yield from _rate_blocks(title, alike, unit, verdicts=False)
    if rates["approximate"].any():
        note = f"Intervals of means, AUC and EER are approximate under {ENOUGH_FOR_MEANS} {unit}."
        yield Text(text=note, role="caption")


def _stats(everyone: list[Row], only_trials: bool) -> Iterator[Stat]:
    for row in everyone:
        metric = METRICS[row["metric"]]
        if metric.judged or metric.kind == "derived":
            limits = span(row["low"], row["high"], metric.format)
            size = people(row["people"], only_trials)
            yield Stat(
                label=metric.title[0].upper() + metric.title[1:],
                value=formatted(row["estimate"], metric.format),
                help=f"{metric.meaning} 95% interval: {limits}; {size}.",
            )


def _rate_blocks(title: str, metrics: list[Metric], unit: str, verdicts: bool) -> Iterator[Block]:
    style = metrics[0].format
    where = {"metric": tuple(metric.name for metric in metrics)}
    split = ("attribute", "metric", "model")
    if len(metrics) == 1:
        title = f"{metrics[0].title[0].upper()}{metrics[0].title[1:]} by group"
    yield dots(
        title=title,
        table="rates",
        where=where,
        split=split,
        x=Axis(column="estimate", format=style),
        note="verdict" if verdicts else None,
        caption=f"Whiskers are 95% intervals that count {unit}.",
    )
    columns: dict[str, Format] = {"group": "text", **interval(style)}
    if metrics[0].kind == "rate":
        columns["errors"] = "count"
    columns |= {"trials": "count", "people": "count"}
    if verdicts:
        columns["verdict"] = "text"
    if any(metric.kind != "rate" for metric in metrics):
        columns["approximate"] = "text"
    yield Table(
        title="The figures behind this chart",
        table="rates",
        where=where,
        split=split,
        columns=columns,
    )


def _gap_blocks(metrics: list[Metric], config: AuditConfig) -> Iterator[Block]:
    metric, where = metrics[0], {"metric": tuple(metric.name for metric in metrics)}
    scope = ", class by class" if metric == CLASS_MISS_RATE else ""
    style, split = metric.difference_format, ("attribute", "metric", "model")
    rest = "everyone" if config.against_everyone else "everyone else"
    others = "its reference" if config.reference else rest
    yield dots(
        title=f"Each group against {others}{scope}",
        table="gaps",
        where=where | {"extremes": (False,)},
        split=split,
        x=difference_axis("difference", style),
        note="verdict",
        caption=(
            "These whiskers are wider, to allow for the many comparisons. A gap needs whiskers "
            "clear of zero and a difference past the tolerance"
            + (". " if metric.name == "mean" else f" of {config.tolerance:g} times. ")
            + ("Errors are compared at one label mix." if metric in (ERROR_RATE, MAE) else "")
        ).strip(),
    )
    yield Table(
        title=f"Verdicts and bounds{scope}",
        table="gaps",
        where=where,
        split=split,
        columns={
            "group": "text",
            "against": "text",
            **interval(style, "difference"),
            **dict.fromkeys(("times_worse", "at_least", "at_most"), "ratio"),
            "verdict": "text",
            "people": "count",
            "collect": "count",
            "collect_against": "count",
        },
        caption="“At least” is proved, and more than “at most” is ruled out. A row against one "
        "group is the worst against the best, or against the reference.",
    )
