"""For each attribute and group: how much worse it fares, what is proved and what is ruled out."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from audit_core.analyses.gap_rows import both_sides, times
from audit_core.measures.answers import attribute_of
from audit_core.measures.metrics import CLASS_MISS_RATE, METRICS
from audit_core.report.summary.reading import brief_name, rows_of
from audit_core.report.summary.titles import metric_titles
from audit_core.report.summary.verdict_text import verdict_text
from audit_core.results.result import Result
from audit_core.results.tables import Row
from audit_core.results.wording import number, people
from audit_core.stats.verdicts import FEWEST_PEOPLE, GAP, INCONCLUSIVE, WITHIN_TOLERANCE

VERDICTS = {GAP: "Gap", INCONCLUSIVE: "Not settled", WITHIN_TOLERANCE: "Within tolerance"}
_BADNESS = {GAP: 2, INCONCLUSIVE: 1, WITHIN_TOLERANCE: 0}
_BOUNDS = ("ratio", "at_least", "at_most")
_NO_BOUNDS = dict.fromkeys((*_BOUNDS, "better_at_most", "excess_at_most", "rare_below"), math.nan)


@dataclass(frozen=True)
class Line:
    name: str  # of an attribute, or of one of its groups
    model: str
    verdict: str
    text: str
    ratio: float  # these three are NaN where there is none
    at_least: float
    at_most: float
    row: Row  # of `gaps`: the comparison that decides it; empty where there is none
    groups: tuple[Line, ...] = ()

    @property
    def size(self) -> str:
        """In a few words: the gap that was found, or the one that is still possible."""
        size = ""
        if self.verdict == GAP and math.isfinite(self.ratio):
            size = f"{times(self.ratio)} "
        elif self.verdict != GAP and math.isfinite(self.at_most):
            size = f"up to {times(self.at_most, math.ceil)} "
        return f"{size}by {brief_name(self.name, 20)}"

    @property
    def badness(self) -> tuple[int, float]:
        """A gap ranks by what is proved, and anything else by what is still possible."""
        sizes = (self.at_least if self.verdict == GAP else self.at_most, self.ratio)
        return _BADNESS[self.verdict], next((s for s in sizes if not math.isnan(s)), 0.0)


@dataclass(frozen=True)
class Scorecard:
    every_line: list[Line]  # for each model and attribute, the worst first
    tolerance: float

    def lines(self, model: str | None = None) -> list[Line]:
        """Each attribute once: for that model, or else for the one that does worst by it."""
        worst: dict[str, Line] = {}
        for line in self.every_line:
            if model in (None, line.model):
                worst.setdefault(line.name, line)
        return list(worst.values())


def scorecard(result: Result) -> Scorecard:
    rows: dict[tuple[str, str], list[Row]] = defaultdict(list)
    titles, only_trials = metric_titles(result), result.only_trials
    for row in rows_of(result, "gaps"):
        if row["verdict"] in _BADNESS:
            rows[row["model"], attribute_of(row)].append(
                _bounded(row)
                | {"title": titles[row["metric"]], "size": people(row["people"], only_trials)}
            )
    answers = {(row["model"], row["attribute"]): row for row in rows_of(result, "answers")}
    singles = {(m, name) for (m, name), own in rows.items() if len(own[0]["group"]) == 1}
    lines = [
        _attribute_line(
            key[0], key[1], answers.get(key) or _answer_of(rows[key]), rows.get(key, [])
        )
        for key in answers or [key for key in rows if key in singles]
    ]
    # A crossing has a line only when it holds a gap that neither of its attributes shows.
    told = {(line.model, line.name) for line in lines if line.verdict == GAP}
    for (model, name), own in rows.items():
        gaps = [row for row in own if row["verdict"] == GAP or row["favoured"]]
        crossed = gaps and (model, name) not in singles
        if crossed and not told & {(model, column) for column in own[0]["group"]}:
            lines.append(_attribute_line(model, name, _answer_of(gaps), gaps))
    return Scorecard(_worst_first(lines), float(result.config["tolerance"]))


def _worst_first(lines: Iterable[Line]) -> list[Line]:
    return sorted(lines, key=lambda line: line.badness, reverse=True)


def _bounded(row: Row) -> Row:
    """With the ratio that is judged. Results of 0.1.0 lack bounds, and call either side a gap."""
    ratio = row["times_worse" if "times_worse" in row else "error_ratio"]
    compared = min(row["people"], row["against_people"]) >= FEWEST_PEOPLE
    stored = {"compared": compared, "favoured": row["verdict"] == GAP and ratio < 1}
    return _NO_BOUNDS | stored | row | {"ratio": ratio}


def _answer_of(rows: Sequence[Row]) -> Row:
    """Where the table of answers has none: for a crossing, or in a result saved without it."""

    def rank(row: Row) -> tuple[object, ...]:
        told = bool(row["compared"]), bool(row["worse"]), not row["extremes"]
        return _BADNESS[row["verdict"]], *told, 0 if math.isnan(row["ratio"]) else row["ratio"]

    row = max(rows, key=rank)
    if not row["compared"]:
        return row | dict.fromkeys(_BOUNDS, math.nan)
    if row["favoured"]:
        ratio = 1 / row["ratio"] if row["ratio"] else math.nan
        return row | {
            "verdict": GAP,
            "ratio": ratio,
            "at_least": row.get("better_at_least", math.nan),
        }
    return row


def _attribute_line(model: str, name: str, answer: Row, rows: Sequence[Row]) -> Line:
    key = answer["group"], answer["metric"], answer["against"] or None
    row = next((r for r in rows if (r["group"], r["metric"], r["against"] or None) == key), {})
    if answer["verdict"] == GAP:
        # The line tells of one gap, so another group's wider bound is no part of it.
        answer = answer | {"at_most": row["better_at_most" if answer["favoured"] else "at_most"]}
    ratio, at_least, at_most = (float(answer[bound]) for bound in _BOUNDS)
    text, groups = verdict_text(answer, row, rows), _group_lines(row, rows)
    return Line(name, model, answer["verdict"], text, ratio, at_least, at_most, row, groups)


def _group_lines(deciding: Row, rows: Sequence[Row]) -> tuple[Line, ...]:
    """The comparison that decides, then each group at its worst. The most that is proved leads."""
    compared = [row for row in rows if row["compared"] and not row["extremes"]]
    telling = [r for r in compared if r["metric"] != CLASS_MISS_RATE.name or r["verdict"] == GAP]
    # A sign of harm on one measure says more than a wide bound on another.
    lines = sorted(
        _worst_first(map(_group_line, telling)),
        key=lambda line: (-_BADNESS[line.verdict], not line.row.get("looks_worse")),
    )
    leading = [line for line in lines if line.row is deciding]
    # A group that is better off on one measure may still be open on another.
    worst = {line.name: line for line in leading if not line.row["favoured"]}
    for line in lines:
        worst.setdefault(line.name, line)

    def rank(line: Line) -> tuple[int, float]:
        sizes = (size for size in (line.at_least, line.ratio) if not math.isnan(size))
        return _BADNESS[line.verdict], next(sizes, 0.0)

    rest = [line for line in worst.values() if line.row is not deciding]
    return *leading, *sorted(rest, key=rank, reverse=True)


def _group_line(row: Row) -> Line:
    metric = METRICS[row["metric"]]
    text = f"{row['title']} {both_sides(row, metric)}; {row['size']}"
    if metric.kind == "signed":
        direction = "higher" if row["difference"] > 0 else "lower"
        text = f"predictions run {number(abs(row['difference']))} {direction}; {row['size']}"
    verdict = WITHIN_TOLERANCE if row["favoured"] else row["verdict"]
    bounds = row["ratio"], row["at_least"], row["at_most"]
    return Line(row["group"].label, row["model"], verdict, text, *bounds, row)
