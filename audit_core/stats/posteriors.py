"""The normal hierarchical model, on a grid (Gelman and others, Bayesian Data Analysis, 5.4)."""

from dataclasses import dataclass

import numpy as np
from scipy.special import softmax

from audit_core.arrays import Floats

DRAWS = 4000
_GRID = 1000


@dataclass(frozen=True)
class Prior:
    """The groups' centre is normal, and their spread half-normal. An infinite scale is flat."""

    mean: float = 0.0
    sd: float = np.inf
    spread: float = np.inf


@dataclass(frozen=True, eq=False)
class Posterior:
    effects: Floats  # draws × groups
    centre: Floats
    spread: Floats


def pool(effects: Floats, errors: Floats, prior: Prior, rng: np.random.Generator) -> Posterior:
    """Draws of each group's true effect, given its estimate and standard error."""
    # Finest near zero, where the posterior of the spread can be narrow.
    widest = min(6 * prior.spread + np.ptp(effects), 5 * (np.ptp(effects) + errors.max()))
    edges = widest * np.linspace(0, 1, _GRID + 1) ** 2
    spread = (edges[:-1] + edges[1:]) / 2

    weight = 1 / (errors**2 + spread[:, None] ** 2)
    precision = weight.sum(axis=1) + prior.sd**-2
    centre = (weight @ effects + prior.mean * prior.sd**-2) / precision
    misfit = (weight * (effects - centre[:, None]) ** 2).sum(axis=1)
    misfit += ((centre - prior.mean) / prior.sd) ** 2 + (spread / prior.spread) ** 2
    log_density = (np.log(weight).sum(axis=1) - np.log(precision) - misfit) / 2

    drawn = rng.choice(_GRID, DRAWS, p=softmax(log_density + np.log(np.diff(edges))))
    centres = rng.normal(centre[drawn], precision[drawn] ** -0.5)
    between = spread[drawn, None] ** 2
    own_share = between / (between + errors**2)
    means = own_share * effects + (1 - own_share) * centres[:, None]
    return Posterior(rng.normal(means, np.sqrt(own_share) * errors), centres, spread[drawn])
