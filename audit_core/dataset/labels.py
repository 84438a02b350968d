"""The truth and the given predictions, in one coding."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from audit_core.arrays import Bools, Ints, Numbers
from audit_core.batches import counted
from audit_core.config import ResolvedConfig, Trait
from audit_core.dataset.attacks import (
    ATTACK,
    BONA_FIDE,
    Attacks,
    attack_or_not,
    attack_types,
    attacks_by_label,
    bona_fide_code,
    decisions,
    require_both_kinds,
    with_attacks_labelled,
)
from audit_core.dataset.coding import (
    categories,
    find_value,
    is_continuous,
    merged_names,
    natural_key,
    present,
    recode,
    recode_narrowly,
    renamed,
    require_value,
)
from audit_core.dataset.column_groups import attribute_of
from audit_core.dataset.notes import quoted, spelling_notes
from audit_core.dataset.role_checks import is_quantity
from audit_core.dataset.spelling import label_key, spelling_key, unify
from audit_core.errors import AuditError
from audit_core.io.cells import NO_VALUE
from audit_core.io.limits import MAX_CLASSES
from audit_core.io.table import Coded, Column, InputTable, Note

TRIAL_CLASSES = ("impostor", "genuine")
# Each positive word with its usual opposite. `true` has the spelling key of 1.
_OPPOSITES = {
    "1": "0",
    "yes": "no",
    "y": "n",
    "t": "f",
    "positive": "negative",
    "pos": "neg",
    "genuine": "impostor",
    "match": "non-match",
    "mated": "non-mated",
    "same": "different",
    "target": "nontarget",
    "accept": "reject",
    "accepted": "rejected",
    "granted": "denied",
    "pass": "fail",
    "present": "absent",
}


@dataclass(frozen=True, eq=False)
class Labels:
    label: Numbers | None = None
    classes: tuple[str, ...] = ()
    predictions: Mapping[str, Numbers] = field(default_factory=dict)
    positive: str | None = None  # as the table spells it
    notes: Sequence[Note] = ()
    attacks: Attacks | None = None


def labels_of(table: InputTable, config: ResolvedConfig, same_ids: Bools | None) -> Labels:
    """`same_ids` says of each trial whether its two ids are equal."""
    label = None if config.label is None else table.find(config.label, "--label")
    if types := attack_types(table, config):
        require_both_kinds(types, config.attack)
        if config.lists_trials:
            return _attacked_trial_labels(label, same_ids, types, config)
        assert label is not None
        return _detector_labels(table, label, types, config)
    if config.lists_trials:
        return _trial_labels(label, same_ids, config)
    if label is None or config.does(Trait.MATCHES):
        return Labels()
    if not config.does(Trait.JUDGES):
        edges = config.bins.get(label.name, None if is_quantity(label) else [])
        if edges == []:
            _check_class_count(label, label.text(), is_label=True)
        classes = attribute_of(label, edges, config.merge.get(label.name))
        return Labels(classes.codes, classes.values)
    predictions = [table.find(name, "--prediction") for name in config.predictions]
    numeric = label_is_numeric(label, predictions, config)
    labels = (_numeric_labels if numeric else _class_labels)(label, predictions, config)
    undeclared = config.label_type is None and config.legal_limit is None
    if predictions and undeclared and _could_be_either(label):
        how, other = ("a number", "classes") if numeric else ("classes", "number")
        text = f"The label '{label.name}' is judged as {how}; otherwise give --label-type {other}."
        return replace(labels, notes=[*labels.notes, Note("label_type", text, label.name)])
    return labels


def label_is_numeric(label: Column, predictions: Sequence[Column], config: ResolvedConfig) -> bool:
    """Whether errors are distances from the label, rather than wrong classes."""
    given = config.does(Trait.TAKES_PREDICTIONS)
    if config.legal_limit is not None:
        _require_ages(label, predictions, config)
        return True
    if config.does(Trait.FITS_NUMBERS) or (given and config.label_type == "number"):
        for column in (label, *predictions):
            if column.kind != "number":
                way_out = "--label-type classes" if given else "--task classify"
                raise AuditError(
                    f"A regression needs numbers, and {column.name!r} holds text. Give {way_out}."
                )
        return True
    if not given or config.label_type == "classes" or _names_classes(label, config):
        return False
    if any(column.kind != "number" for column in (label, *predictions)):
        return False
    if config.scores:
        return is_quantity(label)
    if is_continuous(label):
        return True
    if any(map(is_continuous, predictions)):
        return bool(present(categories(label)).sum() > 2)
    return is_quantity(label) and not all(_are_class_codes(label, p) for p in predictions)


def _require_ages(label: Column, predictions: Sequence[Column], config: ResolvedConfig) -> None:
    if config.label_type == "classes" or config.attack is not None:
        rival = "--label-type classes" if config.attack is None else "--attack"
        raise AuditError(f"Give --legal-limit or {rival}, not both.")
    for column in (label, *predictions):
        if column.kind != "number":
            raise AuditError(
                f"--legal-limit needs ages as numbers, and {column.name!r} holds text. Choose "
                "another column, or leave --legal-limit out."
            )


def usual_positive(label: Column) -> tuple[str, str, Bools]:
    """Of two classes: the positive one unless another is named, the other, and the first's rows."""
    values, (codes,), _ = unify([categories(label)], label=True)
    rows = np.bincount(codes[codes >= 0], minlength=len(values))
    order = sorted(np.flatnonzero(rows).tolist(), key=lambda code: natural_key(values[code]))
    classes = [values[code] for code in order]
    positive = _positive(classes, rows[order], label.name, None)
    other = next((name for name in classes if name != positive), positive)
    return positive, other, recode(codes, [value == positive for value in values], 0) == 1


