"""Verdicts in plain words."""

import math
from collections.abc import Iterator

from audit_core.analyses.gap_rows import both_sides
from audit_core.data.dataset import Dataset
from audit_core.group import Group
from audit_core.measures.metrics import METRICS, Metric
from audit_core.results.section import Finding, Severity
from audit_core.results.tables import Row
from audit_core.results.wording import counted, formatted, listed, people, percent
from audit_core.stats.power import PROMISE
from audit_core.stats.verdicts import FEWEST_PEOPLE, GAP, INCONCLUSIVE, WITHIN_TOLERANCE

_WHAT_HAPPENED = {
    "error_rate": "were misclassified",
    "fmr": "were falsely matched with one another",
    "fnmr": "were wrongly rejected",
    "failure_to_acquire": "gave no usable score",
    "rank1_error": "were mistaken for somebody else",
    "fnir": "were missed by a search",
    "fpir": "were falsely identified",
}
_MOST_OF_THE_ERRORS = 0.5
_ERRORS_WORTH_TRACING = 5


class GapWriter:
    """The findings of one model, from its rows of `gaps` and `rates`."""

    def __init__(self, dataset: Dataset, rates: list[Row], model: str | None) -> None:
        self._dataset = dataset
        self._prefix = f"{model}: " if model else ""
        self._raw = {(row["metric"], row["group"]): row for row in rates}

    def findings(self, gaps: list[Row]) -> Iterator[Finding]:
        rows = sorted(gaps, key=_size, reverse=True)
        by_attribute: dict[str, list[Row]] = {}
        for row in rows:
            by_attribute.setdefault(_key(row), []).append(row)
        proved = self._news([row for row in rows if row["verdict"] == GAP])
        for attribute, own in by_attribute.items():
            yield from self._gaps([row for row in proved if _key(row) == attribute])
            yield from self._unsettled(own, attribute)
            if attribute:
                yield from self._one_person(own)
                yield from self._small_difference(own)
                yield from self._cleared(own, attribute)

    def _news(self, proved: list[Row]) -> list[Row]:
        """Without the intersections that only repeat a gap of one of their own parts."""
        told = {(r["metric"], r["group"]): r for r in proved if r["worse"] and not r["extremes"]}
        with_gap = {row["metric"] for row in proved if len(row["group"]) == 1}

        def repeats(row: Row) -> bool:
            if not row["worse"]:
                return row["metric"] in with_gap
            parts = [told.get((row["metric"], Group([part]))) for part in row["group"].items()]
            reach = self._dataset.config.tolerance
            return any(p and not row["error_ratio"] > reach * p["error_ratio"] for p in parts)

        return [row for row in proved if len(row["group"]) == 1 or not repeats(row)]

    def _gaps(self, proved: list[Row]) -> Iterator[Finding]:
        """One finding for each group that is the worst off on some metric."""
        # One bad group makes the others look favoured, so the worse off lead.
        proved = sorted(proved, key=lambda row: (not row["worse"], row["extremes"]))
        leads: dict[Group, list[Row]] = {}
        for metric in dict.fromkeys(row["metric"] for row in proved):
            first = next(row for row in proved if row["metric"] == metric)
            leads.setdefault(first["group"], []).append(first)
        for group, (lead, *also) in leads.items():
            text = self._sentence(lead)
            text += (
                " The gap is proved to be larger than the tolerance."
                if lead["beyond_tolerance"]
                else " A difference is proved; its true size may still be within the tolerance."
            )
            if also:
                figures = [_titled_figures(row) for row in also]
                text += f" There is also a gap in the {' and the '.join(figures)}."
            metrics = {row["metric"] for row in (lead, *also)}
            others = dict.fromkeys(
                row["group"].name
                for row in proved
                if row["worse"] and row["group"] != group and row["metric"] in metrics
            )
            if others:
                text += f" Also worse off: {listed(list(others), 3)}."
            crossed = len(group) > 1
            weight = min(_size(lead), 50) + 100 * (not crossed)  # single attributes come first
            yield self._finding("intersection_gap" if crossed else "gap", "high", text, weight)

    def _unsettled(self, rows: list[Row], attribute: str) -> Iterator[Finding]:
        with_gap = {row["group"] for row in rows if row["verdict"] == GAP}
        unsettled = [
            row
            for row in rows
            if row["verdict"] == INCONCLUSIVE
            and not row["extremes"]
            and row["group"] not in with_gap
        ]
        if not unsettled:
            return
        groups = list(dict.fromkeys(row["group"] for row in unsettled))
        subject = (
            f"{attribute} ({listed([group.label for group in groups])})"
            if attribute
            else counted(len(groups), "intersection")
        )
        text = f"A gap can be neither proved nor ruled out for {subject}."
        judged = [row for row in unsettled if _judged(row)]
        worse = [row for row in judged if row["worse"]]
        if worse:
            lead = worse[0]
            doubt = "could be chance"
            if lead["differs"]:
                doubt = "is real but may be within the tolerance"
            text += f" {self._sentence(lead)[:-1]}, which {doubt}.{_more_people(lead)}"
        elif judged:
            text += _more_people(judged[0])
        tiny = {row["group"] for row in unsettled if row["people"] < FEWEST_PEOPLE}
        if tiny:
            count = counted(len(tiny), "group has", "groups have")
            text += f" {count} fewer than {FEWEST_PEOPLE} people to judge by."
        elif not judged:
            text += " There is nobody, or too few people, to compare with on the same terms."
        weight = min(_size(worse[0]), 50) if worse else 0.0
        if attribute:
            yield self._finding("inconclusive", "medium", text, weight)
        else:
            yield self._finding("intersection_inconclusive", "low", text, weight)

    def _one_person(self, rows: list[Row]) -> Iterator[Finding]:
        for row in rows:
            errors = self._raw[row["metric"], row["group"]]["errors"]
            share = row["top_person_share"]
            if (
                row["worse"]
                and share > _MOST_OF_THE_ERRORS
                and errors >= _ERRORS_WORTH_TRACING
                and row["people"] >= FEWEST_PEOPLE
            ):
                portion = "All" if share > 0.999 else f"{percent(share)} of the"
                text = (
                    f"{portion} {formatted(errors, 'count')} errors behind the "
                    f"{METRICS[row['metric']].title} of {row['group'].name} come from one person. "
                    "One person does not show a gap for a group: check that person's captures."
                )
                yield self._finding("one_person", "medium", text, 60)
                return

    def _small_difference(self, rows: list[Row]) -> Iterator[Finding]:
        for row in rows:
            if row["differs"] and row["worse"] and row["verdict"] != GAP and not row["extremes"]:
                size = "under" if row["verdict"] == WITHIN_TOLERANCE else "estimated under"
                text = f"{self._sentence(row)} The difference is real, but {size} the tolerance."
                yield self._finding("small_difference", "low", text, _size(row))
                return

    def _cleared(self, rows: list[Row], attribute: str) -> Iterator[Finding]:
        unclear = {row["metric"] for row in rows if row["verdict"] != WITHIN_TOLERANCE}
        clear = [METRICS[m].title for m in sorted({row["metric"] for row in rows} - unclear)]
        if clear:
            text = f"Every group of {attribute} is within tolerance on the {listed(clear)}."
            yield self._finding("within_tolerance", "info", text, 1)

    def _finding(self, code: str, severity: Severity, text: str, weight: float) -> Finding:
        return Finding(code, severity, self._prefix + text, weight)

    def _sentence(self, row: Row) -> str:
        """Names the worse off first, whichever side of the row they are on."""
        metric, group = METRICS[row["metric"]], row["group"]
        against: Group | None = row["against"] or self._only_other(group)
        sides = [(group, row["people"]), (against, row["against_people"])]
        (worse, count), (better, other_count) = sides if row["worse"] else sides[::-1]
        figures = both_sides(row, metric, worse_first=True)
        raw = self._raw[row["metric"], group]["estimate"]
        if formatted(raw, metric.format) != formatted(row["estimate"], metric.format):
            figures += " at one label mix"
        ratio = row["error_ratio"]
        if not row["worse"]:
            ratio = 1 / ratio if ratio > 0 else math.nan
        subject = f"People with {worse.name}" if worse else "All other people"
        others = f"those with {better.name}" if better else "everyone else"
        return (
            f"{subject} {self._claim(metric, ratio)} {others} "
            f"({figures}; {people(count)} against {other_count:,})."
        )

    def _only_other(self, group: Group) -> Group | None:
        attribute = next(a for a in self._dataset.attributes if a.name in group)
        others = [value for value in attribute.values if value != group[attribute.name]]
        return Group({attribute.name: others[0]}) if len(group) == len(others) == 1 else None

    def _claim(self, metric: Metric, ratio: float) -> str:
        times = f"{ratio:.{1 if ratio >= 1.5 else 2}f} times as" if ratio > 0 else None
        if metric.name == "mean":
            if times:
                return f"fell {times} far short of a perfect result as"
            return "had a lower mean result than"
        if metric.kind == "loss":
            return f"had predictions {f'{times} far off as' if times else 'further off than'}"
        often = f"{times} often as" if times else "more often than"
        if metric.name in _WHAT_HAPPENED:
            return f"{_WHAT_HAPPENED[metric.name]} {often}"
        called = self._dataset.classes[metric.name == "false_positive_rate"]
        return f"were wrongly given “{self._dataset.config.label} = {called}” {often}"


