"""The one thing to do next. What most stands in the way of a release goes first."""

import math
from dataclasses import dataclass

from audit_core.analyses.errors.useless import misranked
from audit_core.analyses.gap_rows import recruit_advice
from audit_core.analyses.plan.group_thresholds import RULES
from audit_core.analyses.plan.tradeoffs import HELPS
from audit_core.measures.answers import ENOUGH_COVERED
from audit_core.measures.metrics import FMR, METRICS
from audit_core.report.clearance import Clearance, clearances
from audit_core.report.release import (
    IN_DOUBT,
    LEFT_OUT,
    Release,
    everyone_rates,
    unaccepted_error,
    useless,
)
from audit_core.report.summary.overall import Overall
from audit_core.report.summary.reading import brief_name, rows_of
from audit_core.report.summary.scorecard import Line, Scorecard
from audit_core.report.summary.shares import Shares
from audit_core.results.result import Result
from audit_core.results.section import Section
from audit_core.results.tables import Row
from audit_core.results.wording import formatted, people, percent
from audit_core.stats.verdicts import FEWEST_PEOPLE, GAP, INCONCLUSIVE, WITHIN_TOLERANCE


@dataclass(frozen=True)
class Step:
    action: str
    reason: str
    page: str  # of the dashboard, where it is taken
    section: str | None = None
    option: str = ""  # how it is taken from the command line


_NAME_PEOPLE = Step(
    "Say who is in each trial",
    "Trials of one person are not separate evidence, so nothing is cleared without ids.",
    "data",
    option="--subject",
)
_NAME_GROUPS = Step(
    "Name a demographic column",
    "Bias is not checked until a column gives each person's group: sex, age or skin tone, say.",
    "data",
    "groups",
    "--group",
)
_SIGN = Step(
    "Sign the brief",
    "Check that the overall errors are acceptable, and that your users are like these people.",
    "report",
    option="--brief",
)
_RECORD_CONDITIONS = Step(
    "Record the device and conditions of each capture",
    "The table has no column that could explain the gap. Add them, and audit again.",
    "data",
)


def step_for_models(
    result: Result, fitness: Release, card: Scorecard, models: list[Overall]
) -> Step:
    worst = next(iter(card.every_line), None)
    if fitness.cleared:
        return _usually_wrong(result) or _SIGN
    return (
        _in_doubt(result, fitness)
        or _best_model(models)
        or _of_no_use(result)
        or _attacked(result)
        or _for_gaps(result, card, models)
        or (_NAME_PEOPLE if result.only_trials else None)
        or _for_a_requirement(result, fitness)
        or _usually_wrong(result)
        or _left_out(result, fitness)
        or (_for_more_people(result, worst) if result.config.get("groups") else _NAME_GROUPS)
    )


def step_for_data(result: Result, who: list[Shares]) -> Step:
    if not result.config.get("groups"):
        return _NAME_GROUPS
    groups = [share for shares in who for share in shares.known]
    codes = {finding.code for finding in result.findings if finding.severity == "medium"}
    if codes & {"under_represented", "absent_groups"} and any(share.lacking for share in groups):
        share = max(groups, key=lambda share: share.lacking)
        here, outside = percent(share.share), percent(share.population or 0)
        reason = f"They are {here} of the data, and {outside} of the population."
        return _planned(result, f"Collect more people with {brief_name(share.group.name)}", reason)
    if "imbalance" in codes:
        share = min(groups, key=lambda share: share.people)
        reason = f"It is the smallest group, with {people(share.people)}."
        return _planned(result, f"Collect more people with {brief_name(share.group.name)}", reason)
    if "empty_intersections" in codes:
        reason = "Some combinations of groups have nobody in them."
        return _planned(result, "Fill the holes where groups cross", reason)
    if not result.config.get("population"):
        reason = "A census, or shares of your own, says how large each group should be."
        return Step("Compare with a population", reason, "data", "groups", "--population")
    reason = "Even numbers do not make even errors. Add a label with features, or a model's scores."
    return Step("Audit a model on this data", reason, "data")


def _in_doubt(result: Result, fitness: Release) -> Step | None:
    for check in fitness.checks:
        if check.obstacle == IN_DOUBT:
            reason = "Until the serious finding is dealt with, no figure here can be relied on."
            return _at(result, check.section, "Mend the data, and audit again", reason)
    return None


def _left_out(result: Result, fitness: Release) -> Step | None:
    for check in fitness.checks:
        if check.obstacle == LEFT_OUT:
            reason = "The audit cannot speak for a group that lost most of its rows."
            return _at(result, check.section, "Fill in the rows that were left out", reason)
    return None


def _best_model(models: list[Overall]) -> Step | None:
    """Only one that is both cleared and the best overall: failing everybody alike is no merit."""
    measured = [model for model in models if model.figures]
    cleared = [m for m in measured if m.worst and m.worst.verdict == WITHIN_TOLERANCE]
    if not 0 < len(cleared) < len(measured):
        return None
    best = min(measured, key=lambda model: next(iter(model.figures.values())).harm)
    if best not in cleared:
        return None
    reason = (
        "It does best overall, and its groups are within tolerance. Audit it alone, to sign it."
    )
    return Step(f"Go on with {brief_name(best.model)}", reason, "errors", "models")


