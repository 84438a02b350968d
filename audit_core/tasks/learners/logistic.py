"""Logistic regression (C = 1) with an unpenalised intercept."""

import numpy as np
from numpy.typing import DTypeLike

from audit_core.arrays import Floats, Ints, Numbers
from audit_core.tasks.learners.outputs import Learner, Outputs, over_all_classes
from audit_core.tasks.learners.preparation import Preparation
from audit_core.tasks.learners.whitening import (
    Whitening,
    class_means,
    sampling_step,
    whitening_matrix,
)

# From this many training values or logits, logistic regression works in single precision.
LARGE = 1_000_000
# A block of rows is read from memory for its logits, and is still in the cache for its gradient.
_BLOCK_VALUES, _FEWEST_BLOCK_ROWS = 1_000_000, 2_000
# Odds beyond e⁵⁰ either way change nothing, and denormal numbers are a hundred times slower.
_SURE_LOGIT = 50
_LARGEST_LOGIT = 1e30
# In place, every row is passed over, and a centre far from zero would cost the logits their digits.
_IN_PLACE_SHARE, _FARTHEST_CENTRE, _WIDEST_SCALE = 0.75, 10, 1e15


def fit_logistic(
    x: Floats, y: Numbers, weights: Floats | None, classes: int, standardised: bool
) -> Learner:
    """Small problems take the same L-BFGS steps as scikit-learn's `LogisticRegression()`."""
    seen, y = np.unique(y, return_inverse=True)
    weights = np.ones(len(y)) if weights is None else weights
    whitening = None
    if step := sampling_step(*x.shape):
        squares = 1.0 if standardised else np.append(np.einsum("ij,ij->j", x, x) / len(x), 1.0)
        matrix = whitening_matrix(x[::step], squares, len(seen), float(weights.sum()))
        whitening = Whitening(matrix, class_means(x, y) if len(seen) > 2 else None)
    best = _optimum(x, y, weights, 1 if len(seen) == 2 else len(seen), whitening)
    # Many classes make a large table.
    return _learner(best, seen, classes, np.float64 if classes == 2 else x.dtype)


def fit_in_place(
    preparation: Preparation, train: Ints, y: Numbers, weights: Floats | None
) -> Learner | None:
    """The same fit of two classes, where it needs no copy of the rows. It takes them unprepared.

    The other rows weigh nothing, and the coefficients are standardised in place of the features.
    """
    x, centre, scale = preparation.features, preparation.centre, preparation.scale
    assert centre is not None and scale is not None
    step = sampling_step(len(train), x.shape[1])
    as_they_are = x.dtype == np.float32 and preparation.columns is None and preparation.fill is None
    tame = (np.abs(centre) < _FARTHEST_CENTRE * scale) & (np.fmax(scale, 1 / scale) < _WIDEST_SCALE)
    tame &= (scale != 1) | (centre == 0)  # rounding would give a constant column a slope
    if not (step and as_they_are and tame.all() and len(train) >= _IN_PLACE_SHARE * len(x)):
        return None
    weight = np.bincount(train, weights, len(x)).astype(np.float64)
    label = np.zeros(len(x), dtype=np.int8)
    label[train] = y
    to_own_units = np.diag(np.append(1 / scale, 1.0))
    to_own_units[:-1, -1] = -centre / scale
    matrix = whitening_matrix(preparation.apply(train[::step]), 1.0, 2, float(weight.sum()))
    with np.errstate(over="ignore", invalid="ignore"):  # in the logits of the other rows
        best = _optimum(x, label, weight, 1, Whitening(matrix @ to_own_units), scale**2)
    return _learner(best, np.arange(2), 2, np.float64)


def _learner(best: Floats, seen: Numbers, classes: int, precision: DTypeLike) -> Learner:
    def predict(rows: Floats) -> Outputs:
        logits = _logits(rows, best)
        if len(seen) == 2:
            logits = np.vstack([np.zeros_like(logits), logits])
        odds = np.exp(logits - logits.max(axis=0))
        odds /= odds.sum(axis=0)
        return Outputs.of_probabilities(over_all_classes(odds.T.astype(precision), seen, classes))

    return predict


def _optimum(
    x: Floats,
    y: Numbers,
    weights: Floats,
    outputs: int,
    whitening: Whitening | None,
    penalty: Floats | float = 1.0,
) -> Floats:
    """The coefficients of least loss: a row for each output, with its intercept last."""
    from audit_core.tasks.learners.optimiser import lowest_point  # slow to import

    shape, total = (outputs, x.shape[1] + 1), float(weights.sum())
    share = weights / total
    loss_and_slope = _binary_loss if outputs == 1 else _multinomial_loss
    rows = max(_FEWEST_BLOCK_ROWS, _BLOCK_VALUES // max(x.shape[1], 4 * outputs))
    blocks = [slice(first, first + rows) for first in range(0, len(x), rows)]

    def coefficients(point: Floats) -> Floats:
        return whitening.coefficients(point.reshape(shape)) if whitening else point.reshape(shape)

    def objective(point: Floats) -> tuple[float, Floats]:
        fitted, gradient = coefficients(point), np.zeros(shape)
        gradient[:, :-1] = penalty * fitted[:, :-1] / total
        loss = float((penalty * fitted[:, :-1] ** 2).sum()) / (2 * total)
        for block in blocks:
            part, slope = loss_and_slope(_logits(x[block], fitted), y[block], share[block])
            loss += part
            gradient[:, :-1] += np.dot(slope, x[block])  # `@` holds the GIL for a small result
            gradient[:, -1] += slope.sum(axis=1, dtype=np.float64)
        return loss, (whitening.gradient(gradient) if whitening else gradient).ravel()

    # Rounding in single precision would otherwise keep the line search going at the optimum.
    settled = 64 * np.finfo(float).eps if x.dtype == np.float64 else 1e-8
    # Whitening doubles the gradient of independent features, or more with many classes.
    flat = 1e-4 if whitening is None else 2e-4
    options = {"maxiter": 1000, "maxls": 50, "gtol": flat, "ftol": settled}
    return coefficients(lowest_point(objective, np.zeros(shape).ravel(), **options))


def _logits(x: Floats, coefficients: Floats) -> Floats:
    """Classes × rows."""
    coefficients = coefficients.astype(x.dtype)
    logits = coefficients[:, :-1] @ x.T
    logits += coefficients[:, -1:]
    return logits


def _binary_loss(logits: Floats, y: Numbers, share: Floats) -> tuple[float, Floats]:
    sign = (1 - 2 * y).astype(logits.dtype)
    # The log odds of the other class. A row that weighs nothing may have infinite ones.
    wrong = np.fmin(np.fmax(sign * logits[0], -_LARGEST_LOGIT), _LARGEST_LOGIT)
    odds = np.exp(wrong.clip(-_SURE_LOGIT, _SURE_LOGIT))
    loss = share @ np.maximum(np.log(1 + odds), wrong)
    return float(loss), (sign * odds / (1 + odds) * share.astype(logits.dtype))[None, :]


def _multinomial_loss(logits: Floats, y: Numbers, share: Floats) -> tuple[float, Floats]:
    rows = np.arange(len(y))
    logits -= logits.max(axis=0)
    own = logits[y, rows]
    odds = np.exp(np.maximum(logits, -_SURE_LOGIT, out=logits), out=logits)
    total = odds.sum(axis=0)
    odds *= (share / total).astype(odds.dtype)
    odds[y, rows] -= share
    return float(share @ (np.log(total, dtype=np.float64) - own)), odds
