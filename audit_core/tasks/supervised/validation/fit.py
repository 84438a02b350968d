"""Error on the training rows against error on unseen people, beside a model with no skill."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from audit_core.analyses.drawing import dots, interval, metric_axis, with_firm_limits
from audit_core.arrays import Ints, Numbers
from audit_core.dataset.dataset import Dataset
from audit_core.evaluation import Evaluation
from audit_core.measures.estimates import overall
from audit_core.measures.metrics import EXPECTED_COST, Metric
from audit_core.measures.operating_point import error_prices
from audit_core.measures.trials import AnyTrials, Trials
from audit_core.progress import Progress
from audit_core.results import wording
from audit_core.results.blocks import Block, Table
from audit_core.results.section import Evidence, Finding, Severity
from audit_core.study import Study
from audit_core.tasks.learners.models import weighs_costs
from audit_core.tasks.learners.predictions import (
    Predictions,
    headline_metric,
    row_losses,
    true_labels,
)

# Both are shares of the no-skill error.
_NOTABLE_GAP = 0.1
_LITTLE_LEARNT = 0.7


class _Error(NamedTuple):
    estimate: float
    low: float
    high: float
    people: int


class _Reading(NamedTuple):
    code: str
    text: str
    severity: Severity | None = None  # None: no finding


def run(study: Study[Predictions], progress: Progress) -> Evidence:
    dataset = study.dataset
    metric = EXPECTED_COST if dataset.config.has_costs else headline_metric(dataset)
    row = study.evaluations[0].detail.row
    guess = _error(_trials(dataset, metric, row, best_guess(dataset)))
    lines, readings = [], []
    for evaluation in study.evaluations:
        sample = evaluation.detail.training
        assert sample is not None
        training = _error(_trials(dataset, metric, sample.row, sample.predicted))
        test = _error(evaluation.for_rates(metric.name))
        readings.append(_read(evaluation, metric, training, test, guess))
        for side, error in (("training", training), ("test", test), ("no skill", guess)):
            lines.append((evaluation.model, metric.name, side, *error, readings[-1].code))

    table = pd.DataFrame(lines, columns=["model", "metric", "side", *_Error._fields, "reading"])
    findings = [Finding(each.code, each.severity, each.text) for each in readings if each.severity]
    findings += _other_weight(dataset)
    answer = readings[study.models.index(study.explained.model)].text
    constant = "the average" if not dataset.classes else "the commonest class"
    constant = "the cheaper answer" if metric is EXPECTED_COST else constant
    blocks: list[Block] = [
        dots(
            title=f"The {metric.title} in training and in test",
            table="fit",
            x=metric_axis(metric),
            y="side",
            series="model" if len(study.evaluations) > 1 else None,
            caption="Training: a sample of the rows that the model learnt from. Test: people it "
            f"had not seen. No skill: always giving {constant}.",
        ),
        Table(
            title="Training and test figures",
            table="fit",
            columns={"model": "text", "side": "text", **interval(metric.format), "people": "count"},
        ),
    ]
    return Evidence(answer, findings, blocks, {"fit": with_firm_limits(table, metric)})


def _other_weight(dataset: Dataset) -> Iterator[Finding]:
    config = dataset.config
    if config.negative_weight == config.cost_ratio:
        return
    if any(weighs_costs(dataset, model) for model in config.models):
        yield Finding(
            "training_weight",
            "low",
            f"A negative row weighed {wording.number(config.negative_weight)} in training, where "
            f"the costs give {wording.number(config.cost_ratio)}. To train for them, run again "
            "without --training-weight.",
        )


def _read(
    evaluation: Evaluation[Predictions],
    metric: Metric,
    training: _Error,
    test: _Error,
    guess: _Error,
) -> _Reading:
    own, unseen, plain = (
        wording.formatted(error.estimate, metric.format) for error in (training, test, guess)
    )
    model = f"The model {evaluation.model}"
    both = f"{metric.title} {own} in training and {unseen} on new people"
    against = f"{metric.title} {unseen} on new people, against {plain} with no skill"
    gap = test.estimate - training.estimate
    if evaluation.model == "baseline":
        return _Reading("no_skill", f"{model} ignores the features: {against}.")
    gap_proved = test.low > training.high
    learnt = min(training.estimate, test.estimate) <= _LITTLE_LEARNT * guess.estimate
    # A model that hardly fits its own training rows is not suspected of overfitting them.
    if gap > _NOTABLE_GAP * guess.estimate and (gap_proved or learnt):
        if not gap_proved:
            return _Reading("unsettled", f"{model} may overfit; too few people to tell: {both}.")
        advice = "More people or a simpler model may help."
        if evaluation.model == "forest":
            advice = "A forest always fits its training rows, so judge it by the test figure."
        severity: Severity | None = None if evaluation.model == "forest" else "low"
        return _Reading("overfitting", f"{model} overfits: {both}. {advice}", severity)
    if learnt:
        return _Reading("sound", f"{model} carries over to new people: {both} (no skill: {plain}).")
    severity = None if evaluation.near_chance else "low"  # which has a finding of its own
    beats = test.estimate < guess.estimate
    if metric is EXPECTED_COST:
        verb = "saves little over" if beats else "does no better than"
        text = f"{model} {verb} always giving the cheaper answer: cost {unseen} against {plain}."
        return _Reading("little_saving", text, severity)
    verb = "underfits" if beats else "learns nothing of use"
    other = " or --model boosting" * (evaluation.model != "boosting")
    text = f"{model} {verb}: {against}. Try better features{other}."
    return _Reading("underfitting", text, severity)


def best_guess(dataset: Dataset) -> Numbers:
    label = true_labels(dataset, np.arange(dataset.rows))
    if not dataset.classes:
        return np.asarray(label.mean())
    saved = np.bincount(label, minlength=len(dataset.classes))
    return np.asarray((saved * error_prices(dataset.config) if len(saved) == 2 else saved).argmax())


def _trials(dataset: Dataset, metric: Metric, row: Ints, predicted: Numbers) -> Trials:
    loss = row_losses(dataset, row, predicted)
    if metric is EXPECTED_COST:
        loss *= error_prices(dataset.config)[true_labels(dataset, row)]
    # A row that several fits answered is still one row of evidence.
    times = np.bincount(row)
    once = np.flatnonzero(times)
    mean = np.bincount(row, loss)[once] / times[once]
    return Trials.of_rows(metric, dataset, once, mean, np.ones(len(once)))


def _error(trials: AnyTrials) -> _Error:
    found = overall(trials)
    low, high = found.limits()
    return _Error(float(found.value), float(low), float(high), int(found.people))
