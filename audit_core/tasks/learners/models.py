"""One model fitted to some rows: preprocessing, costs and threshold all learnt from those rows."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from audit_core.arrays import Floats, Ints, Numbers
from audit_core.config import AuditConfig, model_name
from audit_core.dataset.coding import natural_key
from audit_core.dataset.dataset import Dataset
from audit_core.errors import AuditError
from audit_core.measures.operating_point import break_even, follows_data, threshold_for_rows
from audit_core.tasks.learners.balancing import assign_folds
from audit_core.tasks.learners.neighbours import fit_neighbours
from audit_core.tasks.learners.outputs import Learner, Outputs
from audit_core.tasks.learners.preparation import Preparation, prepare, resample

_INNER_FOLDS = 3
_INNER_ROUNDS = 6  # every fit has inner folds of its own, and roughly even ones serve
_PREDICTED_VALUES = 4_000_000  # prepared at a time
# From this many training values or logits, scaled linear classifiers work in single precision.
SINGLE_PRECISION_VALUES = 1_000_000
# Votes hardly move with row weights, so these models meet the costs by their threshold alone.
_VOTING_MODELS = ("knn", "forest")


@dataclass(frozen=True, eq=False)
class Fitted:
    learner: Learner
    preparation: Preparation
    tilt: float = 1.0  # how much more a negative row weighed in training than a positive one
    threshold: float | None = None  # None: the learner's own decision stands

    def predict(self, rows: Ints) -> Outputs:
        step = max(1, _PREDICTED_VALUES // self.preparation.features.shape[1])
        outputs = Outputs.joined(
            [
                self.learner(self.preparation.apply(rows[start : start + step]))
                for start in range(0, max(len(rows), 1), step)
            ]
        )
        if self.tilt != 1 and outputs.probabilities is not None:
            # Weights multiply the odds (Elkan, 2001). Undoing that keeps the score a probability,
            # and keeps a threshold that allows for the costs from counting them twice.
            odds = outputs.probabilities * [1, self.tilt]
            outputs = Outputs.of_probabilities(odds / odds.sum(axis=1, keepdims=True))
        return outputs.at(self.threshold)


def fit_model(
    dataset: Dataset,
    model: Any,
    train: Ints,
    weights: Floats | None = None,
    columns: Ints | None = None,
) -> Fitted:
    """`weights` has an entry for each of `train`; `columns` picks features by position."""
    config = settings_of(dataset.config, model)
    if columns is not None:
        columns = np.arange(len(labelled_features(dataset)[0].T))[columns]
    if weights is not None:
        train, weights = train[weights > 0], weights[weights > 0].astype(np.float64)
    fitted = _fit(dataset, model, train, weights, columns)
    if len(dataset.classes) != 2:
        return fitted
    if not follows_data(config) and config.threshold is None:
        return replace(fitted, threshold=default_threshold(dataset, model))

    probe = fitted.predict(train[:1])
    if probe.score is None:
        if config.threshold is None and config.target_fmr is None and fitted.tilt != 1:
            return fitted
        raise AuditError(
            f"The model {model_name(model)} gives no score to cut at a threshold. Leave out the "
            "threshold and costs, or give --model one with predict_proba or decision_function."
        )
    if config.threshold is not None:
        return replace(fitted, threshold=config.threshold)
    natural = 0.0 if probe.probabilities is None else break_even(config)
    score = unseen_scores(dataset, model, fitted, train, weights, columns)
    return replace(fitted, threshold=threshold_for_rows(dataset, train, score, config, natural))


def default_threshold(dataset: Dataset, model: Any) -> float | None:
    """Of two classes with equal costs."""
    k = dataset.config.neighbours
    if model == "knn" and k % 2 == 0 and not positive_sorts_first(dataset):
        return (k // 2 + 1) / k  # a tied vote goes to the lowest class, here the negative one
    if model in ("svm", "pocket"):
        return 0.0
    return 0.5 if isinstance(model, str) else None


def positive_sorts_first(dataset: Dataset) -> bool:
    """Classes are coded in their natural order, except that of two the positive one comes last."""
    classes = dataset.classes
    return len(classes) == 2 and natural_key(classes[1]) < natural_key(classes[0])


def labelled_features(dataset: Dataset) -> tuple[Floats, Numbers]:
    if dataset.features is None or dataset.label is None:
        raise AuditError("Training a model needs a label (--label) and features (--feature).")
    return dataset.features, dataset.label


def model_names(config: AuditConfig) -> dict[str, Any]:
    """Each model by its name. Estimators of one class are numbered: `Ridge`, `Ridge_2`."""
    named: dict[str, Any] = {}
    for model in config.models:
        name, number = model_name(model), 1
        while name in named and not isinstance(model, str):
            number += 1
            name = f"{model_name(model)}_{number}"
        named[name] = model
    return named


def settings_of(config: AuditConfig, model: Any) -> AuditConfig:
    """With the model's own threshold, if it has one."""
    names = (name for name, each in model_names(config).items() if each is model or each == model)
    return config.for_model(next(names, ""))


