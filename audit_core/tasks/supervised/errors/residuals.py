"""How far off a regression is, and which way, for each group across the range of the label."""

import math

import numpy as np
import pandas as pd

from audit_core.analyses.drawing import with_firm_limits
from audit_core.arrays import Numbers
from audit_core.dataset.column_groups import band_names
from audit_core.dataset.dataset import Dataset
from audit_core.measures.estimates import estimate_by_band
from audit_core.measures.metrics import MAE, MEAN_RESIDUAL, Metric
from audit_core.measures.trials import Trials
from audit_core.progress import Progress
from audit_core.results.blocks import Axis, Block, Chart, Table
from audit_core.results.section import Evidence
from audit_core.results.wording import number
from audit_core.study import Study
from audit_core.tasks.learners.predictions import Predictions, row_trials, true_labels

_MOST_STEPS = 8
_TAIL = 0.02  # at least this share of the rows is in each outermost band
_SPLIT = ("attribute", "model")


def run(study: Study[Predictions], progress: Progress) -> Evidence:
    edges = _round_edges(true_labels(study.dataset, np.arange(study.dataset.rows)))
    sizes, residuals = [], []
    for evaluation in study.evaluations:
        trials = row_trials(study.dataset, evaluation.detail)
        sizes.append(_by_band(study.dataset, evaluation.model, trials[MAE.name], edges))
        residuals.append(
            _by_band(study.dataset, evaluation.model, trials[MEAN_RESIDUAL.name], edges)
        )
    everyone = residuals[0][[not group for group in residuals[0]["group"]]]["estimate"]
    answer = (
        f"Predictions run {_direction(everyone.iloc[0])} for the lowest values of "
        f"{study.config.label}, and {_direction(everyone.iloc[-1])} for the highest."
    )
    blocks = [
        *_blocks(
            study,
            "errors_by_label",
            MAE,
            Axis(column="estimate", title=MAE.title, format="number"),
            "Compare groups at one true value: a group may differ only in where its people lie.",
        ),
        *_blocks(
            study,
            "residuals",
            MEAN_RESIDUAL,
            Axis(column="residual", title="predicted − true", format="number", reference=0),
            "Any imperfect model pulls towards the middle: look for a group whose line lies apart.",
        ),
    ]
    tables = {
        "errors_by_label": with_firm_limits(pd.concat(sizes, ignore_index=True), MAE),
        "residuals": pd.concat(residuals, ignore_index=True).rename(
            columns={"estimate": "residual"}
        ),
    }
    return Evidence(answer, (), blocks, tables)


def _round_edges(label: Numbers) -> list[float]:
    """Such as decades of age."""
    low, high = np.quantile(label, [_TAIL, 1 - _TAIL]).tolist()
    if low == high:
        return [low]
    least = (high - low) / _MOST_STEPS
    power = 10.0 ** math.floor(math.log10(least))
    step = next(power * factor for factor in (1, 2, 5, 10) if power * factor >= least)
    counts = range(math.floor(low / step) + 1, math.floor(high / step) + 1)
    return [float(f"{count * step:.12g}") for count in counts]


def _by_band(dataset: Dataset, model: str, trials: Trials, edges: list[float]) -> pd.DataFrame:
    truth = true_labels(dataset, trials.row)
    band = np.searchsorted(edges, truth, side="right")
    centre = np.bincount(band, truth) / np.maximum(np.bincount(band), 1)
    rows = estimate_by_band(trials, band, dataset.grouping.without_intersections())
    names = np.array(band_names(edges))[rows["band"]]
    rows = rows.assign(model=model, truth=centre[rows["band"]], band=names)
    return rows[["model", "group", "band", "truth", "estimate", "low", "high", "people"]]


def _blocks(
    study: Study[Predictions], table: str, metric: Metric, y: Axis, advice: str
) -> list[Block]:
    title = f"{metric.title.capitalize()} by true {study.config.label}"
    return [
        Chart(
            title=title,
            table=table,
            split=_SPLIT,
            kind="lines",
            x=Axis(column="truth", title=f"true {study.config.label}", format="number"),
            y=y,
            series="group",
            low="low",
            high="high",
            caption=f"Each point is a band of true values. {advice}",
        ),
        Table(
            title=f"{metric.title.capitalize()} in each band",
            table=table,
            split=_SPLIT,
            columns={"group": "text", "band": "text", y.column: "number"}
            | {"low": "number", "high": "number", "people": "count"},
        ),
    ]


def _direction(residual: float) -> str:
    if residual == 0:
        return "true"
    return f"{number(abs(residual))} too {'high' if residual > 0 else 'low'}"
