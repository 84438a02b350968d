"""A table whose columns have roles: the input of every task."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from audit_core.arrays import Bools, Floats, Ints, Numbers
from audit_core.batches import counted, counted_pairs
from audit_core.config import ResolvedConfig
from audit_core.dataset.attacks import Attacks
from audit_core.dataset.census import Census, take_census
from audit_core.dataset.grouping import Attribute, Grouping
from audit_core.dataset.joining.listed_pairs import PairList
from audit_core.group import Group
from audit_core.io.row_numbers import RowNumbers
from audit_core.io.table import Column, FileRecord, Note


@dataclass(frozen=True)
class Intake:
    """Where every row went, and what was noticed on the way."""

    rows_read: int
    rows_used: int
    people: int
    excluded: Mapping[str, int]  # rows by reason
    files: tuple[FileRecord, ...]
    notes: tuple[Note, ...]
    unlisted_ids: tuple[str, ...] = ()  # subjects that the people table lacks
    unmatched: Mapping[str, Sequence[str]] = field(default_factory=dict)  # names, by what they lack

    def summary(self) -> dict[str, Any]:
        """The `input` object of the JSON result."""
        return {
            "rows_read": self.rows_read,
            "rows_used": self.rows_used,
            "people": self.people,
            "excluded": [{"reason": why, "rows": rows} for why, rows in self.excluded.items()],
            "files": [{k: v for k, v in asdict(file).items() if v} for file in self.files],
        }


@dataclass(frozen=True)
class PopulationMatch:
    """A population, and the groups of one column that stand for each of its parts."""

    title: str
    shares: Mapping[str, float]  # by the population's own names
    members: Mapping[str, tuple[str, ...]]  # empty for a part that is absent from the data
    unmatched: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class Dataset:
    """Every array has one entry for each used row; elsewhere a `row` is an index into them."""

    config: ResolvedConfig
    intake: Intake
    row_numbers: RowNumbers

    person: Ints  # codes from 0 to `intake.people` - 1
    ids: Sequence[str] | None  # each person's id as text; None when each row is a person
    attributes: tuple[Attribute, ...]
    grouping: Grouping
    cell: Ints

    # Class codes into `classes`, or numbers when `classes` is empty. With two classes the positive
    # one has the code 1; in a trial table 1 is a genuine pair, 0 an impostor and 2 an attack.
    label: Numbers | None = None
    classes: tuple[str, ...] = ()
    attacks: Attacks | None = None

    features: Floats | None = None  # rows × features, NaN where missing
    feature_names: tuple[str, ...] = ()
    feature_columns: tuple[str, ...] = ()  # their sources: a column of lists gives many features
    # Where a model gave no answer, a class code is -1 and a number is NaN.
    predictions: Mapping[str, Numbers] = field(default_factory=dict)  # coded as `label` is
    scores: Mapping[str, Floats] = field(default_factory=dict)  # as given
    measurements: Mapping[str, Floats] = field(default_factory=dict)  # such as qualities
    missing_boxes: Mapping[str, Bools] = field(default_factory=dict)  # by quality, which is 0 there

    other_person: Ints | None = None  # the second side of a trial, in the same codes
    other_cell: Ints | None = None
    session: Ints | None = None
    pairs: PairList | None = None  # the only pairs of rows to compare
    embedding_sets: Mapping[str, Floats] = field(default_factory=dict)  # by model, where several

    populations: Mapping[str, Mapping[str, float]] = field(default_factory=dict)  # column: shares
    population_matches: Mapping[str, PopulationMatch] = field(default_factory=dict)
    spare_columns: tuple[Column, ...] = ()  # those without a role, cut to the used rows

    @property
    def rows(self) -> int:
        return len(self.person)

    @property
    def people(self) -> int:
        return self.intake.people

    @property
    def only_trials(self) -> bool:
        """Whether scored trials name nobody, so that each count of people is one of trials."""
        return self.ids is None and self.config.lists_trials

    @property
    def unit(self) -> str:
        """What the counts of people are counts of."""
        return "trials" if self.only_trials else "people"

    @cached_property
    def subject_ids(self) -> Numbers | None:
        """`ids` as an array. Few audits show one, and a million strings take time to make."""
        return None if self.ids is None else np.array(self.ids, dtype=object)

    @cached_property
    def rows_per_person(self) -> Ints:
        return counted(self.person.__getitem__, self.rows, self.people)

    @cached_property
    def incomplete_features(self) -> Bools:
        """Which of them have an empty cell."""
        assert self.features is not None
        return np.asarray(np.isnan(self.features.max(axis=0)))

    @property
    def sides(self) -> list[tuple[Ints, Ints]]:
        """Each row's person and cell, and for a trial those of its other side."""
        sides = [(self.person, self.cell)]
        if self.other_person is not None and self.other_cell is not None:
            sides.append((self.other_person, self.other_cell))
        return sides

    @cached_property
    def census(self) -> Census:
        return take_census(self.sides, self.grouping.cells)

    @cached_property
    def rows_by_cells(self) -> tuple[Ints, Ints, Ints]:
        """Each cell with a cell of the other side, or with itself, and their number of rows."""
        other = self.cell if self.other_cell is None else self.other_cell
        return counted_pairs(self.cell, self.grouping.cells, other)

    def rows_in(self, group: Group) -> Bools:
        return self.grouping.cells_in(group)[self.cell]