def _of_no_use(result: Result) -> Step | None:
    if (finding := useless(result)) is None:
        return None
    if finding.code == "reversed_positive":
        reason = "A model this far below guessing is nearly always read the wrong way round."
        return Step("Check which class is the positive one", reason, "data", option="--positive")
    if finding.code == "near_chance":
        reason = "Groups cannot be judged on a model that does little better than guessing."
        return _at(result, finding.section, "Get a better model, or better features", reason)
    if finding.code == "answers_nobody":
        reason = "Groups cannot be judged while nearly nobody gets an answer."
        return _at(result, finding.section, "Find out why answers are missing", reason)
    if step := _for_ranks(result):
        return step
    reason = "Nearly everybody gets the same answer, so no group can be judged."
    if "threshold_curve" not in result.tables:
        return _at(result, finding.section, "Check the predictions", reason)
    return Step("Choose another threshold", reason, "threshold", option="--threshold")


def _usually_wrong(result: Result) -> Step | None:
    if (unaccepted := unaccepted_error(result)) is None:
        return None
    metric = METRICS[unaccepted[1]["metric"]]
    means = "Move the threshold or improve" if "threshold_curve" in result.tables else "Improve"
    reason = f"{means} the model. If so many errors are acceptable, say so with a requirement."
    page = "threshold" if "threshold_curve" in result.tables else "errors"
    return _for_ranks(result) or Step(f"Bring down the {metric.title}", reason, page)


def _for_ranks(result: Result) -> Step | None:
    if (row := misranked(everyone_rates(result))) is None:
        return None
    reason = (
        f"{percent(row['estimate'])} of searches put somebody else first, and no threshold "
        "changes that. Enrolling more captures of each person may help too."
    )
    return _at(result, "gaps", "Get a better matcher, or better features", reason)


def _attacked(result: Result) -> Step | None:
    if not any(finding.code == "attack_usually_accepted" for finding in result.findings):
        return None
    attacks = [row for row in rows_of(result, "attacks") if row["trials"]]
    worst = max(attacks, key=lambda row: row["low"])
    reason = f"It is accepted {percent(worst['estimate'])} of the time."
    return _at(result, "attacks", f"Stop the attack “{brief_name(worst['attack'])}”", reason)


def _for_gaps(result: Result, card: Scorecard, models: list[Overall]) -> Step | None:
    """The analyses are about one model, and say nothing of another's gap."""
    gaps = [line for line in card.every_line if line.verdict == GAP]
    if not gaps:
        return None
    explained = result.config.get("explain") or models[0].model
    if own := [line for line in gaps if line.model == explained]:
        return _for_a_gap(result, own[0])
    reason = "It has the gap, but the analyses are about another model. Name it with --explain."
    return Step(f"Look into {brief_name(gaps[0].model)}", reason, "causes")


def _for_a_gap(result: Result, line: Line) -> Step:
    subject = f"the gap by {brief_name(line.name)}"
    if line.row["metric"] == FMR.name:  # its trials rest on two people, and a column describes one
        return _for_the_model(result, line, "It mistakes one of them for another too often.")
    if (causes := _section(result, "confounders")) is None:
        if not _has_other_columns(result):
            return _RECORD_CONDITIONS
        reason = f"Before changing the model, test whether another column explains {subject}."
        return Step("Find the cause", reason, "causes", "confounders", "--analysis confounders")
    if not causes.applies:
        return _RECORD_CONDITIONS
    if (column := _cause(result, line)) is not None:
        reason = (
            f"That column explains most of {subject}. Mend the conditions under which results "
            "are worse, and audit again."
        )
        return _at(result, "confounders", f"Deal with {brief_name(column)} first", reason)
    return _for_the_model(result, line, "No other column was shown to explain most of the gap.")


def _for_the_model(result: Result, line: Line, reason: str) -> Step:
    whom = f"people with {brief_name(line.row['group'].name)}"
    if line.row["favoured"] and (behind := _furthest_behind(result, line)):
        metric = METRICS[line.row["metric"]]
        worst, best = (
            f"{formatted(row['estimate'], metric.format)} for {brief_name(row['group'].mention)}"
            for row in (behind, line.row)
        )
        reason = f"The {line.row['title']} is {worst}, against {best}. {reason}"
        whom = f"people with {brief_name(behind['group'].name)}"
    elif line.row["favoured"]:
        whom = f"everyone else as far as for {whom}"
    section, advice = _remedy(result, line)
    return _at(result, section, f"Improve the model for {whom}", f"{reason} {advice}")


