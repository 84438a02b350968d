"""What one of several files holds, and which of them belong together."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import pandas as pd

from audit_core.dataset.coding import is_continuous
from audit_core.dataset.column_names import mentions
from audit_core.dataset.genuine_column import key_column
from audit_core.dataset.joining.names import name_columns, shared_share
from audit_core.dataset.role_clues import PREDICTION_WORDS
from audit_core.io.formats.layout import is_key
from audit_core.io.table import Column, InputTable, Upload, name_key
from audit_core.tasks.suggesting.trial_roles import score_candidates, side_columns
from audit_core.tasks.suggesting.value_clues import holds_files, sample_rows

type Kind = Literal["embeddings", "scores", "list", "table"]

_EMBEDDING_WIDTH = 8
_MOST_LIST_COLUMNS = 16
_SAME_COLUMNS = 0.6
_SHARED_TRIALS = 0.01  # folds that were drawn at random share fewer


@dataclass(frozen=True, eq=False)
class ReadFile:
    name: str  # as the settings will give it
    upload: Upload
    table: InputTable

    @property
    def rows(self) -> int:
        return len(self.table.row_numbers)

    @cached_property
    def kind(self) -> Kind:
        """A `list` names trials and has no scores."""
        columns = self.table.columns
        if any(column.kind == "vector" for column in columns):
            return "embeddings"
        measured = sum(map(is_continuous, columns))
        if measured >= _EMBEDDING_WIDTH:
            return "embeddings"
        if score_candidates(self.table) or [column.kind for column in columns] == ["number"]:
            return "scores"
        if len(columns) > _MOST_LIST_COLUMNS:
            return "table"
        names = {column.name for column in columns}
        some = self.table.take(sample_rows(self.rows))
        keyed = key_column(some.columns) or ("key" in names and is_key(some.find("key", "")))
        sides = side_columns(some)
        paired = len(sides) > 1 and shared_share(sides[0], sides[1]) > 0.3
        files = sum(map(holds_files, sides)) > 1
        return "list" if keyed or paired or files or {"reference", "probe"} <= names else "table"

    @property
    def has_results(self) -> bool:
        predicted = any(mentions(column.name, PREDICTION_WORDS) for column in self.table.columns)
        return predicted or self.kind in ("embeddings", "scores")

    @cached_property
    def captures(self) -> list[Column]:
        """The columns that name its captures."""
        names = [column for column in name_columns(self.table) if column.kind == "text"]
        if self.kind == "embeddings":
            return [column for column in names if 2 * len(column.text().values) > self.rows][:1]
        return [c for c in names if c.name in ("reference", "probe") or holds_files(c)][:2]


def families(files: Sequence[ReadFile]) -> list[list[ReadFile]]:
    """Files with much the same columns, which could be stacked. The most rows come first."""
    found: list[list[ReadFile]] = []
    for file in files:
        if family := next((each for each in found if _are_alike(each[0], file)), None):
            family.append(file)
        else:
            found.append([file])
    return sorted(found, key=lambda family: -sum(file.rows for file in family))


def are_rivals(one: ReadFile, other: ReadFile) -> bool:
    """Whether both are about the same captures or trials, as two models' results are."""
    sides = list(zip(one.captures, other.captures, strict=False))
    if not sides or any(shared_share(a, b) < 0.8 for a, b in sides):
        return False
    # The parts of one long list share their names too, but not their pairs.
    return len(sides) == 1 or len(_some_trials(one) & _some_trials(other)) > 0


def share_trials(one: ReadFile, other: ReadFile) -> bool:
    """Whether two lists overlap, as LFW's for development and its `pairs.txt` do."""
    if len(one.captures) != 2 or len(other.captures) != 2:
        return False
    smaller, larger = sorted(map(_trials, (one, other)), key=len)
    return bool(smaller.isin(larger).mean() > _SHARED_TRIALS)


def _trials(file: ReadFile) -> pd.MultiIndex:
    sides = [column.text() for column in file.captures]
    codes: list[Any] = [side.codes for side in sides]  # pandas takes arrays; its stubs do not
    return pd.MultiIndex([list(side.values) for side in sides], codes)


def _some_trials(file: ReadFile) -> set[tuple[str, str]]:
    """Those of the reference whose name comes first."""
    first, second = (column.text() for column in file.captures)
    name = min(first.values)
    others = second.codes[first.codes == first.values.index(name)]
    return {(name, second.values[code]) for code in others.tolist()}


def _are_alike(one: ReadFile, other: ReadFile) -> bool:
    ours, theirs = ({name_key(c.name) for c in file.table.columns} for file in (one, other))
    if ours == theirs:
        return True
    unnamed = "none" in (one.table.layout.get("header"), other.table.layout.get("header"))
    if unnamed or one.kind != other.kind or one.has_results != other.has_results:
        return False
    return len(ours & theirs) >= _SAME_COLUMNS * len(ours | theirs)
