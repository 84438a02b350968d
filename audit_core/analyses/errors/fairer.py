"""Whether a later model is fairer than an earlier one, and at whose cost."""

from collections.abc import Iterator, Sequence

from audit_core.measures.gap_changes import (
    GROUP_IMPROVED,
    NARROWER,
    OTHERS_WORSE,
    WIDER,
    Contest,
    gap_changes,
)
from audit_core.measures.metrics import METRICS
from audit_core.results.blocks import Format, Table
from audit_core.results.section import Evidence, Finding, Severity
from audit_core.results.tables import Row, records
from audit_core.results.wording import formatted
from audit_core.study import Study

_MOST_FINDINGS = 3


def fairness_changes(study: Study, contests: Sequence[Contest]) -> Evidence:
    table = gap_changes(contests, study.dataset.grouping, study.config.label)
    if table.empty:
        return Evidence("", tables={"gap_changes": table})
    rows = records(table)
    findings = list(_findings(rows))[:_MOST_FINDINGS]
    answer = findings[0].text if findings else "No model is shown to narrow or widen a gap."
    style = METRICS[rows[0]["metric"]].format
    columns: dict[str, Format] = {"group": "text", "ratio_before": "ratio", "ratio": "ratio"}
    columns |= {"verdict": "text", "cause": "text"}
    columns |= dict.fromkeys(("estimate_before", "estimate", "others_before", "others"), style)
    block = Table(
        title="Is the later model fairer?",
        table="gap_changes",
        split=("model", "against_model", "metric"),
        columns=columns | {"people": "count"},
        caption="A ratio is the group's error over everyone else's; 1 is no gap. A gap can also "
        "narrow because the others got worse, which helps nobody.",
        folded=not findings,
    )
    return Evidence(answer, findings, [block], {"gap_changes": table})


def _findings(rows: Sequence[Row]) -> Iterator[Finding]:
    """One for each two models and direction, told for the worse-off group that moved most."""
    for verdict in (WIDER, NARROWER):
        moved = [row for row in rows if row["verdict"] == verdict]
        told = set()
        for row in sorted(moved, key=_disadvantage, reverse=True):
            if (pair := (row["model"], row["against_model"])) not in told:
                told.add(pair)
                yield _finding(row)


def _disadvantage(row: Row) -> float:
    """How much worse off the group is under the model with the wider gap, from -1 to 1."""
    when = "" if row["verdict"] == WIDER else "_before"
    own, others = row[f"estimate{when}"], row[f"others{when}"]
    excess = float((own - others) / (abs(own) + abs(others)))
    return excess if METRICS[row["metric"]].higher_is_worse else -excess


def _finding(row: Row) -> Finding:
    metric, cause = METRICS[row["metric"]], row["cause"] if isinstance(row["cause"], str) else ""
    severity: Severity
    if row["verdict"] == WIDER:
        code, severity, verb = "gap_wider", "medium", "widens"
    elif OTHERS_WORSE in cause and GROUP_IMPROVED not in cause:
        code, severity, verb = "gap_levelled_down", "low", "narrows"
    else:
        code, severity, verb = "gap_narrower", "info", "narrows"
    figures = ""
    if row["ratio_before"] >= 0 and row["ratio"] >= 0:
        ratios = (formatted(row[column], "ratio") for column in ("ratio_before", "ratio"))
        figures = f", from {' to '.join(ratios)}"
        if (row["ratio_before"] - 1) * (row["ratio"] - 1) < 0:
            verb = "reverses and " + verb
    text = (
        f"Against {row['against_model']}, {row['model']} {verb} the {metric.title} gap of "
        f"{row['group'].name}{figures}{f': {cause}' if cause else ''}."
    )
    return Finding(code, severity, text)
