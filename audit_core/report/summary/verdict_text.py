"""An attribute's line of the scorecard, in words."""

import math
from collections.abc import Sequence

from audit_core.analyses.gap_rows import both_sides, bound, has_bound, times
from audit_core.group import EVERYONE
from audit_core.measures.answers import ENOUGH_COVERED
from audit_core.measures.metrics import METRICS
from audit_core.report.summary.reading import brief_name
from audit_core.results.tables import Row
from audit_core.results.wording import percent
from audit_core.stats.verdicts import GAP, WITHIN_TOLERANCE


def verdict_text(answer: Row, deciding: Row, rows: Sequence[Row]) -> str:
    """`rows` are the attribute's comparisons, and `deciding` is the one that `answer` names."""
    if answer["verdict"] == GAP:
        return _gap(answer, deciding)
    if not deciding or not deciding["compared"]:
        return "Its groups could not be compared: they have too few people, or no cases in common."
    if answer["verdict"] == WITHIN_TOLERANCE:
        return _cleared(answer, deciding, rows)
    if deciding["verdict"] == WITHIN_TOLERANCE:
        return "No gap found, but too many people are in groups that could not be judged."
    group, metric = brief_name(deciding["group"].mention), deciding["title"]
    who = f"{group} ({deciding['size']})"
    opening = "No gap proved" if deciding.get("looks_worse") else "No gap found"
    if (covered := answer.get("covered", 0)) >= ENOUGH_COVERED:
        opening = f"Cleared for {math.floor(100 * covered)}% of people"
    if not has_bound(deciding):
        return f"{opening}, but a gap is not ruled out for {who}, in {metric}."
    room = f"{who} could still fare up to {bound(deciding)} worse"
    if deciding["estimate"] == deciding["against_estimate"] == 0:
        return f"The {metric} is zero so far, but {room}."
    return f"{opening}, but {room} in {metric}."


def _gap(answer: Row, row: Row) -> str:
    group, metric = brief_name(row["group"].mention), METRICS[row["metric"]]
    other = brief_name(row["against"].mention) if row["against"] else _others(row)
    if not math.isfinite(answer["ratio"]):
        return f"{group} differs from {other} in {row['title']}: {both_sides(row, metric)}."
    worse = f"{times(answer['ratio'])} worse than"
    text = f"{group} fares {worse} {other} in {row['title']}."
    if answer["favoured"]:
        verb = f"{other} fares" if row["against"] else "The others fare"
        text = f"{verb} {worse} {group} in {row['title']}."
    if math.isnan(answer["at_least"]):
        return text
    text += f" At least {times(answer['at_least'], math.floor)} is proved"
    if not math.isfinite(answer["at_most"]):
        return f"{text}."
    return f"{text}; over {times(answer['at_most'], math.ceil)} is ruled out."


def _cleared(answer: Row, deciding: Row, rows: Sequence[Row]) -> str:
    if not math.isnan(deciding["rare_below"]):
        rarest = max(row["rare_below"] for row in rows if not math.isnan(row["rare_below"]))
        return f"Errors are too rare to matter: under {percent(rarest)}."
    if not math.isfinite(answer["at_most"]):
        return "Any gap is shown to be too small to matter."
    rare = any(not math.isnan(row["rare_below"]) for row in rows)
    who = "group" if answer["covered"] == 1 else "group that could be judged"
    size = times(answer["at_most"], math.ceil)
    lead = "Rare errors aside, no" if rare else "No"
    return f"{lead} {who} fares over {size} worse than {_others(deciding)}."


def _others(row: Row) -> str:
    return "everyone" if row["against"] == EVERYONE else "the others"
