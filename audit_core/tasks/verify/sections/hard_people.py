"""Whether errors and gaps are broad or rest on a few hard people, and who those are."""

from typing import Any

import numpy as np
import pandas as pd

from audit_core.dataset.coding import first_places
from audit_core.dataset.dataset import Dataset
from audit_core.errors import NotApplicableError
from audit_core.group import Group
from audit_core.measures.group_sums import sum_by_group
from audit_core.measures.metrics import FMR, FNMR
from audit_core.progress import Progress
from audit_core.results.blocks import Axis, Block, Chart, Table
from audit_core.results.section import Evidence
from audit_core.results.tables import named_rows, stacked
from audit_core.results.wording import listed, percent
from audit_core.stats.verdicts import INCONCLUSIVE
from audit_core.study import Study
from audit_core.tasks.verify.sections.breadth import SumsByMetric, breadth_finding, gap_breadths
from audit_core.tasks.verify.sections.trimming import FEW, hardest
from audit_core.tasks.verify.sections.verifications import by_model, of_model, verifications
from audit_core.tasks.verify.verification import Verification

_MOST_PEOPLE = 100  # of each rate
_SHARES = np.unique(np.r_[0.01, 0.02, 0.03, np.linspace(0, 1, 21)])
_ERRORS = {FMR.name: "false matches", FNMR.name: "false non-matches"}


def run(study: Study[Verification], progress: Progress) -> Evidence:
    dataset = study.dataset
    if dataset.subject_ids is None:
        raise NotApplicableError("It needs to know who is in each trial (--subject).")
    group_sums = {found: _sums_by_person(found, dataset) for found in verifications(study).values()}
    roster = _roster(dataset)
    curve = by_model(study, lambda found: _concentration(group_sums[found]))
    if curve.empty:
        raise NotApplicableError("There are no errors at this threshold.")
    hard = by_model(study, lambda found: _hard_people(group_sums[found], roster, dataset))
    gaps = by_model(
        study, lambda found: gap_breadths(study, found, group_sums[found], roster, progress)
    )

    leading: dict[tuple[str, str], Any] = {}
    for gap in named_rows(gaps):
        if gap.verdict != INCONCLUSIVE:
            leading.setdefault((gap.model, gap.metric), gap)
    findings = [breadth_finding(study, gap) for gap in leading.values()]
    answer = findings[0].text if findings else _overall(study, curve)
    tables = {"hard_people": hard, "hard_people_curve": curve, "hard_people_gaps": gaps}
    private = {"hard_people": ["subject"], "hard_people_gaps": ["subjects"]}
    return Evidence(answer, findings, _blocks(len(hard) > 0, len(gaps) > 0), tables, private)


def _sums_by_person(found: Verification, dataset: Dataset) -> SumsByMetric:
    """Of the rates with errors, with a row of their own for every person."""
    return {
        metric: group_sums
        if group_sums[0].copies is None
        else list(sum_by_group(found.trials[metric], dataset.grouping, by_person=True))
        for metric, group_sums in found.group_sums.items()
        if group_sums[0].own(0).errors > 0
    }


def _roster(dataset: Dataset) -> pd.DataFrame:
    """Each person's id, and a row and cell to know them by: as the probe, where they ever are."""
    row, cell = np.zeros((2, dataset.people), dtype=np.intp)
    for person, cells in reversed(dataset.sides):
        first = first_places(person, dataset.people)
        seen = first >= 0
        row[seen], cell[seen] = dataset.row_numbers[first[seen]], cells[first[seen]]
    return pd.DataFrame({"subject": dataset.subject_ids, "row": row, "cell": cell})


