"""Two results compared: which groups got better or worse, and which verdicts changed."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from audit_core.group import Group
from audit_core.measures.metrics import METRICS
from audit_core.report import changes, verdict_changes
from audit_core.report.cells import sentence_case, words
from audit_core.results.blocks import Axis, Block, Chart, Format, Table
from audit_core.results.result import Result
from audit_core.results.section import SEVERITIES, Evidence, Finding, Section, Severity
from audit_core.results.wording import counted, formatted, listed, people

_TITLE = "What changed"
_MOST_NAMED = 5
# By kind of change: its finding's code, its severity and how it opens.
_VERDICT_FINDINGS: dict[str, tuple[str, Severity, str]] = {
    verdict_changes.NEW_GAP: ("new_gap", "high", "A gap is new"),
    verdict_changes.FIRST_JUDGED: (
        "gap_first_judged",
        "medium",
        "A gap is proved where the old audit judged nothing",
    ),
    verdict_changes.UNPROVED: (
        "gap_unproved",
        "medium",
        "A gap is no longer proved, nor ruled out",
    ),
    verdict_changes.REOPENED: ("now_inconclusive", "medium", "A gap is no longer ruled out"),
    verdict_changes.CLOSED: ("gap_closed", "info", "A gap has closed"),
}
_CAPTION = (
    "The intervals hold for all the changes at once. They take the two audits to be of different "
    "people, so they are cautious when the people are the same: to compare two models closely, "
    "give both to one audit."
)


def diff(old: Result, new: Result) -> Section:
    """It does not apply when either audit measured errors and none of them can be paired."""
    rates = changes.rate_changes(old, new)
    if rates.empty and (changes.model_names(old) or changes.model_names(new)):
        return Section("diff", "errors", _TITLE, Evidence(_obstacle(old, new)), applies=False)
    verdicts = verdict_changes.changed_verdicts(old, new, rates)
    groups = changes.group_changes(old, new)
    settings = changes.setting_changes(old, new)
    findings = [
        *_verdict_findings(verdicts),
        *_rate_findings(rates, changes.WORSE, "high"),
        *_rate_findings(rates, changes.BETTER, "info"),
        *_group_findings(groups),
        *_setting_findings(old, new, settings),
    ]
    findings.sort(key=lambda finding: SEVERITIES.index(finding.severity))
    tables = {
        "diff": rates,
        "diff_verdicts": verdicts,
        "diff_groups": groups,
        "diff_settings": settings,
    }
    blocks = list(_blocks(tables))
    evidence = Evidence(_answer(rates, verdicts, groups), findings, blocks, tables)
    return Section("diff", "errors", _TITLE, evidence)


def got_worse(section: Section) -> bool:
    """Whether a rate is proved worse, or a gap is new."""
    return any(finding.code in ("got_worse", "new_gap") for finding in section.evidence.findings)


def _obstacle(old: Result, new: Result) -> str:
    def describe(result: Result) -> str:
        models = listed(changes.model_names(result)) or "no model"
        return f"task {result.config.get('task')}, {models}"

    return (
        f"The old result ({describe(old)}) and the new one ({describe(new)}) share no model and "
        "measure. Compare audits of one kind, with one model each or with models of the same names."
    )


def _answer(rates: pd.DataFrame, verdicts: pd.DataFrame, groups: pd.DataFrame) -> str:
    if rates.empty:
        changed = (
            counted(len(groups[groups["group"].map(bool)]), "group") if len(groups) else "no group"
        )
        return f"Neither audit measured errors. The number of people changed in {changed}."
    found = rates["change"].tolist()
    by_rules = int((verdicts["change"] == verdict_changes.BY_RULES).sum())
    own = len(verdicts) - by_rules
    changed = f"{counted(own, 'verdict') if own else 'No verdict'} changed"
    changed += f", apart from {by_rules:,} that other rules may explain." if by_rules else "."
    if set(found) <= {changes.UNCHANGED, changes.UNDEFINED}:
        return f"No figure that both results define has moved. {changed}"
    unclear = found.count(changes.MAYBE_WORSE) + found.count(changes.MAYBE_BETTER)
    return (
        f"Of {counted(len(found), 'figure')}, {found.count(changes.WORSE):,} got clearly worse and "
        f"{found.count(changes.BETTER):,} clearly better; {unclear:,} moved by no more than chance "
        f"could explain. {changed}"
    )


def _subject(row: dict[Any, Any], table: pd.DataFrame) -> str:
    return f"{_measure(row, table)} for {row['group'].name}"


def _measure(row: dict[Any, Any], table: pd.DataFrame) -> str:
    model = f" of {row['model']}" if table["model"].nunique() > 1 else ""
    return f"the {words(row['metric'], 'metric')}{model}"


def _rate_findings(rates: pd.DataFrame, change: str, severity: Severity) -> Iterator[Finding]:
    moved = rates[rates["change"] == change].to_dict("records")
    moved.sort(key=lambda row: (len(row["group"]) > 1, -abs(row["difference"])))
    for row in moved[:_MOST_NAMED]:
        style = METRICS[row["metric"]].format
        text = (
            f"{sentence_case(_subject(row, rates))} got {change}, from "
            f"{formatted(row['old'], style)} to {formatted(row['new'], style)} "
            f"({people(row['people'] or 0)})."
        )
        yield Finding(f"got_{change}", severity, text)


def _verdict_findings(verdicts: pd.DataFrame) -> Iterator[Finding]:
    """Each names its first comparison, and counts the rest."""
    for change, (code, severity, opening) in _VERDICT_FINDINGS.items():
        if rows := verdicts[verdicts["change"] == change].to_dict("records"):
            first, more = rows[0], f", and {len(rows) - 1:,} more" if rows[1:] else ""
            who = first["direction"]
            if not isinstance(who, str):
                who = f"for {first['group'].name}"
            yield Finding(code, severity, f"{opening}: {_measure(first, verdicts)}, {who}{more}.")
    if count := int((verdicts["change"] == verdict_changes.BY_RULES).sum()):
        text = (
            f"The two audits judge by different rules, which may alone explain "
            f"{counted(count, 'changed verdict')}. Audit the old model again as the new one was."
        )
        yield Finding("rules_differ", "low", text)


def _group_findings(groups: pd.DataFrame) -> Iterator[Finding]:
    def named(change: str) -> str:
        found: list[Group] = groups["group"][groups["change"] == change].tolist()
        # A crossed group goes without saying when one of its parts is named.
        return listed(
            [
                group.name
                for group in found
                if len(group) == 1 or not any(Group([part]) in found for part in group.items())
            ]
        )

    if gone := named("gone"):
        yield Finding("groups_gone", "medium", f"Only the old audit has {gone}.")
    if added := named("added"):
        yield Finding("groups_added", "info", f"Only the new audit has {added}.")


def _setting_findings(old: Result, new: Result, settings: pd.DataFrame) -> Iterator[Finding]:
    if differing := [name for name in settings["setting"] if name in new.config]:
        text = f"The settings differ in {listed(differing)}, which may itself explain a change."
        yield Finding("settings_differ", "low", text)
    pairs = changes.pair_models(old, new)
    alone = [name for name in changes.model_names(old) if name not in pairs]
    alone += [name for name in changes.model_names(new) if name not in pairs.values()]
    if alone:
        text = f"Not compared, being in one result only: {listed(alone)}."
        yield Finding("models_unpaired", "low", text)
    for before, after in pairs.items():
        if before != after:
            yield Finding(
                "models_paired", "info", f"The old {before} is compared with the new {after}."
            )


def _blocks(tables: dict[str, pd.DataFrame]) -> Iterator[Block]:
    if len(tables["diff_verdicts"]):
        # With the model in its title, the table fits a terminal without breaking its words.
        names = tables["diff_verdicts"].columns.drop("model")
        yield Table(
            title="Verdicts that changed",
            table="diff_verdicts",
            split=("model",),
            columns=dict.fromkeys(names, "text"),
            folded=False,
        )
    for name in dict.fromkeys(tables["diff"]["metric"]):
        metric = METRICS[name]
        view: dict[str, Any] = {"table": "diff", "where": {"metric": (name,)}}
        style = metric.difference_format
        yield Chart(
            title=f"Change in the {metric.title}",
            kind="dots",
            x=Axis(column="difference", title="New minus old", format=style, reference=0),
            y=Axis(column="group"),
            split=("model", "attribute"),
            low="low",
            high="high",
            people="people",
            note="change",
            caption=_CAPTION,
            **view,
        )
        columns: dict[str, Format] = {"group": "text", "old": metric.format, "new": metric.format}
        columns |= {"low": style, "high": style, "people": "count", "change": "text"}
        title = f"{sentence_case(metric.title)}, with an interval for the change"
        yield Table(title=title, split=("model",), columns=columns, folded=False, **view)
    if len(tables["diff_groups"]):
        yield Table(title="Groups whose size changed", table="diff_groups", folded=False)
    if len(tables["diff_settings"]):
        yield Table(title="Inputs and settings that differ", table="diff_settings", folded=False)
