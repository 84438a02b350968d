"""The false match rate of every group against every other."""

import pandas as pd

from audit_core.analyses.drawing import interval
from audit_core.analyses.largest import largest, limit_note
from audit_core.arrays import Ints
from audit_core.errors import NotApplicableError
from audit_core.measures.cross_rates import CrossTally
from audit_core.measures.estimates import rate_columns
from audit_core.measures.group_sums import GroupSums
from audit_core.measures.metrics import FMR
from audit_core.measures.trials import PairTrials
from audit_core.progress import Progress
from audit_core.results.blocks import Axis, Block, Chart, Table
from audit_core.results.section import Evidence
from audit_core.results.tables import Columns, stacked
from audit_core.results.wording import percent
from audit_core.study import Study
from audit_core.tasks.verify.sections.verifications import by_model, of_model
from audit_core.tasks.verify.verification import Verification

_MOST_GROUPS = 20
_COLUMNS = ["group", "other", "estimate", "low", "high", "errors", "trials", "people"]


def run(study: Study[Verification], progress: Progress) -> Evidence:
    first = study.evaluations[0]
    table = by_model(study, lambda found: _matrices(found, progress))
    if table.empty:
        raise NotApplicableError("There are no impostor trials.")
    rate = Axis(column="estimate", title="False match rate", format="percent")
    blocks: list[Block] = [
        Chart(
            title="False match rate, group by group",
            table="false_matches",
            split=("model", "attribute"),
            kind="heatmap",
            x=Axis(column="other", title="The other person"),
            y=Axis(column="group", title="One person"),
            value=rate,
            low="low",
            high="high",
            people="people",
            caption="How often two different people from those groups are accepted as one."
            + limit_note(study.dataset.grouping.partitions, _MOST_GROUPS),
        ),
        Table(
            title="False matches of each pair of groups",
            table="false_matches",
            split=("model", "attribute"),
            columns={
                **dict.fromkeys(("group", "other"), "text"),
                **interval("percent"),
                **dict.fromkeys(("errors", "trials", "people"), "count"),
            },
        ),
    ]
    answer = of_model(study, first.model, _answer(first.detail))
    return Evidence(answer, blocks=blocks, tables={"false_matches": table})


def _matrices(found: Verification, progress: Progress) -> pd.DataFrame:
    trials, group_sums = found.trials[FMR.name], found.group_sums[FMR.name][1:]
    if not isinstance(trials, PairTrials):
        raise NotApplicableError("It needs both people of each trial (--other-subject).")
    own = [rate_columns(FMR, sums) for sums in group_sums]
    chosen = [largest(rows["people"], _MOST_GROUPS) for rows in own]
    tallies = [
        CrossTally(trials, sums.partition, places.tolist())
        for sums, places in zip(group_sums, chosen, strict=True)
    ]
    crossed = found.over_false_matches(
        lambda errors: tuple(tally.by_member(errors) for tally in tallies), progress
    )
    parts = [
        part
        for rows, places, tally, errors in zip(own, chosen, tallies, crossed, strict=True)
        for part in _matrix(rows, places, tally.mixed_columns(errors))
    ]
    return stacked([{name: part[name] for name in _COLUMNS} for part in parts])


def _matrix(own: Columns, chosen: Ints, mixed: Columns) -> list[Columns]:
    """Both halves, in the order of the groups. A cell without trials has no row."""
    met = chosen[own["trials"][chosen] > 0]
    # The diagonal comes first, so that both axes meet the groups in one order.
    within = own | {"other": own["group"]}
    mirrored = mixed | {"group": mixed["other"], "other": mixed["group"]}
    return [{name: within[name][met] for name in _COLUMNS}, mixed, mirrored]


def _answer(found: Verification) -> str:
    everyone, *group_sums = found.group_sums[FMR.name]
    pooled = everyone.own(0)
    contrasts = []
    for sums in group_sums:
        errors, trials = _own_totals(sums)
        if len(sums.partition.columns) == 1 and 0 < trials < pooled.trials:
            mixed = (pooled.errors - errors) / (pooled.trials - trials)
            contrasts.append((errors / trials, mixed, sums.partition.columns[0]))
    if not contrasts:
        within = _own_totals(group_sums[0])[1] > 0
        pairs, unknown = ("the same group", "between") if within else ("different groups", "within")
        return (
            f"Every impostor trial pairs people of {pairs}, so nothing is known of false matches "
            f"{unknown} groups."
        )
    same, mixed, column = max(contrasts)
    return (
        f"Two different people were accepted as one in {percent(same)} of trials when they had "
        f"the same {column}, and in {percent(mixed)} when they did not."
    )


def _own_totals(sums: GroupSums) -> tuple[float, float]:
    return sums.tallies.errors.sum(), sums.tallies.trials.sum()
