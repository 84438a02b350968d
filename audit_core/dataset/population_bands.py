"""A population that is counted in bands, such as ages, set beside the bands of an audit."""

import math
import re
from collections.abc import Mapping, Sequence
from itertools import pairwise

import numpy as np

from audit_core.dataset.coding import merged_names
from audit_core.dataset.column_groups import MOST_UNBANDED_VALUES, band_names, default_edges
from audit_core.dataset.dataset import PopulationMatch
from audit_core.dataset.notes import quoted
from audit_core.dataset.populations import Population
from audit_core.errors import AuditError
from audit_core.group import MISSING
from audit_core.io.table import Column

type Span = tuple[float, float]  # it includes its lower end alone

_NUMBER = r"(\d+(?:\.\d+)?)"
_UNITS = re.compile(r"\b(aged?|ages|years?|yrs?|old|anos?)\b|\s")
# Each way to write a band, in which {} is a number.
_BETWEEN = r"\[?{}(?:-|\u2013|to|a|,|tounder)<?{}\)?"
_BELOW = r"(?:<|under|below|lessthan){}"
_UP_TO = r"(?:<=|≤|upto){}|{}(?:and|or)(?:under|less|younger)"
_FROM = r"(?:>=|≥){}|{}(?:\+|plus|oumais|(?:and|or)(?:over|more|older|above))"
_ABOVE = r"(?:>|over|above|morethan){}"


def spans_of(population: Population) -> dict[str, Span]:
    """In order. Empty unless every name is a band, and each begins where the last one ends."""
    read = {name: _UNITS.sub("", name.casefold()) for name in population.shares}
    ends = {name: found for name, text in read.items() if (found := _ends(text))}
    names = sorted(ends, key=ends.__getitem__)
    # A few plain numbers are codes.
    plain = all(low == high for low, high in ends.values())
    if len(names) < max(len(read), MOST_UNBANDED_VALUES + 1 if plain else 2):
        return {}
    joints = [ends[upper][0] - ends[lower][1] for lower, upper in pairwise(names)]
    if not set(joints) <= {0, 1}:
        return {}
    # `18-29, 30-44` includes its upper ends, and `20-30, 30-40` does not.
    step = max(joints)
    edges = [ends[name][0] for name in names] + [ends[names[-1]][1] + step]
    last_is_taken = step or _numbers(_UP_TO, read[names[-2]])
    if _numbers(_ABOVE, read[names[-1]]) and not joints[-1] and last_is_taken:
        edges[-2] += 1
    return dict(zip(names, pairwise(edges), strict=True))


def population_edges(population: Population, column: Column) -> list[float]:
    """The population's own edges; of many, those nearest the usual."""
    spans = list(spans_of(population).values())
    values = column.numbers() if spans and column.kind == "number" else np.empty(0)
    if np.isnan(values).all():
        return []
    inner = [low for low, _ in spans[1:]]
    if len(spans) > MOST_UNBANDED_VALUES and (usual := default_edges(column)):
        inner = [min(inner, key=lambda own: abs(own - edge)) for edge in usual]
    # Whoever lies beyond the population's ends must not be counted in its first or last band.
    first, last = spans[0][0], spans[-1][1]
    outer = [first] * bool(np.nanmin(values) < first) + [last] * bool(np.nanmax(values) >= last)
    return sorted({*inner, *outer})


def match_bands(
    population: Population,
    column: str,
    groups: Sequence[str],
    edges: Sequence[float],
    merge: Mapping[str, Sequence[str]],
) -> PopulationMatch:
    """Bands of either side that overlap are compared together, so no share is ever split."""
    spans = spans_of(population)
    *bands, _ = merged_names([*band_names(edges), MISSING], merge, column)
    pools: list[tuple[set[str], set[str]]] = []  # the audit's bands, and the population's
    for name, (low, high) in spans.items():
        own = zip(bands, pairwise([-math.inf, *edges, math.inf]), strict=True)
        ours, theirs = {band for band, (start, end) in own if start < high and low < end}, {name}
        for pool in [pool for pool in pools if pool[0] & ours]:
            pools.remove(pool)
            ours, theirs = ours | pool[0], theirs | pool[1]
        pools.append((ours, theirs))
    if len(pools) == 1:
        raise AuditError(
            f"The bands of column {column!r} ({quoted(bands, 8)}) share no edge with the "
            f"population's ({quoted(list(spans), 8)}). Leave out --bins to use the population's."
        )
    shares, members = {}, {}
    for ours, theirs in pools:
        names = [name for name in spans if name in theirs]
        title = min(ours) if len(ours) == 1 else " and ".join(names)
        shares[title] = math.fsum(population.shares[name] for name in names)
        members[title] = tuple(group for group in groups if group in ours)
    pooled = {band for ours, _ in pools for band in ours}
    unmatched = tuple(group for group in groups if group in bands and group not in pooled)
    return PopulationMatch(population.title, shares, members, unmatched)


def _ends(text: str) -> Span | None:
    if numbers := _numbers(_BETWEEN, text) or _numbers("{}", text):
        return numbers[0], numbers[-1]
    if numbers := _numbers(_BELOW, text) or _numbers(_UP_TO, text):
        return -math.inf, numbers[0]
    if numbers := _numbers(_FROM, text) or _numbers(_ABOVE, text):
        return numbers[0], math.inf
    return None


def _numbers(form: str, text: str) -> list[float]:
    found = re.fullmatch(form.replace("{}", _NUMBER), text)
    return [float(number) for number in found.groups() if number] if found else []
