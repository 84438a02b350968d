"""Whom to collect: to match a population, to settle the verdicts, and to reach a target error."""

from collections.abc import Callable, Mapping, Sequence

import pandas as pd

from audit_core.analyses.balance.counts import SMALL_GROUP
from audit_core.analyses.gap_rows import audited_gaps, recruit_payoff
from audit_core.analyses.plan import first_step
from audit_core.analyses.plan import plan_findings as say
from audit_core.analyses.plan.captures import captures_evidence
from audit_core.analyses.plan.cause_first import cause_first, gap_first
from audit_core.analyses.plan.merging import merge_findings
from audit_core.analyses.plan.needs import (
    FILL,
    MATCH,
    REACHABLE,
    SETTLE,
    TARGET,
    Need,
    combined,
    first_batch,
    open_verdicts,
    share_needs,
    split_budget,
    thin_needs,
    verdict_needs,
    wanted_shares,
    within_doubling,
)
from audit_core.dataset.dataset import Dataset
from audit_core.group import Group
from audit_core.progress import Progress
from audit_core.results.blocks import Axis, Block, Chart, Format, Table
from audit_core.results.section import Evidence, Finding
from audit_core.stats.power import PROMISE
from audit_core.stats.verdicts import INCONCLUSIVE
from audit_core.study import Study

_COUNTS: dict[str, Format] = dict.fromkeys(("people", "collect", "total"), "count")


def run[Detail](
    study: Study[Detail],
    progress: Progress,
    target_needs: Callable[[Study[Detail], float, Progress], pd.DataFrame] | None = None,
) -> Evidence:
    """A task that has learning curves gives `target_needs`, with a line for each group."""
    progress("Counting whom to collect", 0.0)
    dataset, config = study.dataset, study.config
    people = dataset.census.headcount(dataset.grouping)
    shares, thin = list(share_needs(dataset, people)), list(thin_needs(dataset, people))
    tables: dict[str, pd.DataFrame] = {}
    findings: list[Finding] = []
    blocks: list[Block] = []
    opening: list[Block] = []
    settled: list[str] = []  # what needs nobody, and so is no finding

    targets: list[Need] = []
    firm: list[Need] = []
    if config.target_error is not None and target_needs is not None:
        table = tables["plan_target"] = target_needs(study, config.target_error, progress)
        reachable = table[table["outlook"] == REACHABLE].sort_values("collect")
        targets = [Need(TARGET, {g: int(n)}) for g, n in reachable[["group", "collect"]].values]
        # A budget is not staked on a target that the curve may never reach.
        firm = [need for need, sure in zip(targets, reachable["firm"], strict=True) if sure]
        metric = study.explained.headline.metric
        findings += say.target(table, config.target_error, metric)
        if not findings:
            settled.append("Every group's estimate already meets the target error.")
        opening.append(_target_block(metric.format))

    settling: list[Need] = []
    if study.evaluations:
        evaluation = study.explained
        gaps = audited_gaps(study)
        verdicts = tables["plan_verdicts"] = open_verdicts(gaps)
        in_reach = verdicts[verdicts["settles"].astype(bool)]
        settling = list(verdict_needs(_most_pressing_first(in_reach), people))
        if evaluation.near_chance is not None:
            findings.append(say.MODEL_FIRST)
        elif len(verdicts):
            findings.append(say.verdicts(verdicts, dataset))
        elif gaps.empty or (gaps["verdict"] == INCONCLUSIVE).any():
            settled.append(f"No number of {dataset.unit} can be worked out for the open verdicts.")
        else:
            settled.append("Every verdict is settled.")
        findings += merge_findings(study)
        if len(verdicts):
            blocks.append(_verdict_block(evaluation.headline.metric.format))

    findings += say.shares([need for need in shares if need.goal == MATCH], people, dataset)
    findings += say.thin(combined(thin), people, dataset.unit)
    if not study.evaluations:  # beside error rates, even shares are not the point
        even = [need for need in shares if need.goal != MATCH]
        even.sort(key=lambda need: -sum(need.more.values()))
        findings += say.shares(even, people, dataset)
        if not combined(thin):
            findings += say.smallest_crossings(people)
    captures = captures_evidence(study)
    blocks += captures.blocks
    tables |= captures.tables

    needs = [*targets, *within_doubling(settling, dataset.people), *shares, *thin]
    tables = {"plan": _plan_table(needs, people)} | tables
    if config.budget is not None:
        spent = _spend(config.budget, [*firm, *settling], dataset, people)
        tables["plan_budget"] = spent
        findings[:0] = say.budget(config.budget, spent)
        opening[:0] = _budget_blocks(config.budget, dataset.unit)
    code = findings[0].code if findings else ""
    answer = findings[0].text if findings else "No group is thin or far below its share."

    goal, first = "", pd.DataFrame()
    batch: dict[Group, int] = {}
    if code == "collect_to_settle":
        answer += f" {recruit_payoff(say.most_telling(tables['plan_verdicts']))}"
        goal, first = SETTLE, first_step.to_settle(tables["plan_verdicts"], people)
    elif code == "collect_thin_groups":
        goal, first = FILL, first_step.to_fill(combined(thin), people)
    elif code == "collect_for_target":
        goal, first = TARGET, first_step.to_add(combined(targets), people)
    elif code == "collect_for_shares":
        need = next(need for need in shares if findings[0] in say.shares([need], people, dataset))
        batch = first_batch(need, dataset, people)
        goal, first = need.goal, first_step.to_add(batch or need.more, people)
    if len(first):
        tables["plan_first"] = first
        opening.insert(0, _first_block(goal, sum(batch.values()), dataset.unit))
    if len(tables["plan"]):
        opening += _plan_blocks(tables["plan"], goal, dataset.unit)
    if not study.evaluations and not dataset.populations:
        answer += " The plan aims at even shares, unless you give --population."
    # Without a choice of whom to collect, there is none between people and captures.
    findings += captures.findings if findings else []
    evidence = Evidence(" ".join([*settled, answer]), findings, [*opening, *blocks], tables)
    if code == "collect_to_settle":
        return gap_first(evidence, study, progress)
    return cause_first(evidence, study, progress, "Apart from that,")


