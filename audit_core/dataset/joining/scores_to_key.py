"""A table of scores joined to its key, trial by trial and in any order."""

from collections.abc import Sequence
from dataclasses import replace
from functools import reduce

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from audit_core.arrays import Bools, Ints
from audit_core.batches import batches_of, over_batches
from audit_core.dataset.coding import is_continuous
from audit_core.dataset.joining.names import find_names, name_columns, shared_share
from audit_core.dataset.joining.unmatched import names_at, with_unmatched
from audit_core.dataset.notes import rows_note
from audit_core.dataset.side_files import model_names
from audit_core.errors import AuditError
from audit_core.io.cells import flags
from audit_core.io.column import ArrowColumn, coded_column
from audit_core.io.table import Column, InputTable, Note, name_key
from audit_core.results.wording import counted, listed
from audit_core.sorting import rising

type Link = tuple[Column, Column]  # a column of the scores, and the key's with the same names

_SAMPLE_TRIALS = 200_000
_FEWEST_SHARED = 0.3
_FEWEST_DISTINCT = 0.8  # published lists repeat a few trials


def with_key(scores: InputTable, key: InputTable) -> InputTable:
    """One row for each trial of the key. One with no score stays, as a failure to acquire."""
    links = _links(scores, key)
    parts = _parts(scores)
    if not links and len(scores.row_numbers) == len(key.row_numbers):
        parts = {"": _all(scores)}
    found = [_score_rows(scores, part, links, key) for part in parts.values()]
    scored = np.sum([rows >= 0 for rows in found], axis=0, dtype=np.min_scalar_type(len(found)))
    # Files that score the same trials are models; files that share them out are one model's.
    models = dict(zip(parts, found, strict=True)) if np.mean(scored > 1) > 0.5 else {}
    whole = models or len(found) == 1
    rows = reduce(np.maximum, found) if whole else _score_rows(scores, _all(scores), links, key)
    if rows.max() < 0:
        raise _nothing_shared(scores, key)
    table = replace(
        key,
        columns=_columns(scores, key, links, rows, models),
        files=(*scores.files, *key.files),
        notes=(*scores.notes, *key.notes),
        layout=scores.layout,
        sheets=scores.sheets,
    )
    if not links:
        text = "The scores name no trials, so they were matched to the key line by line."
        table = replace(table, notes=(*table.notes, Note("joined_by_line", text)))
    unscored = np.flatnonzero(scored < len(models) if models else rows < 0)
    if len(unscored):
        text = (
            f"No score: {counted(len(unscored), 'trial')} of the key's {len(rows):,}. Each counts "
            "as a failure to acquire, and in neither error rate."
        )
        note = rows_note("trials_without_score", text, key.row_numbers[unscored], serious=True)
        names = names_at([theirs for _, theirs in links], unscored)
        table = with_unmatched(table, "trial with no score", names, note)
    return _count_spare_scores(table, scores, links, found)


def _all(table: InputTable) -> Ints:
    return np.arange(len(table.row_numbers), dtype=np.int32)


def _parts(scores: InputTable) -> dict[str, Ints]:
    """Each file's rows."""
    if scores.origin is None:
        return {"": _all(scores)}
    files = scores.origin.text()
    names = model_names(files.values)
    return {name: _all(scores)[files.codes == code] for code, name in enumerate(names)}


def _links(scores: InputTable, key: InputTable) -> list[Link]:
    """By their headings, or else by their values. None for a bare list of scores."""
    ours, theirs = name_columns(scores), name_columns(key)
    if not ours or len(scores.columns) == 1:
        return []
    named = [
        (one, other)
        for one in ours
        for other in theirs
        if name_key(one.name) == name_key(other.name) and not one.name.startswith("column_")
    ]
    if named and _tell_trials_apart(named):
        return named
    shares = np.array([[shared_share(one, other) for other in theirs] for one in ours], ndmin=2)
    ours = [c for c, row in zip(ours, shares, strict=True) if row.max(initial=0) >= _FEWEST_SHARED]
    best = shares.max(axis=0, initial=0)
    chosen = sorted(np.argsort(-best.round(1), kind="stable")[: min(len(ours), 2)])
    links = list(zip(ours, (theirs[at] for at in chosen), strict=False))
    if not links or not _tell_trials_apart(links):
        raise _nothing_shared(scores, key)
    return links


def _tell_trials_apart(links: Sequence[Link]) -> bool:
    (trials,) = _trial_codes([theirs.text().codes[:_SAMPLE_TRIALS] for _, theirs in links])
    return len(pc.unique(trials)) >= _FEWEST_DISTINCT * len(trials)


def _trial_codes(*tables: Sequence[Ints]) -> list[Ints]:
    """For each table, a number for each row. They are equal where all the names' codes are."""
    trials: list[Ints] = [np.zeros(len(sides[0]), dtype=np.int64) for sides in tables]
    for at, columns in enumerate(zip(*tables, strict=True)):
        if at > 1:  # so that the product stays within 64 bits
            codes = pc.dictionary_encode(np.concatenate(trials)).indices.to_numpy()
            trials = np.split(codes.astype(np.int64), np.cumsum(list(map(len, trials[:-1]))))
        size = max(int(codes.max(initial=0)) for codes in columns) + 2
        for own, codes in zip(trials, columns, strict=True):
            own *= size
            own += codes
            own += 1
    return trials