def _could_be_either(label: Column) -> bool:
    return is_quantity(label) and not is_continuous(label)


def _names_classes(label: Column, config: ResolvedConfig) -> bool:
    # Where the label is also a group column, a merge may be of its bands.
    if config.attack is not None:
        return True
    return config.positive is not None or label.name in config.merge.keys() - config.groups


def _numeric_labels(label: Column, predictions: Sequence[Column], config: ResolvedConfig) -> Labels:
    values = label.numbers()
    if _names_classes(label, config):
        raise AuditError(
            f"--positive and --merge need classes, and this audit takes {label.name!r} as a "
            "number. Leave them out, or give --task classify or --label-type classes."
        )
    if config.does(Trait.FITS_NUMBERS) and values.min() == values.max():
        raise AuditError(f"The label {label.name!r} has one value only. Choose another --label.")
    return Labels(values, (), {column.name: column.numbers() for column in predictions})


def _class_labels(label: Column, predictions: Sequence[Column], config: ResolvedConfig) -> Labels:
    sides, notes = _shared_coding([label, *predictions], config)
    return _ordered_classes(label, predictions, sides, notes, config)


def _ordered_classes(
    label: Column,
    predictions: Sequence[Column],
    sides: Sequence[Coded],
    notes: list[Note],
    config: ResolvedConfig,
) -> Labels:
    """Classes in natural order, except that of two classes the positive one comes second."""
    truth, *guesses = sides
    values, labelled = truth.values, present(truth)
    guesses = [_without_blank_words(guess, labelled) for guess in guesses]
    for column, guess in zip(predictions, guesses, strict=True):
        notes += _check_prediction(column, guess, label, labelled)
    used = np.logical_or.reduce([labelled, *map(present, guesses)])
    order = sorted(np.flatnonzero(used).tolist(), key=lambda code: natural_key(values[code]))
    classes = [values[code] for code in order]
    if len(classes) == 1 and config.does(Trait.TRAINS):
        raise AuditError(
            f"The label {label.name!r} has one class only, {classes[0]!r}, so there is nothing to "
            "learn. Choose another --label, or give --task dataset."
        )

    new_code = np.zeros(len(values), dtype=np.intp)
    positive = None
    if len(classes) > 2 and config.positive is None:
        if config.scores:
            raise AuditError(
                f"--score needs two classes, and the label {label.name!r} has {len(classes)}. "
                "Name the class that the score stands for with --positive, or give --prediction."
            )
        new_code[order] = np.arange(len(order))
    else:
        rows = counted(truth.codes.__getitem__, len(truth.codes), len(values))[order]
        positive = _positive(classes, rows, label.name, config.positive)
        others = [name for name in classes if name != positive]
        if len(others) > 1:
            text = f"The label '{label.name}' is judged as '{positive}' against all other classes."
            notes.append(Note("one_against_rest", text, label.name))
        negative = others[0] if len(others) == 1 else f"not {positive}"
        classes = [negative, positive]
        new_code[:] = [value == positive for value in values]
    coded = {
        column.name: recode_narrowly(guess.codes, new_code)
        for column, guess in zip(predictions, guesses, strict=True)
    }
    # Only a table of predictions is long enough to be worth narrow codes.
    codes = (
        new_code[truth.codes]
        if config.does(Trait.TRAINS)
        else recode_narrowly(truth.codes, new_code)
    )
    return Labels(codes, tuple(classes), coded, positive, notes)


