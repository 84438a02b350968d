"""Features that hand the model its answer."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from audit_core.arrays import Floats, Ints, Numbers
from audit_core.dataset.column_names import words
from audit_core.dataset.dataset import Dataset
from audit_core.dataset.notes import quoted
from audit_core.errors import AuditError
from audit_core.io.table import Note

_SCREEN_ROWS = 600
_CONFIRM_ROWS = 20_000
_MOST_SUSPECTS = 20
# The share of a no-skill guess's errors that may remain. A column with no more values than the
# label is a recoding of it even when a few rows differ; a measurement must be all but perfect.
_RECODING_ERRORS = 0.1
_MEASUREMENT_ERRORS = 0.02
_CORRELATION = 0.995
_FEWEST_ROWS_TO_CORRELATE = 20
_CLASS_PREFIXES = frozenset(
    {"p", "pr", "prob", "proba", "probability", "score", "logit", "vote", "votes", "class"}
    | {"is", "label", "pred", "conf", "confidence"}
)


@dataclass(frozen=True)
class GiveAways:
    named_after_classes: list[str]
    determining: list[str]

    @property
    def names(self) -> list[str]:
        return [*self.named_after_classes, *self.determining]

    def explanation(self, label: str) -> str:
        parts = []
        if self.named_after_classes:
            names = quoted(self.named_after_classes, 30)
            parts.append(f"the features {names} are named after classes of the label '{label}'")
        if self.determining:
            which = "the feature" if len(self.determining) == 1 else "each of the features"
            names = quoted(self.determining, 30)
            parts.append(f"{which} {names} alone all but determines the label '{label}'")
        text = ", and ".join(parts)
        return text[0].upper() + text[1:]


def check_give_aways(data: Dataset, columns: Collection[str]) -> list[Note]:
    """Stops for default features that are `columns` of the table; those asked for get a note."""
    found = find_give_aways(data)
    if not found.names:
        return []
    explanation = found.explanation(str(data.config.label))
    if not data.config.features and any(name in columns for name in found.names):
        raise AuditError(
            f"{explanation}, so the errors would look far too low. Leave such columns out with "
            "--ignore, or name the features you want with --feature."
        )
    text = (
        f"{explanation}. Unless such columns are known before the label is, every error rate "
        "here is far too low: leave them out of --feature."
    )
    return [Note("give_away_features", text, serious=True)]


def find_give_aways(data: Dataset) -> GiveAways:
    assert data.features is not None and data.label is not None
    features, label = data.features, data.label
    generator = np.random.default_rng(0)
    rows = generator.permutation(data.rows)[:_CONFIRM_ROWS]
    named: list[int] = []
    if data.classes:
        named = _named_after_classes(data, rows)
        determining = [
            index
            for index in _suspects(features, label, rows)
            if index not in named
            and _determines_class(features[rows, index], label[rows], data.person[rows])
        ]
    else:
        determining = _correlated(features, label, rows, data.person)
    names = data.feature_names
    return GiveAways([names[i] for i in sorted(named)], [names[i] for i in sorted(determining)])


def _named_after_classes(data: Dataset, rows: Ints) -> list[int]:
    """Such as votes or probabilities for each class, whose largest is mostly the true one."""
    assert data.features is not None and data.label is not None
    code_of = {name.casefold(): code for code, name in enumerate(data.classes)}
    families: dict[str, dict[int, int]] = defaultdict(dict)
    for index, name in enumerate(data.feature_names):
        text = name.casefold()
        for cut in (0, *(at + 1 for at, sign in enumerate(text) if sign in "_ .:-=")):
            prefix, tail = text[:cut], text[cut:]
            # `pixel_3` is not named after the digit 3.
            plausible = not tail.isdigit() or _CLASS_PREFIXES.intersection(words(prefix))
            if tail in code_of and plausible:
                families[prefix][index] = code_of[tail]
    found: list[int] = []
    for family in families.values():
        codes = np.array(list(family.values()))
        among = rows[np.isin(data.label[rows], codes)]
        if len(family) < max(2, len(code_of) / 2) or not len(among):
            continue
        truth = data.label[among]
        largest = np.nan_to_num(data.features[np.ix_(among, np.array([*family]))]).argmax(axis=1)
        by_chance = 1 - np.bincount(truth).max() / len(truth)
        # Features `x` and `y` beside classes `x` and `y` are a coincidence.
        short = all(len(data.feature_names[index]) == 1 for index in family)
        if not short or np.mean(codes[largest] != truth) < by_chance / 2:
            found += family
    return list(dict.fromkeys(found))


def _suspects(features: Floats, label: Numbers, rows: Ints) -> list[int]:
    """Sorted by a feature that gives the class away, the rows fall into runs of one class."""
    classes = int(np.count_nonzero(np.bincount(label[rows])))
    by_class = rows[np.argsort(label[rows], kind="stable")]
    sorted_label = label[by_class]
    rank = np.arange(len(by_class)) - np.searchsorted(sorted_label, sorted_label)
    sample = np.random.default_rng(0).permutation(by_class[rank < max(4, _SCREEN_ROWS // classes)])
    truth = label[sample]
    in_order = truth[np.argsort(np.ascontiguousarray(features[sample].T), axis=1)]
    changes = np.count_nonzero(in_order[:, 1:] != in_order[:, :-1], axis=1)
    by_chance = len(truth) * (1 - np.sum((np.bincount(truth) / len(truth)) ** 2))
    likeliest = np.argsort(changes, kind="stable")[:_MOST_SUSPECTS]
    return [int(index) for index in likeliest if changes[index] < classes + by_chance / 2]


def _determines_class(values: Floats, label: Numbers, person: Ints) -> bool:
    """Guess each half of the people from the other half, by the nearest value of this feature."""
    commonest = np.bincount(label).argmax()
    others = label != commonest
    # Evidence is counted in people: with few of them, some feature parts the classes by chance.
    evidence = len(np.unique(person[others] * (int(label.max()) + 1) + label[others]))
    low = np.fmin.reduce(values, initial=np.inf)
    if not evidence or not np.isfinite(low):
        return False
    values = np.where(np.isnan(values), low - 1 - abs(low), values)
    _, first_row, owner = np.unique(person, return_index=True, return_inverse=True)
    half = np.empty(len(first_row), dtype=bool)
    half[np.argsort(label[first_row], kind="stable")] = np.arange(len(half)) % 2 == 0
    if len(half) < 2:
        return False
    errors = sum(
        np.count_nonzero(_nearest_class(values[side], label[side], values[~side]) != label[~side])
        for side in (half[owner], ~half[owner])
    )
    recoding = len(np.unique(values)) <= len(np.unique(label)) + 1
    remaining = errors / np.count_nonzero(others) + 0.5 / evidence
    return bool(remaining <= (_RECODING_ERRORS if recoding else _MEASUREMENT_ERRORS))


def _nearest_class(known: Floats, label: Numbers, asked: Floats) -> Ints:
    distinct, position = np.unique(known, return_inverse=True)
    width = int(label.max()) + 1
    keys, counts = np.unique(position * width + label, return_counts=True)
    keys = keys[np.argsort(counts, kind="stable")]
    commonest = np.empty(len(distinct), dtype=np.intp)
    commonest[keys // width] = keys % width
    return commonest[np.searchsorted(distinct[:-1] / 2 + distinct[1:] / 2, asked)]


def _correlated(features: Floats, label: Numbers, rows: Ints, person: Ints) -> list[int]:
    """Features that are the label on another scale: nearly the same ranks, or a straight line."""
    rows = rows[:_SCREEN_ROWS]
    # A label that is fixed for a person gives one piece of evidence a person.
    evidence = len(np.unique(np.column_stack([person[rows], label[rows]]), axis=0))
    if evidence < _FEWEST_ROWS_TO_CORRELATE:
        return []
    values, truth = features[rows].astype(np.float64), label[rows]
    linear = _correlations(values, truth)
    found = []
    for index in np.argsort(-linear)[:_MOST_SUSPECTS]:
        known = ~np.isnan(values[:, index])
        ranked = _correlations(_ranks(values[known, index])[:, None], _ranks(truth[known]))[0]
        if known.mean() > 0.5 and max(linear[index], ranked) >= _CORRELATION:
            found.append(int(index))
    return found


def _correlations(values: Floats, truth: Floats) -> Floats:
    known = ~np.isnan(values)
    with np.errstate(all="ignore"):
        x, y = (
            np.where(known, side - np.where(known, side, 0).sum(axis=0) / known.sum(axis=0), 0)
            for side in (values, truth[:, None])
        )
        r = (x * y).sum(axis=0) / np.sqrt((x * x).sum(axis=0) * (y * y).sum(axis=0))
    return np.asarray(np.abs(np.nan_to_num(r, posinf=0, neginf=0)))


def _ranks(values: Floats) -> Floats:
    _, position, counts = np.unique(values, return_inverse=True, return_counts=True)
    return np.asarray((np.cumsum(counts) - counts / 2)[position])
