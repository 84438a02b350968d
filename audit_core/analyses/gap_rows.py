"""Reading a row of the `gaps` table, and saying it in words."""

import math
from collections.abc import Callable

import pandas as pd

from audit_core.group import Group
from audit_core.measures.answers import attribute_of
from audit_core.measures.metrics import CLASS_MISS_RATE, METRICS, Metric
from audit_core.results.tables import Row
from audit_core.results.wording import counted, formatted
from audit_core.stats.power import PROMISE
from audit_core.stats.verdicts import GAP
from audit_core.study import Study


def audited_gaps(study: Study) -> pd.DataFrame:
    """Those of the model that the deeper analyses explain.

    They explain its errors over all classes, where more is worse.
    """
    evaluation = study.explained
    gaps = study.comparisons[evaluation.model].gaps
    errors = [name for name in evaluation.trials if evaluation.for_rates(name).metric.judged]
    return gaps[gaps["metric"].isin(errors)]


def is_worse(gap: Row | None) -> bool:
    return gap is not None and gap["verdict"] == GAP and bool(gap["worse"])


def against_name(against: Group | None) -> str:
    return "everyone else" if against is None else against.name


def mention(gap: Row, side: str = "group") -> str:
    """For a sentence that has named the attribute. A class's row is named without the class."""
    parts = list(gap[side].items())
    return Group(parts[:1] if gap["metric"] == CLASS_MISS_RATE.name else parts).mention


def worse_side(gap: Row) -> str:
    """Whom a row speaks against, with the attribute: `preta (race)`, `everyone but UK (site)`."""
    who = mention(gap)
    if gap["favoured"]:
        who = mention(gap, "against") if gap["against"] else f"everyone but {who}"
    return f"{who} ({attribute_of(gap)})"


def both_sides(gap: Row, metric: Metric, worse_first: bool = False) -> str:
    """`8.4% against 4.0%`."""
    sides = [formatted(gap[side], metric.format) for side in ("estimate", "against_estimate")]
    return " against ".join(sides[::-1] if worse_first and not gap["worse"] else sides)


def times(ratio: float, rounded: Callable[[float], int] = round) -> str:
    """`1.6 times`. A bound is rounded outwards, so that it stays true."""
    places = 2 if ratio < 1.5 else 1 if ratio < 10 else 0
    return f"{rounded(round(ratio * 10**places, 9)) / 10**places:,.{places}f} times"


def has_bound(gap: Row) -> bool:
    return any(math.isfinite(gap[name]) for name in ("at_most", "excess_at_most"))


def bound(gap: Row, column: str = "") -> str:
    """How much worse a group may be: `1.6 times` or, with no ratio, `2.1 points`.

    `column` holds another figure to give in the same terms.
    """
    if not math.isnan(gap["at_most"]):
        return times(gap[column or "at_most"], math.ceil)
    style = METRICS[gap["metric"]].difference_format
    return formatted(gap[column or "excess_at_most"], style).removeprefix("+")


def recruit_advice(gap: Row, only_trials: bool = False) -> str:
    """For an open row of `gaps` or `answers`, in the same words on every page."""
    return f"Collect about {recruits(gap, only_trials)}. {recruit_payoff(gap)}"


def recruits(gap: Row, only_trials: bool) -> str:
    one, many = ("trial", "trials") if only_trials else ("person", "people")
    other = f"with {gap['against'].name}" if gap["against"] else "from the other groups"
    sides = [(gap["collect"], f"with {gap['group'].name}"), (gap["collect_against"], other)]
    return " and ".join(
        f"{counted(n, f'more {one}', f'more {many}')} {who}" for n, who in sides if n
    )


def recruit_payoff(gap: Row) -> str:
    if gap["settles"]:
        return f"That gives a verdict about {PROMISE:.0%} of the time."
    return (
        f"If errors stay as they are, the largest possible gap then falls from {bound(gap)} to "
        f"{bound(gap, 'bound_after')}."
    )
