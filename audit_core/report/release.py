"""A reviewer's question, whether the model is fit to release, as far as an audit can answer it."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, get_args

import pandas as pd

from audit_core.analyses.errors.useless import usually_wrong
from audit_core.analyses.gap_rows import bound, has_bound, mention, worse_side
from audit_core.config import Trait
from audit_core.measures.answers import attribute_of, clearest, makes_gap, room_for_gap
from audit_core.measures.metrics import METRICS, Metric
from audit_core.report.clearance import Clearance, awaited, clearances, reservations
from audit_core.results.result import Result
from audit_core.results.section import Finding, Section
from audit_core.results.tables import Row, records
from audit_core.results.wording import counted, formatted, listed, percent, span
from audit_core.stats.verdicts import GAP, WITHIN_TOLERANCE
from audit_core.tasks.registry import task_of

Answer = Literal["No", "Not known", "Yes", "You decide"]
Verdict = Literal["yes", "no", "not_known"]

# By finding, what stands in the way of a release.
_USELESS = {
    "reversed_positive": "seems to have its positive class reversed",
    "near_chance": "does little better than guessing",
    "rejects_everybody": "rejects nearly everybody",
    "accepts_everybody": "accepts nearly everybody",
    "answers_nobody": "answers nearly nobody",
}
_TARGET_ANSWERS: dict[str, tuple[Answer, str]] = {
    "target_fmr_unsupported": ("Not known", "the data is too small to test the target"),
    # As results of 0.1.0 have them.
    "target_fmr_missed": ("No", "a group misses the target"),
    "target_fmr_not_known": ("Not known", "not every group is shown to meet the target"),
    "target_fmr_met": ("Yes", ""),
}
_ATTACK_ANSWERS: dict[str, tuple[Answer, str]] = {
    "attack_usually_accepted": ("No", "a type of attack usually gets in"),
    "attack_seems_accepted": ("Not known", "a type of attack seems to get in"),
    "attack_untested": ("Not known", "a type of attack has no score"),
    "worst_attack": ("You decide", ""),
}
_AGE_CHECK_ANSWERS: dict[str, tuple[Answer, str]] = {
    "age_check_untested": ("Not known", "nobody just under the legal limit was tested"),
    "age_check": ("You decide", ""),
}
LEFT_OUT = "most rows of a group were left out"
_TESTED_ANSWERS: dict[str, tuple[Answer, str]] = {
    "group_left_out": ("Not known", LEFT_OUT),
    "small_groups_failed": ("Not known", "the smallest groups, taken together, fare worse"),
    "trials_assumed_independent": ("Not known", "the trials do not say who is in them"),
}
_GAPS = ("gap", "intersection_gap", "class_gap")
_REQUIRED, _ALIKE = "Are the requirements met?", "Do the groups fare alike?"
_MOST_MODELS, _MOST_NAMED = 4, 3
# Its decisions then have a skill of 0.1 at most, which in bare predictions counts as guessing.
_HARDLY_WORKS = 0.9
IN_DOUBT = "the figures are in doubt"


@dataclass(frozen=True)
class Check:
    question: str
    answer: Answer
    text: str
    section: str  # the name of the one with the evidence
    obstacle: str = ""  # what stands in the way of a release, as a clause

    @property
    def code(self) -> str:
        return _code(self.answer)


@dataclass(frozen=True)
class Release:
    question: str
    answer: str
    verdict: Verdict  # the answer alone, which the gate and the JSON give
    checks: list[Check]

    @property
    def cleared(self) -> bool:
        return self.verdict == "yes"


def release(result: Result) -> Release | None:
    """None for an audit that measured no errors. Of several models, it speaks for the worst."""
    rates = result.tables.get("rates")
    if rates is None or rates.empty:
        return None
    question = _question(result, rates["model"].nunique())
    if saved := result.saved_release:
        return Release(question, saved["text"], saved["answer"], list(map(_saved, saved["checks"])))
    # Results of 0.1.0 have neither a release answer nor the bounds that one now rests on.
    bounded = "answers" in result.tables
    found = clearances(result) if bounded else []
    checks = [
        _overall(result),
        *_requirements(result, found),
        *_by_finding(result, "Does it keep attacks out?", _ATTACK_ANSWERS),
        *_by_finding(result, "Does it stop those under age?", _AGE_CHECK_ANSWERS),
        _alike(result, found) if bounded else _alike_as_stored(result),
        *_by_finding(result, "Is it known who was tested?", _TESTED_ANSWERS),
        *_doubts(result),
    ]
    if failed := [check.obstacle for check in checks if check.answer == "No"]:
        return Release(question, f"Not on this evidence: {'; '.join(failed)}.", "no", checks)
    if unknown := [check.obstacle for check in checks if check.answer == "Not known"]:
        return Release(question, f"Not known: {'; '.join(unknown)}.", "not_known", checks)
    answer = "Yes, for people like these, if you accept its overall errors."
    if unaccepted := unaccepted_error(result):
        answer = (
            f"Yes, for people like these, only if you accept that {_overall_error(unaccepted[1])}."
        )
    limits = reservations(found, float(result.config["tolerance"]))
    return Release(question, " ".join([answer, *limits]), "yes", checks)


def _saved(check: Mapping[str, Any]) -> Check:
    answer = next(each for each in get_args(Answer) if _code(each) == check["answer"])
    return Check(check["question"], answer, check["text"], check["section"], check["obstacle"])


def _code(answer: Answer) -> str:
    return answer.lower().replace(" ", "_")


def useless(result: Result) -> Finding | None:
    """The finding that a model is of no use to anybody, which leaves it no gaps to show."""
    return next((f for f in result.findings if f.code in _USELESS and f.severity == "high"), None)


def everyone_rates(result: Result) -> list[Row]:
    rates = result.tables["rates"]
    rows = records(rates[[not group for group in rates["group"]]].dropna(subset="estimate"))
    return [row for row in rows if row["metric"] in METRICS]


def unaccepted_error(result: Result) -> tuple[Finding, Row] | None:
    """An error that outnumbers its successes: groups may fare alike, and all badly."""
    finding = next((f for f in result.findings if f.code == "usually_wrong"), None)
    if finding is None:
        return None
    rates = everyone_rates(result)
    # Among several models, a finding opens with the name of its own.
    own = [row for row in rates if finding.text.startswith(f"{row['model']}: ")] or rates
    row = usually_wrong(own, result.config["require"])
    return (finding, row) if row else None


def _overall_error(row: Row) -> str:
    return f"the overall {METRICS[row['metric']].title} is {percent(row['estimate'])}"


def _question(result: Result, models: int) -> str:
    subject = "the model" if models == 1 else f"each of the {models} models"
    if Trait.TRAINS in task_of(result).traits:
        subject += " trained here"
    for field, metric in (("target_fmr", "fmr"), ("target_fpir", "fpir")):
        if target := result.config.get(field):
            rate = f"a {METRICS[metric].title} of {percent(float(target))}"
            return f"Is {subject} fit to release at {rate}?"
    return f"Is {subject} fit to release?"


def _overall(result: Result) -> Check:
    question = "Is it good enough overall?"
    rates = result.tables["rates"]
    if finding := useless(result):
        alike = sum((f.code, f.severity) == (finding.code, "high") for f in result.findings)
        count = rates["model"].nunique()
        which = "it" if count == 1 else "each" if alike == count else "at least one"
        obstacle = f"{which} {_USELESS[finding.code]}"
        return Check(question, "No", finding.text, finding.section, obstacle)
    if (unaccepted := unaccepted_error(result)) and unaccepted[1]["estimate"] >= _HARDLY_WORKS:
        finding, row = unaccepted
        obstacle = f"{_overall_error(row)}, and no requirement allows so much"
        return Check(question, "Not known", finding.text, finding.section, obstacle)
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


def _requirements(result: Result, found: Sequence[Clearance]) -> list[Check]:
    """A group that is not shown to meet one is left uncovered, like one that is not cleared."""
    by_finding = list(_by_finding(result, _REQUIRED, _TARGET_ANSWERS))
    if "requirements" not in result.tables:
        return by_finding
    section, rows = _section_with(result, "requirements"), records(result.tables["requirements"])
    text = section.evidence.answer
    if missed := [METRICS[row["metric"]].title for row in rows if row["verdict"] == "misses"]:
        obstacle = f"a requirement is missed ({listed(list(dict.fromkeys(missed)), _MOST_NAMED)})"
        return [Check(_REQUIRED, "No", text, section.name, obstacle)]
    overall = any(awaited(row) and not row["group"] for row in rows)
    if overall or any(each.held_by_requirements for each in found):
        obstacle = "a requirement is not shown to be met"
        return [Check(_REQUIRED, "Not known", text, section.name, obstacle)]
    return by_finding or [Check(_REQUIRED, "Yes", text, section.name)]


def _by_finding(
    result: Result, question: str, answers: dict[str, tuple[Answer, str]]
) -> Iterator[Check]:
    for code, (answer, obstacle) in answers.items():
        for finding in result.findings:
            if finding.code == code:
                yield Check(question, answer, finding.text, finding.section, obstacle)
                return


def _alike(result: Result, found: Sequence[Clearance]) -> Check:
    gaps = records(result.tables["gaps"])
    if not any(row["compared"] for row in gaps):
        return _not_compared()
    text = _section_with(result, "gaps").evidence.answer
    proved = [row for row in gaps if makes_gap(row)]
    unsettled = [each for each in found if each.suspects or not each.clears_enough]
    if not proved and not unsettled:
        return Check(_ALIKE, "Yes", text, "gaps")
    held = {row["model"] for row in proved} | {each.model for each in unsettled}
    if even := list(dict.fromkeys(each.model for each in found if each.model not in held)):
        text += f" The groups are cleared only with {listed(even)}."
    if not proved:
        # Beside real models, a baseline that guesses is only a note, but it is never cleared.
        guesses = any(f.code in _USELESS and f.severity == "info" for f in result.findings)
        real = [each for each in unsettled if not (guesses and each.model == "baseline")]
        obstacle = _still_open(real) if real else "the baseline only guesses, and is not cleared"
        return Check(_ALIKE, "Not known", text, "gaps", obstacle)
    leads = [clearest(each.standing.proved) for each in found if each.standing.proved]
    return Check(_ALIKE, "No", text, "gaps", _proved(leads or [clearest(proved)], result))


def _proved(leads: Sequence[Row], result: Result) -> str:
    """`leads` has the gap to tell for each model and attribute."""
    subject = "the model is"
    if result.tables["rates"]["model"].nunique() > 1:
        models = list(dict.fromkeys(row["model"] for row in leads))
        subject = f"{len(models)} of them are" if models[1:] else f"the model {models[0]} is"
    # Predictions that run high for one group are not worse than those that run low for another.
    how = "differently" if any(METRICS[r["metric"]].kind == "signed" for r in leads) else "worse"
    whom = listed(list(dict.fromkeys(map(_whom, leads))), _MOST_NAMED)
    return f"{subject} proved to work {how} for {whom}"


def _whom(gap: Row) -> str:
    """Beside a favoured group, the gap is proved for the rest together and not for each of them."""
    if gap["favoured"] and not gap["against"]:
        return f"the rest than for {mention(gap)} ({attribute_of(gap)})"
    return worse_side(gap)


def _still_open(unsettled: Sequence[Clearance]) -> str:
    """The group with most room for a gap, and the other attributes that are open."""
    short = [each.standing for each in unsettled if not each.clears_enough]
    if not short:
        suspects = dict.fromkeys(group.name for each in unsettled for group in each.suspects)
        return f"there are signs that it fails {listed(list(suspects), _MOST_NAMED)}"
    if unjudged := [standing.attribute for standing in short if not standing.open]:
        named = listed(list(dict.fromkeys(unjudged)), _MOST_NAMED)
        return f"too many people are in groups of {named} that could not be compared"
    widest = max((row for standing in short for row in standing.open), key=room_for_gap)
    name = attribute_of(widest)
    size = f"up to {bound(widest)} " if has_bound(widest) else ""
    # A difference, unlike a ratio, means nothing without its metric.
    metric = f" in {METRICS[widest['metric']].title}" if math.isnan(widest["at_most"]) else ""
    text = f"no gap is proved, but {mention(widest)} ({name}) could still fare {size}worse{metric}"
    if rest := [each for each in dict.fromkeys(s.attribute for s in short) if each != name]:
        text += f", and a gap by {listed(rest, _MOST_NAMED)} is possible too"
    return text


def _alike_as_stored(result: Result) -> Check:
    """By the rule of 0.1.0, which asked that every comparison be within tolerance."""
    verdicts = set(result.tables["gaps"]["verdict"].dropna()) if "gaps" in result.tables else set()
    if not verdicts:
        return _not_compared()
    text = _section_with(result, "gaps").evidence.answer
    if GAP in verdicts:
        return Check(_ALIKE, "No", text, "gaps", "a gap between groups is proved")
    if verdicts == {WITHIN_TOLERANCE}:
        return Check(_ALIKE, "Yes", text, "gaps")
    return Check(_ALIKE, "Not known", text, "gaps", "a gap between groups is not ruled out")


def _not_compared() -> Check:
    text = "No two groups could be compared, so nothing is known of bias."
    return Check(_ALIKE, "Not known", text, "gaps", "no groups were compared")


def _section_with(result: Result, table: str) -> Section:
    return next(section for section in result.sections if table in section.evidence.tables)


def _doubts(result: Result) -> Iterator[Check]:
    """A serious finding that is not about the model's errors is about the data or the testing."""
    answered = (*_USELESS, *_TARGET_ANSWERS, *_ATTACK_ANSWERS, *_GAPS, "requirement_missed")
    for finding in result.findings:
        if finding.severity == "high" and finding.code not in answered:
            question, obstacle = "Can the figures be trusted?", IN_DOUBT
            yield Check(question, "No", finding.text, finding.section, obstacle)
            return
