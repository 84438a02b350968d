"""Each gap again, with both sides weighted to one mix of another column."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from audit_core.analyses.causes.candidates import candidates, left_out_block
from audit_core.analyses.causes.outcomes import (
    Record,
    against_name,
    clarity,
    compare_sides,
    gap_records,
    harm,
    holding_equal,
    row_errors,
    sides_of,
    worse_off,
)
from audit_core.analyses.causes.shrinkage import chance_of_shrinkage, overlap, value_shares
from audit_core.arrays import Bools
from audit_core.data.grouping import Attribute
from audit_core.errors import NotApplicableError
from audit_core.measures.metrics import METRICS
from audit_core.measures.trials import Trials
from audit_core.progress import Progress
from audit_core.results.blocks import Axis, Block, Chart, Table, Text
from audit_core.results.section import Evidence, Finding
from audit_core.results.wording import counted, formatted, listed, people, percent, span
from audit_core.stats.verdicts import FEWEST_PEOPLE, SINGLE_BUDGET
from audit_core.tasks.study import Study

_MOST_GAPS = 6
_PART = 0.25  # the share of a gap that must go before a column is worth naming
_MOST = 0.6
_NOTHING = "(nothing)"
_EXPLAINS, _EXPLAINS_PART = "explains most of it", "explains part of it"
_UNCLEAR, _NO_OVERLAP, _REMAINS = "unclear", "too little overlap", "does not explain it"
_COLUMNS = [
    *("comparison", "metric", "group", "against", "column", "difference", "low", "high"),
    *("estimate", "against_estimate", "people", "against_people", "explained", "overlap"),
    *("p_value", "reading"),
]


@dataclass(frozen=True, eq=False)
class _Question:
    """One gap, and the trials of its two sides."""

    gap: Record
    trials: Trials
    inside: Bools
    columns: list[Attribute]

    @property
    def title(self) -> str:
        gap = self.gap
        return f"{self.trials.metric.title}: {gap['group'].name} against {against_name(gap)}"

    @property
    def subject(self) -> str:
        against = "" if self.gap["against"] is None else f" against {against_name(self.gap)}"
        return f"the gap in {self.trials.metric.title} for {self.gap['group'].name}{against}"


def run(study: Study, progress: Progress) -> Evidence:
    proved = worse_off(study)
    questions = _questions(study, proved)
    tests = sum(len(question.columns) for question in questions)
    rows: list[Record] = []
    findings = []
    for question in questions:
        before = compare_sides(study, question.trials, question.inside)
        assert before is not None
        tried = []
        for column in question.columns:
            progress("Standardising the gaps", (len(rows) + len(tried)) / (tests + len(questions)))
            tried.append(_standardise(study, question, before, column, SINGLE_BUDGET / tests))
        tried.sort(key=lambda row: -np.nan_to_num(row["explained"], nan=-np.inf))
        keys = {name: question.gap[name] for name in ("metric", "group", "against")}
        rows += [
            row | keys | {"comparison": question.title}
            for row in (before | {"column": _NOTHING, "reading": "as audited"}, *tried)
        ]
        if question.gap["verdict"] == "gap":
            findings += _findings(question, before, tried)

    findings.sort(key=lambda finding: finding.code != "confounder")
    table = pd.DataFrame(rows, columns=_COLUMNS)
    left_out = candidates(study).left_out_table()
    notes = _not_examined(study, proved, questions)
    if findings:
        answer = findings[0].text
    else:
        answer = (
            "No gap that could be traced to a column is proved, so no cause is named. "
            "The largest difference is shown with each column held equal, for comparison."
        )
    blocks = [*_blocks(questions), *(Text(text=note) for note in notes)]
    if len(left_out):
        blocks.append(left_out_block("confounders_left_out"))
    return Evidence(
        answer, findings, blocks, {"confounders": table, "confounders_left_out": left_out}
    )


def _questions(study: Study, proved: list[Record]) -> list[_Question]:
    errors = row_errors(study)
    gaps = [gap for gap in proved if gap["metric"] in errors][:_MOST_GAPS] or _largest(study)
    columns = [
        column
        for column in (*study.dataset.attributes, *candidates(study).spare)
        if column.name != study.config.label
    ]
    questions = []
    for gap in gaps:
        trials = errors[gap["metric"]]
        inside, other = (side[trials.row] for side in sides_of(study, gap))
        if study.config.label in gap["group"]:
            trials = replace(trials, stratum=None)
        others = [column for column in columns if column.name not in gap["group"]]
        if others:
            kept = inside | other
            questions.append(_Question(gap, trials.select(kept), inside[kept], others))
    if not questions:
        left_out = list(candidates(study).left_out)
        unfit = f" Ids and outcomes are no causes, which rules out {listed(left_out)}."
        raise NotApplicableError(
            f"There is no other column to hold equal.{unfit if left_out else ''} "
            "Add the device, site or conditions of each capture to the table."
        )
    return questions


def _largest(study: Study) -> list[Record]:
    errors = row_errors(study)
    gaps = [
        gap
        for gap in gap_records(study.comparisons[study.evaluations[0].model].gaps)
        if gap["metric"] in errors and len(gap["group"]) == 1 and gap["worse"]
        if min(gap["people"], gap["against_people"]) >= FEWEST_PEOPLE
    ]
    if not gaps:
        raise NotApplicableError(
            f"No two groups of {FEWEST_PEOPLE} people or more differ in their errors, "
            "so there is no gap to explain."
        )
    return [max(gaps, key=clarity)]


def _standardise(
    study: Study, question: _Question, before: Record, column: Attribute, alpha: float
) -> Record:
    trials, inside = question.trials, question.inside
    met = overlap(trials, inside, column.codes[trials.row])
    row = {"column": column.name, "overlap": met.common, "explained": np.nan}
    held = holding_equal(trials, column.codes)
    after = compare_sides(study, held, inside) if met.enough else None
    if after is None or min(after["people"], after["against_people"]) < FEWEST_PEOPLE:
        return row | {"reading": _NO_OVERLAP, "people": met.people}

    explained = 1 - after["difference"] / before["difference"]
    chance = chance_of_shrinkage(trials, held, inside, study.config.seed)
    if explained < _PART:
        reading = _REMAINS if after["differs"] else _UNCLEAR
    elif chance > alpha or question.gap["verdict"] != "gap":
        reading = _UNCLEAR
    else:
        reading = _EXPLAINS if explained >= _MOST else _EXPLAINS_PART
    return after | row | {"explained": explained, "p_value": chance, "reading": reading}


def _findings(question: _Question, before: Record, tried: list[Record]) -> list[Finding]:
    def columns(*readings: str) -> list[str]:
        return [row["column"] for row in tried if row["reading"] in readings]

    named = [row for row in tried if row["reading"] in (_EXPLAINS, _EXPLAINS_PART)]
    if named:
        # The surest, not the largest: a noisy stand-in can overshoot the real cause.
        best = min(named, key=lambda row: (row["reading"] != _EXPLAINS, row["p_value"]))
        others = [row["column"] for row in named if row is not best]
        return [_named(question, before, best, others)]

    findings = []
    if apart := columns(_NO_OVERLAP):
        text = (
            f"Whether {listed(apart)} {'explains' if len(apart) == 1 else 'explain'} "
            f"{question.subject} cannot be told: the two sides hardly ever share a value. "
            "If that could matter, capture both sides under the same conditions."
        )
        findings.append(Finding("confounder_no_overlap", "low", text))
    if cleared := columns(_REMAINS, _UNCLEAR):
        maybe = [row["column"] for row in tried if row["explained"] >= _PART]
        advice = (
            f"It is smaller with {listed(maybe, 3)} held equal, but by no more than chance "
            "allows; more people would tell."
            if maybe
            else "Look for the cause in the model, its training data or something not recorded."
        )
        which = listed(cleared) if len(cleared) <= 3 else counted(len(cleared), "column")
        text = f"Nothing tried ({which}) is shown to explain {question.subject}. {advice}"
        findings.append(Finding("gap_unexplained", "info", text))
    return findings


def _named(question: _Question, before: Record, after: Record, others: list[str]) -> Finding:
    trials, inside = question.trials, question.inside
    column = next(column for column in question.columns if column.name == after["column"])
    codes = column.codes[trials.row]
    mine, theirs = (value_shares(trials, side, codes) for side in (inside, ~inside))
    counts, harms = np.bincount(codes, trials.count), np.bincount(codes, harm(trials))
    excess = np.divide(harms, counts, out=np.zeros(len(counts)), where=counts > 0)
    excess -= harms.sum() / counts.sum()
    worst = int(np.argmax((mine - theirs) * excess * (mine > theirs)))
    condition = f"{column.name} = {column.values[worst]}"

    style = trials.metric.difference_format
    most = after["reading"] == _EXPLAINS
    remains = "some gap remains" if after["differs"] and after["worse"] else "no gap is proved"
    text = (
        f"The column {column.name} explains {'most' if most else 'part'} of {question.subject}. "
        f"Results are worse with {condition}, which has {percent(mine[worst])} of this group's "
        f"trials and {percent(theirs[worst])} of the others'. Like for like, the gap goes from "
        f"{formatted(before['difference'], style)} to {formatted(after['difference'], style)} "
        f"({span(after['low'], after['high'], style)}; {people(after['people'])}), and {remains}. "
    )
    if others:
        text += f"It also shrinks with {listed(others, 3)} held equal. "
    text += f"Improve the results for {condition} first, then audit again."
    return Finding("confounder", "medium", text, weight=min(after["explained"], 1.0))


def _not_examined(study: Study, proved: list[Record], asked: list[_Question]) -> list[str]:
    errors, notes = row_errors(study), []
    paired = [gap for gap in proved if gap["metric"] not in errors]
    if paired:
        notes.append(
            f"The gap in {METRICS[paired[0]['metric']].title} for "
            f"{listed([gap['group'].name for gap in paired])} is not examined here: its trials "
            "rest on two people, and a column describes one. Give the suspected column as a group "
            "(--group), and compare the crossed groups."
        )
    if len(proved) - len(paired) > len(asked) == _MOST_GAPS:
        notes.append(f"Of {len(proved) - len(paired)} gaps, the {_MOST_GAPS} clearest are shown.")
    return notes


def _blocks(questions: list[_Question]) -> list[Block]:
    metric = questions[0].trials.metric
    style = metric.difference_format
    return [
        Chart(
            title="The gap with each column held equal",
            table="confounders",
            split=("comparison",),
            kind="dots",
            x=Axis(column="difference", title="Group minus the others", format=style, reference=0),
            y=Axis(column="column", title="Held equal"),
            low="low",
            high="high",
            people="people",
            note="reading",
            caption="A dot that moves to zero means that the two sides fare alike once they are "
            "compared like for like. That points to a cause; only an experiment proves one.",
        ),
        Table(
            title="Gaps before and after standardising",
            table="confounders",
            columns={"comparison": "text", "column": "text", "reading": "text"}
            | dict.fromkeys(("difference", "low", "high"), style)
            | {"explained": "percent", "overlap": "percent", "people": "count"},
            caption="Overlap is how much the two sides' mixes of the column have in common.",
        ),
    ]