def _concentration(group_sums: SumsByMetric) -> pd.DataFrame:
    parts = []
    for metric, (everyone, *_) in group_sums.items():
        tally = everyone.own(0)
        held = np.r_[0, np.cumsum(np.sort(tally.outcome)[::-1])] / tally.outcome.sum()
        share = np.interp(_SHARES, np.linspace(0, 1, len(held)), held)
        rows = {"metric": metric, "share_of_people": _SHARES, "share_of_errors": share}
        parts.append(rows | {"people": int(tally.people)})
    return stacked(parts) if parts else pd.DataFrame()


def _hard_people(group_sums: SumsByMetric, roster: pd.DataFrame, dataset: Dataset) -> pd.DataFrame:
    parts = []
    for metric, (everyone, *_) in group_sums.items():
        tally = everyone.own(0)
        assert tally.who is not None
        hard = hardest(tally, _MOST_PEOPLE)
        who = tally.who[hard]
        cells = roster["cell"].to_numpy()[who].tolist()
        groups = {cell: _group_of(cell, dataset) for cell in set(cells)}
        rows = {
            "metric": metric,
            "subject": roster["subject"].array.take(who).to_numpy(),
            "row": roster["row"].to_numpy()[who],
            "group": [groups[cell] for cell in cells],
            "estimate": tally.outcome[hard] / tally.count[hard],
            "errors": tally.outcome[hard],
            "trials": tally.count[hard],
            "share_of_errors": tally.outcome[hard] / tally.errors,
        }
        parts.append(rows)
    return stacked(parts) if parts else pd.DataFrame(columns=["subject"])


def _group_of(cell: int, dataset: Dataset) -> Group:
    own = (part.groups[part.of_cell[cell]] for part in dataset.grouping.single)
    return Group({column: value for group in own for column, value in group.items()})


def _overall(study: Study[Verification], curve: pd.DataFrame) -> str:
    model = curve["model"].iloc[0]
    rows = curve[(curve["model"] == model) & np.isclose(curve["share_of_people"], FEW)]
    held = [
        f"{percent(share)} of the {_ERRORS[metric]}"
        for metric, share in zip(rows["metric"], rows["share_of_errors"], strict=True)
    ]
    text = f"The hardest {FEW:.0%} of people account for {listed(held)}."
    return of_model(study, model, text)


def _blocks(has_people: bool, has_gaps: bool) -> list[Block]:
    blocks: list[Block] = [
        Chart(
            title="How much of the error a few people hold",
            table="hard_people_curve",
            split=("model",),
            kind="lines",
            x=Axis(column="share_of_people", title="People, hardest first", format="percent"),
            y=Axis(column="share_of_errors", title="Share of the errors", format="percent"),
            series="metric",
            people="people",
            diagonal=True,
            caption="On the diagonal everybody has as many errors. A false match is shared by its "
            "two people. Rare errors, and people with many trials, bend the curve by themselves.",
        )
    ]
    if has_gaps:
        rates = "estimate", "against_estimate", "estimate_without", "against_without"
        blocks.append(
            Table(
                title="Each gap without its hardest people",
                table="hard_people_gaps",
                split=("model",),
                folded=False,
                columns={
                    **dict.fromkeys(("metric", "group", "against", "verdict", "breadth"), "text"),
                    **dict.fromkeys(rates, "percent"),
                    **dict.fromkeys(("people", "hard_people"), "count"),
                    **dict.fromkeys(("rows", "subjects"), "text"),
                },
                caption=f"Up to {FEW:.0%} of the people on each side are set aside. A gap is broad "
                "when it outlasts that. Rows point to one line of each hard person on the worse "
                "side.",
            )
        )
    if has_people:
        blocks.append(
            Table(
                title="The hardest people",
                table="hard_people",
                split=("model", "metric"),
                columns={
                    **dict.fromkeys(("subject", "row", "group"), "text"),
                    "estimate": "percent",
                    **dict.fromkeys(("errors", "trials"), "count"),
                    "share_of_errors": "percent",
                },
                caption="People with at least twice everyone's rate. Many false non-matches can "
                "mean two people under one id; many false matches, one person under two.",
            )
        )
    return blocks