def _score_rows(scores: InputTable, part: Ints, links: Sequence[Link], key: InputTable) -> Ints:
    """For each trial, its row among `part`, or -1."""
    if not links:
        if len(part) != len(key.row_numbers):
            raise AuditError(
                f"There are {len(part):,} scores and {len(key.row_numbers):,} trials, and the "
                "scores do not say which trial each belongs to. Give one score for each line of "
                "--trials, or put each trial's names beside its score."
            )
        return part
    ways = [links]
    if len(links) == 2:
        ways.append([(links[1][0], links[0][1]), (links[0][0], links[1][1])])
    found = [_lookup(scores, part, ways[0])]
    if found[0].min() >= 0:
        return found[0]
    found += [_lookup(scores, part, way) for way in ways[1:]]
    found.sort(key=lambda rows: np.count_nonzero(rows < 0))
    # A pair may be scored the other way round, unless that score is another trial's.
    return np.where((found[0] < 0) & ~np.isin(found[-1], found[0]), found[-1], found[0])


def _lookup(scores: InputTable, part: Ints, links: Sequence[Link]) -> Ints:
    """Both files are sorted by trial, which is several times quicker than a hash table of them."""
    known, scored, wanted = _shared_codes(links, part)
    if not known.any():
        return np.full(len(wanted), -1)
    scored, rows = rising(scored, part, among=known)
    again = np.flatnonzero(scored[1:] == scored[:-1])
    _require_one_score(scores, rows[again + 1], rows[again])

    wanted, order = rising(wanted, np.arange(len(wanted), dtype=np.int32))
    found = np.empty(len(wanted), dtype=rows.dtype)

    def find(batch: slice) -> None:
        first, last = scored.searchsorted(wanted[batch][[0, -1]])
        place = (first + scored[first:last].searchsorted(wanted[batch])).clip(max=len(scored) - 1)
        found[order[batch]] = np.where(scored[place] == wanted[batch], rows[place], -1)

    list(over_batches(find, batches_of(len(wanted))))
    return found


def _shared_codes(links: Sequence[Link], part: Ints) -> tuple[Bools, Ints, Ints]:
    """Whether the key has each score's names; then the scores' trial codes, and the key's."""
    names = [find_names(ours, theirs)[part] for ours, theirs in links]
    scored, wanted = _trial_codes(names, [theirs.text().codes for _, theirs in links])
    return np.logical_and.reduce([own >= 0 for own in names]), scored, wanted


def _require_one_score(scores: InputTable, rows: Ints, first: Ints) -> None:
    for column in filter(_is_score, scores.columns):
        values = column.numbers()
        differ = ~np.isclose(values[rows], values[first], rtol=1e-4, equal_nan=True)
        for at in np.flatnonzero(differ)[:1]:
            raise AuditError(
                f"Rows {scores.row_numbers[first[at]]} and {scores.row_numbers[rows[at]]} of the "
                f"scores are the same trial, but differ in {column.name!r}. Keep one score a "
                "trial, and give each model its own file or column."
            )


def _is_score(column: Column) -> bool:
    return column.kind == "number" and (is_continuous(column) or column.name == "score")


def _columns(
    scores: InputTable, key: InputTable, links: Sequence[Link], rows: Ints, models: dict[str, Ints]
) -> tuple[Column, ...]:
    """The scores' columns under their own names, then what the key adds."""
    source = dict(links)
    several = sum(map(_is_score, scores.columns)) > 1
    columns: list[Column] = []
    for column in scores.columns:
        if column in source:
            theirs = source[column]
            columns.append(
                theirs if column.name.startswith("column_") else _renamed(theirs, column.name)
            )
        elif models and _is_score(column):
            for model, own in models.items():
                values = pa.array(column.take(own).numbers(), from_pandas=True)
                name = f"{model}_{column.name}" if several else model
                columns.append(ArrowColumn(name, values, key.row_numbers))
        else:
            columns.append(column.take(rows))
    taken = {name_key(column.name): at for at, column in enumerate(columns)}
    for column in key.columns:
        if column in source.values():
            continue
        if (at := taken.get(name_key(column.name))) is None:
            columns.append(column)
        elif _is_score(columns[at]):
            columns.append(_renamed(column, f"trials_{column.name}"))
        else:
            columns[at] = column  # the key is the truth, and knows the trials that have no score
    return tuple(columns)


def _renamed(column: Column, name: str) -> Column:
    coded = column.text()
    return column if column.name == name else coded_column(name, coded.values, coded.codes)


def _count_spare_scores(
    table: InputTable, scores: InputTable, links: Sequence[Link], found: Sequence[Ints]
) -> InputTable:
    used = np.zeros(len(scores.row_numbers) + 1, dtype=bool)
    for rows in found:
        used[rows] = True
    used = used[:-1]
    if used.all():
        return table
    ours = [column for column, _ in links]
    (trial,) = _trial_codes([column.text().codes for column in ours])
    spare = np.flatnonzero(~flags(pc.is_in(trial, pa.array(trial[used]))))
    if not len(spare):
        return table
    text = f"Left out: {counted(len(spare), 'score')} with no trial in the key."
    note = rows_note("scores_without_trial", text, scores.row_numbers[spare], serious=True)
    table = replace(table, excluded={**table.excluded, "score with no trial": len(spare)})
    return with_unmatched(table, "score with no trial", names_at(ours, spare), note)


def _nothing_shared(scores: InputTable, key: InputTable) -> AuditError:
    ours, theirs = (
        listed(names_at(name_columns(table)[:2] or table.columns[:1], np.array([0])))
        for table in (scores, key)
    )
    return AuditError(
        f"The scores and --trials do not name the same trials: one begins with {ours!r:.90}, and "
        f"the other with {theirs!r:.90}. Give the list that these scores were made from."
    )
