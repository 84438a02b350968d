"""The same model under folds that split people, beside folds that keep each person whole."""

from dataclasses import replace

import numpy as np
import pandas as pd

from audit_core.analyses.drawing import dots, interval, metric_axis, with_firm_limits
from audit_core.measures.estimates import estimate_by_group
from audit_core.measures.metrics import Metric
from audit_core.measures.paired import paired_difference
from audit_core.progress import Progress
from audit_core.results.blocks import Block, Table
from audit_core.results.section import Evidence, Finding
from audit_core.results.wording import formatted, percent
from audit_core.stats.verdicts import FEWEST_PEOPLE
from audit_core.study import Study
from audit_core.tasks.learners.cross_validation import cross_validate
from audit_core.tasks.learners.folds import Folds, label_bands
from audit_core.tasks.learners.predictions import Predictions
from audit_core.tasks.supervised.refitting import Refits, shared_refits

BY_PERSON, BY_ROW = "split by person", "split by row"


def run(study: Study[Predictions], progress: Progress) -> Evidence:
    """Models differ most in how well they recognise people, so the others' leaks are told too."""
    others = [model for model in study.models if model != study.explained.model]
    found = {study.explained.model: _of_one_model(study, progress)}
    found |= {model: _of_one_model(study.explaining(model), progress) for model in others}
    evidence = found[study.explained.model]
    leaks = [finding for model in others for finding in found[model].findings]
    findings = sorted([*evidence.findings, *leaks], key=lambda finding: -finding.weight)
    answer = evidence.answer
    if findings and findings[0] in leaks:
        answer += f" {findings[0].text}"
    answer += " This audit splits by person." * bool(findings)
    # The chart has a view for each model, so that a link to another's leak lands on it.
    rates = pd.concat([each.tables["leakage_rates"] for each in found.values()], ignore_index=True)
    tables = {**evidence.tables, "leakage_rates": rates}
    return replace(evidence, answer=answer, findings=findings, tables=tables)


def _of_one_model(study: Study[Predictions], progress: Progress) -> Evidence:
    refits = shared_refits(study, progress)
    dataset, honest = refits.dataset, refits.baseline
    folds = row_folds(refits)
    leaky = refits.headline(cross_validate(dataset, refits.model, folds, progress))

    sides = pd.concat(
        [
            estimate_by_group(trials, refits.grouping).assign(folds=name)
            for name, trials in ((BY_PERSON, honest), (BY_ROW, leaky))
        ],
        ignore_index=True,
    )
    sides = with_firm_limits(sides, honest.metric)
    hidden = paired_difference(honest, leaky, refits.grouping).rename(
        columns={"first": "by_person", "second": "by_row"}
    )
    # The worst group is picked from many, so its claim has to hold for all of them at once.
    together = paired_difference(honest, leaky, refits.grouping, 1 - 0.05 / len(hidden))
    proved = (together["low"] > 0) & (together["people"] >= FEWEST_PEOPLE)
    told = _told(hidden, hidden[proved & (hidden.index > 0)], honest.metric, study)
    blocks = _blocks(study.explained.model, honest.metric, _seen_share(refits, folds), refits.note)
    sides.insert(0, "model", study.explained.model)
    return replace(told, blocks=blocks, tables={"leakage": hidden, "leakage_rates": sides})


def row_folds(refits: Refits) -> Folds:
    """The same folds, dealt again among the rows of each label with no regard for people."""
    bands = label_bands(refits.dataset)
    rng = np.random.default_rng(refits.dataset.config.seed)
    test_fold = np.empty_like(refits.folds.test_fold)
    test_fold[0, np.lexsort((rng.random(len(bands)), bands))] = refits.folds.test_fold[
        0, np.argsort(bands, kind="stable")
    ]
    return replace(refits.folds, test_fold=test_fold, leave_one_out=False)


def _seen_share(refits: Refits, folds: Folds) -> float:
    person = refits.dataset.person
    seen = [np.isin(person[split.test], person[split.train]) for split in folds.splits()]
    return float(np.concatenate(seen).mean())


def _told(
    hidden: pd.DataFrame, proved: pd.DataFrame, metric: Metric, study: Study[Predictions]
) -> Evidence:
    def both(row: pd.Series[float]) -> str:
        by_row, by_person = (
            formatted(row[side], metric.format) for side in ("by_row", "by_person")
        )
        return f"{by_row}, against {by_person} by person"

    overall, model = hidden.iloc[0], f"the model {study.explained.model}"
    if overall["low"] > 0:
        text = f"Splitting by row flatters {model}: its {metric.title} is {both(overall)}."
    elif len(proved):
        worst = proved.iloc[int(proved["difference"].argmax())]
        text = (
            f"Splitting by row flatters {model} for {worst['group'].name}: their {metric.title} "
            f"is {both(worst)}."
        )
    else:
        return Evidence(
            f"Splitting by row is not shown to flatter {model}: its {metric.title} is "
            f"{both(overall)}."
        )
    large = overall["by_person"] > study.config.tolerance * overall["by_row"]
    weight = float(overall["difference"])
    return Evidence(text, [Finding("row_folds_leak", "medium" if large else "low", text, weight)])


def _blocks(model: str, metric: Metric, seen: float, note: str) -> list[Block]:
    return [
        dots(
            title="The same model, split two ways",
            table="leakage_rates",
            split=("model", "attribute"),
            x=metric_axis(metric),
            series="folds",
            caption=f"Split by row, {percent(seen)} of the test rows belong to somebody the model "
            f"was trained on. Only the split by person says how it does on new people. {note}",
        ),
        Table(
            title=f"What a split by row hides for the model {model}",
            table="leakage",
            columns={"group": "text", "by_person": metric.format, "by_row": metric.format}
            | interval(metric.difference_format, "difference")
            | {"people": "count"},
        ),
    ]
