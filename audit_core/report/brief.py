"""The two pages that a manager signs. Each part has a limit, so that any audit fits them."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from audit_core.measures.metrics import METRICS, Metric
from audit_core.report.cells import sentence_case
from audit_core.report.charts.text import text_width
from audit_core.report.summary import Summary
from audit_core.report.summary.reading import brief_name, rows_of
from audit_core.report.summary.scorecard import Line
from audit_core.results.result import Result
from audit_core.results.tables import Row
from audit_core.results.wording import formatted, listed, percent
from audit_core.stats.verdicts import FEWEST_PEOPLE, GAP, WITHIN_TOLERANCE

_MOST_ATTRIBUTES, _MOST_NAMED = 6, 4
# The scorecard's room, in lines of a group. An attribute takes three, and each further model one.
_ROOM, _ATTRIBUTE_ROOM = 20, 3
_TYPE_SIZE, _ROOM_FOR_TEXT = 9, 26_000  # the second as `text_width` gives it
_MET = {"misses": "Missed", "not_known": "Not known", "meets": "Met"}
# Results of 0.1.0 have no table of requirements, only these findings.
_STORED_TARGETS = {
    "target_fmr_missed": "misses",
    "target_fmr_not_known": "not_known",
    "target_fmr_met": "meets",
}


@dataclass(frozen=True)
class Requirement:
    text: str
    verdict: str  # a key of `_MET`
    detail: str = ""

    @property
    def word(self) -> str:
        return _MET[self.verdict]


def type_size(text: str) -> float:
    """In points. The room that a text takes goes with the square of it."""
    return round(_TYPE_SIZE * min(1, math.sqrt(_ROOM_FOR_TEXT / text_width(text))), 1)


def printed_lines(summary: Summary) -> tuple[list[Line], list[int]]:
    """The worst attributes, and how many of each one's groups there is room for."""
    lines = summary.scorecard.lines()[:_MOST_ATTRIBUTES]
    room = _ROOM - _ATTRIBUTE_ROOM * len(lines) - 2 * (len(summary.models) - 1)
    unfolded = []
    for line in lines:
        count = min(len(line.groups), room)
        unfolded.append(count if count > 1 else 0)
        room -= unfolded[-1]
    return lines, unfolded


def requirements(result: Result, summary: Summary) -> Iterator[Requirement]:
    """What was asked of the model. Of several models, each line speaks for the worst."""
    if lines := summary.scorecard.lines():
        verdict = {GAP: "misses", WITHIN_TOLERANCE: "meets"}.get(lines[0].verdict, "not_known")
        names = [line.name for line in lines if line.verdict == lines[0].verdict]
        text = f"Groups must fare alike, within {summary.scorecard.tolerance:g} times"
        yield Requirement(text, verdict, f"by {_named(names, 2)}")
    ceilings: dict[tuple[str, float], list[Row]] = {}
    for row in rows_of(result, "requirements"):
        if row["must_be_shown"] or row["verdict"] == "misses":
            ceilings.setdefault((row["metric"], row["limit"]), []).append(row)
    found = [_ceiling(METRICS[name], limit, rows) for (name, limit), rows in ceilings.items()]
    yield from sorted(found, key=lambda each: list(_MET).index(each.verdict))
    for finding in result.findings:
        if finding.code in _STORED_TARGETS and (target := result.config.get("target_fmr")):
            text = f"False match rate at most {percent(target)} in each group"
            yield Requirement(text, _STORED_TARGETS[finding.code])


def _ceiling(metric: Metric, limit: float, rows: Sequence[Row]) -> Requirement:
    verdict = next(each for each in _MET if any(row["verdict"] == each for row in rows))
    found = [row["group"] for row in rows if row["verdict"] == verdict]
    # The crossings of a group that is named add nothing.
    groups = list(
        dict.fromkeys(group.name for group in found if len(group) == min(map(len, found)))
    )
    most = f"{100 * limit:g}%" if metric.format == "percent" else formatted(limit, metric.format)
    text = f"{sentence_case(metric.title)} must be at most {most}"
    if rows[0]["source"] == "target":
        text += " (the target, times the tolerance)"
    elif rows[0]["source"] == "policy":
        text += " over everyone (the policy)"
    return Requirement(text, verdict, "" if verdict == "meets" else f"for {_named(groups, 2)}")


def unheard(summary: Summary) -> str:
    """The groups that have too few people in the data to be judged, or none."""
    groups = [share for shares in summary.shares for share in shares.known]
    few = [f"{brief_name(s.group.name)} ({s.people})" for s in groups if s.people < FEWEST_PEOPLE]
    return listed(few, _MOST_NAMED)


def _named(names: list[str], most: int) -> str:
    return listed([brief_name(name, 32) for name in names], most)
