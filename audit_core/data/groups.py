"""From a column to demographic groups: spellings, bands, merges and their order."""

import math
from collections.abc import Mapping, Sequence
from itertools import pairwise

import numpy as np

from audit_core.arrays import Floats, Ints
from audit_core.data.coding import categories, merged_names, natural_key, present, recode, renamed
from audit_core.data.grouping import Attribute
from audit_core.data.missing_codes import missing_codes
from audit_core.data.spelling import unify
from audit_core.data.table import Coded, Column
from audit_core.errors import AuditError
from audit_core.group import MISSING

MOST_UNBANDED_VALUES = 10


def attribute_of(
    column: Column,
    edges: Sequence[float] | None = None,
    merge: Mapping[str, Sequence[str]] | None = None,
) -> Attribute:
    """Any column as categories. Numbers get the default bands unless `edges` says otherwise."""
    edges = default_edges(column) if edges is None else edges
    coded = _banded(column, edges) if edges else _spelled(column)
    values = [*coded.values, MISSING]
    coded = Coded(values, np.where(coded.codes < 0, len(values) - 1, coded.codes))
    coded = renamed(coded, merged_names(values, merge or {}, column.name))

    order = np.flatnonzero(present(coded)).tolist()
    if not edges:
        order.sort(key=lambda code: natural_key(coded.values[code]))
    order.sort(key=lambda code: coded.values[code] == MISSING)
    new_code = np.zeros(len(coded.values), dtype=np.intp)
    new_code[order] = np.arange(len(order))
    return Attribute(
        column.name, tuple(coded.values[code] for code in order), recode(coded.codes, new_code)
    )


def default_edges(column: Column, person: Ints | None = None) -> list[float]:
    """Round edges near the people's quartiles; none for text or for a few distinct numbers."""
    if column.kind != "number":
        return []
    values = _measured(column)
    known = ~np.isnan(values)
    distinct = np.unique(values[known])
    if len(distinct) <= MOST_UNBANDED_VALUES:
        return []
    weights = None if person is None else 1 / np.bincount(person)[person[known]]
    quartiles = np.quantile(
        values[known], [0.25, 0.5, 0.75], weights=weights, method="inverted_cdf"
    )
    spread = quartiles[2] - quartiles[0] or np.ptp(distinct) / 4
    step = _round_step(spread / 2.5)
    if np.all(distinct == np.round(distinct)):
        step = max(step, 1.0)
    rounded = {float(f"{round(quartile / step) * step:.12g}") for quartile in quartiles}
    edges = sorted(edge for edge in rounded if distinct[0] < edge <= distinct[-1])
    # Where most people share the lowest value, the one useful edge parts them from the rest.
    return edges or [float(distinct[1])]


def band_names(edges: Sequence[float]) -> list[str]:
    """`<40`, `40-60`, `60+`: each band includes its lower edge."""
    texts = [f"{edge:.12g}" for edge in edges]
    dash = " to " if edges[0] < 0 else "-"
    return [f"<{texts[0]}", *(dash.join(pair) for pair in pairwise(texts)), f"{texts[-1]}+"]


def _round_step(most: float) -> float:
    power = 10.0 ** math.floor(math.log10(most))
    return max(step for step in (power, 2 * power, 5 * power) if step <= most * (1 + 1e-9))


def _measured(column: Column) -> Floats:
    # An age of -999 belongs in no band.
    values = column.numbers()
    codes = missing_codes(values)
    return np.where(np.isin(values, codes), np.nan, values) if codes else values


def _banded(column: Column, edges: Sequence[float]) -> Coded:
    if column.kind != "number":
        raise AuditError(
            f"--bins needs numbers, and column {column.name!r} holds text. "
            "Join its values with --merge instead."
        )
    values = _measured(column)
    band = np.searchsorted(edges, values, side="right")
    return Coded(band_names(edges), np.where(np.isnan(values), -1, band))


def _spelled(column: Column) -> Coded:
    values, (codes,), _ = unify([categories(column)], label=False)
    return Coded(values, codes)