def _key(row: Row) -> str:
    """Findings go by attribute, with all the intersections together."""
    return str(row["group"].attribute) if len(row["group"]) == 1 else ""


def _titled_figures(row: Row) -> str:
    metric = METRICS[row["metric"]]
    return f"{metric.title} ({both_sides(row, metric, worse_first=True)})"


def _judged(row: Row) -> bool:
    enough = min(row["people"], row["against_people"]) >= FEWEST_PEOPLE
    return bool(enough and math.isfinite(row["difference"]))


def _size(row: Row) -> float:
    """How far from equal, with the uncertain pulled towards equal so that noise does not lead."""
    width = row["high"] - row["low"]
    if not width > 0:
        return 0.0
    sureness = min(2 * abs(row["difference"]) / width, 1.0)
    ratio = row["error_ratio"]
    # Rounded, so that equal gaps stay in the order of their groups.
    return round(float(sureness**2 * (abs(math.log(ratio)) if ratio > 0 else 2.0)), 12)


def _more_people(row: Row) -> str:
    if not math.isfinite(row["collect"]):
        return ""
    sides = [
        (row["collect"], f"with {row['group'].name}"),
        (row["collect_against"], "to compare with"),
    ]
    wanted = [f"{counted(more, 'more person', 'more people')} {who}" for more, who in sides if more]
    return f" About {' and '.join(wanted)} would settle it, {PROMISE:.0%} of the time."
