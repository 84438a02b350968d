"""The penalised logistic loss and its gradient, in one pass over the rows."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from audit_core.arrays import Floats, Numbers

# A block of rows is read from memory for its logits, and is still in the cache for its gradient.
_BLOCK_VALUES, _FEWEST_BLOCK_ROWS = 1_000_000, 2_000
# Odds beyond e⁵⁰ either way change nothing, and denormal numbers are a hundred times slower.
_SURE_LOGIT = 50
_LARGEST_LOGIT = 1e30


@dataclass(frozen=True, eq=False)
class Loss:
    """Coefficients have a row for each output, with the intercept last."""

    x: Floats
    y: Numbers
    weights: Floats
    outputs: int  # one for two classes
    penalty: Floats | float = 1.0  # on the square of each slope

    def at(self, coefficients: Floats) -> tuple[float, Floats]:
        slopes, gradient = coefficients[:, :-1], np.zeros(coefficients.shape)
        gradient[:, :-1] = self.penalty * slopes / self._total
        loss = float((self.penalty * slopes**2).sum()) / (2 * self._total)
        loss_and_slope = _binary_loss if self.outputs == 1 else _multinomial_loss
        for x, y, share in self._blocks:
            part, slope = loss_and_slope(logits_of(x, coefficients), y, share)
            loss += part
            gradient[:, :-1] += np.dot(slope, x)  # `@` holds the GIL for a small result
            gradient[:, -1] += slope.sum(axis=1, dtype=np.float64)
        return loss, gradient

    @cached_property
    def _total(self) -> float:
        return float(self.weights.sum())

    @cached_property
    def _blocks(self) -> list[tuple[Floats, Numbers, Floats]]:
        rows = max(_FEWEST_BLOCK_ROWS, _BLOCK_VALUES // max(self.x.shape[1], 4 * self.outputs))
        blocks = [slice(first, first + rows) for first in range(0, len(self.x), rows)]
        return [(self.x[each], self.y[each], self.weights[each] / self._total) for each in blocks]


def logits_of(x: Floats, coefficients: Floats) -> Floats:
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
