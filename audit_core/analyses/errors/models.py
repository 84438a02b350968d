"""Several models or columns on the same people, compared in pairs."""

from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from audit_core.analyses.drawing import difference_axis, dots, interval
from audit_core.analyses.errors.fairer import fairness_changes
from audit_core.errors import NotApplicableError
from audit_core.measures.gap_changes import Contest
from audit_core.measures.metrics import METRICS, Metric
from audit_core.measures.paired import paired_difference
from audit_core.measures.trials import on_shared_rows
from audit_core.progress import Progress
from audit_core.results.blocks import Axis, Block, Chart, Table
from audit_core.results.section import Evidence, Finding
from audit_core.results.wording import formatted, listed
from audit_core.stats.verdicts import FEWEST_PEOPLE
from audit_core.study import Study

_MOST_PAIR_FINDINGS = 4


def run(study: Study, progress: Progress) -> Evidence:
    if len(study.evaluations) < 2:
        raise NotApplicableError("It needs two or more models, or columns of results.")
    headline = study.evaluations[0].headline.metric
    contests = [
        Contest(later.model, earlier.model, *on_shared_rows(later.trials[name], trials))
        for earlier, later in combinations(study.evaluations, 2)
        for name, trials in earlier.trials.items()
        if trials.metric.judged and name in later.trials
    ]
    pairs, tradeoff = _pairs(study, contests, progress), _tradeoff(study, headline)
    best = tradeoff.sort_values("overall", ascending=headline.higher_is_worse).iloc[0]
    answer = (
        f"{best['model']} has the best {headline.title} overall "
        f"({formatted(best['overall'], headline.format)})"
    )
    if tradeoff["worst"].notna().any():
        fairest = tradeoff.sort_values("worst", ascending=headline.higher_is_worse).iloc[0]
        who = "" if fairest["model"] == best["model"] else f"{fairest['model']} "
        worst = formatted(fairest["worst"], headline.format)
        answer += f", and {who}does best by its worst group ({worst})"
    if pairs["better"].isna().all():
        answer += ", but no difference between the models is proved"
    findings = list(_findings(pairs, study.dataset.unit))[:_MOST_PAIR_FINDINGS]
    blocks = _blocks(headline, study.dataset.unit, has_groups=bool(tradeoff["worst"].notna().any()))
    tables = {"model_pairs": pairs, "model_tradeoff": tradeoff}
    errors = Evidence(answer + ".", findings, list(blocks), tables)
    return errors.followed_by(fairness_changes(study, contests))


def _pairs(study: Study, contests: Sequence[Contest], progress: Progress) -> pd.DataFrame:
    grouping = study.dataset.grouping
    groups = sum(len(partition.groups) for partition in grouping.partitions) - 1
    # Half of a 5% false-alarm budget goes to the overall claims, and half to those by group.
    alpha = 0.025 / len(contests) / np.r_[1, np.full(groups, groups)]
    parts = []
    for done, (against, model, other, one) in enumerate(contests):
        progress("Comparing the models", done / len(contests))
        levels = np.array([np.full_like(alpha, 0.95), 1 - alpha])
        shown, sure = (paired_difference(one, other, grouping, level) for level in levels)
        lower, higher = (model, against) if one.metric.higher_is_worse else (against, model)
        enough = shown["people"] >= FEWEST_PEOPLE
        better = np.full(len(shown), None)
        better[enough & (sure["high"] < 0)], better[enough & (sure["low"] > 0)] = lower, higher
        names = {"model": model, "against_model": against, "pair": f"{model} − {against}"}
        parts.append(shown.assign(**names, better=better)[[*names, *shown.columns, "better"]])
    return pd.concat(parts, ignore_index=True)


def _tradeoff(study: Study, metric: Metric) -> pd.DataFrame:
    rows = []
    for model, comparison in study.comparisons.items():
        rates = comparison.rates[comparison.rates["metric"] == metric.name]
        large = rates[(rates["group"].map(len) == 1) & (rates["people"] >= FEWEST_PEOPLE)]
        ranked = large.sort_values("estimate", ascending=not metric.higher_is_worse)
        worst: Any = ranked.iloc[0] if len(ranked) else {}
        rows.append(
            {
                "model": model,
                "overall": rates["estimate"].iloc[0],
                "worst_group": worst.get("group"),
                "worst": worst.get("estimate", np.nan),
                "low": worst.get("low", np.nan),
                "high": worst.get("high", np.nan),
                "people": worst.get("people", np.nan),
            }
        )
    return pd.DataFrame(rows)


def _findings(pairs: pd.DataFrame, unit: str) -> Iterator[Finding]:
    told = set()
    for (pair, name), rows in pairs.groupby(["pair", "metric"], sort=False):
        metric, everyone = METRICS[str(name)], rows.iloc[0]
        by_group = rows.iloc[1:].dropna(subset="better")
        split = rows["better"].nunique() == 2
        if rows["better"].isna().all() or (pair in told and not split):
            continue
        told.add(pair)
        models = [everyone["model"], everyone["against_model"]]
        values = [formatted(everyone[side], metric.format) for side in ("first", "second")]
        if everyone["better"] == models[1]:
            models, values = models[::-1], values[::-1]
        figures = f"{metric.title} overall ({values[0]} against {values[1]})"
        if pd.isna(everyone["better"]):
            text = f"{models[0]} and {models[1]} cannot be told apart by {figures}."
        else:
            text = f"{models[0]} beats {models[1]} on the same {unit}, by {figures}."
        for model in models:
            won = [group.name for group in by_group[by_group["better"] == model]["group"]]
            if won and model != everyone["better"]:
                text += f" {model} is the better for {listed(won, 3)}."
        yield Finding(
            "models_trade_off" if split else "better_model", "low" if split else "info", text
        )


def _blocks(metric: Metric, unit: str, has_groups: bool) -> Iterator[Block]:
    style, change = metric.format, metric.difference_format
    if has_groups:
        yield Chart(
            title="Overall against the worst group",
            table="model_tradeoff",
            kind="points",
            x=Axis(column="overall", title=f"{metric.title}, everyone", format=style),
            y=Axis(column="worst", title=f"{metric.title}, worst group", format=style),
            series="model",
            note="model",
            diagonal=True,
            caption="On the diagonal, the worst group does as well as everyone.",
        )
        yield Table(
            title="Each model's worst group",
            table="model_tradeoff",
            columns={"model": "text", "overall": style, "worst_group": "text"}
            | {**interval(style, "worst"), "people": "count"},
        )
    split = ("pair", "attribute", "metric")
    yield dots(
        title=f"Differences between models, on the same {unit}",
        table="model_pairs",
        split=split,
        x=difference_axis("first model − second", change),
        caption="95% intervals. The table names a better model only after allowing for the "
        "number of comparisons.",
    )
    yield Table(
        title="Paired differences",
        table="model_pairs",
        split=split,
        columns={"pair": "text", "group": "text", "first": style, "second": style}
        | {**interval(change, "difference"), "people": "count", "better": "text"},
    )