def _remedy(result: Result, line: Line) -> tuple[str, str]:
    """The section with the evidence, and what to try against this gap."""
    helping = [
        row["method"]
        for row in rows_of(result, "mitigation")
        if (row["attribute"], row["metric"], row["effect"])
        == (line.name, line.row["metric"], HELPS)
    ]
    if retrained := [method for method in helping if method not in RULES]:
        return "mitigation", f"When tried, {retrained[0]} helped. Check its side effects."
    if helping:
        return "mitigation", "A threshold for each group helped when tried, but may not be lawful."
    return "gaps", "Check how well its training data covers them."


def _furthest_behind(result: Result, line: Line) -> Row | None:
    """A row of `rates`, chosen by its limit so that a few unlucky people do not lead."""
    rivals = [
        row
        for row in rows_of(result, "rates")
        if (row["model"], row["metric"]) == (line.model, line.row["metric"])
        and row["group"].keys() == line.row["group"].keys()
        and row["group"] != line.row["group"]
        and row["people"] >= FEWEST_PEOPLE
    ]
    sign, limit = (-1, "low") if METRICS[line.row["metric"]].higher_is_worse else (1, "high")
    return min(rivals, key=lambda row: sign * row[limit], default=None)


def _has_other_columns(result: Result) -> bool:
    roles = {row["role"] for row in rows_of(result, "intake_roles")}
    return len(result.config["groups"]) > 1 or bool(roles & {"no role", "features"})


def _cause(result: Result, line: Line) -> str | None:
    # Not at the top: an audit that asks for no causes never loads their modules.
    from audit_core.analyses.causes.confounder_findings import EXPLAINS

    rows = [row for row in rows_of(result, "confounders") if row["group"] == line.row["group"]]
    explaining = sorted(
        (row["p_value"], row["column"]) for row in rows if row["reading"] == EXPLAINS
    )
    return str(explaining[0][1]) if explaining else None


def _for_a_requirement(result: Result, fitness: Release) -> Step | None:
    """With everything else that makes a No dealt with, only a missed one is left."""
    if fitness.verdict != "no":
        return None
    missed = [row for row in rows_of(result, "requirements") if row["verdict"] == "misses"]
    if missed and all(row["source"] == "target" for row in missed):
        reason = "One threshold for all leaves some groups well over the target."
        if not result.config.get("for_every_group"):
            action = "Set the threshold so that every group meets the target"
            return Step(action, reason, "data", option="--for-every-group")
    if "threshold_curve" in result.tables:
        reason = "One error can be traded for the other. If no threshold serves, improve the model."
        return Step("Move the threshold until the requirement is met", reason, "threshold")
    reason = "Its errors are proved to be over the limit that was set."
    return _at(result, "requirements", "Improve the model", reason)


def _for_more_people(result: Result, line: Line | None) -> Step:
    if warned := [row for row in rows_of(result, "near_misses") if row["warning"]]:
        group = brief_name(max(warned, key=lambda row: row["at_least"])["group"].name)
        reason = "Their trials nearly fail more often than others do: an early sign of a gap."
        return _planned(result, f"Test more people with {group}", reason)
    found = clearances(result) if "answers" in result.tables else []
    if step := _for_a_comparison(result, found):
        return step
    if line is None or line.verdict != INCONCLUSIVE:
        if suspects := [group for each in found for group in each.suspects]:
            reason = "They seem to fare worse, but there are too few of them to tell."
            return _planned(result, f"Test more people with {brief_name(suspects[0].name)}", reason)
        reason = "There are too few here to settle every check."
    elif math.isfinite(line.row.get("bound_after", math.nan)):
        reason = recruit_advice(line.row)
    else:
        reason = f"There are too few here to settle “{brief_name(line.name)}”."
    return _planned(result, "Test more people", reason)


def _for_a_comparison(result: Result, found: list[Clearance]) -> Step | None:
    """Where more of the same people would settle nothing."""
    for standing in (each.standing for each in found if not each.clears_enough):
        reference = result.config["reference"].get(standing.attribute)
        if any(g.label == reference and n < FEWEST_PEOPLE for g, n in standing.people.items()):
            reason = f"{brief_name(reference)} has too few people to be compared with."
            return Step("Choose a larger reference group", reason, "data", option="--reference")
        for row in standing.unshared:
            action = f"Test others on the same cases as {brief_name(row['group'].name)}"
            reason = "They have more errors, but nobody to be compared with on some labels."
            return _at(result, "gaps", action, reason)
        for row in standing.untested:
            if standing.share_without([row["group"]]) < ENOUGH_COVERED:
                action = f"Test {brief_name(row['group'].name)} on the cases that it lacks"
                reason = f"None of its rows can show the {METRICS[row['metric']].title}."
                return _at(result, "gaps", action, reason)
    return None


def _planned(result: Result, action: str, reason: str) -> Step:
    option = "" if _section(result, "plan") else "--analysis plan"
    return Step(action, reason, "plan", "plan", option)


def _at(result: Result, name: str, action: str, reason: str) -> Step:
    section = _section(result, name)
    return Step(action, reason, section.page if section else "errors", name)


def _section(result: Result, name: str) -> Section | None:
    return next((section for section in result.sections if section.name == name), None)
