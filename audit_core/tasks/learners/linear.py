"""Ridge (alpha = 1) and logistic regression (C = 1), each with an unpenalised intercept."""

import numpy as np

from audit_core.arrays import Floats, Numbers
from audit_core.tasks.learners.outputs import Learner, Outputs, over_all_classes

# From this many training values or logits, logistic regression works in single precision.
LARGE = 1_000_000
# A block of rows is read from memory for its logits, and is still in the cache for its gradient.
_BLOCK_VALUES, _FEWEST_BLOCK_ROWS = 1_000_000, 2_000
# Odds beyond e⁵⁰ either way change nothing, and denormal numbers are a hundred times slower.
_SURE_LOGIT = 50
_WHITENED_VALUES = 200_000
_WHITENED_FEATURES = 1_024  # beyond this, the whitening costs more than the steps that it saves


def fit_ridge(x: Floats, y: Numbers, weights: Floats | None) -> Learner:
    """Overwrites `x`."""
    centre, level = np.average(x, axis=0, weights=weights), np.average(y, weights=weights)
    x -= centre
    y = y - level
    if weights is not None:
        x *= np.sqrt(weights)[:, None]
        y = y * np.sqrt(weights)
    slope: Floats
    if len(x) < x.shape[1]:
        slope = x.T @ solve_penalised(x @ x.T, y)
    else:
        slope = solve_penalised(x.T @ x, x.T @ y)
    return lambda rows: Outputs((rows - centre) @ slope + level)


def solve_penalised(gram: Floats, target: Floats) -> Floats:
    """(gram + I)⁻¹ target. Overwrites `gram`."""
    gram[np.diag_indices_from(gram)] += 1
    try:
        return np.linalg.solve(gram, target)
    except np.linalg.LinAlgError:  # repeated columns so large that the penalty is rounded away
        return np.linalg.lstsq(gram, target)[0]


def fit_logistic(
    x: Floats, y: Numbers, weights: Floats | None, classes: int, standardised: bool
) -> Learner:
    """Small problems take the same L-BFGS steps as scikit-learn's `LogisticRegression()`."""
    seen, y = np.unique(y, return_inverse=True)
    weights = np.ones(len(y)) if weights is None else weights
    whitening = _whitening(x, len(seen), float(weights.sum()), standardised)
    best = _optimum(x, y, weights, 1 if len(seen) == 2 else len(seen), whitening)

    precision = np.float64 if classes == 2 else x.dtype  # many classes make a large table

    def predict(rows: Floats) -> Outputs:
        logits = _logits(rows, best)
        if len(seen) == 2:
            logits = np.vstack([np.zeros_like(logits), logits])
        odds = np.exp(logits - logits.max(axis=0))
        odds /= odds.sum(axis=0)
        return Outputs.of_probabilities(over_all_classes(odds.T.astype(precision), seen, classes))

    return predict


def _optimum(
    x: Floats, y: Numbers, weights: Floats, outputs: int, whitening: Floats | None
) -> Floats:
    """The coefficients of least loss: a row for each output, with its intercept last."""
    from audit_core.tasks.learners.optimiser import lowest_point  # slow to import

    shape, total = (outputs, x.shape[1] + 1), float(weights.sum())
    share = weights / total
    loss_and_slope = _binary_loss if outputs == 1 else _multinomial_loss
    rows = max(_FEWEST_BLOCK_ROWS, _BLOCK_VALUES // max(x.shape[1], 4 * outputs))
    blocks = [slice(first, first + rows) for first in range(0, len(x), rows)]

    def coefficients(point: Floats) -> Floats:
        return point.reshape(shape) if whitening is None else point.reshape(shape) @ whitening

    def objective(point: Floats) -> tuple[float, Floats]:
        fitted, gradient = coefficients(point), np.zeros(shape)
        gradient[:, :-1] = fitted[:, :-1] / total
        loss = float((fitted[:, :-1] ** 2).sum()) / (2 * total)
        for block in blocks:
            part, slope = loss_and_slope(_logits(x[block], fitted), y[block], share[block])
            loss += part
            gradient[:, :-1] += np.dot(slope, x[block])  # `@` holds the GIL for a small result
            gradient[:, -1] += slope.sum(axis=1, dtype=np.float64)
        return loss, (gradient if whitening is None else gradient @ whitening.T).ravel()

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
    wrong = sign * logits[0]  # the log odds of the other class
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


def _whitening(x: Floats, classes: int, total: float, standardised: bool) -> Floats | None:
    """A change of variables that makes the curvature at the start about equal in all directions.

    It leaves the optimum where it is, and makes correlated features as quick as independent ones.
    """
    rows, width = x.shape
    if x.size < _WHITENED_VALUES or width > _WHITENED_FEATURES or rows < 4 * width:
        return None
    sample = x[:: max(1, rows // (30 * width))].astype(np.float64)
    sample = np.column_stack([sample, np.ones(len(sample))])
    curvature = sample.T @ sample / len(sample)
    # A rare feature can be absent from the sample, so the diagonal is no less than all rows give.
    diagonal = 1.0 if standardised else np.append(np.einsum("ij,ij->j", x, x) / rows, 1.0)
    curvature[np.diag_indices(width + 1)] = np.maximum(curvature.diagonal(), diagonal) * (1 + 1e-9)
    curvature = curvature / max(4, classes) + np.eye(width + 1) / total
    return np.linalg.inv(np.linalg.cholesky(curvature))
