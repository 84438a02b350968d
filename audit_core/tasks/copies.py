"""Rows that are exact copies of each other, in a table that does not say who is who."""

import numpy as np
import pandas as pd

from audit_core.arrays import Floats, Ints


def join_copies(features: Floats, k: int) -> Ints:
    """A code for each row that its exact copies share, so that none is tested on its own twin.

    Rows of a few coarse features are equal by chance. Those stay apart: holding out every row with
    some values would test the model only on values that it has never seen.
    """
    rows = len(features)
    unit = np.arange(rows)
    suspects = np.flatnonzero(pd.Series(features.sum(axis=1)).duplicated(keep=False))
    if not len(suspects):
        return unit
    values = np.ascontiguousarray(features[suspects] + 0.0)  # adding zero makes -0.0 equal 0.0
    whole_rows = values.view(np.dtype((np.void, values.strides[0]))).ravel()
    _, first, twin, size = np.unique(
        whole_rows, return_index=True, return_inverse=True, return_counts=True
    )
    size[size > max(10, rows // (4 * k))] = 1  # a common value, such as all zeros
    pairs = (size * (size - 1)).sum() / 2
    if not pairs or _chance_pairs(features, enough=pairs / 20) >= pairs / 20:
        return unit
    copied = size[twin] > 1
    unit[suspects[copied]] = suspects[first[twin[copied]]]
    return pd.factorize(unit)[0]


def _chance_pairs(features: Floats, enough: float) -> float:
    """Equal pairs of rows expected of independent columns, worked out until below `enough`."""
    rows = len(features)
    expected = rows * (rows - 1) / 2
    for column in features.T:
        counts = np.unique(column, return_counts=True)[1]
        expected *= float((counts * (counts - 1)).sum()) / (rows * (rows - 1))
        if expected < enough:
            break
    return expected
