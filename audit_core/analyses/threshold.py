"""Every group's two errors at each threshold, worked out once so that a slider needs no data."""

from typing import Protocol, runtime_checkable

import numpy as np
import pandas as pd

from audit_core.data.dataset import Dataset
from audit_core.errors import NotApplicableError
from audit_core.measures.costs import FALSE_ACCEPTS, FALSE_REJECTS, cost_curve
from audit_core.measures.metrics import FALSE_NEGATIVE_RATE, FALSE_POSITIVE_RATE, METRICS
from audit_core.measures.sweep import sweep
from audit_core.measures.trials import Trials
from audit_core.progress import Progress
from audit_core.results.blocks import Axis, Chart
from audit_core.results.section import Evidence
from audit_core.results.wording import number, percent
from audit_core.tasks.evaluation import Evaluation
from audit_core.tasks.predictions import Predictions, true_labels
from audit_core.tasks.study import Study

_QUANTILES = 21
_EVEN_STEPS = 41
_PROBABILITY_TAILS = np.array([0.001, 0.002, 0.005, 0.01])


@runtime_checkable
class Matcher(Protocol):
    def threshold_curve(self, dataset: Dataset) -> pd.DataFrame: ...


def run(study: Study, progress: Progress) -> Evidence:
    curve = threshold_curves(study)
    if curve is None:
        raise NotApplicableError("It needs scores for two classes, or match scores.")
    matcher = isinstance(study.evaluations[0].detail, Matcher)
    blocks = [
        Chart(
            title=f"The {METRICS[metric].title} at each threshold",
            table="threshold_curve",
            where={"metric": (metric,)},
            split=("attribute", "model"),
            kind="lines",
            x=Axis(column="threshold", title="threshold", format="number"),
            y=Axis(
                column="estimate",
                title=METRICS[metric].title,
                format="percent",
                scale="log" if matcher else "linear",
            ),
            series="group",
            low="low",
            high="high",
            mark="operating",
            people="people",
            caption="Bands are 95% intervals; a marker shows the audit's threshold.",
        )
        for metric in dict.fromkeys(curve["metric"])
    ]
    return Evidence(_answer(study, curve), blocks=blocks, tables={"threshold_curve": curve})


def threshold_curves(study: Study) -> pd.DataFrame | None:
    """For every model that has scores."""

    def compute() -> pd.DataFrame | None:
        curves = []
        for evaluation in study.evaluations:
            curve = _curve(study.dataset, evaluation)
            if curve is not None and len(curve):
                operating = curve["threshold"] == _operating_threshold(evaluation)
                named = curve.assign(model=evaluation.model, operating=operating)
                curves.append(named[["model", *curve.columns, "operating"]])
        return pd.concat(curves, ignore_index=True) if curves else None

    return study.shared("threshold_curves", compute)


def _operating_threshold(evaluation: Evaluation) -> float:
    """Where each fold chose its own, the middle one stands for them."""
    chosen = sorted(evaluation.thresholds.values())
    return chosen[len(chosen) // 2] if chosen else np.nan


def _curve(dataset: Dataset, evaluation: Evaluation) -> pd.DataFrame | None:
    made = evaluation.detail
    if isinstance(made, Matcher):
        return made.threshold_curve(dataset)
    if not isinstance(made, Predictions) or made.score is None or len(dataset.classes) != 2:
        return None
    shares = np.linspace(0, 1, _QUANTILES)
    grid = np.quantile(made.score, shares, method="nearest")
    if made.probabilities is not None and made.sign > 0:
        even = np.round(np.linspace(0, 1, _EVEN_STEPS), 3)
        grid = np.r_[np.round(grid, 3), even, _PROBABILITY_TAILS, 1 - _PROBABILITY_TAILS]
    elif len(distinct := pd.unique(made.score)) <= _EVEN_STEPS:
        grid = np.asarray(distinct)
    else:
        grid = np.r_[grid, np.linspace(grid[1], grid[-2], _EVEN_STEPS)]
    grid = np.r_[grid, made.sign * _operating_threshold(evaluation)]
    grid = np.unique(grid[np.isfinite(grid)])

    positive, grouping = (
        true_labels(dataset, made.row) == 1,
        dataset.grouping.without_intersections(),
    )
    curves = []
    for metric, side in ((FALSE_POSITIVE_RATE, ~positive), (FALSE_NEGATIVE_RATE, positive)):
        share = np.full(np.count_nonzero(side), 1 / made.repeats)
        trials = Trials.of_rows(metric, dataset, made.row[side], share, share)
        curves.append(
            sweep(trials, made.score[side], grid, metric == FALSE_POSITIVE_RATE, grouping)
        )
    curve = pd.concat(curves, ignore_index=True)
    return curve.assign(threshold=made.sign * curve["threshold"] + 0.0)


def _answer(study: Study, curve: pd.DataFrame) -> str:
    config = study.config
    model = curve["model"].iloc[0]
    everyone = curve[(curve["model"] == model) & ~curve["group"].map(bool)]
    costs = cost_curve(
        everyone, config.false_accept_cost, config.false_reject_cost, config.genuine_prior
    ).dropna(subset="estimate")
    here = everyone[everyone["operating"]].dropna(subset="estimate")
    accepts, rejects = (here[here["metric"].isin(side)] for side in (FALSE_ACCEPTS, FALSE_REJECTS))
    if costs.empty or accepts.empty or rejects.empty:
        return "Moving the threshold trades one kind of error for the other, for every group."
    accept, reject = accepts.iloc[0], rejects.iloc[0]
    cheapest = costs["threshold"].to_numpy()[costs["estimate"].to_numpy().argmin()]
    return (
        f"At a threshold of {number(accept['threshold'])}, the {METRICS[accept['metric']].title} "
        f"is {percent(accept['estimate'])} and the {METRICS[reject['metric']].title} "
        f"{percent(reject['estimate'])}; on this data, errors cost least near {number(cheapest)}."
    )
