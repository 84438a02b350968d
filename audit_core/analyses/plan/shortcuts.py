"""Two ways round recruiting: more captures of the same people, and merging small groups."""

import math
import shlex
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from audit_core.analyses.plan.needs import recruitable
from audit_core.data.grouping import Grouping, Partition
from audit_core.group import Group
from audit_core.measures.estimates import estimate_by_group, overall
from audit_core.measures.trials import Trials
from audit_core.results.option_words import option_words
from audit_core.results.section import Finding
from audit_core.results.wording import formatted, listed, people
from audit_core.stats.verdicts import INCONCLUSIVE
from audit_core.tasks.study import Study

_MOST_MERGED = 3  # a longer list is a leftover, and not a kind of person


def design_effect(trials: Trials) -> dict[str, float] | None:
    """What doubling the captures, or the people, would take off the width of the interval.

    With m trials a person, correlated by ρ, the variance is that of independent trials times the
    design effect 1 + (m − 1)ρ (Kish). More captures shrink only the part 1 − ρ.
    """
    found, total = overall(trials), float(trials.count.sum())
    size = float(np.square(np.bincount(trials.person, trials.count)).sum()) / max(total, 1)
    if size <= 1.5 or not found.variance > 0:
        return None
    spread = found.value * (1 - found.value)
    if trials.metric.kind != "rate":
        spread = np.average(
            (trials.outcome / trials.count - found.value) ** 2, weights=trials.count
        )
    effect = float(np.clip(found.variance * total / spread, 1, size))
    correlation = (effect - 1) / (size - 1)
    return {
        "people": found.people,
        "trials": total,
        "design_effect": effect,
        "correlation": correlation,
        "twice_the_captures": 1 - math.sqrt(1 - (1 - correlation) / (2 * effect)),
        "twice_the_people": 1 - math.sqrt(0.5),
    }


def captures_finding(effect: dict[str, float], title: str) -> Finding:
    by_captures, by_people = effect["twice_the_captures"], effect["twice_the_people"]
    figures = (
        f"twice the captures of the same people would narrow the interval of the {title} by "
        f"{by_captures:.0%}, and twice the people by {by_people:.0%}"
    )
    if by_captures < 2 / 3 * by_people:
        text = (
            f"Recruit new people rather than take more captures: {figures}. One person's results "
            f"are alike, so {effect['trials']:,.0f} trials are worth "
            f"{effect['trials'] / effect['design_effect']:,.0f} independent ones."
        )
        return Finding("people_beat_captures", "info", text)
    text = (
        f"More captures are nearly as good as more people here: {figures}. If captures are "
        "cheaper, take those, though only new people fill a thin group."
    )
    return Finding("captures_help_too", "info", text)


def merge_findings(study: Study) -> Iterator[Finding]:
    """Where a few of a column's smaller groups all look worse off, and none is proved to be."""
    evaluation = study.evaluations[0]
    gaps = study.comparisons[evaluation.model].gaps
    gaps = gaps[
        (gaps["metric"] == evaluation.headline.metric.name) & ~gaps["extremes"].astype(bool)
    ]
    for partition in study.dataset.grouping.single:
        rows = gaps[np.array([group in partition.groups for group in gaps["group"]], dtype=bool)]
        leaning = rows[
            (rows["verdict"] == INCONCLUSIVE)
            & (rows["error_ratio"] > math.sqrt(study.config.tolerance))
            & (rows["people"] < rows["people"].mean())
        ]
        groups = list(filter(recruitable, leaning["group"]))
        if 2 <= len(groups) <= _MOST_MERGED:
            yield _merge_finding(study, partition, groups)


def merge_option(column: str, values: list[str], earlier: dict[str, list[str]]) -> str:
    """As typed in a shell. Groups that `earlier` merges made are named by their parts."""
    parts = [old for value in values for old in earlier.get(value, [value])]
    return shlex.join(option_words("merge", {column: {"+".join(values): parts}}))


def _merge_finding(study: Study, partition: Partition, groups: list[Group]) -> Finding:
    (column,), trials = partition.columns, study.evaluations[0].headline
    values, earlier = [group[column] for group in groups], study.config.merge.get(column, {})
    inside = np.array([group in groups for group in partition.groups])[partition.of_cell]
    sides = Group({column: "the rest"}), Group({column: "merged"})
    merged = replace(partition, groups=sides, of_cell=inside.astype(np.intp))
    rates = estimate_by_group(trials, Grouping((merged,)))
    rest, together = (formatted(value, trials.metric.format) for value in rates["estimate"])
    instead = " in place of their own merges" if set(values) & set(earlier) else ""
    text = (
        f"The small groups {listed(values)} of {column} each look worse off, but are "
        f"inconclusive alone. Together their {trials.metric.title} is {together} against {rest} "
        f"({people(rates['people'].iloc[1])}). If they make sense as one group, audit again with "
        f"{merge_option(column, values, earlier)}{instead}. They were picked for leaning one way, "
        "so confirm any gap on new people."
    )
    return Finding("merge_small_groups", "low", text, weight=2.0)
