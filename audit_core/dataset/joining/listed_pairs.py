"""A list of pairs, each side found in a table that has one row a capture."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from audit_core.arrays import Bools, Ints
from audit_core.dataset.coding import first_rows, is_continuous, recode
from audit_core.dataset.column_names import mentions, words
from audit_core.dataset.genuine_column import genuine_rows, key_column
from audit_core.dataset.joining.names import find_names, name_columns, shared_share
from audit_core.dataset.joining.unmatched import names_at, with_unmatched
from audit_core.dataset.notes import rows_note
from audit_core.dataset.trial_sides import SIDE_MARKS, BothSides
from audit_core.errors import AuditError
from audit_core.io.column import coded_column
from audit_core.io.table import Column, InputTable, name_key
from audit_core.results.wording import counted

_FEWEST_FOUND = 0.3


@dataclass(frozen=True, eq=False)
class PairList:
    """Rows of the table of captures. Each pair has both."""

    reference: Ints
    probe: Ints
    genuine: Bools | None  # None where the list has no key
    # For each image that the table lacks, a capture of the same person.
    stand_ins: Ints

    def among(self, kept: Ints, rows: int) -> PairList:
        """Once the table is cut to the `kept` of its rows."""
        place = np.full(rows, -1)
        place[kept] = np.arange(len(kept))
        reference, probe, stand_ins = (
            place[self.reference],
            place[self.probe],
            place[self.stand_ins],
        )
        whole = (reference >= 0) & (probe >= 0)
        genuine = None if self.genuine is None else self.genuine[whole]
        return PairList(reference[whole], probe[whole], genuine, stand_ins[stand_ins >= 0])

    def holds(self, rows: int) -> Bools:
        held = np.zeros(rows, dtype=bool)
        for side in (self.reference, self.probe, self.stand_ins):
            held[side] = True
        return held


def pair_columns(captures: InputTable, pairs: InputTable) -> tuple[Column, Column, Column]:
    """The captures' names, and the list's two columns that hold them."""
    best: tuple[float, tuple[Column, Column, Column]] | None = None
    candidates = name_columns(pairs)
    for names in name_columns(captures):
        if 2 * len(names.text().values) <= len(captures.row_numbers):
            continue  # it names people
        shares = {side: shared_share(side, names) for side in candidates if side.kind == names.kind}
        sides = sorted(shares, key=lambda side: -round(shares[side], 1))[:2]
        if len(sides) == 2 and shares[sides[1]] > (best[0] if best else _FEWEST_FOUND):
            reference, probe = sorted((c for c in pairs.columns if c in sides), key=_is_probe)
            best = shares[sides[1]], (names, reference, probe)
    if best is None:
        first = names_at(candidates[:2] or pairs.columns[:1], np.array([0]))[0]
        raise AuditError(
            f"No column of the table names the captures in --trials, which begins {first!r:.90}. "
            "Name each capture alike in both; or, if the table holds their scores, give --score."
        )
    return best[1]


def with_pairs(captures: InputTable, pairs: InputTable) -> tuple[InputTable, PairList]:
    """The table also gains what the list says of each capture, such as whose it is."""
    names, *sides = pair_columns(captures, pairs)
    reference, probe = (_rows_of(side, names, pairs) for side in sides)
    key = key_column(pairs.columns)
    genuine = None if key is None else genuine_rows(key)
    described = _described(pairs, [*sides, *filter(None, [key])], reference, probe, captures)
    lists = pairs.origin if len(pairs.files) > 1 else None
    table = replace(
        captures,
        columns=(*captures.columns, *described),
        files=(*captures.files, *pairs.files),
        notes=(*captures.notes, *pairs.notes),
        origin=lists.take(_a_pair_each(reference, probe, captures)) if lists else captures.origin,
    )
    found = (reference >= 0) & (probe >= 0)
    usable = found if key is None else found & (key.text().codes >= 0)
    if len(keyless := pairs.row_numbers[found & ~usable]):
        text = f"Left out: {counted(len(keyless), 'pair')} of --trials with an empty key."
        note = rows_note("pairs_without_key", text, keyless, serious=True)
        table = replace(table, notes=(*table.notes, note))
    stand_ins: Ints = np.empty(0, dtype=np.intp)
    if not found.all():
        table, stand_ins = _count_absent(table, pairs, sides, reference, probe, genuine)
    genuine = None if genuine is None else genuine[usable]
    return table, PairList(reference[usable], probe[usable], genuine, stand_ins)


def _is_probe(side: Column) -> bool:
    return mentions(side.name, ("probe", "query", "test"))


def _rows_of(side: Column, names: Column, pairs: InputTable) -> Ints:
    if pairs.origin is None or len(pairs.files) == 1:
        return recode(
            find_names(side, names, "".join(f.name for f in pairs.files)), first_rows(names.text())
        )
    lists, codes = pairs.origin.text(), np.empty(len(pairs.row_numbers), dtype=np.intp)
    for code, list_name in enumerate(lists.values):
        own = np.flatnonzero(lists.codes == code)
        codes[own] = find_names(side.take(own), names, list_name)
    return recode(codes, first_rows(names.text()))


def _a_pair_each(reference: Ints, probe: Ints, captures: InputTable) -> Ints:
    pair = np.full(len(captures.row_numbers) + 1, -1)
    pair[probe] = pair[reference] = np.arange(len(probe))
    return pair[:-1]


def _described(
    pairs: InputTable, taken: Sequence[Column], reference: Ints, probe: Ints, captures: InputTable
) -> Iterator[Column]:
    """A column of the list, or a twin such as `id1` and `id2`, with one value for each capture."""
    twins: dict[str, list[Column]] = defaultdict(list)
    for column in pairs.columns:
        if column not in taken and not is_continuous(column):
            stem = "_".join(word for word in words(column.name) if word not in SIDE_MARKS)
            twins[stem or column.name].append(column)
    own = {name_key(column.name) for column in captures.columns}
    for stem, columns in twins.items():
        name = stem if len(columns) == 2 else columns[0].name
        if len(columns) > 2 or name_key(name) in own or name.startswith("column"):
            continue
        columns.sort(key=_is_probe)
        coded = BothSides(name, columns[0], columns[-1]).text()
        rows = np.concatenate([reference, probe])
        codes = np.full(len(captures.row_numbers) + 1, -1)
        codes[rows] = coded.codes
        if ((codes[rows] == coded.codes) | (rows < 0)).all():
            yield coded_column(name, coded.values, codes[:-1])


def _count_absent(
    table: InputTable,
    pairs: InputTable,
    sides: Sequence[Column],
    reference: Ints,
    probe: Ints,
    genuine: Bools | None,
) -> tuple[InputTable, Ints]:
    """An image that gave no embedding is a failure, for the person with whom it is paired."""
    names = BothSides("", *sides).text()
    absent = np.concatenate([reference, probe]) < 0
    partner = np.concatenate([probe, reference])
    told = absent & (partner >= 0) & (False if genuine is None else np.tile(genuine, 2))
    stand_ins = partner[told][np.unique(names.codes[told], return_index=True)[1]]
    images = np.setdiff1d(names.codes[absent], [-1])
    lost = pairs.row_numbers[(reference < 0) | (probe < 0)]
    text = (
        f"No embedding: {counted(len(images), 'image')}, in {counted(len(lost), 'pair')} of the "
        f"{len(probe):,} in --trials. Those pairs are in neither error rate. Where a genuine pair "
        f"tells whose the image is ({len(stand_ins):,}), it counts as a failure to acquire."
    )
    note = rows_note("images_without_embedding", text, lost, serious=True)
    named = [names.values[code] for code in images.tolist()]
    return with_unmatched(table, "image with no embedding", named, note), stand_ins
