"""Ridge (alpha = 1) and logistic regression (C = 1), each with an unpenalised intercept."""

import numpy as np

from audit_core.arrays import Floats, Numbers
from audit_core.tasks.learners.outputs import Learner, Outputs, over_all_classes

# From this many training values, logistic regression works in single precision.
LARGE = 1_000_000
# A block of rows is read from memory for its logits, and is still in the cache for its gradient.
_BLOCK_VALUES, _FEWEST_BLOCK_ROWS = 1_000_000, 2_000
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


def fit_logistic(x: Floats, y: Numbers, weights: Floats | None, classes: int) -> Learner:
    """Small problems take the same L-BFGS steps as scikit-learn's `LogisticRegression()`."""
    from scipy.optimize import minimize

    seen, y = np.unique(y, return_inverse=True)
    total = float(len(y) if weights is None else weights.sum())
    share = np.full(len(y), 1 / total) if weights is None else weights / total
    shape = (1 if len(seen) == 2 else len(seen), x.shape[1] + 1)
    whitening = _whitening(x, len(seen), total)
    loss_and_slope = _binary_loss if len(seen) == 2 else _multinomial_loss

    step = max(_FEWEST_BLOCK_ROWS, _BLOCK_VALUES // x.shape[1])
    blocks = [slice(start, start + step) for start in range(0, len(x), step)]

    def coefficients(point: Floats) -> Floats:
        return point.reshape(shape) if whitening is None else point.reshape(shape) @ whitening

    def objective(point: Floats) -> tuple[float, Floats]:
        fitted = coefficients(point)
        penalised, loss, gradient = fitted[:, :-1], 0.0, np.zeros(shape)
        gradient[:, :-1] = penalised / total
        for block in blocks:
            part, slope = loss_and_slope(_logits(x[block], fitted), y[block], share[block])
            loss += part
            gradient[:, :-1] += slope @ x[block]
            gradient[:, -1] += slope.sum(axis=1, dtype=np.float64)
        if whitening is not None:
            gradient = gradient @ whitening.T
        return loss + float((penalised**2).sum()) / (2 * total), gradient.ravel()

    # Rounding in single precision would otherwise keep the line search going at the optimum.
    settled = 64 * np.finfo(float).eps if x.dtype == np.float64 else 1e-8
    options = {"maxiter": 1000, "maxls": 50, "gtol": 1e-4, "ftol": settled}
    start = np.zeros(shape).ravel()
    best = coefficients(minimize(objective, start, method="L-BFGS-B", jac=True, options=options).x)

    precision = np.float64 if classes == 2 else x.dtype  # many classes make a large table

    def predict(rows: Floats) -> Outputs:
        logits = _logits(rows, best)
        if len(seen) == 2:
            logits = np.vstack([np.zeros_like(logits), logits])
        odds = np.exp(logits - logits.max(axis=0))
        odds /= odds.sum(axis=0)
        return Outputs.of_probabilities(over_all_classes(odds.T.astype(precision), seen, classes))

    return predict


def _logits(x: Floats, coefficients: Floats) -> Floats:
    """Classes × rows."""
    coefficients = coefficients.astype(x.dtype)
    logits = coefficients[:, :-1] @ x.T
    logits += coefficients[:, -1:]
    return logits


def _binary_loss(logits: Floats, y: Numbers, share: Floats) -> tuple[float, Floats]:
    logit = logits[0].astype(np.float64)
    small = np.exp(-np.abs(logit))
    loss = share @ (np.log1p(small) + np.maximum(logit, 0) - y * logit)
    probability = np.where(logit > 0, 1, small) / (1 + small)
    return float(loss), _without_denormals(((probability - y) * share)[None, :], logits)


def _multinomial_loss(logits: Floats, y: Numbers, share: Floats) -> tuple[float, Floats]:
    rows = np.arange(len(y))
    logits -= logits.max(axis=0)
    own = logits[y, rows]
    # Odds below e⁻⁵⁰ change nothing, and denormal numbers are a hundred times slower.
    odds = np.exp(np.maximum(logits, -50, out=logits), out=logits)
    total = odds.sum(axis=0)
    odds *= (share / total).astype(odds.dtype)
    odds[y, rows] -= share
    return float(share @ (np.log(total, dtype=np.float64) - own)), odds


def _without_denormals(values: Floats, like: Floats) -> Floats:
    return np.where(np.abs(values) < 1e-30, 0, values).astype(like.dtype)


def _whitening(x: Floats, classes: int, total: float) -> Floats | None:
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
    diagonal = np.append(np.einsum("ij,ij->j", x, x) / rows, 1.0)
    curvature[np.diag_indices(width + 1)] = np.maximum(curvature.diagonal(), diagonal) * (1 + 1e-9)
    curvature = curvature / max(4, classes) + np.eye(width + 1) / total
    return np.linalg.inv(np.linalg.cholesky(curvature))
