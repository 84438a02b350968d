"""The errors that the causes explain, and how the shared measures are asked about them."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from audit_core.arrays import Bools, Floats, Ints
from audit_core.data.grouping import Attribute, group_rows
from audit_core.group import Group
from audit_core.measures.compare import compare
from audit_core.measures.estimates import estimate_by_group
from audit_core.measures.metrics import Metric
from audit_core.measures.trials import Trials
from audit_core.results.wording import formatted
from audit_core.stats.verdicts import GAP
from audit_core.tasks.study import Study

Record = dict[Any, Any]


def row_errors(study: Study) -> dict[str, Trials]:
    """The first model's judged trials that belong to single rows, headline first."""
    if not study.evaluations:
        return {}
    return {
        name: trials
        for name, trials in study.evaluations[0].trials.items()
        if isinstance(trials, Trials) and trials.metric.judged and trials.count.sum() > 0
    }


def harm(trials: Trials) -> Floats:
    """Each entry's outcome, signed so that more is worse."""
    outcome = np.asarray(trials.outcome, dtype=float)
    return outcome if trials.metric.higher_is_worse else -outcome


def holding_equal(trials: Trials, codes: Ints) -> Trials:
    """The trials, standardised on a column of the dataset as well as on what they were before."""
    stratum = codes[trials.row].astype(np.int64)
    if trials.stratum is not None:
        stratum = stratum * (int(trials.stratum.max(initial=0)) + 1) + trials.stratum
    return replace(trials, stratum=pd.factorize(stratum)[0])


def gap_records(gaps: pd.DataFrame) -> list[Record]:
    """The rows of a `gaps` table, with `None` for everyone else."""
    return [
        gap | {"against": gap["against"] if isinstance(gap["against"], Group) else None}
        for gap in gaps.to_dict("records")
    ]


def proved_gaps(study: Study) -> list[Record]:
    """The first model's proved gaps, those seen from the side that suffers first, clearest first.

    A pair of attributes counts only where neither shows the gap alone, a group that is worse than
    everyone else is not listed again against the best group, and a favoured group is listed only
    where no group of its column is proved worse than the rest.
    """
    gaps = gap_records(study.comparisons[study.evaluations[0].model].gaps)
    proved = [gap for gap in gaps if gap["verdict"] == GAP]
    proved.sort(key=lambda g: (not g["worse"], len(g["group"]), bool(g["against"]), -clarity(g)))
    kept: list[Record] = []
    for gap in proved:
        alike = [other for other in kept if other["metric"] == gap["metric"]]
        if gap["worse"]:
            told = any(other["group"].items() <= gap["group"].items() for other in alike)
        else:
            told = any(set(o["group"]) <= set(gap["group"]) and not o["extremes"] for o in alike)
        if not told:
            kept.append(gap)
    return kept


def clarity(gap: Record) -> float:
    """A difference in widths of its interval."""
    width = gap["high"] - gap["low"]
    return float(abs(gap["difference"]) / width) if width > 0 else 0.0


def against_name(gap: Record) -> str:
    return "everyone else" if gap["against"] is None else str(gap["against"].name)


def sides_of(study: Study, gap: Record) -> tuple[Bools, Bools]:
    """The rows of a gap's group, and the rows it is compared with."""
    inside = study.dataset.rows_in(gap["group"])
    return inside, ~inside if gap["against"] is None else study.dataset.rows_in(gap["against"])


def compare_parts(
    study: Study, trials: Trials, part: Ints, names: Sequence[str], reference: str | None = None
) -> dict[str, Record]:
    """By name, the gap of each part of the entries; the verdicts share one budget of alarms."""
    if len(part) == 0 or part.min() == part.max():
        return {}
    grouping, cell = group_rows([Attribute("part", tuple(names), part)], len(part))
    config = study.config.replace(reference={} if reference is None else {"part": reference})
    gaps = gap_records(compare([replace(trials, cell=cell)], grouping, config).gaps)
    return {gap["group"]["part"]: gap for gap in gaps if not gap["extremes"]}


def compare_sides(study: Study, trials: Trials, inside: Bools) -> Record | None:
    """The gap between some entries and the rest, unless either side is empty."""
    return compare_parts(study, trials, inside.astype(np.intp), ("rest", "inside")).get("inside")


def rates_of_parts(trials: Trials, part: Ints, names: Sequence[str]) -> list[Record]:
    """The estimate of each part that has entries, in the order of `names`."""
    grouping, cell = group_rows([Attribute("part", tuple(names), part)], len(part))
    rates = estimate_by_group(replace(trials, cell=cell), grouping).to_dict("records")
    return [rate | {"part": rate["group"]["part"]} for rate in rates[1:]]


def is_worse(gap: Record | None) -> bool:
    return gap is not None and gap["verdict"] == GAP and bool(gap["worse"])


def both_sides(gap: Record, metric: Metric) -> str:
    """`8.4% against 4.0%`."""
    own, other = (formatted(gap[side], metric.format) for side in ("estimate", "against_estimate"))
    return f"{own} against {other}"