def _fit(
    dataset: Dataset, model: Any, train: Ints, weights: Floats | None, columns: Ints | None
) -> Fitted:
    config, classes = dataset.config, len(dataset.classes)
    features, label = labelled_features(dataset)
    y = label[train].astype(np.intp if classes else np.float64)
    tilt = config.negative_weight
    if tilt != 1 and not weighs_costs(dataset, model):
        tilt = 1.0
    if tilt != 1:
        weights = np.where(y == 0, tilt, 1.0) * (1.0 if weights is None else weights)
        weights /= weights.mean()  # so that the penalty keeps its strength

    if model == "baseline" or (classes and y.min() == y.max() and model != "knn"):
        unused = Preparation(features, np.arange(0))
        return Fitted(_constant(model, y, weights, classes), unused, tilt)
    scale = config.scale is not False
    width = features.shape[1] if columns is None else len(columns)
    # Each row brings its features and, in every step of the fit, a logit for each class.
    large = len(train) * max(width, classes) >= SINGLE_PRECISION_VALUES
    single = model in ("linear", "pocket") and classes and scale and large
    preparation, x = prepare(dataset, train, scale, columns, np.float32 if single else np.float64)

    if model == "knn":
        if weights is not None:
            drawn = resample(weights)
            x, y = x[drawn], y[drawn]
        learner = fit_neighbours(x, y, config.neighbours, config.metric or "euclidean", classes)
    else:
        from audit_core.tasks.learners.estimators import fit_estimator

        learner = fit_estimator(model, x, y, weights, classes, config.seed, scale)
    return Fitted(learner, preparation, tilt)


def weighs_costs(dataset: Dataset, model: Any) -> bool:
    """Whether costs reach the model as weights on its training rows."""
    if len(dataset.classes) != 2 or model in _VOTING_MODELS:
        return False
    if isinstance(model, str):
        return True
    from audit_core.tasks.learners.estimators import weight_keyword

    return weight_keyword(model) is not None


def _constant(model: Any, y: Numbers, weights: Floats | None, classes: int) -> Learner:
    """The no-skill answer, which is also all that any model can learn from a single class."""
    if not classes:
        level = np.average(y, weights=weights)
        return lambda rows: Outputs(np.full(len(rows), level))
    shares = np.bincount(y, weights, classes) / (len(y) if weights is None else weights.sum())
    own = model not in ("svm", "pocket") and (
        isinstance(model, str) or hasattr(model, "predict_proba")
    )
    if own:
        return lambda rows: Outputs.of_probabilities(np.tile(shares, (len(rows), 1)))
    scored = classes == 2 and (isinstance(model, str) or hasattr(model, "decision_function"))
    return lambda rows: Outputs(
        np.full(len(rows), y[0]), np.full(len(rows), 2.0 * y[0] - 1) if scored else None
    )


def unseen_scores(
    dataset: Dataset,
    model: Any,
    fitted: Fitted,
    train: Ints,
    weights: Floats | None,
    columns: Ints | None,
) -> Floats:
    """Scores of the training rows from fits that did not see their people.

    A flexible model separates its own training rows, and any threshold looks perfect on those.
    """
    people, person = np.unique(dataset.person[train], return_inverse=True)
    # The pocket's scores have no common scale from one fit to the next.
    if model in ("baseline", "pocket") or len(people) < _INNER_FOLDS:
        return np.asarray(fitted.predict(train).score)
    label = labelled_features(dataset)[1][train]
    dealt = assign_folds(person, label, _INNER_FOLDS, dataset.config.seed, rounds=_INNER_ROUNDS)
    fold = dealt[person]
    score = np.empty(len(train))
    for held_out in range(_INNER_FOLDS):
        kept = fold != held_out
        inner = _fit(
            dataset, model, train[kept], None if weights is None else weights[kept], columns
        )
        score[~kept] = inner.predict(train[~kept]).score
    return score
