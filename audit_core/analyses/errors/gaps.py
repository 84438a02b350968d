"""Every metric by group, and the verdicts."""

from collections.abc import Iterator

import pandas as pd

from audit_core.analyses.errors.gap_findings import GapWriter
from audit_core.config import AuditConfig
from audit_core.group import Group
from audit_core.measures.costs import cost_curve
from audit_core.measures.metrics import EXPECTED_COST, METRICS, Metric
from audit_core.progress import Progress
from audit_core.results.blocks import Axis, Block, Chart, Stat, Stats, Table, Text
from audit_core.results.section import Evidence, Finding
from audit_core.results.wording import formatted, listed, people, span
from audit_core.stats.intervals import ENOUGH_FOR_MEANS
from audit_core.stats.verdicts import GAP, INCONCLUSIVE
from audit_core.tasks.evaluation import Evaluation
from audit_core.tasks.study import Study

_TOP_WEIGHT = 10_000


def run(study: Study, progress: Progress) -> Evidence:
    several = len(study.evaluations) > 1
    rates, gaps, findings = [], [], []
    for evaluation in study.evaluations:
        model = evaluation.model
        own_rates, own_gaps = _rates(study, evaluation), study.comparisons[model].gaps
        rates.append(_with_model(own_rates, model))
        gaps.append(_with_model(own_gaps, model))
        if evaluation.near_chance:
            text = f"{evaluation.near_chance} No group can be cleared until it does better."
            # The baseline is there to be at chance, so beside real models that is no alarm.
            expected = several and model == "baseline"
            findings.append(
                Finding("near_chance", "info" if expected else "high", text, _TOP_WEIGHT)
            )
        findings += GapWriter(study.dataset, own_rates, model if several else None).findings(
            own_gaps
        )
        findings.append(_overall(own_rates, model if several else None))

    thresholds = [(e.model, *each) for e in study.evaluations for each in e.thresholds.items()]
    tables = {
        "rates": pd.concat(rates, ignore_index=True),
        "gaps": pd.concat(gaps, ignore_index=True),
        "thresholds": pd.DataFrame(thresholds, columns=["model", "fold", "threshold"]).astype(
            {"fold": "Int64"}
        ),
    }
    blocks = list(_blocks(tables["rates"], tables["gaps"], study.config))
    if thresholds:
        blocks.append(Table(title="Thresholds", table="thresholds"))
    return Evidence(_answer(tables["gaps"]), findings, blocks, tables)


def _with_model(table: pd.DataFrame, model: str) -> pd.DataFrame:
    return table.assign(model=model)[["model", *table.columns]]


def _rates(study: Study, evaluation: Evaluation) -> pd.DataFrame:
    config, comparison = study.config, study.comparisons[evaluation.model]
    parts = [comparison.rates] + ([] if evaluation.derived is None else [evaluation.derived])
    rates = pd.concat(parts, ignore_index=True)[comparison.rates.columns]
    is_cost = rates["metric"] == EXPECTED_COST.name
    if is_cost.any():
        costs = cost_curve(
            rates, config.false_accept_cost, config.false_reject_cost, config.genuine_prior
        )
        rates.loc[is_cost, ["low", "high"]] = costs[["low", "high"]].to_numpy()

    gaps = comparison.gaps[~comparison.gaps["extremes"].astype(bool)]
    keys = list(zip(gaps["metric"], gaps["group"], strict=True))
    verdicts, worse = (dict(zip(keys, gaps[name], strict=True)) for name in ("verdict", "worse"))
    exact = [name for name, metric in METRICS.items() if metric.kind == "rate"]
    return rates.assign(
        verdict=pd.Series(map(verdicts.get, zip(rates["metric"], rates["group"], strict=True))),
        worse=pd.Series(map(worse.get, zip(rates["metric"], rates["group"], strict=True))),
        approximate=(rates["people"] < ENOUGH_FOR_MEANS) & ~rates["metric"].isin(exact),
    )


def _everyone(rates: pd.DataFrame) -> pd.DataFrame:
    return rates[[not group for group in rates["group"]]]


def _overall(rates: pd.DataFrame, model: str | None) -> Finding:
    parts = []
    for row in _everyone(rates).dropna(subset="estimate").to_dict("records"):
        metric = METRICS[row["metric"]]
        if metric.judged:
            value = formatted(row["estimate"], metric.format)
            if pd.notna(row["high"]):
                value += f" ({span(row['low'], row['high'], metric.format)})"
            parts.append(f"the {metric.title} is {value}")
    text = f"Over {people(_everyone(rates)['people'].max())}, {listed(parts)}."
    return Finding("overall", "info", f"{model}: {text}" if model else text, 10)


