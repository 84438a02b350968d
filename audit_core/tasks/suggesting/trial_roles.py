"""A table of scored trials: its key, its two sides, its attacks, and its scores."""

from collections.abc import Mapping, Sequence
from itertools import combinations

import numpy as np

from audit_core.arrays import Bools
from audit_core.dataset.attacks import means_no_attack
from audit_core.dataset.coding import is_continuous, recode
from audit_core.dataset.column_names import SIDE_WORDS, mentions, names_id, names_index, words
from audit_core.dataset.genuine_column import MATCHING_WORDS, genuine_rows, key_column
from audit_core.dataset.role_clues import (
    PREDICTION_WORDS,
    QUALITY_WORDS,
    class_count,
    names_demographic,
    score_columns,
)
from audit_core.io.formats.layout import ATTACK_WORDS, few_words, is_key
from audit_core.io.table import Column, InputTable
from audit_core.results.wording import listed
from audit_core.tasks.suggesting.draft import Draft
from audit_core.tasks.suggesting.pair_ids import by_key, by_score, readings
from audit_core.tasks.suggesting.value_clues import holds_files, sample_rows, separation

_SIMILARITY_WORDS = frozenset({"similarity", "sim", "llr"})
_DISTANCE_WORDS = frozenset({"dist", "distance", "distances", "dissimilarity", "euclidean"})
_MATCH_WORDS = _SIMILARITY_WORDS | _DISTANCE_WORDS | {"score", "scores", "sc", "cosine", "cos"}
_ATTACK_NAMES = frozenset({"attack", "spoof", "spoofing", "pai"})
_FILLERS = frozenset({"type", "is", "id", "label", "kind", "presentation", "species", "name"})
_MOST_SIDES_TRIED = 6
_MOST_UNNAMED_SCORES = 12
_SEPARATES = 0.5


def give_trial_roles(draft: Draft, whole: InputTable, others: Mapping[str, InputTable]) -> None:
    """Gives nothing if this is no table of trials. `others` may say whose each capture is."""
    if not score_candidates(whole):
        return
    table = whole.take(sample_rows(len(whole.row_numbers)))
    scores = score_candidates(table)
    attack = attack_column(table)
    is_attack = np.zeros(len(table.row_numbers), dtype=bool) if attack is None else _attacks(attack)
    plain = table.take(np.flatnonzero(~is_attack))
    key = key_column(plain.columns)
    genuine = None if key is None or len(few_words(key)) < 2 else genuine_rows(key)
    sides = side_columns(plain)
    if not scores:
        return
    pairs = list(combinations(sides, 2))
    match = None if genuine is None else by_key(readings(pairs, others), genuine)
    if match is None and (key is None or genuine is None or not _is_surely_key(key)):
        first = plain.find(scores[0].name, "").numbers()
        match = by_score(readings(pairs, others), first)
        key = None if match else key
    if match:
        ids, why = match
        draft.give("subject", ids.first.name, why)
        draft.give("other_subject", ids.second.name, why)
        if ids.pattern:
            draft.give("subject_pattern", ids.pattern, ids.how)
        if key and genuine is not None:
            draft.give("label", key.name, "says whether a trial is genuine")
        _give_scores(draft, score_candidates(plain), ids.same)
    elif key and genuine is not None and (_is_for_matching(key) or _are_files(sides)):
        draft.give("task", "verify", "genuine and impostor trials")
        draft.give("label", key.name, "says whether a trial is genuine")
        genuine = _mend_reversed_key(draft, key, score_candidates(plain)[0], genuine)
        _give_scores(draft, score_candidates(plain), genuine)
    elif attack is not None and _are_a_detectors(scores, is_attack):
        _give_scores(draft, scores, ~is_attack)
        _give_detector_threshold(draft, table, is_attack)
    if attack is not None and draft.has("scores"):
        draft.give("attack", attack.name, "names the attacks, and none in other rows")


def score_candidates(table: InputTable) -> list[Column]:
    """Those named like a match score; where measurements are few, the others too."""
    numeric = [
        column
        for column in table.columns
        if column.kind == "number"
        and not mentions(column.name, QUALITY_WORDS)
        and not names_demographic(column.name)
    ]
    named = [column for column in numeric if mentions(column.name, _MATCH_WORDS)]
    if len(numeric) > len(named) + _MOST_UNNAMED_SCORES:
        return named
    return named + [column for column in numeric if column not in named and is_continuous(column)]


def side_columns(table: InputTable) -> list[Column]:
    """Those that may name one side of a pair: ids of people first, then of captures."""
    sides = [column for column in table.columns if _may_be_side(column)]
    sides.sort(key=lambda column: not names_id(column.name) or len(words(column.name)) < 2)
    return [column for column in table.columns if column in sides[:_MOST_SIDES_TRIED]]


