"""The task `predictions`: the outputs of models built elsewhere, with nothing trained."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from audit_core.arrays import Bools, Numbers
from audit_core.dataset.answers import unanswered_rows
from audit_core.dataset.dataset import Dataset
from audit_core.errors import AuditError
from audit_core.evaluation import Evaluation
from audit_core.measures.operating_point import (
    break_even,
    follows_data,
    require_known_models,
    require_two_classes,
    threshold_for_rows,
)
from audit_core.progress import Progress
from audit_core.results import wording
from audit_core.tasks.learners.predictions import Predictions
from audit_core.tasks.no_answer import with_no_answer
from audit_core.tasks.supervised.judging import judge


def evaluate(
    dataset: Dataset, progress: Progress, earlier: Sequence[Evaluation[Predictions]] = ()
) -> list[Evaluation[Predictions]]:
    require_two_classes(dataset)
    progress("Counting errors", 0.0)
    ranked = {each.model: each for each in earlier if each.model in dataset.scores}
    given = given_predictions(dataset)
    require_known_models(dataset.config, [each.model for each in given if each.score is not None])
    return [
        with_no_answer(judge(dataset, each, ranked.get(each.model)), dataset, each.row)
        for each in given
    ]


def given_predictions(dataset: Dataset) -> list[Predictions]:
    """A model for each column, but one for a prediction and the score that it was made from."""
    config = dataset.config
    columns, unanswered = {**dataset.predictions, **dataset.scores}, unanswered_rows(dataset)
    given = {name: _answered(name, values, unanswered[name]) for name, values in columns.items()}
    if not dataset.classes:
        return list(given.values())

    decided = [given[name] for name in dataset.predictions]
    scored = [_scored(dataset, given[name]) for name in dataset.scores]
    if config.threshold is not None or config.target_fmr is not None or config.least_cost:
        if not scored:
            raise AuditError(
                "A threshold needs scores to cut, and a --prediction is already a class. "
                "Name the model's scores with --score, or leave the threshold out."
            )
        return [_cut(dataset, each) for each in scored] + decided

    alone = []
    for position, scores in enumerate(scored):
        joined = {
            index: both
            for index, each in enumerate(decided)
            if each.score is None and (both := _joined(each, scores)) is not None
        }
        sources = [index for index, both in joined.items() if both.thresholds]
        if not sources and scores.probabilities is None and len(scored) == len(decided):
            sources = [position] * (position in joined)
        if sources and scores.model not in config.model_thresholds:
            both = joined[sources[0]]
            own = config.model_thresholds.get(both.model)
            decided[sources[0]] = both if own is None else both.at(own)
        else:
            alone.append(_cut(dataset, scores))
    return decided + alone


def _answered(name: str, values: Numbers, unanswered: Bools) -> Predictions:
    row = np.arange(len(values), dtype=np.int32)  # no table has more rows than this can count
    if unanswered.any():
        row, values = row[~unanswered], values[~unanswered]
    return Predictions(name, row, np.zeros(len(row), dtype=np.intp), None, values)


def _scored(dataset: Dataset, given: Predictions) -> Predictions:
    """The given values as scores, with no row accepted yet."""
    values = np.asarray(given.predicted, dtype=np.float64)
    undecided = replace(given, predicted=np.zeros(len(values), dtype=np.intp))
    if dataset.config.distance:
        return replace(undecided, score=-values, sign=-1.0)
    if values.min() < 0 or values.max() > 1:
        return replace(undecided, score=values)
    return replace(undecided, score=values, probabilities=np.stack([1 - values, values]).T)


def _cut(dataset: Dataset, scores: Predictions) -> Predictions:
    config = dataset.config.for_model(scores.model)
    assert scores.score is not None
    if config.threshold is not None:
        return scores.at(config.threshold)
    natural = None if scores.probabilities is None or config.least_cost else break_even(config)
    if follows_data(config):
        cut = threshold_for_rows(dataset, scores.row, scores.score, config, natural)
        return scores.at(scores.sign * cut)
    if natural is None:
        low, high = sorted(scores.sign * np.array([scores.score.min(), scores.score.max()]))
        kind = "distances" if config.distance else "not probabilities"
        side = "or less" if config.distance else "or more"
        raise AuditError(
            f"The scores in {scores.model!r} run from {wording.span(low, high, 'number')} and are "
            f"{kind}, so they have no default threshold. Give --threshold T, where T "
            f"{side} means {dataset.classes[1]!r}; or --target-fmr, or --least-cost."
        )
    return scores.at(natural)


def _lowest_accepted(scores: Predictions, predicted: Numbers) -> float | None:
    """The threshold that turns the scores into these predictions, if there is one."""
    assert scores.score is not None
    accepted = predicted == 1
    lowest = float(scores.score.min(where=accepted, initial=np.inf))
    highest_rejected = float(scores.score.max(where=~accepted, initial=-np.inf))
    if scores.probabilities is not None and highest_rejected < 0.5 <= lowest:
        return 0.5
    return lowest if highest_rejected < lowest < np.inf else None


def _joined(decided: Predictions, scores: Predictions) -> Predictions | None:
    """One model, which answered the rows that have both a prediction and a score, if any do."""
    assert scores.score is not None
    has_score = np.isin(decided.row, scores.row, kind="table")
    has_class = np.isin(scores.row, decided.row, kind="table")
    if not has_score.any():
        return None
    both = replace(
        scores,
        model=decided.model,
        row=decided.row[has_score],
        repeat=decided.repeat[has_score],
        predicted=decided.predicted[has_score],
        score=scores.score[has_class],
        probabilities=None if scores.probabilities is None else scores.probabilities[has_class],
    )
    threshold = _lowest_accepted(both, both.predicted)
    return replace(both, thresholds={} if threshold is None else {None: scores.sign * threshold})
