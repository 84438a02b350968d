"""Choosing the feature columns, and laying them out as one matrix."""

from collections.abc import Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase

import numpy as np

from audit_core.arrays import Floats
from audit_core.config import ResolvedConfig, Trait
from audit_core.dataset.coding import is_continuous
from audit_core.dataset.column_groups import attribute_of
from audit_core.dataset.column_names import mentions, names_id, names_index
from audit_core.dataset.embedding_columns import embedding_columns
from audit_core.dataset.notes import quoted
from audit_core.dataset.people_table import JoinedColumn
from audit_core.dataset.role_checks import columns_with_roles
from audit_core.errors import AuditError
from audit_core.io.table import Column, InputTable, Note, name_key
from audit_core.results.wording import counted

_MOST_TEXT_VALUES = 50
# From 32 MB of doubles, halving the matrix is worth more than digits that no sensor measured.
_SINGLE_PRECISION_CELLS = 4_000_000
# Among a matcher's many pairs, rounding would move a few across the threshold.
_SINGLE_PRECISION_MATCHING_CELLS = 64_000_000
_SAMPLE_ROWS = 256
_BLOCK_COLUMNS, _BLOCK_ROWS = 64, 2_000


@dataclass(frozen=True, eq=False)
class FeatureChoice:
    columns: list[Column]
    ignored: set[str]
    notes: list[Note]


def choose_features(table: InputTable, config: ResolvedConfig) -> FeatureChoice:
    """The columns that `features` names, or else every numeric one with nothing against it."""
    ignored_exactly, ignored_loosely = _matching(table, config.ignore, "--ignore")
    ignored = ignored_exactly | ignored_loosely
    roles = dict(columns_with_roles(config))
    free = [
        column
        for column in table.columns
        if column.kind != "text" and column.name not in roles and column.name not in ignored
    ]
    if config.features:
        exact, loose = _matching(table, config.features, "--feature")
        _check_named(exact, ignored_exactly, config)
        chosen = exact | {c.name for c in free if c.name in loose and not names_id(c.name)}
        if not chosen:
            raise AuditError(
                f"--feature {quoted(config.features)} leaves no column: those it matches hold "
                "text, are ignored or have another role. Name a numeric column."
            )
        columns = [column for column in table.columns if column.name in chosen]
        constant = [column.name for column in columns if is_constant(column)]
        return FeatureChoice(columns, ignored - exact, _constant_notes(constant, "kept"))
    if config.embeddings is not None or config.lists_trials:
        return FeatureChoice([], ignored, [])
    columns, notes = _defaults([c for c in free if not isinstance(c, JoinedColumn)], config)
    return FeatureChoice(columns, ignored, notes)


