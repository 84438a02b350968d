"""Are labels or inputs wrong, and does a gap rest on those rows?"""

import numpy as np
import pandas as pd

from audit_core.analyses.causes.confidence import beliefs, mean_by_row
from audit_core.analyses.causes.conflicts import label_text
from audit_core.analyses.causes.equal_rows import equal_feature_sets
from audit_core.analyses.causes.feature_space import feature_space
from audit_core.analyses.causes.input_checks import (
    CHANGING_DEMOGRAPHIC,
    MOST_LINES,
    Check,
    check_conflicts,
    check_copies,
    check_demographics,
    check_slips,
    named_rows,
    pointers,
)
from audit_core.analyses.causes.outcomes import both_sides, gap_records, is_worse
from audit_core.analyses.causes.suspect_labels import LabelDoubts, doubt_classes, doubt_values
from audit_core.analyses.causes.without_suspects import gaps_without
from audit_core.arrays import Bools, Ints
from audit_core.errors import NotApplicableError
from audit_core.measures.compare import compare
from audit_core.measures.metrics import Metric
from audit_core.measures.trials import Trials
from audit_core.progress import Progress
from audit_core.results.blocks import Axis, Block, Chart, Format, Table
from audit_core.results.section import SEVERITIES, Evidence, Finding
from audit_core.results.wording import counted, listed, people, percent
from audit_core.tasks.predictions import Predictions
from audit_core.tasks.study import Study

_STEP = "Checking labels and inputs"
_LABELS = "Suspect labels"
_FEWEST_ROWS = 30
_SUSPECT_RATE = Metric(
    "suspect_rate", "rate", "share of suspect labels", "Labels that look wrong.", judged=True
)
_PRIVATE = ("subject", "value", "features")


def run(study: Study, progress: Progress) -> Evidence:
    data = study.dataset
    sets = None if data.features is None else equal_feature_sets(data.features)
    checks = [_check_labels(study, progress)]
    progress(_STEP, 0.5)
    checks += [check_conflicts(data, sets), check_slips(data)]
    progress(_STEP, 0.7)
    checks += [check_demographics(data), check_copies(study, sets)]
    if all(check.rows is None for check in checks):
        raise NotApplicableError(
            "It needs features, predicted probabilities, or groups with several rows a person."
        )

    suspect = np.zeros(data.rows, dtype=bool)
    for check in checks:
        if check.rows is not None and check.faulty:
            suspect[check.rows] = True
    findings = [finding for check in checks for finding in check.findings]
    findings.sort(key=lambda finding: SEVERITIES.index(finding.severity))
    answer = findings[0].text if findings else _all_clear(checks)
    progress(_STEP, 0.9)
    again = gaps_without(study, suspect, any(f.severity != "info" for f in findings))

    # The notes on how the file was read have this finding already.
    findings = [finding for finding in findings if finding.code != CHANGING_DEMOGRAPHIC]

    tables = {"label_noise": _all_lines(checks), "label_noise_checks": _summary(study, checks)}
    blocks: list[Block] = [
        Table(
            title="What was checked",
            table="label_noise_checks",
            folded=False,
            columns={"check": "text", "rows": "count", "people": "count", "result": "text"},
        )
    ]
    parts: list[Check | Evidence] = [*checks, again]
    for part in parts:
        tables |= part.tables
        blocks += part.blocks
    private = {name: [c for c in _PRIVATE if c in table] for name, table in tables.items()}
    private = {name: columns for name, columns in private.items() if columns}
    return Evidence(answer, [*findings, *again.findings], blocks, tables, private)


def _all_lines(checks: list[Check]) -> pd.DataFrame:
    """Every check's own lines in one table, each with the columns that it has."""
    lines = pd.DataFrame([line for check in checks for line in check.lines.to_dict("records")])
    return lines.reindex(columns=list(dict.fromkeys(["check", "row", *lines])))


def _summary(study: Study, checks: list[Check]) -> pd.DataFrame:
    lines = []
    for check in checks:
        if check.rows is None:
            lines.append((check.title, np.nan, np.nan, f"Not checked. {check.obstacle}"))
            continue
        result = "None found."
        if len(check.rows):
            alarming = any(finding.severity != "info" for finding in check.findings)
            result = (
                "Found: see below." if alarming else "Not enough to prove a fault; listed below."
            )
        count = len(np.unique(study.dataset.person[check.rows]))
        lines.append((check.title, len(check.rows), count, result))
    return pd.DataFrame(lines, columns=["check", "rows", "people", "result"])


def _all_clear(checks: list[Check]) -> str:
    made = sum(check.rows is not None for check in checks)
    if made == len(checks):
        return "No labels or inputs look wrong, so look elsewhere for the cause of any gap."
    return (
        f"This data allows {made} of the {len(checks)} checks, and nothing looks wrong there; "
        "the table says what is missing for the rest."
    )