def _most_pressing_first(verdicts: pd.DataFrame) -> pd.DataFrame:
    """Groups that look worse off, and among them the cheapest to settle."""
    cost = verdicts["collect"] + verdicts["collect_against"]
    return verdicts.assign(cost=cost).sort_values(["worse", "cost"], ascending=[False, True])


def _lines(more: Mapping[Group, int], people: Mapping[Group, int]) -> pd.DataFrame:
    place = {group: index for index, group in enumerate(dict.fromkeys([*people, *more]))}
    attributes = list(dict.fromkeys(group.attribute for group in place))
    groups = sorted(more, key=lambda group: (attributes.index(group.attribute), place[group]))
    lines = pd.DataFrame(
        {
            "group": pd.Series(groups, dtype=object),
            "people": pd.Series([people.get(group, 0) for group in groups], dtype=int),
            "collect": pd.Series([more[group] for group in groups], dtype=int),
        }
    )
    return lines.assign(total=lines["people"] + lines["collect"])


def _plan_table(needs: Sequence[Need], people: Mapping[Group, int]) -> pd.DataFrame:
    """Only groups that need somebody have a line."""
    parts = []
    for goal in dict.fromkeys([*(need.goal for need in needs), FILL]):
        lines = _lines(combined([need for need in needs if need.goal == goal]), people)
        lines.insert(0, "goal", goal)
        parts.append(
            lines.assign(crossed=pd.Series([len(g) > 1 for g in lines["group"]], dtype=bool))
        )
    return pd.concat(parts, ignore_index=True)


def _spend(
    budget: int, needs: Sequence[Need], dataset: Dataset, people: Mapping[Group, int]
) -> pd.DataFrame:
    """Every recruit has a value in each column, so each column divides the whole budget."""
    parts = [_lines({}, people).assign(purpose="")]
    for attribute in dataset.attributes:
        if not (shares := wanted_shares(dataset, attribute.name, people)):
            continue
        own = [need for need in needs if next(iter(need.more)).attribute == attribute.name]
        given, met = split_budget(budget, own, shares, people)
        # A need is for its first group; the others are there to be compared with.
        purpose = dict.fromkeys(combined(met), "to compare with")
        purpose |= {next(iter(need.more)): need.goal for need in reversed(met)}
        lines = _lines(given, people)
        reasons = [purpose.get(g, "towards its share") if given[g] else "" for g in lines["group"]]
        parts.append(lines.assign(purpose=reasons))
    return pd.concat(parts, ignore_index=True)


