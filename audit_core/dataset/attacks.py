"""Presentation attacks: which rows are attacks, of what type, and on whom."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from audit_core.arrays import Bools, Ints
from audit_core.config import AuditConfig
from audit_core.dataset.coding import merged_names, natural_key, present, recode, renamed
from audit_core.dataset.notes import quoted, rows_note
from audit_core.dataset.spelling import spelling_key, unify
from audit_core.dataset.subjects import without_absent
from audit_core.errors import AuditError
from audit_core.io.cells import NO_VALUE
from audit_core.io.limits import MAX_CLASSES
from audit_core.io.table import Coded, Column, InputTable, Note
from audit_core.results.wording import counted

ATTACK, BONA_FIDE, UNNAMED = "attack", "bona fide", "(unnamed)"
# Without spaces or dashes. A matcher's key may stand as the column of attacks.
_IMPOSTOR = {"impostor", "imposter", "nontarget", "nonmatch", "nonmated"}
_GENUINE = {"genuine", "target", "match", "mated"}
_NO_ATTACK = {"", "0", "no", "none", "noattack", "bonafide", "live", "real", *_IMPOSTOR, *_GENUINE}


@dataclass(frozen=True, eq=False)
class Attacks:
    types: tuple[str, ...]
    type_of_row: Ints  # -1 in a bona fide row
    accepted_class: int = 1  # the code of the answer that lets a presentation in

    @property
    def is_attack(self) -> Bools:
        return self.type_of_row >= 0


def means_no_attack(cell: str) -> bool:
    return cell.casefold() in NO_VALUE or _bare(cell) in _NO_ATTACK


def _bare(cell: str) -> str:
    return re.sub(r"[\W_]", "", spelling_key(cell))


def attack_types(table: InputTable, config: AuditConfig) -> Coded | None:
    """Each row's type, in natural order; a bona fide row is empty."""
    if config.attack is None:
        return None
    column = table.find(config.attack, "--attack")
    if len(column.text().values) > MAX_CLASSES:
        raise AuditError(
            f"Column {column.name!r} has {len(column.text().values):,} values, too many for types "
            "of attack. Choose another --attack."
        )
    values, (codes,), _ = unify([column.text()], label=False)
    merge = config.merge.get(column.name, {})
    cells = renamed(Coded(values, codes), merged_names(values, merge, column.name))
    types = sorted((name for name in cells.values if not means_no_attack(name)), key=natural_key)
    code_of = {name: code for code, name in enumerate(types)}
    return Coded(types, recode(cells.codes, [code_of.get(name, -1) for name in cells.values]))


def require_both_kinds(types: Coded, column: str | None) -> None:
    if not (types.codes >= 0).any():
        raise AuditError(f"Column {column!r} names no attack in any row. Check --attack.")
    if (types.codes >= 0).all():
        raise AuditError(
            f"Column {column!r} names an attack in every row: {quoted(types.values)}. Where there "
            f"is none, the cell should be empty, or '-', 'none' or 'bonafide'; if another word "
            f"says so, give --merge '{column}:bonafide=WORD'."
        )


def labels_impostors(table: InputTable, config: AuditConfig) -> bool:
    """Whether the rows with no attack are of two kinds, as a matcher's are and a detector's not."""
    if config.label is None or (types := attack_types(table, config)) is None:
        return False
    cells = table.find(config.label, "--label").text()
    plain, attacked = (
        {_bare(cells.values[code]) for code in np.unique(cells.codes[side]).tolist() if code >= 0}
        for side in (types.codes < 0, types.codes >= 0)
    )
    # In the column of attacks itself, two words may both stand for bona fide.
    two_kinds = config.label != config.attack and len(plain - attacked) == 2
    return two_kinds or bool(plain & _IMPOSTOR)


def attack_or_not(types: Coded) -> Coded:
    return Coded([ATTACK, BONA_FIDE], (types.codes < 0).astype(np.intp))


def decisions(column: Column, types: Coded) -> Coded:
    """A detector's answers as `attack_or_not` codes them, for a table with no other label."""
    cells = column.text()
    keys = [spelling_key(value) for value in cells.values]
    known = {ATTACK, "spoof", "fake", *map(spelling_key, types.values)}
    codes = []
    for value, key in zip(cells.values, keys, strict=True):
        if value.casefold() in NO_VALUE - {"none", "-"}:
            codes.append(-1)
        elif key in ("0", "1", "no", "yes") or not (key in known or means_no_attack(value)):
            raise AuditError(
                f"The prediction {column.name!r} holds {value!r:.40}, which could mean an attack "
                "or a bona fide row. Give --label, a column with the truth in the same words."
            )
        else:
            codes.append(int(key not in known))
    return Coded([ATTACK, BONA_FIDE], recode(cells.codes, codes))


