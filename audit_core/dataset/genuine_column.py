"""The column that says whether a trial is genuine."""

from collections.abc import Sequence

from audit_core.arrays import Bools
from audit_core.dataset.coding import recode
from audit_core.dataset.column_names import mentions
from audit_core.dataset.role_clues import PREDICTION_WORDS, names_demographic
from audit_core.io.formats.layout import (
    BONA_FIDE_WORDS,
    GENUINE_WORDS,
    IMPOSTOR_WORDS,
    YES_WORDS,
    few_words,
    is_key,
    plain_word,
)
from audit_core.io.table import Column

# Words that only a matcher's trials use; any label may say `true` or `positive`.
MATCHING_WORDS = (GENUINE_WORDS | IMPOSTOR_WORDS | {"issame"}) - {
    *("true", "false", "positive", "negative", "target", "client", "gen", "imp", "diff")
}
_KEY_NAMES = MATCHING_WORDS | {"key", "label", "lab", "truth", "gt", "target", "class", "y"}
_NOT_KEYS = ("fold", "split", "train", "test", "correct", "error", "pred", "predicted")
_OPPOSITE_NAMES = MATCHING_WORDS & IMPOSTOR_WORDS


def key_column(columns: Sequence[Column]) -> Column | None:
    """Of those whose values could be a key, the one whose name or words say so, or the only one."""
    keys = [column for column in columns if is_key(column) and not names_demographic(column.name)]
    truths = [column for column in keys if not mentions(column.name, PREDICTION_WORDS)]
    named = [c for c in truths if mentions(c.name, _KEY_NAMES) or few_words(c) & MATCHING_WORDS]
    others = [c for c in keys if len(few_words(c)) > 1 and not mentions(c.name, _NOT_KEYS)]
    named.sort(key=lambda column: len(few_words(column)) < 2)
    return named[0] if named else others[0] if len(others) == 1 else None


def genuine_rows(key: Column) -> Bools:
    coded = key.text()
    said = [plain_word(value) for value in coded.values]
    # `is_impostor` is 1 for an impostor.
    opposite = mentions(key.name, _OPPOSITE_NAMES) and not MATCHING_WORDS.intersection(said)
    genuine = [(word in YES_WORDS | BONA_FIDE_WORDS) != opposite for word in said]
    return recode(coded.codes, genuine, 0) == 1