def _detector_labels(
    table: InputTable, label: Column, types: Coded, config: ResolvedConfig
) -> Labels:
    """Bona fide is the positive class, unless the label says otherwise, as `is_attack = 1` does."""
    predictions = [table.find(name, "--prediction") for name in config.predictions]
    notes: list[Note] = []
    if label.name == config.attack:
        sides = [attack_or_not(types), *(decisions(column, types) for column in predictions)]
        bona_fide = BONA_FIDE
    else:
        sides, notes = _shared_coding([label, *predictions], config)
        sides[0] = with_attacks_labelled(sides[0], types)
        sides[1:] = [Coded(sides[0].values, side.codes) for side in sides[1:]]
        bona_fide = sides[0].values[bona_fide_code(sides[0], types)]
    names = sides[0].values
    self_evident = len(names) == 2 and any(spelling_key(name) in _OPPOSITES for name in names)
    if config.positive is None and not self_evident:
        config = config.replace(positive=bona_fide)
    labels = _ordered_classes(label, predictions, sides, notes, config)
    if bona_fide not in labels.classes or present(sides[0]).sum() < 2:
        raise AuditError(
            f"With --attack, the label {label.name!r} must tell bona fide rows from attacks, and "
            f"it holds {quoted(names)}. Check --label and --positive, or leave them out."
        )
    accepted = labels.classes.index(bona_fide)
    attacks, doubts = attacks_by_label(
        types, np.asarray(labels.label) != accepted, accepted, table, config
    )
    return replace(labels, notes=[*labels.notes, *doubts], attacks=attacks)


def _attacked_trial_labels(
    label: Column | None, same_ids: Bools | None, types: Coded, config: ResolvedConfig
) -> Labels:
    """An attack is neither genuine nor an impostor, whatever its label and its ids."""
    plain = np.flatnonzero(types.codes < 0)
    label = None if label is None else label.take(plain)
    labels = _trial_labels(label, None if same_ids is None else same_ids[plain], config)
    codes = np.full(len(types.codes), len(TRIAL_CLASSES))
    codes[plain] = labels.label
    attacks = Attacks(tuple(types.values), types.codes)
    return replace(labels, label=codes, classes=(*TRIAL_CLASSES, ATTACK), attacks=attacks)


def _without_blank_words(guess: Coded, labelled: Bools) -> Coded:
    """A prediction of `NA` or `null` is no answer, unless the label has such a class."""
    blank = np.array([value.casefold() in NO_VALUE for value in guess.values]) & ~labelled
    if not blank.any():
        return guess
    return Coded(guess.values, recode(guess.codes, np.where(blank, -1, np.arange(len(blank)))))


def _trial_labels(label: Column | None, same_ids: Bools | None, config: ResolvedConfig) -> Labels:
    """1 for a genuine trial: equal ids, unless a label says otherwise."""
    if label is None:
        assert same_ids is not None
        return Labels(same_ids.view(np.int8), TRIAL_CLASSES)
    (truth,), notes = _shared_coding([label], config)
    rows = np.bincount(truth.codes, minlength=len(truth.values))
    classes = [value for value, count in zip(truth.values, rows, strict=True) if count]
    if len(classes) > 2 and config.positive is None:
        raise AuditError(
            f"The label {label.name!r} should say whether a trial is genuine, but it has "
            f"{len(classes)} values: {quoted(classes)}. Name the genuine one with --positive."
        )
    wanted = config.positive
    if wanted is None and same_ids is not None and 0 < same_ids.sum() < len(same_ids):
        # The ids settle it even where 0 stands for "same person".
        same, other = (
            int(np.bincount(truth.codes[side]).argmax()) for side in (same_ids, ~same_ids)
        )
        wanted = truth.values[same] if same != other else None
    positive = _positive(classes, rows[rows > 0], label.name, wanted)
    genuine = recode_narrowly(
        truth.codes, np.array([value == positive for value in truth.values], int)
    )
    return Labels(genuine, TRIAL_CLASSES, {}, positive, notes)


