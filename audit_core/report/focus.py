"""What a sentence is about, so that the chart beside it shows the same thing.

It is read from the words, and so holds for every analysis and for results that were saved.
"""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass

from audit_core.group import Group
from audit_core.measures.metrics import METRICS
from audit_core.results.result import Result
from audit_core.results.tables import records
from audit_core.results.wording import formatted


@dataclass(frozen=True)
class Focus:
    sentence: str = ""
    groups: tuple[Group, ...] = ()  # those it names, in its order
    metric: str = ""  # the title of the first that it names, or quotes a figure of

    @classmethod
    def of(cls, sentence: str, result: Result) -> Focus:
        groups = _named_groups(sentence, result)
        places = {metric.title: _place(metric.title, sentence) for metric in METRICS.values()}
        # A finding tells an error in everyday words, but quotes the group's figure for it.
        for title, figure in _figures(groups[0], result) if groups else ():
            places[title] = min(places[title], _place(figure, sentence))
        first = min(places, key=places.__getitem__)
        return cls(sentence, groups, first if places[first] < math.inf else "")

    def rank(self, term: str) -> tuple[float, int]:
        """Low for the subject, then for what is named first, then for what names the subject."""
        lead = self.groups[0] if self.groups else None
        subject = [self.metric, *([lead.name, lead.attribute] if lead else [])]
        if term in subject:
            return -1, 0
        if (place := _place(term, self.sentence)) < math.inf:
            return place, -len(term)  # `sex × age` goes before the `sex` that it starts with
        return place, -sum(part in term for part in subject if part)


def _place(term: str, words: str) -> float:
    found = term in words and re.search(rf"(?<!\w){re.escape(term)}(?!\w|[.,]\d)", words)
    return found.start() if found else math.inf


def _named_groups(sentence: str, result: Result) -> tuple[Group, ...]:
    """Those whose columns and values are all there, as in `sex = f` or `f (sex)`."""
    table = result.tables.get("representation")
    named = {}
    for group in () if table is None else filter(None, table["group"].tolist()):
        place = _place(group.name, sentence)
        if place == math.inf and all(_place(column, sentence) < math.inf for column in group):
            # A crossing goes by its label, lest two groups named apart be taken for one.
            named_as = group.mention, f"{group.label} ({group.attribute})"
            place = min(_place(words, sentence) for words in named_as)
        if place < math.inf:
            named[group] = place, -len(group)
    return tuple(sorted(named, key=named.__getitem__))


def _figures(group: Group, result: Result) -> Iterator[tuple[str, str]]:
    """Each metric that the group was compared on, with its estimate as a sentence gives it."""
    gaps = result.tables.get("gaps")
    if gaps is not None and "estimate" in gaps:
        for row in records(gaps[[each == group for each in gaps["group"].tolist()]]):
            metric = METRICS[row["metric"]]
            yield metric.title, formatted(row["estimate"], metric.format)