def _bars(title: str, table: str, caption: str, unit: str, **view: object) -> Chart:
    return Chart.model_validate(
        {"title": title, "table": table, "caption": caption, "kind": "bars", "people": "people"}
        | {"x": Axis(column="collect", title=f"{unit.title()} to add", format="count")}
        | {"y": Axis(column="group")}
        | view
    )


def _first_block(goal: str, batch: int, unit: str) -> Chart:
    title, caption = f"{unit.title()} to add · {goal}", ""
    if goal == SETTLE:
        title = f"{unit.title()} to add for this comparison"
        caption = "A batch at most doubles the data. Other open comparisons can take more."
    elif goal == FILL:
        title = f"{unit.title()} to add to reach {SMALL_GROUP}"
        caption = "A recruit counts for their group and for its crossings at once."
    elif batch:
        title = f"A first batch of {batch:,} {unit} · {goal}"
        caption = "Give a --budget for another size. The wider plan below goes further."
    return _bars(title, "plan_first", caption, unit, y=Axis(column="whom"))


def _plan_blocks(plan: pd.DataFrame, answered: str, unit: str) -> list[Block]:
    # The first chart holds all that these two goals ask for, and only part of the others.
    drawn = answered if answered in (FILL, TARGET) else None
    goals = tuple(plan.loc[~plan["crossed"] & (plan["goal"] != drawn), "goal"].unique())
    caption = (
        "Each goal stands alone: to meet several, take a group's largest number. A recruit counts "
        f"in every column at once. A thin group has under {SMALL_GROUP} {unit}. The other goals "
        "stop at doubling the data."
    )
    if SETTLE in goals:
        caption += " To settle the verdicts, each group has the most that any of them asks."
    where = {"crossed": (False,), "goal": goals}
    chart = _bars("The wider plan", "plan", caption, unit, split=("goal", "attribute"), where=where)
    if len(goals) == 1:  # a view's label names only what varies
        chart = chart.model_copy(update={"title": f"{chart.title} · {goals[0]}"})
    return [
        *([chart] if goals else []),
        Table(
            title="The collection plan, with crossed groups",
            table="plan",
            columns={"goal": "text", "group": "text", **_COUNTS},
            caption="Some empty crossings may be impossible, and can be passed over.",
        ),
    ]


def _budget_blocks(budget: int, unit: str) -> list[Block]:
    caption = (
        f"The budget goes first to groups of under {SMALL_GROUP} {unit}, then to a target error "
        "or verdicts that it can pay for in full without adding to a group above its share. The "
        "rest goes to the groups furthest below their share. Each column divides the whole budget."
    )
    return [
        _bars(
            f"A budget of {budget:,}",
            "plan_budget",
            caption,
            unit,
            split=("attribute",),
            note="purpose",
        ),
        Table(
            title="The budget, by group",
            table="plan_budget",
            columns={"group": "text", **_COUNTS, "purpose": "text"},
        ),
    ]


def _verdict_block(style: Format) -> Table:
    return Table(
        title="A batch for each open comparison",
        table="plan_verdicts",
        columns={"metric": "text", "group": "text", "against": "text"}
        | {"estimate": style, "against_estimate": style}
        | dict.fromkeys(("people", "collect", "collect_against"), "count")
        | {"settles": "text", "at_most": "ratio", "bound_after": "number"},
        caption=f"One that settles gives a verdict about {PROMISE:.0%} of the time, if the "
        "new people resemble today's, give as many rows each, and meet the same model. Where only "
        "some people have the kind of trial that a rate counts, the numbers allow for the others.",
    )


def _target_block(style: Format) -> Table:
    return Table(
        title="Reaching the target error",
        table="plan_target",
        columns={"group": "text", "estimate": style, "outlook": "text"}
        | dict.fromkeys(("collect", "people"), "count"),
        folded=False,
        caption="Extrapolated from each group's learning curve. Such numbers are rough, so collect "
        "in batches and audit again.",
    )