def _shared_coding(
    columns: Sequence[Column], config: ResolvedConfig
) -> tuple[list[Coded], list[Note]]:
    label = columns[0]
    sides = [categories(column) for column in columns]
    for column, side in zip(columns, sides, strict=True):
        _check_class_count(column, side, is_label=column is label)
    for index, column in enumerate(columns[1:], start=1):
        if merge := config.merge.get(column.name):
            sides[index] = _merged(sides[index : index + 1], merge, column.name)[0]
    if label.name in config.merge and not config.bins.get(label.name):
        sides = _merged(sides, config.merge[label.name], label.name)
    values, codes, merges = unify(sides, label=True)
    return [Coded(values, side) for side in codes], spelling_notes(label.name, merges)


def _merged(sides: Sequence[Coded], merge: Mapping[str, Sequence[str]], name: str) -> list[Coded]:
    values, codes, _ = unify(sides, label=True)
    names = merged_names(values, merge, name)
    return [renamed(Coded(values, side), names) for side in codes]


def _check_class_count(column: Column, coded: Coded, *, is_label: bool) -> None:
    if not is_label and is_continuous(column) and len(coded.values) > 2:
        known = column.numbers()
        if known.min() >= 0 and known.max() <= 1:
            raise AuditError(
                f"The prediction {column.name!r} holds probabilities, not classes. Give it as "
                f"--score {column.name!r}."
            )
    if len(coded.values) > MAX_CLASSES and (count := present(coded).sum()) > MAX_CLASSES:
        way_out = (
            "give --task regress" if column.kind == "number" else "if they are people, --subject"
        )
        raise AuditError(
            f"Column {column.name!r} has {count:,} classes, and the limit is {MAX_CLASSES:,}. "
            f"Choose another {'--label' if is_label else '--prediction'}, or {way_out}."
        )


def _check_prediction(column: Column, guess: Coded, label: Column, labelled: Bools) -> list[Note]:
    guessed = present(guess)
    strangers = [guess.values[code] for code in np.flatnonzero(guessed & ~labelled).tolist()]
    if not strangers:
        return []
    # Every positive missed, or a test set of one class, still makes two classes in all.
    if np.count_nonzero(guessed | labelled) <= 2:
        return []
    if not np.any(guessed & labelled) or is_continuous(column):
        classes = [guess.values[code] for code in np.flatnonzero(labelled).tolist()]
        raise AuditError(
            f"The prediction {column.name!r} holds {quoted(strangers, 3)}, but the label "
            f"{label.name!r} holds {quoted(classes, 3)}. Map one to the other with "
            f"--merge '{column.name}:{classes[0]}={strangers[0]}', or give it as --score."
        )
    text = (
        f"'{column.name}' predicts {quoted(strangers)}, which the label '{label.name}' never is. "
        "Those predictions count as errors; if they only spell a class differently, join them "
        "with --merge."
    )
    return [Note("unknown_predicted_class", text, column.name, serious=True)]


def _positive(classes: list[str], rows: Ints, column: str, wanted: str | None) -> str:
    if wanted is not None:
        for name in classes:
            if label_key(name) == label_key(wanted):
                return name
        if len(classes) == 1 and find_value(classes, wanted) is None:
            return wanted
        return classes[require_value(classes, wanted, column, "--positive")]
    keys = [spelling_key(name) for name in classes]
    for word in _OPPOSITES:
        if word in keys:
            return classes[keys.index(word)]
    if len(classes) == 1:
        return next((word for word, other in _OPPOSITES.items() if other == keys[0]), classes[0])
    # The rarer class; of two equally rare, the later in natural order.
    return classes[1] if rows[1] <= rows[0] else classes[0]


def _are_class_codes(label: Column, prediction: Column) -> bool:
    """A wrong guess of an age lands near the truth; a wrong guess of class 57 lands anywhere."""
    truth, guess = label.numbers(), prediction.numbers()
    known = ~np.isnan(truth + guess)
    truth, guess = truth[known], guess[known]
    wrong = truth != guess
    if np.count_nonzero(wrong) < 20 or wrong.mean() > 0.7:
        return False
    by_chance = np.abs(truth - np.random.default_rng(0).permutation(guess)).mean()
    return bool(np.abs(truth - guess)[wrong].mean() > 0.75 * by_chance)
