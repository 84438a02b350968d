"""Ridge regression (alpha = 1) with an unpenalised intercept."""

import numpy as np

from audit_core.arrays import Floats, Numbers
from audit_core.tasks.learners.outputs import Learner, Outputs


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
