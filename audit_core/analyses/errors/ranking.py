"""How well the scores rank each group, and whether they mean the same for each."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from audit_core.analyses.threshold import threshold_curves
from audit_core.data.dataset import Dataset
from audit_core.errors import NotApplicableError
from audit_core.measures.estimates import estimate_by_band
from audit_core.measures.metrics import FALSE_POSITIVE_RATE, PRECISION
from audit_core.measures.trials import Trials
from audit_core.progress import Progress
from audit_core.results.blocks import Axis, Block, Chart, Table
from audit_core.results.section import Evidence
from audit_core.results.wording import formatted
from audit_core.stats.verdicts import FEWEST_PEOPLE
from audit_core.tasks.predictions import Predictions, true_labels
from audit_core.tasks.study import Study

_BANDS = 10
_SPLIT = ("attribute", "model")


def run(study: Study, progress: Progress) -> Evidence:
    made = [evaluation.detail_as(Predictions) for evaluation in study.evaluations]
    curves = threshold_curves(study)
    calibrations = [_calibration(study.dataset, p) for p in made if p.probabilities is not None]
    if curves is None and not calibrations:
        raise NotApplicableError("It needs scores or probabilities.")
    tables, answers = {}, []
    blocks: list[Block] = []
    if curves is not None:
        tables["roc"] = _roc(curves)
        blocks.append(_ROC_CHART)
        answers.append("A curve nearer the top left corner ranks that group's rows better.")
    if calibrations:
        tables["calibration"] = pd.concat(calibrations, ignore_index=True)
        blocks += _calibration_blocks(study.dataset)
        answers.insert(0, _calibration_answer(calibrations[0]))
    return Evidence(" ".join(answers), blocks=blocks, tables=tables)


def _roc(curves: pd.DataFrame) -> pd.DataFrame:
    # Both errors are listed for the same groups and thresholds, in the same order.
    is_accept = curves["metric"] == FALSE_POSITIVE_RATE.name
    accepts, rejects = (curves[side].reset_index(drop=True) for side in (is_accept, ~is_accept))
    return (
        accepts[["model", "group", "threshold", "operating"]]
        .assign(
            false_positive_rate=accepts["estimate"],
            true_positive_rate=1 - rejects["estimate"],
            low=1 - rejects["high"],
            high=1 - rejects["low"],
            people=rejects["people"],
        )
        .dropna()
    )


def _calibration(dataset: Dataset, made: Predictions) -> pd.DataFrame:
    """Of two classes, the positive one's probability; of more, that of the predicted class."""
    assert made.probabilities is not None
    claimed = np.ones_like(made.predicted) if len(dataset.classes) == 2 else made.predicted
    probability = made.probabilities[np.arange(len(claimed)), claimed]
    band = np.clip((probability * _BANDS).astype(np.intp), 0, _BANDS - 1)
    share = np.full(len(band), 1 / made.repeats)
    right = true_labels(dataset, made.row) == claimed
    trials = Trials.of_rows(PRECISION, dataset, made.row, right * share, share)
    grouping = dataset.grouping.without_intersections()
    table = estimate_by_band(trials, band, grouping)

    claims = []
    for partition in grouping.partitions:
        key = partition.of_cell[trials.cell] * _BANDS + band
        entries = np.bincount(key)
        claims.append(np.bincount(key, probability)[entries > 0] / entries[entries > 0])
    table = table.assign(model=made.model, claimed=np.concatenate(claims))
    shown = table[table["people"] >= min(FEWEST_PEOPLE, table["people"].max())]
    return shown.rename(columns={"estimate": "observed", "trials": "rows"})[
        ["model", "group", "claimed", "observed", "low", "high", "rows", "people"]
    ]


def _calibration_answer(table: pd.DataFrame) -> str:
    everyone = table[[not group for group in table["group"]]]
    miss = np.average(abs(everyone["claimed"] - everyone["observed"]), weights=everyone["rows"])
    size = formatted(float(miss), "points").removeprefix("+")
    return f"The probabilities differ from what happened by {size} on average."


_ROC_CHART = Chart(
    title="ROC curves",
    table="roc",
    split=_SPLIT,
    kind="lines",
    x=Axis(column="false_positive_rate", title="false positive rate", format="percent"),
    y=Axis(column="true_positive_rate", title="true positive rate", format="percent"),
    series="group",
    low="low",
    high="high",
    mark="operating",
    people="people",
    diagonal=True,
    caption="Markers show the audit's threshold, and the diagonal is chance. Bands are 95% "
    "intervals of the true positive rate.",
)


def _calibration_blocks(dataset: Dataset) -> Iterator[Block]:
    what = "positive" if len(dataset.classes) == 2 else "right"
    yield Chart(
        title="Calibration",
        table="calibration",
        split=_SPLIT,
        kind="lines",
        x=Axis(column="claimed", title=f"claimed chance of being {what}", format="percent"),
        y=Axis(column="observed", title=f"share that was {what}", format="percent"),
        series="group",
        low="low",
        high="high",
        diagonal=True,
        caption="On the diagonal, a probability means what it says. Bands are 95% intervals; "
        f"points from fewer than {FEWEST_PEOPLE} people are left out.",
    )
    yield Table(
        title="Calibration by tenth of probability",
        table="calibration",
        split=_SPLIT,
        columns={"group": "text", "claimed": "percent", "observed": "percent"}
        | {"low": "percent", "high": "percent", "rows": "count", "people": "count"},
    )
