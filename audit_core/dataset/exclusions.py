"""Rows that cannot be used, each counted under one reason."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from audit_core.arrays import Bools, Ints
from audit_core.config import ResolvedConfig, option_name
from audit_core.config.options import MEASUREMENT_FIELDS
from audit_core.dataset.attacks import attack_types
from audit_core.dataset.boxes import true_boxes
from audit_core.dataset.coding import categories
from audit_core.dataset.column_groups import attribute_of
from audit_core.dataset.labels import label_is_numeric
from audit_core.dataset.notes import rows_note
from audit_core.errors import AuditError
from audit_core.io.limits import MAX_GROUPS
from audit_core.io.table import Coded, InputTable, Note
from audit_core.results.wording import counted, percent

# Past this share of the rows, who was left out may matter as much as who was kept.
_SERIOUS_SHARE = 0.05
_FEWEST_LOST = 5
_MOST_ROWS = 0.5


@dataclass(frozen=True, eq=False)
class Exclusions:
    keep: Ints | None  # None when every row is kept
    counts: dict[str, int]
    notes: list[Note]


def exclude_rows(
    table: InputTable, config: ResolvedConfig, subjects: Sequence[Coded]
) -> Exclusions:
    _check_outputs(table, config)
    usable = np.ones(len(table.row_numbers), dtype=bool)
    counts, notes = dict(table.excluded), []
    for what, column, empty in _empty_cells(table, config, subjects):
        empty = empty & usable
        if not (count := int(np.count_nonzero(empty))):
            continue
        usable &= ~empty
        if not usable.any():
            raise AuditError(
                f"No row is left once those with no {what} in column {column!r} are set aside. "
                f"Fill it in, or choose another --{what.replace(' ', '-')}."
            )
        reason = f"no {what}"
        counts[reason] = counts.get(reason, 0) + count
        text = f"Left out: {counted(count, 'row')} with no {what} in '{column}'."
        bias, most_of_a_group = _who_was_left_out(table, config, empty)
        text += bias
        code = "group_left_out" if most_of_a_group else "excluded_rows"
        serious = count > _SERIOUS_SHARE * len(usable) or bool(bias)
        rows = table.row_numbers[empty]
        notes.append(rows_note(code, text, rows, column, serious=serious))
    return Exclusions(np.flatnonzero(usable) if notes else None, counts, notes)


def exclude_copies(table: InputTable, earlier: Exclusions, copied: Bools) -> Exclusions:
    """`copied` has a value for each row that `earlier` kept."""
    kept = np.arange(len(copied)) if earlier.keep is None else earlier.keep
    rows = table.row_numbers[kept[copied]]
    text = f"Left out: {counted(len(rows), 'copy of an earlier row', 'copies of earlier rows')}."
    counts = earlier.counts | {"copy of an earlier row": len(rows)}
    return Exclusions(
        kept[~copied], counts, [*earlier.notes, rows_note("dropped_copies", text, rows)]
    )


def exclude_unpaired(earlier: Exclusions, paired: Bools) -> Exclusions:
    kept = np.arange(len(paired)) if earlier.keep is None else earlier.keep
    if not (spare := int(np.count_nonzero(~paired[kept]))):
        return earlier
    if spare == len(kept):
        raise AuditError("No pair of --trials has both its captures in the table. Check its names.")
    counts = earlier.counts | {"in no listed pair": spare}
    return Exclusions(kept[paired[kept]], counts, earlier.notes)


def _who_was_left_out(table: InputTable, config: ResolvedConfig, empty: Bools) -> tuple[str, bool]:
    """Rows that go missing in one group may be the ones on which it is failed.

    The flag says that most of a group is gone, and that a Yes could not do without so many.
    """
    found = []
    for name in config.groups:
        column = table.find(name, "--group")
        if name == config.label or len(column.text().values) > MAX_GROUPS:
            continue
        attribute = attribute_of(column)
        rows = np.bincount(attribute.codes)
        lost = np.bincount(attribute.codes[empty], minlength=len(rows))
        own, rest = lost / rows, (lost.sum() - lost) / np.maximum(rows.sum() - rows, 1)
        heavy = (lost >= _FEWEST_LOST) & (own > 2 * rest) & (own > rest + _SERIOUS_SHARE)
        if heavy.any() and len(rows) > 1:
            worst = int(np.argmax(np.where(heavy, lost, 0)))
            text = (
                f" That is {percent(own[worst])} of the rows for {name} = "
                f"{attribute.values[worst]}, against {percent(rest[worst])} for everyone else."
            )
            gone = lost[heavy & (own > _MOST_ROWS)].sum()
            found.append((text, bool(gone > _SERIOUS_SHARE * len(empty))))
    return max(found, key=lambda each: each[1], default=("", False))


def _empty_cells(
    table: InputTable, config: ResolvedConfig, subjects: Sequence[Coded]
) -> Iterator[tuple[str, str, Bools]]:
    for name, subject in zip((config.subject, config.other_subject), subjects, strict=False):
        yield "subject", str(name), subject.codes < 0
    if config.label not in (None, config.attack) and config.judges_label:
        label = table.find(str(config.label), "--label")
        predictions = [table.find(name, "--prediction") for name in config.predictions]
        numeric = label_is_numeric(label, predictions, config)
        empty = np.isnan(label.numbers()) if numeric else categories(label).codes < 0
        if types := attack_types(table, config):
            empty &= types.codes < 0
        yield "label", label.name, empty
    if config.true_box:
        yield "true box", config.true_box[0], np.isnan(true_boxes(table, config).sum(axis=1))


def _check_outputs(table: InputTable, config: ResolvedConfig) -> None:
    for field in ("scores", *MEASUREMENT_FIELDS):
        for name in getattr(config, field):
            _require_numbers(table, name, option_name(field))
    for name in config.predictions:
        column = table.find(name, "--prediction")
        if column.kind == "text" and not column.text().values:
            raise AuditError(f"Column {name!r} is empty. Choose another --prediction.")


def _require_numbers(table: InputTable, name: str, option: str) -> None:
    column = table.find(name, option)
    if column.kind == "number":
        return
    for position in column.unreadable()[:1]:
        hint = " Predicted classes go to --prediction." if option == "--score" else ""
        cell, row = column.take(np.array([position])).text(), table.row_numbers[position]
        raise AuditError(
            f"{option} needs numbers, but column {name!r} holds "
            f"{next(iter(cell.values), '')!r:.40} in row {row}.{hint}"
        )
    raise AuditError(f"{option} needs numbers, and column {name!r} is empty.")