def _doubts(study: Study, progress: Progress) -> tuple[Ints, LabelDoubts] | str:
    """The tested rows and what is doubted of them, or why that cannot be said."""
    data = study.dataset
    detail = study.evaluations[0].detail if study.evaluations else None
    if data.label is None or not isinstance(detail, Predictions):
        return "It needs a label and a model's predictions of it."
    if len(np.unique(detail.row)) < _FEWEST_ROWS:
        return f"It needs {_FEWEST_ROWS} tested rows."
    if study.evaluations[0].near_chance:
        return "The model is too near chance to contradict a label."
    if not data.classes:
        rows, predicted = mean_by_row(detail.row, detail.predicted)
        return rows, doubt_values(predicted, data.label[rows])
    found = beliefs(study, progress)
    if found is None:
        return "It needs probabilities (--score), not just predicted classes."
    rows, ordinary = found.row, _ordinary(study, found.row)
    return rows, doubt_classes(found.probabilities, data.label[rows], data.person[rows], ordinary)


def _ordinary(study: Study, rows: Ints) -> Bools | None:
    """The two thirds of the rows that lie nearest to the centre of the features."""
    if study.config.task != "classify":
        return None
    blocks = feature_space(study).in_blocks(rows)
    radius = np.concatenate([np.einsum("ij,ij->i", block, block) for block in blocks])
    return np.asarray(radius <= np.quantile(radius, 2 / 3))


def _check_labels(study: Study, progress: Progress) -> Check:
    found = _doubts(study, progress)
    if isinstance(found, str):
        return Check(_LABELS, None, obstacle=found)
    data, (tested, doubts) = study.dataset, found
    assert data.label is not None
    order = np.argsort(-doubts.suspicion, kind="stable")[: int(doubts.suspect.sum())]
    rows, shown = tested[order], order[:MOST_LINES]
    measure = "chance_wrong" if data.classes else "deviations_off"
    ranked = pointers(data, tested[shown]).assign(
        label=[label_text(data, code) for code in data.label[tested[shown]]],
        model_says=[label_text(data, code) for code in doubts.proposed[shown]],
        **{measure: doubts.suspicion[shown]},
    )
    trials = Trials.of_rows(_SUSPECT_RATE, data, tested, doubts.suspect * 1.0, np.ones(len(tested)))
    by_group = compare([trials], data.grouping.without_intersections(), study.config)
    tables = {"label_noise_suspects": ranked, "label_noise_groups": by_group.rates}
    if len(rows) == 0:
        return Check(_LABELS, rows, tables=tables)

    findings = [_label_finding(study, rows, doubts)]
    uneven = [gap for gap in gap_records(by_group.gaps) if is_worse(gap) and not gap["extremes"]]
    if doubts.proved and uneven:
        groups = [f"{gap['group'].name} ({both_sides(gap, _SUSPECT_RATE)})" for gap in uneven]
        text = (
            f"Suspect labels are commoner for {listed(groups, 3)}. Either that group is labelled "
            "less well or the model misreads it: check a sample of its suspects to learn which."
        )
        findings.append(Finding("suspect_labels_uneven", "medium", text))
    return Check(_LABELS, rows, findings, _label_blocks(study, measure, len(rows)), tables)


def _label_finding(study: Study, rows: Ints, doubts: LabelDoubts) -> Finding:
    data = study.dataset
    count = f"{counted(len(rows), 'label')} of {people(len(np.unique(data.person[rows])))}"
    check = f"Check them against the source, starting with {named_rows(data, rows[:3])}"
    if not data.classes:
        text = f"The model misses {count} by far more than it misses the rest. {check}."
        return Finding("suspect_labels", "low", text)
    if not doubts.proved:
        text = (
            f"Wrong labels are not shown to be common. The model firmly contradicts {count}; "
            f"hard captures can do that too. To be sure, look at {named_rows(data, rows[:3])}."
        )
        return Finding("few_suspect_labels", "info", text)
    text = (
        f"About {percent(doubts.noise)} of the labels look wrong: the model disagrees with them "
        f"even where it is surest, which overlapping classes would not cause. It suspects {count}. "
        f"{check}; where the label is right, the capture misleads the model."
    )
    return Finding("suspect_labels", "medium", text, weight=doubts.noise)


def _label_blocks(study: Study, measure: str, suspects: int) -> list[Block]:
    columns: dict[str, Format] = dict.fromkeys(("row", "subject", "label", "model_says"), "text")
    columns[measure] = "percent" if study.dataset.classes else "number"
    ranked = Table(
        title="Suspect labels, most doubtful first",
        table="label_noise_suspects",
        columns=columns,
        caption=f"The first {MOST_LINES} of {suspects:,}." if suspects > MOST_LINES else "",
    )
    if not study.dataset.attributes:
        return [ranked]
    chart = Chart(
        title="Suspect labels by group",
        table="label_noise_groups",
        split=("attribute",),
        kind="dots",
        x=Axis(column="estimate", title="Share of labels that are suspect", format="percent"),
        y=Axis(column="group"),
        low="low",
        high="high",
        people="people",
    )
    behind = Table(
        title="Suspect labels by group",
        table="label_noise_groups",
        columns={"group": "text"}
        | dict.fromkeys(("estimate", "low", "high"), "percent")
        | {"people": "count"},
    )
    return [chart, behind, ranked]
