"""From a column to demographic groups: spellings, bands, merges and their order."""

import math
from collections.abc import Mapping, Sequence
from itertools import pairwise

import numpy as np

from audit_core.arrays import Floats, Ints, narrow
from audit_core.batches import looked_up
from audit_core.dataset.coding import (
    categories,
    merged_names,
    natural_key,
    open_end,
    present,
    recode,
)
from audit_core.dataset.grouping import Attribute
from audit_core.dataset.spelling import unify
from audit_core.errors import AuditError
from audit_core.group import MISSING
from audit_core.io.table import Coded, Column

MOST_UNBANDED_VALUES = 10
# Rounding an edge may move this share of the people into the next band.
_MOST_SHARE_MOVED = 0.125


def attribute_of(
    column: Column,
    edges: Sequence[float] | None = None,
    merge: Mapping[str, Sequence[str]] | None = None,
) -> Attribute:
    """Any column as categories. Numbers get the default bands unless `edges` says otherwise."""
    edges = default_edges(column) if edges is None else edges
    coded = banded(column, edges) if edges else _spelled(column)
    # The rows are recoded once, at the end; the last value stands for their code -1.
    values = [*coded.values, MISSING]
    names = merged_names(values, merge or {}, column.name)
    used = [*present(coded), bool(coded.codes.min(initial=0) < 0)]
    shown = list(
        dict.fromkeys(name for name, has_rows in zip(names, used, strict=True) if has_rows)
    )
    if not edges:
        shown.sort(key=natural_key)
    shown.sort(key=lambda name: name == MISSING)
    code_of = {name: code for code, name in enumerate(shown)}
    new_code = [code_of.get(name, 0) for name in names]
    return Attribute(column.name, tuple(shown), looked_up(narrow(np.array(new_code)), coded.codes))


def default_edges(column: Column, person: Ints | None = None) -> list[float]:
    """Round edges near the people's quartiles; none for text or for a few distinct numbers."""
    if column.kind != "number":
        return []
    values = column.numbers()
    if len(np.unique(values[~np.isnan(values)])) <= MOST_UNBANDED_VALUES:
        return []
    return quartile_edges(values, person)


def quartile_edges(values: Floats, person: Ints | None) -> list[float]:
    """Each person weighs the same, however many rows they have."""
    known = ~np.isnan(values)
    distinct = np.unique(values[known])
    if len(distinct) < 2:
        return []
    values = values[known]
    weights = None if person is None else 1 / np.bincount(person[known])[person[known]]
    quartiles = np.quantile(values, [0.25, 0.5, 0.75], weights=weights, method="inverted_cdf")

    def shares_below(edges: Floats) -> Floats:
        return np.array([np.average(values < edge, weights=weights) for edge in edges])

    edges, wanted = quartiles, shares_below(quartiles)
    for step in _round_steps(quartiles[2] - quartiles[0]):
        rounded = np.round(quartiles / step) * step
        if np.abs(shares_below(rounded) - wanted).max() <= _MOST_SHARE_MOVED:
            edges = rounded
            break
    inside = {float(f"{edge:.12g}") + 0.0 for edge in edges if distinct[0] < edge <= distinct[-1]}
    # Where most people share the lowest value, the one useful edge parts them from the rest.
    return sorted(inside) or [float(distinct[1])]


def band_names(edges: Sequence[float]) -> list[str]:
    """`<40`, `40 to <60`, `60+`."""
    texts = [f"{edge:.12g}" for edge in edges]
    return [f"<{texts[0]}", *(" to <".join(pair) for pair in pairwise(texts)), f"{texts[-1]}+"]


def _round_steps(spread: float) -> list[float]:
    """Coarsest first: 10, 5, 2, 1 and so on, from about the distance between two quartiles."""
    power = 10.0 ** math.floor(math.log10(spread)) if spread > 0 else 0.0
    steps = [power * factor for factor in (5, 2, 1, 0.5, 0.2, 0.1, 0.05, 0.02, 0.01)]
    return [step for step in steps if 0 < step <= 0.6 * spread]


def banded(column: Column, edges: Sequence[float]) -> Coded:
    """A cell such as `90+` joins the end band that holds all it could mean."""
    if column.kind != "number":
        raise AuditError(
            f"--bins needs numbers, and column {column.name!r} holds text. "
            "Join its values with --merge instead."
        )
    values = column.numbers()
    band = np.where(np.isnan(values), -1, np.searchsorted(edges, values, side="right"))
    if len(positions := column.unreadable()):
        cells = column.take(positions).text()
        band[positions] = recode(cells.codes, [_end_band(text, edges) for text in cells.values])
    return Coded(band_names(edges), band)


def _end_band(text: str, edges: Sequence[float]) -> int:
    match open_end(text):
        case (bound, True) if bound >= edges[-1]:
            return len(edges)
        case (bound, False) if bound < edges[0] or text == band_names(edges)[0]:
            return 0
    return -1


def _spelled(column: Column) -> Coded:
    values, (codes,), _ = unify([categories(column)], label=False)
    return Coded(values, codes)
