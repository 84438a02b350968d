"""Where the two people of a pair are named: in whole cells, inside them, or in another file."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from audit_core.arrays import Bools, Floats
from audit_core.dataset.column_names import SIDE_WORDS, mentions, names_id
from audit_core.dataset.id_patterns import suggest_patterns
from audit_core.dataset.joining.people_files import as_people, capture_map
from audit_core.dataset.subjects import code_subjects
from audit_core.errors import AuditError
from audit_core.io.table import Coded, Column, InputTable
from audit_core.results.wording import percent
from audit_core.tasks.suggesting.value_clues import separation

_AGREES = 0.97  # published keys have a few slips
_SEPARATES = 0.3
_MOST_GENUINE = 0.6


@dataclass(frozen=True, eq=False)
class PairIds:
    first: Column
    second: Column
    same: Bools  # for each pair, whether its two ids are equal
    people: int
    how: str = "the whole cell"
    pattern: str | None = None

    @property
    def is_named(self) -> bool:
        sides = (self.first.name, self.second.name)
        return all(mentions(name, SIDE_WORDS) or names_id(name) for name in sides)

    def agreement(self, genuine: Bools) -> float:
        """With the key, in the kind of pair where it is less."""
        kinds = [kind for kind in (genuine, ~genuine) if kind.any()]
        return min((float(np.mean(self.same[kind] == genuine[kind])) for kind in kinds), default=0)


def readings(
    sides: Sequence[tuple[Column, Column]], others: Mapping[str, InputTable]
) -> Iterator[PairIds]:
    """Each way to read ids from these pairs of columns that makes some genuine; plainest first."""
    whole = [(pair, coded) for pair in sides if (coded := _coded(pair, None))]
    for pair, coded in whole:
        maps = [m for table in others.values() if (m := capture_map(table, coded[0].values))]
        if maps:
            yield from _reading(pair, as_people(coded, maps)[0], "a people table says whose it is")
    for pair, coded in whole:
        yield from _reading(pair, coded, "the whole cell")
    for pair, _ in whole:
        for how, pattern, _ in suggest_patterns(pair) if pair[0].kind == "text" else ():
            yield from _reading(pair, _coded(pair, pattern), how, pattern)


def by_key(found: Iterator[PairIds], genuine: Bools) -> tuple[PairIds, str] | None:
    """The first that agrees with the key, be it one in which 0 marks a genuine pair."""
    for ids in found:
        if (share := max(ids.agreement(genuine), ids.agreement(~genuine))) >= _AGREES:
            return ids, f"agrees with the key in {percent(share)} of pairs"
    return None


def by_score(found: Iterator[PairIds], score: Floats) -> tuple[PairIds, str] | None:
    """With no key: the one under which the scores best tell genuine pairs from the others."""
    best, most = None, _SEPARATES
    for ids in found:
        # Two unrelated columns of small numbers agree now and then, as often as chance has it.
        if not ids.is_named and ids.same.mean() < 3 / ids.people:
            continue
        # A truth and its prediction are mostly equal, and a list's two sides are not.
        if not ids.is_named and ids.pattern is None and ids.same.mean() > _MOST_GENUINE:
            continue
        if ids.pattern is None and names_id(ids.first.name) and names_id(ids.second.name):
            return ids, "named like an id, and equal in some pairs"
        if (apart := abs(separation(score, ids.same))) > most + 0.01:
            best, most = (ids, "equal ids go with the scores"), apart
        elif best is None and ids.is_named:
            best = ids, "named like a side, and equal in some pairs"
    return best


def _coded(pair: Sequence[Column], pattern: str | None) -> list[Coded]:
    try:
        return code_subjects(pair, pattern, np.arange(len(pair[0].text().codes)))
    except AuditError:
        return []


def _reading(
    pair: tuple[Column, Column], coded: Sequence[Coded], how: str, pattern: str | None = None
) -> Iterator[PairIds]:
    if coded:
        same = (coded[0].codes == coded[1].codes) & (coded[0].codes >= 0)
        if same.any() and not same.all():
            yield PairIds(*pair, same, len(coded[0].values), how, pattern)
