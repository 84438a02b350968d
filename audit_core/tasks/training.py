"""The tasks `classify` and `regress`: every model cross-validated on the same folds."""

import warnings
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from time import perf_counter
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from audit_core.arrays import Ints
from audit_core.config import model_name
from audit_core.data.dataset import Dataset
from audit_core.errors import AuditError
from audit_core.progress import Progress
from audit_core.results import wording
from audit_core.tasks.evaluation import Evaluation
from audit_core.tasks.folds import Folds, Split, make_folds
from audit_core.tasks.judging import judge
from audit_core.tasks.learners.outputs import Outputs
from audit_core.tasks.models import Fitted, fit_model, labelled_features, model_names
from audit_core.tasks.operating_point import require_two_classes
from audit_core.tasks.predictions import Predictions

if TYPE_CHECKING:
    from audit_core.tasks.study import Study

_TRAINING_SAMPLE = 2_000  # rows of a fit's own training side that it is scored on
_SAMPLED_FITS = 10
_WORKERS = 2  # each holds a copy of the training rows
_THREADED_VALUES = 500_000  # below this, fits spend their time in Python and threads only queue


class _Answers(NamedTuple):
    repeat: int
    fold: int
    row: Ints
    outputs: Outputs


class _Tested(NamedTuple):
    test: _Answers
    training: _Answers | None
    threshold: float | None


def evaluate(
    dataset: Dataset, progress: Progress, earlier: Sequence[Evaluation] = ()
) -> list[Evaluation]:
    require_two_classes(dataset)
    threshold = dataset.config.threshold
    if earlier and threshold is not None:
        return [judge(dataset, each.detail_as(Predictions).at(threshold), each) for each in earlier]
    progress("Making folds", 0.0)
    folds = make_folds(dataset)
    _check_models(dataset, folds)
    return [
        judge(dataset, replace(cross_validate(dataset, model, folds, progress), model=name))
        for name, model in model_names(dataset.config).items()
    ]


def study_folds(study: "Study") -> Folds:
    """The folds that the study's models were tested on."""
    for evaluation in study.evaluations:
        if isinstance(evaluation.detail, Predictions) and evaluation.detail.folds is not None:
            return evaluation.detail.folds
    return study.shared("folds", lambda: make_folds(study.dataset))


def cross_validate(
    dataset: Dataset,
    model: Any,
    folds: Folds,
    progress: Progress,
    fit: Callable[[Split], Fitted] | None = None,
) -> Predictions:
    """Out-of-fold predictions. `fit` overrides how each split is fitted, and may run in threads."""

    def test(split: Split) -> _Tested:
        fitted = fit(split) if fit else fit_model(dataset, model, split.train)
        training = None
        if fit is None and split.repeat == 0 and split.fold < _SAMPLED_FITS:
            training = _answers(fitted, split, _training_sample(dataset, model, folds, split))
        return _Tested(_answers(fitted, split, split.test), training, fitted.threshold)

    step = f"Training {model_name(model)}"
    total = folds.repeats * folds.count
    progress(step, 0.0)
    started = perf_counter()
    tested: list[_Tested] = []
    # The filters are global, so one guard outside the threads is what restores them.
    with warnings.catch_warnings():
        for result in _each_split(test, dataset, model, folds):
            tested.append(result)
            left = (perf_counter() - started) / len(tested) * (total - len(tested))
            progress(step + _time_left(total, left), len(tested) / total)

    predictions = _collect(model, folds, [each.test for each in tested])
    samples = [each.training for each in tested if each.training is not None]
    return replace(
        predictions,
        thresholds=_thresholds(tested[: folds.count], predictions),
        training=_collect(model, folds, samples) if samples else None,
    )


def _each_split(
    test: Callable[[Split], _Tested], dataset: Dataset, model: Any, folds: Folds
) -> Iterator[_Tested]:
    heavy = labelled_features(dataset)[0].size >= _THREADED_VALUES or model in ("forest", "svm")
    # Boosting has threads of its own, and a stranger's estimator may not be safe in ours.
    if not heavy or model not in ("linear", "knn", "forest", "svm", "pocket"):
        yield from map(test, folds.splits())
        return
    from joblib import Parallel, cpu_count, delayed
    from threadpoolctl import threadpool_limits

    parallel = Parallel(
        _WORKERS, backend="threading", return_as="generator", batch_size=1, pre_dispatch="n_jobs"
    )
    with threadpool_limits(max(1, cpu_count() // _WORKERS), "blas"):
        yield from parallel(delayed(test)(split) for split in folds.splits())


def _answers(fitted: Fitted, split: Split, row: Ints) -> _Answers:
    return _Answers(split.repeat, split.fold, row, fitted.predict(row))


def _training_sample(dataset: Dataset, model: Any, folds: Folds, split: Split) -> Ints:
    size = _TRAINING_SAMPLE
    if model in ("knn", "svm"):  # each of their answers is a pass over the training rows
        size = _TRAINING_SAMPLE // 5
    if len(split.train) <= size:
        return split.train
    random = np.random.default_rng([dataset.config.seed, split.fold])
    return np.sort(random.choice(split.train, size, replace=False))


def _collect(model: Any, folds: Folds, parts: Sequence[_Answers]) -> Predictions:
    sizes = [len(part.row) for part in parts]
    row = np.concatenate([part.row for part in parts])
    repeat = np.repeat([part.repeat for part in parts], sizes)
    fold = np.repeat([part.fold for part in parts], sizes)
    order = np.argsort(repeat * folds.test_fold.shape[1] + row, kind="stable")
    outputs = Outputs.joined([part.outputs for part in parts])
    return Predictions(
        model_name(model),
        row[order],
        repeat[order],
        fold[order],
        outputs.predicted[order],
        None if outputs.score is None else outputs.score[order],
        None if outputs.probabilities is None else outputs.probabilities[order],
        folds,
        nearest=None if outputs.nearest is None else outputs.nearest[order],
    )


def _thresholds(tested: Sequence[_Tested], predictions: Predictions) -> dict[int | None, float]:
    if predictions.score is None:
        return {}
    own = 0.0 if predictions.probabilities is None else 0.5
    used = [own if each.threshold is None else each.threshold for each in tested]
    return {None: used[0]} if len(set(used)) == 1 else dict(enumerate(used, start=1))


def _time_left(fits: int, seconds: float) -> str:
    if seconds < 3:
        return ""
    unit, length = next(
        (unit, length)
        for unit, length in (("hour", 3600), ("minute", 60), ("second", 1))
        if seconds >= 2 * length
    )
    amount = round(seconds / length) if length > 1 else 5 * round(seconds / 5)
    return f" ({fits:,} fits, about {wording.counted(amount, unit)} left)"


def _check_models(dataset: Dataset, folds: Folds) -> None:
    config = dataset.config
    if "pocket" in config.models and not dataset.classes:
        raise AuditError(
            f"The pocket perceptron predicts classes, and {config.label!r} is a number. "
            "Choose another --model, such as linear."
        )
    if "knn" in config.models:
        largest = max(int(np.bincount(fold[fold >= 0]).max()) for fold in folds.test_fold)
        if config.neighbours > dataset.rows - largest:
            raise AuditError(
                f"A fold trains on only {wording.counted(dataset.rows - largest, 'row')}, too few "
                f"for {config.neighbours} neighbours. Give a smaller --neighbours."
            )
