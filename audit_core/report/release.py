"""A reviewer's question, whether the model is fit to release, as far as an audit can answer it."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import pandas as pd

from audit_core.measures.metrics import METRICS, Metric
from audit_core.results.result import Result
from audit_core.results.section import Finding
from audit_core.results.wording import counted, formatted, listed, percent, span

Answer = Literal["No", "Not known", "Yes", "You decide"]

_USELESS = ("near_chance", "rejects_everybody", "accepts_everybody")
_TARGET_ANSWERS: dict[str, tuple[Answer, str]] = {
    "target_fmr_missed": ("No", "a group misses the target"),
    "target_fmr_unsupported": ("Not known", "the data is too small to test the target"),
    "target_fmr_not_known": ("Not known", "not every group is shown to meet the target"),
    "target_fmr_met": ("Yes", ""),
}
_GAPS = ("gap", "intersection_gap")
_MOST_MODELS = 4


@dataclass(frozen=True)
class Check:
    question: str
    answer: Answer
    text: str
    section: str  # the name of the one with the evidence
    obstacle: str = ""  # what stands in the way of a release, as a clause


@dataclass(frozen=True)
class Release:
    question: str
    answer: str
    cleared: bool
    checks: list[Check]


def release(result: Result) -> Release | None:
    """None for an audit that measured no errors. Of several models, it speaks for the worst."""
    rates = result.tables.get("rates")
    if rates is None or rates.empty:
        return None
    checks = [_overall(result), *_target(result), _alike(result), *_doubts(result)]
    failed = [check.obstacle for check in checks if check.answer == "No"]
    unknown = [check.obstacle for check in checks if check.answer == "Not known"]
    if obstacles := failed + unknown:
        answer = f"{'Not on this evidence' if failed else 'Not known'}: {'; '.join(obstacles)}."
    else:
        answer = "Yes, for people like these, if you accept its overall errors."
    return Release(_question(result, rates["model"].nunique()), answer, not obstacles, checks)


def useless(result: Result) -> Finding | None:
    """The finding that a model is of no use to anybody, which leaves it no gaps to show."""
    return next((f for f in result.findings if f.code in _USELESS and f.severity == "high"), None)


def _question(result: Result, models: int) -> str:
    subject = "the model" if models == 1 else f"each of the {models} models"
    if result.config.get("task") in ("classify", "regress"):
        subject += " trained here"
    for field, metric in (("target_fmr", "fmr"), ("target_fpir", "fpir")):
        if target := result.config.get(field):
            rate = f"a {METRICS[metric].title} of {percent(float(target))}"
            return f"Is {subject} fit to release at {rate}?"
    return f"Is {subject} fit to release?"


def _overall(result: Result) -> Check:
    question = "Is it good enough overall?"
    if finding := useless(result):
        guesses = finding.code == "near_chance"
        obstacle = "it does little better than guessing" if guesses else "its threshold is useless"
        return Check(question, "No", finding.text, finding.section, obstacle)
    rates = result.tables["rates"]
    everyone = rates[[not group for group in rates["group"]]].dropna(subset=["low", "high"])
    models = list(dict.fromkeys(everyone["model"]))
    sentences = []
    for model in models[:_MOST_MODELS]:
        own = everyone[everyone["model"] == model]
        if len(models) == 1:
            sentences += [
                f"{m.meaning[:-1]}: {value} ({limits})." for m, value, limits in _judged(own)
            ]
        else:
            figures = [f"{metric.title} {value}" for metric, value, _ in _judged(own)]
            sentences.append(f"{model}: {listed(figures)}.")
    if rest := models[_MOST_MODELS:]:
        sentences.append(f"And {counted(len(rest), 'more model')}.")
    return Check(question, "You decide", " ".join(sentences), "gaps")


def _judged(rates: pd.DataFrame) -> Iterator[tuple[Metric, str, str]]:
    """Each metric that gets verdicts, with its estimate and its interval in words."""
    for row in rates.to_dict("records"):
        if (metric := METRICS.get(row["metric"])) and metric.judged:
            style = metric.format
            yield metric, formatted(row["estimate"], style), span(row["low"], row["high"], style)


def _target(result: Result) -> Iterator[Check]:
    for code, (answer, obstacle) in _TARGET_ANSWERS.items():
        for finding in result.findings:
            if finding.code == code:
                question = "Does every group meet the target?"
                yield Check(question, answer, finding.text, finding.section, obstacle)
                return


def _alike(result: Result) -> Check:
    question = "Do the groups fare alike?"
    gaps = result.tables.get("gaps")
    if gaps is None or gaps.empty or gaps["verdict"].isna().all():
        text = "No two groups could be compared, so nothing is known of bias."
        return Check(question, "Not known", text, "gaps", "no groups were compared")
    text = next(s.evidence.answer for s in result.sections if "gaps" in s.evidence.tables)
    verdicts = {model: set(rows.dropna()) for model, rows in gaps.groupby("model")["verdict"]}
    found = set().union(*verdicts.values())
    if found == {"within_tolerance"}:
        return Check(question, "Yes", text, "gaps")
    if even := [model for model, own in verdicts.items() if own == {"within_tolerance"}]:
        text += f" Every group is within tolerance only with {listed(even)}."
    if "gap" in found:
        return Check(question, "No", text, "gaps", "a gap between groups is proved")
    return Check(question, "Not known", text, "gaps", "a gap between groups is not ruled out")


def _doubts(result: Result) -> Iterator[Check]:
    """A serious finding that is not about the model's errors is about the data or the testing."""
    answered = (*_USELESS, *_TARGET_ANSWERS, *_GAPS)
    for finding in result.findings:
        if finding.severity == "high" and finding.code not in answered:
            question, obstacle = "Can the figures be trusted?", "the figures are in doubt"
            yield Check(question, "No", finding.text, finding.section, obstacle)
            return
