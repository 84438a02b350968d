"""Logistic regression (C = 1) with an unpenalised intercept."""

from dataclasses import replace

import numpy as np
from numpy.typing import DTypeLike

from audit_core.arrays import Floats, Ints, Numbers
from audit_core.tasks.learners.logistic_loss import Loss, logits_of
from audit_core.tasks.learners.outputs import Learner, Outputs, over_all_classes
from audit_core.tasks.learners.preparation import Preparation
from audit_core.tasks.learners.whitening import (
    Whitening,
    class_means,
    in_own_units,
    sampling_step,
    whitening_matrix,
)

# From this many training values or logits, logistic regression works in single precision.
LARGE = 1_000_000
# In place, every row is passed over, and a centre far from zero would cost the logits their digits.
_IN_PLACE_SHARE, _FARTHEST_CENTRE, _WIDEST_SCALE = 0.75, 10, 1e15
# The gradient at which a search ends. Whitening doubles it, or more with many classes.
_FLAT, _FLAT_WHITENED, _FLAT_FOR_A_PILOT = 1e-4, 2e-4, 3e-3
_FLAT_UNSCALED = 2e-5  # where a few wild cells make a column look wide, and its gradient small
_PILOT_SHARE = 1 / 8
_PILOT_ROWS = 15  # of the rarer class for each feature, under which a pilot saves nothing


def fit_logistic(
    x: Floats, y: Numbers, weights: Floats | None, classes: int, standardised: bool
) -> Learner:
    """Small problems take the same L-BFGS steps as scikit-learn's `LogisticRegression()`."""
    seen, y = np.unique(y, return_inverse=True)
    weights = np.ones(len(y)) if weights is None else weights
    whitening = None
    if step := sampling_step(*x.shape):
        centre = np.zeros(x.shape[1]) if standardised else x.mean(axis=0)
        squares = 1.0 if standardised else np.append(x.var(axis=0), 1.0)
        matrix = whitening_matrix(x[::step] - centre, squares, len(seen), float(weights.sum()))
        means = class_means(x, y) if len(seen) > 2 else None
        whitening = Whitening(in_own_units(matrix, centre), means)
    loss = Loss(x, y, weights, 1 if len(seen) == 2 else len(seen))
    best = _optimum(loss, whitening, _FLAT_WHITENED if standardised else _FLAT_UNSCALED)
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
    matrix = whitening_matrix(preparation.apply(train[::step]), 1.0, 2, float(weight.sum()))
    whitening = Whitening(in_own_units(matrix, centre, scale))
    with np.errstate(over="ignore", invalid="ignore"):  # in the logits of the other rows
        best = _optimum(Loss(x, label, weight, 1, scale**2), whitening)
    return _learner(best, np.arange(2), 2, np.float64)


def _learner(best: Floats, seen: Numbers, classes: int, precision: DTypeLike) -> Learner:
    def predict(rows: Floats) -> Outputs:
        logits = logits_of(rows, best)
        if len(seen) == 2:
            logits = np.vstack([np.zeros_like(logits), logits])
        odds = np.exp(logits - logits.max(axis=0))
        odds /= odds.sum(axis=0)
        return Outputs.of_probabilities(over_all_classes(odds.T.astype(precision), seen, classes))

    return predict


def _optimum(loss: Loss, whitening: Whitening | None, flat: float = _FLAT_WHITENED) -> Floats:
    """The coefficients of least loss. `flat` ends a whitened search."""
    if whitening is None:
        return _lowest(loss, None, _FLAT)
    pilot = _pilot(loss)
    if pilot is None:
        return whitening.coefficients(_lowest(loss, whitening, flat))
    # A pilot finds the optimum's whereabouts and the curvature there, which halves the steps.
    point = _lowest(pilot, whitening, _FLAT_FOR_A_PILOT)
    # L-BFGS first takes a step of length one, so that is made the pilot's likely error.
    step = np.sqrt(point.size / len(pilot.x))
    logits = logits_of(pilot.x, whitening.coefficients(point))[0]
    near = whitening.near(point, logits, pilot.weights, step)
    return near.coefficients(_lowest(loss, near, step * flat))


def _pilot(loss: Loss) -> Loss | None:
    """The loss on a sample, of a large table of two classes."""
    if loss.outputs > 1 or loss.x.size < LARGE:
        return None
    drawn = np.random.default_rng(0).random(len(loss.x)) < _PILOT_SHARE
    (some,) = (drawn & (loss.weights > 0)).nonzero()
    if np.bincount(loss.y[some], minlength=2).min() < _PILOT_ROWS * loss.x.shape[1]:
        return None
    return replace(loss, x=loss.x.take(some, axis=0), y=loss.y[some], weights=loss.weights[some])


def _lowest(loss: Loss, whitening: Whitening | None, flat: float) -> Floats:
    """In the whitened variables, if there are any."""
    from audit_core.tasks.learners.optimiser import lowest_point  # slow to import

    shape = loss.outputs, loss.x.shape[1] + 1

    def objective(flattened: Floats) -> tuple[float, Floats]:
        point = flattened.reshape(shape)
        value, gradient = loss.at(whitening.coefficients(point) if whitening else point)
        return value, (whitening.gradient(gradient) if whitening else gradient).ravel()

    # Rounding in single precision would otherwise keep the line search going at the optimum.
    settled = 64 * np.finfo(float).eps if loss.x.dtype == np.float64 else 1e-8
    options = {"maxiter": 1000, "maxls": 50, "gtol": flat, "ftol": settled}
    return lowest_point(objective, np.zeros(shape).ravel(), **options).reshape(shape)
