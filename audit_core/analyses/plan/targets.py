"""How many more people would bring each group down to a target error, by its learning curve."""

import math

import numpy as np
import pandas as pd

from audit_core.analyses.plan.curves import HORIZON, Curve, group_grows, groups_to_grow
from audit_core.analyses.plan.needs import NO_CURVE, recruitable
from audit_core.analyses.refitting import shared_refits
from audit_core.errors import AuditError
from audit_core.progress import Progress
from audit_core.tasks.study import Study

MET, REACHABLE = "met already", "reachable"
OUT_OF_REACH = "not supported by the curve"


def target_needs(study: Study, target: float, progress: Progress) -> pd.DataFrame:
    """A line for each group. `low` and `high` bound `collect`, as far as the horizon."""
    refits = shared_refits(study, progress)
    if study.dataset.classes and target >= 1:
        raise AuditError(f"--target-error is a fraction: for {target:g}%, give {target / 100:g}.")
    grown, lines = groups_to_grow(refits), []
    rates = refits.group_rates
    for group, error, people in zip(
        rates["group"], rates["estimate"], rates["people"], strict=True
    ):
        line = {"group": group, "estimate": error, "people": people, "outlook": NO_CURVE}
        line["others_pay"] = False
        if error <= target:
            line |= {"outlook": MET, "collect": 0}
        elif (
            recruitable(group) and group in grown and (curve := group_grows(study, group, progress))
        ):
            line |= _reach(curve, target, refits.folds.count)
        lines.append(line)
    columns = ["group", "estimate", "outlook", "collect", "low", "high", "others_pay", "people"]
    return pd.DataFrame(lines, columns=columns)


def _reach(curve: Curve, target: float, folds: int) -> dict[str, object]:
    today = curve.sizes[-1]
    needed = float(curve.best.size_for(target)[0])
    if needed > HORIZON * today or curve.outlook != "likely to help":
        return {"outlook": OUT_OF_REACH}
    low, high = np.quantile(curve.plausible.size_for(target), [0.025, 0.975], method="nearest")
    # Only part of the people collected are in training at a time.
    in_training = 0.7 if folds == 1 else 1 - 1 / folds

    def recruits(size: float) -> float:
        return (
            math.ceil(max(size - today, 0) / in_training) if size <= HORIZON * today else math.nan
        )

    return {
        "outlook": REACHABLE,
        "others_pay": curve.others_pay,
        "collect": max(recruits(needed), 1),
        "low": recruits(min(low, needed)),
        "high": recruits(max(high, needed)),
    }