def feature_matrix(
    columns: Sequence[Column], embeddings: Floats | None, matching: bool
) -> tuple[Floats | None, tuple[str, ...]]:
    """One C-ordered matrix: the single columns, then the lists, then the embeddings."""
    singles = [column for column in columns if column.kind == "number"]
    names = [column.name for column in singles]
    blocks = []
    for column in columns:
        if column.kind != "number":
            block, block_names = _block(column)
            blocks.append(block)
            names += block_names
    if embeddings is not None:
        blocks.append(embeddings)
        names += [f"embedding[{index}]" for index in range(embeddings.shape[1])]
    if not names:
        return None, ()

    rows = len(blocks[0] if blocks else singles[0].numbers())
    if not singles and all(block.dtype == np.float32 for block in blocks):
        single_precision = True
    else:
        step = max(1, rows // _SAMPLE_ROWS)
        fewest = _SINGLE_PRECISION_MATCHING_CELLS if matching else _SINGLE_PRECISION_CELLS
        single_precision = rows * len(names) >= fewest and _fits_single(
            np.column_stack([c.numbers()[::step] for c in singles] + [b[::step] for b in blocks])
        )
    dtype = np.float32 if single_precision else np.float64
    if not singles and len(blocks) == 1:
        return np.ascontiguousarray(blocks[0], dtype=dtype), tuple(names)
    try:
        with np.errstate(over="raise"):
            return _filled(np.empty((rows, len(names)), dtype), singles, blocks), tuple(names)
    except FloatingPointError:
        return _filled(np.empty((rows, len(names))), singles, blocks), tuple(names)


def is_constant(column: Column) -> bool:
    if column.kind != "number":
        return False
    values = column.numbers()
    # Nearly every column shows two values at once, which spares a pass over it.
    return not any(np.fmin.reduce(part) < np.fmax.reduce(part) for part in (values[:64], values))


def is_counter(column: Column) -> bool:
    """1, 2, 3 and so on: perhaps with rows dropped or shuffled, or restarting in stacked files."""
    if column.kind != "number" or is_continuous(column) or len(column.numbers()) < 4:
        return False
    values = column.numbers()
    steps = np.diff(values[:1000])
    if np.mean(steps == 1) >= (0.5 if np.all(steps > 0) else 0.97):
        return True
    return np.ptp(values) == len(values) - 1 >= 50 and len(np.unique(values)) == len(values)


def _defaults(free: list[Column], config: ResolvedConfig) -> tuple[list[Column], list[Note]]:
    ids = [c.name for c in free if c.kind == "number" and (numbers_rows(c) or _is_date(c))]
    columns = [column for column in free if column.name not in ids]
    notes = []
    if ids and config.does(Trait.USES_FEATURES):
        text = f"Ids, counters and dates are not features, so this leaves out {quoted(ids)}."
        notes.append(Note("ids_not_features", text))
    if config.predictions or config.scores:  # which need no features
        broken = [column.name for column in columns if _has_broken_vectors(column)]
        columns = [column for column in columns if column.name not in broken]
        if broken:
            notes.append(
                Note("broken_vectors", f"Left out the broken vectors of {quoted(broken)}.")
            )
    if config.does(Trait.MATCHES):
        embedding = embedding_columns(columns)
        notes += _outside_notes(columns, embedding)
        columns = embedding
    constant = {column.name: None for column in columns if is_constant(column)}
    # A constant changes a cosine; and where nothing varies, the labels can still be studied.
    keep = config.does(Trait.MATCHES) or len(constant) == len(columns)
    columns = [
        column
        for column in columns
        if column.name not in constant or (keep and not np.isnan(column.numbers()).all())
    ]
    return columns, notes + _constant_notes(list(constant), "kept" if keep else "left out")


def _outside_notes(columns: Sequence[Column], embedding: Sequence[Column]) -> list[Note]:
    inside = {column.name for column in embedding}
    if not (outside := [column.name for column in columns if column.name not in inside]):
        return []
    text = (
        f"Not used for matching, as no part of the embedding: {quoted(outside)}. To match on "
        "other columns, name them all with --feature."
    )
    return [Note("not_in_embedding", text)]


def numbers_rows(column: Column) -> bool:
    if is_continuous(column):
        return column.name.casefold() == "id"
    return names_id(column.name) or names_index(column.name) or is_counter(column)


def _is_date(column: Column) -> bool:
    """A spreadsheet's day number, a Unix time or 20240313, which as text is no feature."""
    named = mentions(column.name, ("date", "datetime", "timestamp", "dob", "birthdate"))
    return named and bool(np.mean(column.numbers() >= 10_000) > 0.5)


def _has_broken_vectors(column: Column) -> bool:
    try:
        if column.kind == "vector":
            column.vectors()
    except AuditError:
        return True
    return False


def _constant_notes(names: list[str], fate: str) -> list[Note]:
    if not names:
        return []
    text = f"Constant, and {fate}: {counted(len(names), 'column')} ({quoted(names)})."
    return [Note("constant_columns", text)]


def _matching(table: InputTable, wanted: Sequence[str], option: str) -> tuple[set[str], set[str]]:
    """The columns named exactly, and those that a pattern matches."""
    names = {column.name: name_key(column.name) for column in table.columns} if wanted else {}
    keys = set(names.values())
    exact, loose = set(), set()
    for text in wanted:
        key = name_key(text)
        if text in names:
            exact.add(text)
        elif key in keys or not set(text) & set("*?["):
            exact.add(table.find(text, option).name)
        else:
            found = {name for name in names if fnmatchcase(name, text)}
            found = found or {name for name in names if fnmatchcase(names[name], key)}
            if not found:
                raise AuditError(
                    f"{option} {text!r} matches no column. The columns are {quoted([*names], 12)}."
                )
            loose |= found
    return exact, loose


def _check_named(features: set[str], ignored: set[str], config: ResolvedConfig) -> None:
    for name in sorted(features & ignored):
        raise AuditError(f"Column {name!r} is given to both --feature and --ignore. Choose one.")
    if config.label in features:
        raise AuditError(
            f"Column {config.label!r} is given to both --label and --feature, which would hand "
            "the model its answer. Give it one role."
        )


def _block(column: Column) -> tuple[Floats, list[str]]:
    if column.kind == "vector":
        vectors = column.vectors()
        return vectors, [f"{column.name}[{index}]" for index in range(vectors.shape[1])]
    attribute = attribute_of(column)
    if len(attribute.values) > _MOST_TEXT_VALUES:
        raise AuditError(
            f"Column {column.name!r} holds {len(attribute.values):,} different texts, and a text "
            f"feature may have {_MOST_TEXT_VALUES}. Leave it out of --feature."
        )
    indicators = np.eye(len(attribute.values))[attribute.codes]
    return indicators, [f"{column.name}[{index}]" for index in range(len(attribute.values))]


def _fits_single(sample: Floats) -> bool:
    """Whether rounding to 24 bits stays under a ten-thousandth of every column's range."""
    low, high = np.fmin.reduce(sample), np.fmax.reduce(sample)
    size, spread = np.maximum(np.abs(low), np.abs(high)), high - low
    # Squares of these must not overflow or vanish either.
    extreme = (size > 1e15) | ((size > 0) & (size < 1e-15))
    return not np.any(extreme | ((spread > 0) & (size > 1000 * spread)))


def _filled(matrix: Floats, singles: Sequence[Column], blocks: Sequence[Floats]) -> Floats:
    # A few columns at a time fill whole cache lines, and a few rows of them stay in the cache.
    for start in range(0, len(singles), _BLOCK_COLUMNS):
        part = [column.numbers() for column in singles[start : start + _BLOCK_COLUMNS]]
        for first in range(0, len(matrix), _BLOCK_ROWS):
            rows = slice(first, first + _BLOCK_ROWS)
            block = np.array([values[rows] for values in part], dtype=matrix.dtype)
            matrix[rows, start : start + len(part)] = block.T
    start = len(singles)
    for block in blocks:
        matrix[:, start : start + block.shape[1]] = block
        start += block.shape[1]
    return matrix
