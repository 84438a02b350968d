"""Which of several files is the table, which the trials, and which the embeddings."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from audit_core.dataset.joining.listed_pairs import PairList, pair_columns, with_pairs
from audit_core.dataset.joining.names import name_columns, shared_share
from audit_core.dataset.joining.people_files import column_of_ids
from audit_core.dataset.joining.scores_to_key import with_key
from audit_core.dataset.subjects import repeating_ids
from audit_core.errors import AuditError
from audit_core.io.formats.score_lists import key_in_name
from audit_core.io.table import InputTable, Upload
from audit_core.tasks.suggesting.draft import Draft
from audit_core.tasks.suggesting.file_kinds import ReadFile, are_rivals, families, share_trials

type Reader = Callable[[Sequence[Upload]], InputTable]


@dataclass(frozen=True, eq=False)
class Sorted:
    main: Sequence[ReadFile]
    table: InputTable  # those files, stacked
    joined: InputTable  # with what the trial list adds
    pairs: PairList | None = None


@dataclass(frozen=True, eq=False)
class Sorter:
    """Tries each way in which files belong together, and names the side files in the draft."""

    draft: Draft
    files: Sequence[ReadFile]
    arrays: Mapping[str, int]  # the rows of each .npy file
    read: Reader
    _stacks: dict[tuple[ReadFile, ...], InputTable] = field(default_factory=dict)

    def sorted(self) -> Sorted:
        if len(self.files) == 1 and not self.arrays:
            return self._alone(self.files)
        return self._two_lists() or self._keyed_scores() or self._listed_pairs() or self._tables()

    def _two_lists(self) -> Sorted | None:
        """Genuine scores in one file and impostors' in another."""
        systems: dict[str, dict[str, ReadFile]] = {}
        for file in self.files:
            key, rest = key_in_name(file.name)
            if key and file.kind == "scores":
                systems.setdefault(rest, {})[key] = file
        whole = [list(both.values()) for both in systems.values() if len(both) == 2]
        if len(whole) > 1:
            self.draft.ask(
                f"There are scores of {len(whole)} systems. Is the first the one to audit?"
            )
        return self._alone(whole[0]) if whole else None

    def _keyed_scores(self) -> Sorted | None:
        for scores in self._of_kind("scores"):
            table = self._stacked(scores)
            for key in self._lists_for(scores):
                try:
                    joined = with_key(table, self._stacked(key))
                except AuditError:
                    continue
                for file in key:
                    self.draft.give("trials", file.name, "lists the trials that were scored")
                return Sorted(scores, table, joined)
        return None

    def _lists_for(self, scores: Sequence[ReadFile]) -> list[Sequence[ReadFile]]:
        """Of lists with the same columns, those that these scores are about."""
        lists: list[Sequence[ReadFile]] = []
        for family in self._of_kind("list"):
            own = [key for key in family if any(are_rivals(key, file) for file in scores)]
            rows = sum(file.rows for file in scores)
            nearest = min(own or family, key=lambda key: abs(key.rows - rows))
            # One list may be a part of another, as a cleaned one is.
            apart = len(own) > 1 and sum(key.rows for key in own) <= 1.1 * rows
            lists.append(own if apart else [nearest])
        # Where each model's file holds the key, any of them will do as the list.
        rivals = len(scores) > 1 and len(scores[0].captures) == 2 and are_rivals(*scores[:2])
        return [*lists, scores[:1]] if rivals else lists

    def _listed_pairs(self) -> Sorted | None:
        for lists in self._of_kind("list"):
            others = [file for file in self.files if file not in lists]
            main, embeddings = self._captures(others) if others else ([], [])
            if not embeddings and not any(file.kind == "embeddings" for file in main):
                continue
            table = self._stacked(main)
            lists = _without_rivals(self.draft, [f for f in lists if _names_pairs(table, f.table)])
            if lists:
                for file in lists:
                    self.draft.give("trials", file.name, "lists pairs of these captures")
                self._give_embeddings(embeddings)
                return Sorted(main, table, *with_pairs(table, self._stacked(lists)))
        return None

    def _tables(self) -> Sorted:
        main, embeddings = self._captures(self.files)
        self._give_embeddings(embeddings)
        return self._alone(main if embeddings else _without_rivals(self.draft, main))

    def _captures(self, files: Sequence[ReadFile]) -> tuple[Sequence[ReadFile], list[str]]:
        """The table, and the files that hold its embeddings."""
        groups = families(files)
        for family in (*groups, *([file] for file in files)):
            rows = sum(file.rows for file in family)
            if fitting := [name for name, length in self.arrays.items() if length == rows]:
                return family, fitting
        sets = [file for file in files if file.kind == "embeddings" and file.captures]
        models = [file for file in sets if are_rivals(sets[0], file)]
        for file in files if len(models) == len(sets) > 0 else ():
            names = [column for column in name_columns(file.table) if column.kind == "text"]
            shared = any(shared_share(column, sets[0].captures[0]) > 0.8 for column in names)
            if file.kind != "embeddings" and shared and file.rows > 0.8 * sets[0].rows:
                return [file], [model.name for model in models]
        if len(models) > 1:
            return [max(models, key=lambda file: file.rows)], [model.name for model in models]
        # A people table may be the longest, and may hold heights, but it has no results.
        judged = [family for family in groups if family[0].has_results]
        return (groups if not judged or _describes(judged[0][0], groups[0][0]) else judged)[0], []

    def _give_embeddings(self, names: Sequence[str]) -> None:
        for name in names:
            why = (
                "has a row for each row" if name in self.arrays else "holds these captures' vectors"
            )
            self.draft.give("embeddings", name, why)

    def _of_kind(self, kind: str) -> list[list[ReadFile]]:
        return families([file for file in self.files if file.kind == kind])

    def _alone(self, main: Sequence[ReadFile]) -> Sorted:
        return Sorted(main, self._stacked(main), self._stacked(main))

    def _stacked(self, files: Sequence[ReadFile]) -> InputTable:
        if len(files) == 1:
            return files[0].table
        if tuple(files) not in self._stacks:
            self._stacks[tuple(files)] = self.read([file.upload for file in files])
        return self._stacks[tuple(files)]


def _describes(people: ReadFile, rows: ReadFile) -> bool:
    """Whether the first has one row for each id that repeats in the second."""
    for ids in repeating_ids(rows.table)[:1]:
        column = column_of_ids(people.table, ids.text().values)
        return column is not None and len(column.text().values) == people.rows
    return False


def _names_pairs(captures: InputTable, pairs: InputTable) -> bool:
    try:
        return bool(pair_columns(captures, pairs))
    except AuditError:
        return False


def _without_rivals(draft: Draft, files: Sequence[ReadFile]) -> list[ReadFile]:
    """Stacking two files about the same captures would count each twice."""
    kept: list[ReadFile] = []
    for file in files:
        rivals = (other for other in kept if are_rivals(other, file) or share_trials(other, file))
        if rival := next(rivals, None):
            draft.ask(
                f"{file.upload.name} and {rival.upload.name} are about the same captures. Is the "
                "second the one to audit?"
            )
        else:
            kept.append(file)
    return kept
