"""Inputs that look mistyped or copied, found without any model."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import ndtri

from audit_core.arrays import Floats, Ints
from audit_core.data.census import people_by
from audit_core.data.dataset import Dataset
from audit_core.data.grouping import Attribute
from audit_core.group import MISSING

_SAMPLE_CELLS = 1_000_000
_BLOCK_CELLS = 2_000_000
_FEWEST_VALUES = 20
_POWERS = (1.0, 0.5, 0.25, 0.01)  # as they are, roots, and in effect logarithms
# A true value is rarely at the very edge of its column, but must be allowed to be.
_USUAL_DEVIATIONS = 3.0


@dataclass(frozen=True, eq=False)
class Slips:
    """Cells whose decimal point seems to have moved."""

    row: Ints
    column: Ints
    factor: Floats  # 10: ten times too large; 0.1: a dropped zero


def decimal_slips(values: Floats, seed: int) -> Slips:
    """Values far outside their column that a power of ten would bring back into it.

    Far means on the scale that makes the column symmetric, by more than one clean table in 200
    would show anywhere, and with clear space before the column's own tail.
    """
    rows, columns = values.shape
    size = min(rows, max(1_000, _SAMPLE_CELLS // columns))
    sample = values[np.random.default_rng(seed).choice(rows, size, replace=False)]
    found: list[tuple[Ints, Ints, Floats]] = [
        (np.empty(0, np.intp), np.empty(0, np.intp), np.empty(0))
    ]
    limit = float(-ndtri(0.0025 / values.size))
    # A signed or mostly empty column has no order of magnitude to be off from.
    positive = (sample > 0).sum(axis=0)
    sized = (positive >= _FEWEST_VALUES) & (positive >= 19 * (sample <= 0).sum(axis=0))
    for column in np.flatnonzero(sized & ~(sample < 0).any(axis=0)):
        row, factor = _column_slips(values[:, column], sample[:, column], limit)
        found.append((row, np.full(len(row), column), factor))
    return Slips(*(np.concatenate(parts) for parts in zip(*found, strict=True)))


def _column_slips(values: Floats, sample: Floats, limit: float) -> tuple[Ints, Floats]:
    none = np.empty(0, np.intp), np.empty(0)
    quantiles = np.quantile(sample[sample > 0].astype(float), [0.05, 0.25, 0.5, 0.75, 0.95])
    median = quantiles[2]
    if not quantiles[0] < median < quantiles[4]:
        return none
    scaled = {power: (quantiles / median) ** power - 1 for power in _POWERS}
    power = min(scaled, key=lambda p: abs(np.log(-scaled[p][4] / scaled[p][0])))
    ends = scaled[power]
    deviation = max((ends[4] - ends[0]) / 3.29, (ends[3] - ends[1]) / 1.349)
    # The deviation is itself estimated, and less well from few values.
    limit *= 1 + 2 / np.sqrt(len(sample))

    def value_at(deviations: float) -> float:
        return float(median * max(1 + deviations * deviation, 0) ** (1 / power))

    values = np.ascontiguousarray(values)
    far = np.flatnonzero((values > value_at(limit)) | ((values < value_at(-limit)) & (values > 0)))
    steps = np.round(np.log10(values[far].astype(float) / median))
    mended = values[far] / 10**steps
    least, most = value_at(-_USUAL_DEVIATIONS), value_at(_USUAL_DEVIATIONS)
    fits = (mended >= least) & (mended <= most) & (steps != 0) & (np.abs(steps) <= 3)

    unusual = np.count_nonzero((values > 0) & ((values < least) | (values > most)))
    expected = 0.0027 * len(values)  # of a normal column
    heavy_tailed = unusual - 1.5 * fits.sum() > expected + 2 * np.sqrt(expected)
    for side in (1, -1):
        beyond = fits & (np.sign(steps) == side)
        if beyond.any():
            nearest = side * (side * values[far[beyond]]).min()
            clear_to = nearest / 1.6**side
            if heavy_tailed:
                halfway = value_at(((nearest / median) ** power - 1) / deviation / 2)
                clear_to = side * min(side * clear_to, side * halfway)
            low, high = sorted((nearest, clear_to))
            if 2 * np.count_nonzero((values > low) & (values < high)) > beyond.sum():
                fits &= ~beyond
    return far[fits], 10 ** steps[fits]


def changing_demographics(data: Dataset) -> dict[str, Ints]:
    """By group column that is fixed for nearly everyone, the rows that disagree with their person.

    Bands of a number are passed over, since people do grow older.
    """
    config = data.config
    found = {
        attribute.name: _odd_rows(data, attribute)
        for attribute in data.attributes
        if not config.bins.get(attribute.name)
        and attribute.name not in (config.label, config.session)
    }
    return {name: rows for name, rows in found.items() if len(rows)}


def _odd_rows(data: Dataset, attribute: Attribute) -> Ints:
    values = len(attribute.values)
    rows = np.flatnonzero((np.array(attribute.values) != MISSING)[attribute.codes])
    person = data.person[rows].astype(np.int64)
    pair, pairs = pd.factorize(person * values + attribute.codes[rows])
    changing = np.count_nonzero(np.bincount(pairs // values) > 1)
    if changing == 0 or changing > max(1, np.count_nonzero(data.rows_per_person > 1) / 4):
        return rows[:0]
    size = np.bincount(pair)[pair]
    commonest = np.zeros(data.people, dtype=np.intp)
    np.maximum.at(commonest, person, size)
    # Without a majority there is no telling which value is the wrong one.
    undecided = 2 * commonest[person] <= np.bincount(person)[person]
    return rows[(size < commonest[person]) | undecided]


def equal_feature_sets(features: Floats) -> Ints:
    """A code for each row, shared by the rows with equal features; -1 if over half are missing."""
    rows, columns = features.shape
    multipliers = np.random.default_rng(0).integers(2**63, size=columns, dtype=np.uint64) * 2 + 1
    digest, empty = np.empty(rows, dtype=np.uint64), np.empty(rows, dtype=bool)
    step = max(1, _BLOCK_CELLS // columns)
    for start in range(0, rows, step):
        # Adding zero makes -0.0 and 0.0 one value.
        block = np.add(features[start : start + step], 0.0, dtype=np.float64, order="C")
        missing = np.isnan(block)
        block[missing] = np.inf
        bits = block.view(np.uint64)
        # Round numbers differ only in their high bits, which a product alone would push out.
        bits ^= bits >> np.uint64(32)
        bits *= multipliers
        bits ^= bits >> np.uint64(29)
        digest[start : start + step] = bits @ multipliers
        empty[start : start + step] = 2 * missing.sum(axis=1) > columns
    return np.where(empty, -1, pd.factorize(digest)[0])


def equal_by_chance(features: Floats) -> bool:
    """Whether the features are so few or so coarse that separate captures can be equal."""
    sample = features[:: max(1, len(features) // 2_000)]
    log_pairs = np.log(len(features) ** 2 / 2)
    for column in sample.T:
        counts = np.unique(column, return_counts=True)[1]
        # Features are seldom independent, so each counts for a part of its information only.
        log_pairs += 0.6 * np.log(((counts / len(sample)) ** 2).sum())
        if log_pairs < np.log(0.1):
            return False
    return True


def shared_captures(data: Dataset, sets: Ints) -> Ints:
    """The rows whose very features also stand under another person."""
    rows = np.flatnonzero(sets >= 0)
    people = people_by(data.person[rows], sets[rows], int(sets.max(initial=0)) + 1)
    return rows[people[sets[rows]] > 1]