def attack_column(table: InputTable) -> Column | None:
    """The types if there are any, or else a key that says `spoof`."""
    texts = [column for column in table.columns[:50] if not is_continuous(column)]
    named = [c for c in texts if set() < set(words(c.name)) - _FILLERS <= _ATTACK_NAMES]
    named.sort(key=lambda column: -len(column.text().values))
    keys = [c for c in texts if is_key(c) and few_words(c) & ATTACK_WORDS]
    keys.sort(key=lambda column: mentions(column.name, PREDICTION_WORDS))
    return next((c for c in (*named, *keys) if 0 < _attacks(c).mean() < 1), None)


def _attacks(column: Column) -> Bools:
    coded = column.text()
    return recode(coded.codes, [not means_no_attack(value) for value in coded.values], 0) == 1


def _may_be_side(column: Column) -> bool:
    named = mentions(column.name, SIDE_WORDS) or names_id(column.name)
    if (column.kind != "text" and not named) or names_index(column.name):
        return False
    if mentions(column.name, PREDICTION_WORDS | _MATCH_WORDS) or names_demographic(column.name):
        return False
    if not named and mentions(column.name, ("class", "label", "truth", "true", "actual", "gt")):
        return False
    enough = class_count(column) >= (2 if named else 8)
    return enough and bool(np.mean(column.text().codes < 0) < 0.05)


def _is_for_matching(key: Column) -> bool:
    return bool(few_words(key) & MATCHING_WORDS) or mentions(key.name, MATCHING_WORDS)


def _is_surely_key(key: Column) -> bool:
    """Otherwise it may be the system's decision, and the ids know better."""
    if mentions(key.name, PREDICTION_WORDS):
        return False
    return _is_for_matching(key) or mentions(key.name, ("key", "label", "lab", "truth", "gt"))


def _are_files(sides: Sequence[Column]) -> bool:
    """Or two columns that draw on the same names."""
    shared = (set(a.text().values) & set(b.text().values) for a, b in combinations(sides, 2))
    named = [side for side in sides if mentions(side.name, SIDE_WORDS)]
    return sum(map(holds_files, sides)) > 1 or len(named) > 1 or any(len(s) > 20 for s in shared)


def _mend_reversed_key(draft: Draft, key: Column, score: Column, genuine: Bools) -> Bools:
    """With no ids to tell, a score's name shows a key in which 0 marks a genuine pair."""
    apart = separation(score.numbers(), genuine)
    expected = mentions(score.name, _SIMILARITY_WORDS) - mentions(score.name, _DISTANCE_WORDS)
    reversed_ = key.kind == "number" and apart * expected < -_SEPARATES
    if reversed_:
        genuine = ~genuine
    positive = key.text().values[key.text().codes[np.argmax(genuine)]]
    if reversed_:
        draft.ask(f"{key.name!r} looks reversed. Does {positive} mark a genuine pair?")
    draft.give("positive", positive, "looks reversed" if reversed_ else "marks a genuine trial")
    return genuine


def _are_a_detectors(scores: Sequence[Column], is_attack: Bools) -> bool:
    """Otherwise they are features, on which to train one."""
    if score_columns(scores) or mentions(scores[0].name, _MATCH_WORDS):
        return True
    apart = (abs(separation(column.numbers(), is_attack)) for column in scores)
    return len(scores) <= 2 and min(apart) >= _SEPARATES


def _give_detector_threshold(draft: Draft, table: InputTable, is_attack: Bools) -> None:
    """A probability needs none."""
    config = draft.config
    values = table.find(config.scores[0], "--score").numbers()
    if np.nanmin(values) < 0 < np.nanmax(values):
        draft.give("threshold", 0.0, "the scores change sign there")
    elif np.nanmin(values) < 0 or np.nanmax(values) > 1:
        below = np.mean(is_attack != config.distance)
        threshold = float(np.nanquantile(values, below, method="higher"))
        draft.give("threshold", threshold, "accepts as many rows as are bona fide")


def _give_scores(draft: Draft, candidates: Sequence[Column], genuine: Bools) -> None:
    """Several are compared only if they point the same way."""
    apart = {column: separation(column.numbers(), genuine) for column in candidates}
    scores = [
        column
        for column, value in apart.items()
        if abs(value) >= (_SEPARATES / 5 if mentions(column.name, _MATCH_WORDS) else _SEPARATES)
    ]
    if not scores:
        draft.give("scores", candidates[0].name, "the likeliest column")
        draft.ask(f"{candidates[0].name!r} hardly tells the trials apart. Is it the score?")
        return
    lower = apart[scores[0]] < 0
    for column in scores:
        if (apart[column] < 0) == lower:
            why = f"tells the trials apart, with an AUC of {(1 + abs(apart[column])) / 2:.2f}"
            draft.give("scores", column.name, why)
    if lower:
        draft.give("distance", True, "genuine trials have the lower scores")
    if opposed := [repr(column.name) for column in scores if (apart[column] < 0) != lower]:
        draft.ask(
            f"Should {listed(opposed)} be audited too? It points the other way, so it needs an "
            "audit of its own."
        )
