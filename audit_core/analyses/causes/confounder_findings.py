"""What standardising showed, in a few sentences."""

from dataclasses import dataclass

import numpy as np

from audit_core.analyses.causes.candidates import condition_text
from audit_core.analyses.causes.outcomes import harm, sides_named
from audit_core.analyses.causes.shrinkage import value_shares
from audit_core.analyses.gap_rows import against_name
from audit_core.arrays import Bools
from audit_core.dataset.grouping import Attribute
from audit_core.group import Group
from audit_core.measures.trials import Trials
from audit_core.results.section import Finding
from audit_core.results.tables import Row
from audit_core.results.wording import counted, formatted, listed, percent

PART = 0.25  # the share of a gap that must go before a column is worth naming
EXPLAINS, EXPLAINS_PART = "explains most of it", "explains part of it"
UNCLEAR, NO_OVERLAP, REMAINS = "unclear", "too little overlap", "most of it remains"


@dataclass(frozen=True, eq=False)
class Question:
    """One gap, and the trials of its two sides."""

    gap: Row
    trials: Trials
    inside: Bools
    columns: list[Attribute]

    @property
    def title(self) -> str:
        group, against = self.gap["group"].name, against_name(self.gap["against"] or None)
        return f"{self.trials.metric.title} for {group} against {against}"

    @property
    def subject(self) -> str:
        side = "for" if self.gap["worse"] else "in favour of"
        return f"the gap in {self.trials.metric.title} {side} {sides_named(self.gap)}"


@dataclass(frozen=True, eq=False)
class Answer:
    question: Question
    before: Row
    tried: list[Row]  # one for each column

    @property
    def named(self) -> list[Row]:
        """The surest first, not the largest: a noisy stand-in can overshoot the real cause."""
        rows = [row for row in self.tried if row["reading"] in (EXPLAINS, EXPLAINS_PART)]
        return sorted(rows, key=lambda row: (row["reading"] != EXPLAINS, row["p_value"]))


@dataclass(frozen=True)
class Cause:
    column: str
    condition: str  # the value under which results are worse
    gap: Row
    own_share: float  # of the group's trials that have it
    other_share: float


def confounder_findings(answers: list[Answer]) -> tuple[list[Finding], list[str]]:
    """One for each group and cause, however many metrics show it; and the section's sentences."""
    causes: dict[tuple[Group, str], list[Answer]] = {}
    for answer in answers:
        if answer.named:
            key = answer.question.gap["group"], answer.named[0]["column"]
            causes.setdefault(key, []).append(answer)
    named = [first for first, *_ in causes.values()]
    # A cause found on one metric is not taken back because a rarer one is too noisy to show it.
    traced = {group for group, _ in causes}
    rest = [answer for answer in answers if answer.question.gap["group"] not in traced]
    findings = [*map(_named, named), *_no_overlap(rest)]
    opening = [f"{findings[0].text} {_why(named[0])}"] if named else [f.text for f in findings]
    return findings, [*opening, *_unexplained(rest)]


def _columns(answers: list[Answer], *readings: str) -> tuple[list[str], str]:
    """The columns with one of these readings, and the gaps that they have it for."""
    pairs = [
        (row["column"], answer.question.subject)
        for answer in answers
        for row in answer.tried
        if row["reading"] in readings
    ]
    columns = list(dict.fromkeys(column for column, _ in pairs))
    subjects = list(dict.fromkeys(subject for _, subject in pairs))
    more = f" (or {counted(len(subjects) - 1, 'other gap')})" if len(subjects) > 1 else ""
    return columns, "".join(subjects[:1]) + more


def _no_overlap(answers: list[Answer]) -> list[Finding]:
    apart, gaps = _columns(answers, NO_OVERLAP)
    if not apart:
        return []
    text = f"{listed(apart, 2)} may explain {gaps}: the two sides share too few values to tell."
    return [Finding("confounder_no_overlap", "low", text)]


def _unexplained(answers: list[Answer]) -> list[str]:
    tried, gaps = _columns(answers, REMAINS, UNCLEAR)
    if not tried:
        return []
    maybe = [row["column"] for a in answers for row in a.tried if row["explained"] >= PART]
    advice = (
        f"Holding {listed(list(dict.fromkeys(maybe)), 3)} equal narrows it, but by no more than "
        "chance allows; more people would tell."
        if maybe
        else "Look for the cause in the model, its training data or something not recorded."
    )
    which = listed(tried) if len(tried) <= 3 else counted(len(tried), "column")
    return [f"Nothing tried ({which}) is shown to explain much of {gaps}. {advice}"]


def cause_of(answer: Answer) -> Cause:
    question, before, after = answer.question, answer.before, answer.named[0]
    trials, inside = question.trials, question.inside
    column = next(column for column in question.columns if column.name == after["column"])
    codes = column.codes[trials.row]
    mine, theirs = (value_shares(trials, side, codes) for side in (inside, ~inside))
    counts, harms = np.bincount(codes, trials.count), np.bincount(codes, harm(trials))
    excess = np.divide(harms, counts, out=np.zeros(len(counts)), where=counts > 0)
    excess -= harms.sum() / counts.sum()
    surplus = mine - theirs if before["worse"] else theirs - mine
    worst = int(np.argmax(surplus.clip(0) * excess))
    condition = condition_text(column.name, column.values[worst])
    return Cause(column.name, condition, question.gap, mine[worst], theirs[worst])


def _named(answer: Answer) -> Finding:
    before, after = answer.before, answer.named[0]
    style = answer.question.trials.metric.difference_format
    share = "most" if after["reading"] == EXPLAINS else "part"
    was = formatted(before["difference"], style)
    text = (
        f"The column {after['column']} explains {share} of {answer.question.subject} "
        f"({was}, but {formatted(after['difference'], style)} like for like): results are worse "
        f"with {cause_of(answer).condition}."
    )
    return Finding("confounder", "medium", text, weight=min(after["explained"], 1.0))


def _why(answer: Answer) -> str:
    cause, others = cause_of(answer), [row["column"] for row in answer.named[1:]]
    text = (
        f"That holds for {percent(cause.own_share)} of this group's trials, and "
        f"{percent(cause.other_share)} of the others'."
    )
    return f"{text} The gap also shrinks with {listed(others, 3)} held equal." if others else text
