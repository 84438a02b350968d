"""How the file was read: where every row went, and what each column is used for."""

import numpy as np
import pandas as pd

from audit_core import batches
from audit_core.analyses.balance.counts import group_counts
from audit_core.analyses.missing_values import missing_evidence
from audit_core.arrays import Ints
from audit_core.config import option_name
from audit_core.dataset.coding import first_places
from audit_core.dataset.dataset import Dataset
from audit_core.dataset.role_checks import columns_with_roles
from audit_core.io.table import Note
from audit_core.progress import Progress
from audit_core.results.blocks import Axis, Block, Chart, Stat, Stats, Table
from audit_core.results.section import Evidence, Finding, Severity
from audit_core.results.wording import counted, formatted, listed, people, percent
from audit_core.study import Study

# These make every error rate wrong.
_UNTRUSTWORTHY = ("give_away_features",)
_MOST_NAMES = 40
_MOST_IDS = 200
_MOST_BARS = 12
_ROWS_PER_PERSON = Chart(
    kind="bars",
    title="Rows for each person",
    table="intake_rows_per_person",
    x=Axis(column="people", title="People", format="count"),
    y=Axis(column="rows", title="Rows"),
)


def run(study: Study, progress: Progress, aim: str) -> Evidence:
    data, intake = study.dataset, study.dataset.intake
    counts = group_counts(study)
    missing = missing_evidence(data, counts[: 1 + len(data.attributes)])
    fates = {"used": intake.rows_used} | {f"excluded: {k}": v for k, v in intake.excluded.items()}
    tables = {
        "intake": pd.DataFrame(list(fates.items()), columns=["outcome", "rows"]),
        "intake_roles": _roles(data),
        **missing.tables,
    }
    people_with = np.bincount(_rows_of_people(data))  # each number of rows
    blocks: list[Block] = [
        _stats(data, people_with),
        Table(title="What each column is used for", table="intake_roles", folded=False),
    ]
    if intake.excluded:
        blocks.append(Table(title="Where the rows went", table="intake", folded=False))
    if data.ids is not None:
        tables["intake_rows_per_person"] = _rows_per_person(people_with)
        blocks += [_ROWS_PER_PERSON] * (len(tables["intake_rows_per_person"]) > 1)
    blocks += missing.blocks
    private = {}
    if intake.unlisted_ids:
        tables["intake_unlisted"], private["intake_unlisted"] = _unlisted(data), ["subject"]
        blocks.append(Table(title="Subjects not in the people table", table="intake_unlisted"))
    if intake.unmatched:
        lines = [(what, name) for what, names in intake.unmatched.items() for name in names]
        tables["intake_unmatched"] = pd.DataFrame(lines, columns=["what", "name"])
        private["intake_unmatched"] = ["name"]
        blocks.append(
            Table(title="What one file lists and another lacks", table="intake_unmatched")
        )
    findings = [*map(_finding, intake.notes), *_heavy_people(data), *missing.findings]
    return Evidence(_answer(data, aim), findings, blocks, tables, private)


def _answer(data: Dataset, aim: str) -> str:
    intake, task = data.intake, data.config.task
    used = f"Used {intake.rows_used:,} of {counted(intake.rows_read, 'row')}"
    whose = "each taken as one person" if data.ids is None else f"from {people(data.people)}"
    if data.only_trials:
        whose = "each a trial with no ids"
    return f"{used}, {whose}. The task is {task}: {aim}."


def _stats(data: Dataset, people_with: Ints) -> Stats:
    intake, counts = data.intake, np.flatnonzero(people_with)
    middle = [(data.people - 1) // 2, data.people // 2]
    median = people_with.cumsum().searchsorted(middle, side="right").mean()
    spread = f"The median; from {counts[0]:,} to {counts[-1]:,}." if len(counts) > 1 else ""
    rows_each = Stat(label="Rows a person", value=formatted(median, "count"), help=spread)
    reasons = listed([f"{reason} ({rows:,})" for reason, rows in intake.excluded.items()], 10)
    return Stats(
        items=(
            Stat(label="Rows read", value=f"{intake.rows_read:,}"),
            Stat(label="Rows used", value=f"{intake.rows_used:,}"),
            Stat(label="Excluded", value=f"{intake.rows_read - intake.rows_used:,}", help=reasons),
            Stat(
                label=data.unit.title(),
                value=f"{intake.people:,}",
                help="Intervals and verdicts rest on people: one person's rows are not "
                "independent evidence." * (not data.only_trials),
            ),
            *[rows_each] * (not data.only_trials),
        )
    )


def _roles(data: Dataset) -> pd.DataFrame:
    named: dict[str, list[str]] = {}
    for column, field in columns_with_roles(data.config):
        named.setdefault(option_name(field)[2:].replace("-", " "), []).append(column)
    roles = {"task": data.config.task} | {r: listed(n, _MOST_NAMES) for r, n in named.items()}
    if len(data.classes) > 2:
        roles["classes"] = f"{len(data.classes):,}: {listed(data.classes, _MOST_NAMES)}"
    if data.config.positive is not None:
        roles["positive class"] = data.config.positive
    for role, names in (
        ("features", data.feature_names),
        ("ignored", data.config.ignore),
        ("no role", [column.name for column in data.spare_columns]),
    ):
        if names:
            roles[role] = f"{len(names):,}: " * (len(names) > 5) + listed(names, _MOST_NAMES)
    return pd.DataFrame(list(roles.items()), columns=["role", "given_to"])


def _rows_of_people(data: Dataset) -> Ints:
    if (other := data.other_person) is None:
        return data.rows_per_person

    def strangers(batch: slice) -> Ints:
        return other[batch][other[batch] != data.person[batch]]

    return data.rows_per_person + batches.counted(strangers, data.rows, data.people)


def _rows_per_person(people_with: Ints) -> pd.DataFrame:
    starts = ends = np.flatnonzero(people_with)
    if len(starts) > _MOST_BARS:
        edges = np.unique(np.geomspace(starts[0], starts[-1] + 1, _MOST_BARS + 1).round())
        starts, ends = edges[:-1].astype(int), edges[1:].astype(int) - 1
    names = [f"{a:,}" if a == b else f"{a:,} to {b:,}" for a, b in zip(starts, ends, strict=True)]
    return pd.DataFrame({"rows": names, "people": np.add.reduceat(people_with, starts)})


def _unlisted(data: Dataset) -> pd.DataFrame:
    ids = data.intake.unlisted_ids[:_MOST_IDS]
    first = np.array([first_places(person, data.people) for person, _ in data.sides])
    first_row = data.row_numbers[np.where(first < 0, data.rows - 1, first).min(axis=0)]
    codes = pd.Index(np.asarray(data.subject_ids)).get_indexer(pd.Index(ids))
    rows = _rows_of_people(data)[codes]
    return pd.DataFrame({"subject": ids, "first_row": first_row[codes], "rows": rows})


def _finding(note: Note) -> Finding:
    severity: Severity = "medium" if note.serious else "low" if note.rows else "info"
    return Finding(note.code, "high" if note.code in _UNTRUSTWORTHY else severity, note.text)


def _heavy_people(data: Dataset) -> list[Finding]:
    most = int(data.rows_per_person.max())
    if (
        most < 0.1 * data.rows
        or most < 5 * data.rows / data.people
        or data.other_person is not None
    ):
        return []
    text = (
        f"One person has {most:,} of the {data.rows:,} rows ({percent(most / data.rows)}), and so "
        "weighs heavily in every rate that includes them."
    )
    return [Finding("uneven_rows", "low", text)]