def _answer(gaps: pd.DataFrame) -> str:
    if gaps.empty:
        return "No demographic column was given, so these figures are for everyone together."

    def names(rows: pd.DataFrame) -> str:
        groups: list[Group] = list(dict.fromkeys(rows["group"]))
        single = [group for group in groups if len(group) == 1]
        return listed([group.name for group in single or groups], 4)

    proved = gaps[gaps["verdict"] == GAP]
    if proved["worse"].any():
        return f"A gap is proved against {names(proved[proved['worse']])}."
    if len(proved):
        return f"A gap is proved in favour of {names(proved)}."
    unsettled = gaps[gaps["verdict"] == INCONCLUSIVE]
    if len(unsettled):
        return f"No gap is proved, but one cannot be ruled out for {names(unsettled)}."
    return "Every group is within tolerance of the others."


def _blocks(rates: pd.DataFrame, gaps: pd.DataFrame, config: AuditConfig) -> Iterator[Block]:
    metrics = [METRICS[name] for name in dict.fromkeys(rates["metric"])]
    first = _everyone(rates[rates["model"] == rates["model"].iloc[0]])
    if rates["model"].nunique() == 1:
        yield Stats(items=tuple(_stats(first)))

    judged = [metric for metric in metrics if metric.judged]
    yield from _rate_blocks("By group", judged, verdicts=not gaps.empty)
    if not gaps.empty:
        yield from _gap_blocks(judged[0], config)
    others = [metric for metric in metrics if not metric.judged]
    for style, title in (("percent", "Other rates"), ("number", "Other measures")):
        if alike := [metric for metric in others if metric.format == style]:
            yield from _rate_blocks(title, alike, verdicts=False)
    if rates["approximate"].any():
        note = f"Intervals of means, AUC and EER are approximate under {ENOUGH_FOR_MEANS} people."
        yield Text(text=note, role="caption")


def _stats(everyone: pd.DataFrame) -> Iterator[Stat]:
    rows = everyone.dropna(subset="estimate").to_dict("records")
    for row in rows:
        metric = METRICS[row["metric"]]
        if metric.judged or metric.kind == "derived":
            limits = span(row["low"], row["high"], metric.format)
            yield Stat(
                label=metric.title[0].upper() + metric.title[1:],
                value=formatted(row["estimate"], metric.format),
                help=f"{metric.meaning} 95% interval: {limits}; {people(row['people'])}.",
            )


def _rate_blocks(title: str, metrics: list[Metric], verdicts: bool) -> Iterator[Block]:
    style = metrics[0].format
    where = {"metric": tuple(metric.name for metric in metrics)}
    split = ("attribute", "metric", "model")
    if len(metrics) == 1:
        title = f"{metrics[0].title[0].upper()}{metrics[0].title[1:]} by group"
    yield Chart(
        title=title if len(metrics) == 1 or not verdicts else "Error rates by group",
        table="rates",
        where=where,
        split=split,
        kind="dots",
        x=Axis(column="estimate", format=style),
        y=Axis(column="group"),
        low="low",
        high="high",
        people="people",
        note="verdict" if verdicts else None,
        caption="Whiskers are 95% intervals that count people, not rows.",
    )
    counts = {"errors": "count"} if metrics[0].kind == "rate" else {}
    extra = {"verdict": "text"} if verdicts else {}
    if any(metric.kind != "rate" for metric in metrics):
        extra["approximate"] = "text"
    yield Table.model_validate(
        {
            "title": "The figures behind this chart",
            "table": "rates",
            "where": where,
            "split": split,
            "columns": {"group": "text", "estimate": style, "low": style, "high": style}
            | counts
            | {"trials": "count", "people": "count"}
            | extra,
        }
    )


def _gap_blocks(metric: Metric, config: AuditConfig) -> Iterator[Block]:
    style, split = metric.difference_format, ("attribute", "metric", "model")
    others = "its reference" if config.reference else "everyone else"
    yield Chart(
        title=f"Each group against {others}",
        table="gaps",
        where={"extremes": (False,)},
        split=split,
        kind="dots",
        x=Axis(column="difference", title="difference", format=style, reference=0),
        y=Axis(column="group"),
        low="low",
        high="high",
        people="people",
        note="verdict",
        caption=(
            "These whiskers are wider, to allow for the many comparisons. A gap needs whiskers "
            "clear of zero and a difference past the tolerance"
            + (". " if metric.name == "mean" else f" of {config.tolerance:g} times. ")
            + ("Error rates are compared at one label mix." if metric.name == "error_rate" else "")
        ).strip(),
    )
    yield Table(
        title="Verdicts, with the worst group against the best",
        table="gaps",
        split=split,
        columns={
            "group": "text",
            "against": "text",
            "difference": style,
            "low": style,
            "high": style,
            "ratio": "ratio",
            "verdict": "text",
            "people": "count",
            "collect": "count",
            "collect_against": "count",
        },
    )