def with_attacks_labelled(truth: Coded, types: Coded) -> Coded:
    """An attack whose label is empty takes the class that the other attacks have."""
    known = truth.codes[(types.codes >= 0) & (truth.codes >= 0)]
    if not len(known):
        return Coded(
            [*truth.values, ATTACK], np.where(truth.codes < 0, len(truth.values), truth.codes)
        )
    return Coded(truth.values, np.where(truth.codes < 0, np.bincount(known).argmax(), truth.codes))


def bona_fide_code(truth: Coded, types: Coded) -> int:
    """The class of the label that most surely goes with no attack."""
    rows = np.bincount(truth.codes, minlength=len(truth.values))
    plain = np.bincount(truth.codes[types.codes < 0], minlength=len(rows))
    return int(np.argmax(plain / (rows + 1)))


def attacks_by_label(
    types: Coded, is_attack: Bools, accepted_class: int, table: InputTable, config: AuditConfig
) -> tuple[Attacks, list[Note]]:
    """The label says which rows are attacks, and `types` what each one is."""
    names = [*types.values, UNNAMED]
    codes = np.where(is_attack, np.where(types.codes < 0, len(names) - 1, types.codes), -1)
    used = present(Coded(names, codes))
    kept = tuple(name for name, is_used in zip(names, used, strict=True) if is_used)
    attacks = Attacks(kept, recode(codes, np.cumsum(used) - 1), accepted_class)
    return attacks, list(_disagreements(types.codes >= 0, is_attack, table, config))


def _disagreements(
    typed: Bools, is_attack: Bools, table: InputTable, config: AuditConfig
) -> Iterator[Note]:
    if len(rows := table.row_numbers[typed & ~is_attack]):
        text = (
            f"In {counted(len(rows), 'row')} '{config.attack}' names an attack, but the label "
            f"'{config.label}' says bona fide. The label was followed."
        )
        serious = len(rows) > 0.01 * len(typed)
        yield rows_note("attack_against_label", text, rows, config.attack, serious=serious)
    if len(rows := table.row_numbers[is_attack & ~typed]):
        text = (
            f"In {counted(len(rows), 'row')} the label '{config.label}' says attack, but "
            f"'{config.attack}' names none, so their type is {UNNAMED}. If they are a matcher's "
            "impostor trials, give --task verify."
        )
        yield rows_note("unnamed_attacks", text, rows, config.attack, serious=True)


def with_attacked_people(
    subjects: Sequence[Coded], table: InputTable, config: AuditConfig
) -> tuple[Sequence[Coded], list[Note]]:
    """An attack belongs to the person attacked, and is kept even where it names nobody."""
    if not subjects or (types := attack_types(table, config)) is None:
        return subjects, []
    is_attack, ids = types.codes >= 0, list(subjects[0].values)
    bona_fide = np.concatenate([side.codes[~is_attack] for side in subjects])
    bona_fide = bona_fide[bona_fide >= 0]
    # A trial's other side may hold the name of the attack, or nothing.
    sides = [side.codes[is_attack] for side in subjects]
    sides.sort(key=lambda codes: -np.count_nonzero(np.isin(codes, bona_fide)))
    attacked = np.where(sides[0] >= 0, sides[0], sides[-1]).astype(np.int32)  # room for new ids
    rows, notes = table.row_numbers[is_attack][attacked < 0], []
    if len(rows):
        attacked[attacked < 0] = len(ids) + np.arange(len(rows))
        ids += [f"(attack in row {row})" for row in rows.tolist()]
        text = (
            f"No person is named in {counted(len(rows), 'attack')}, so each counts as a person of "
            "its own. If some share a source or a target, their intervals are too narrow."
        )
        notes.append(rows_note("attacks_without_people", text, rows, config.subject))
    filled = [Coded(ids, side.codes.astype(np.int32)) for side in subjects]
    for side in filled:
        side.codes[is_attack] = attacked
    return without_absent(filled), notes
