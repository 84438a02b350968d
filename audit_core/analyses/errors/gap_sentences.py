"""One row of the `gaps` table as a short sentence, with the figures that it rests on."""

import math

from audit_core.analyses.gap_rows import both_sides, mention, times, worse_side
from audit_core.dataset.dataset import Dataset
from audit_core.group import Group
from audit_core.measures.answers import attribute_of
from audit_core.measures.metrics import CLASS_MISS_RATE, METRICS, Metric
from audit_core.results.tables import Row
from audit_core.results.wording import formatted, number, people, percent

_WHAT_HAPPENS = {
    "error_rate": "misclassified",
    "fmr": "falsely matched with one another",
    "fnmr": "wrongly rejected",
    "failure_to_acquire": "given no usable score",
    "underage_passed": "passed while under age",
    "of_age_challenged": "challenged though of age",
    "no_answer": "given no answer",
    "rank1_error": "mistaken for somebody else",
    "fnir": "missed by a search",
    "fpir": "falsely identified",
}


def gap_sentence(row: Row, dataset: Dataset, raw: float) -> str:
    """Names the worse off first, whichever side they are on. `raw` is the group's own figure."""
    metric = METRICS[row["metric"]]
    better, count = _other_side(row, dataset), row["people"]
    if row["favoured"]:
        better, count = mention(row), row["against_people"]
    figures = both_sides(row, metric, worse_first=row["favoured"])
    if row["of_successes"] and metric.kind == "rate":
        fewer, more = sorted((1 - row["estimate"], 1 - row["against_estimate"]))
        figures += f", so {percent(fewer)} succeed against {percent(more)}"
    elif formatted(raw, metric.format) != formatted(row["estimate"], metric.format):
        figures += " on like cases"
    claim = _claim(row, metric, dataset)
    size = people(count, dataset.only_trials)
    worse = worse_side(row)
    if row["favoured"] and not row["against"]:
        worse = worse.replace("everyone", "Everyone", 1)
    return f"{worse}: {claim} {better}, {figures} ({size})."


def _other_side(row: Row, dataset: Dataset) -> str:
    if (against := row["against"]) is not None:
        return mention(row, "against") if against else against.name
    attribute = next((a for a in dataset.attributes if a.name == attribute_of(row)), None)
    if attribute is None or len(attribute.values) != 2:
        return "others"
    [other] = set(attribute.values) - {row["group"][attribute.name]}
    return Group({attribute.name: other}).mention


def _claim(row: Row, metric: Metric, dataset: Dataset) -> str:
    if metric.kind == "signed":
        direction = "higher" if row["difference"] > 0 else "lower"
        return f"predictions run {number(abs(row['difference']))} {direction} than for"
    ratio = row["error_ratio"]
    if row["favoured"]:
        ratio = 1 / ratio if ratio else math.nan
    # Where successes decide, the ratio of errors would understate the gap.
    multiple = f"{times(ratio)} as" if ratio > 0 and not row["of_successes"] else None
    if not metric.higher_is_worse:
        return f"quality {f'falls short {multiple} far as' if multiple else 'is lower than'} for"
    if metric.kind == "loss":
        return f"predictions are {f'{multiple} far off as' if multiple else 'further off than'} for"
    often, label = f"{multiple} often as" if multiple else "more often than", dataset.config.label
    if metric == CLASS_MISS_RATE:
        return f"“{label} = {row['group'][label]}” is missed {often} for"
    if metric.name in _WHAT_HAPPENS:
        return f"{_WHAT_HAPPENS[metric.name]} {often}"
    given = int(metric.name == "false_positive_rate")
    if dataset.attacks is not None:
        let_in = given == dataset.attacks.accepted_class
        return f"attacks are accepted {often} for" if let_in else f"taken for an attack {often}"
    called = dataset.classes[given]
    return f"wrongly given “{label} = {called}” {often}"
