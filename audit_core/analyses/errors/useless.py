"""A model that fails everybody, which is the top finding in every task."""

from collections.abc import Iterable, Iterator, Mapping

from audit_core.evaluation import Evaluation
from audit_core.measures.metrics import FNIR, FPIR, METRICS, RANK1_ERROR, blanket_fault
from audit_core.results.section import Finding, Severity
from audit_core.results.tables import Row
from audit_core.results.wording import percent

_TOP_WEIGHT = 10_000
_MOST_OF_THE_TIME = 0.5
_WHAT_IT_DOES = {
    "accepts_everybody": ("accepts {}everybody", "Check the scale of --threshold, or give {}."),
    "rejects_everybody": (
        "rejects {}everybody",
        "Choose a looser --threshold or {}, or other costs.",
    ),
    "answers_nobody": ("answers {}nobody", ""),
}


def useless_findings(
    evaluation: Evaluation, everyone: list[Row], among_several: bool, require: Mapping[str, float]
) -> Iterator[Finding]:
    """`everyone` has the model's rates over all the people."""
    # The baseline is there to be at chance, so beside real models that is no alarm.
    severity: Severity = "info" if among_several and evaluation.model == "baseline" else "high"
    if evaluation.near_chance and evaluation.looks_reversed:
        yield Finding("reversed_positive", severity, evaluation.near_chance, _TOP_WEIGHT)
    elif evaluation.near_chance:
        text = f"{evaluation.near_chance} No group can be cleared until it does better."
        yield Finding("near_chance", severity, text, _TOP_WEIGHT)
    for row in everyone:
        metric, rate = METRICS[row["metric"]], row["estimate"]
        if code := blanket_fault(metric, rate):
            deed, advice = _WHAT_IT_DOES[code]
            target = "--target-fpir" if metric in (FNIR, FPIR) else "--target-fmr"
            by_threshold = bool(advice and evaluation.thresholds) and not misranked(everyone)
            text = (
                f"{f'{evaluation.model}: ' * among_several}"
                f"The {'threshold' if by_threshold else 'model'} "
                f"{deed.format('nearly ' * (rate < 1))}: the {metric.title} is {percent(rate)}. "
                f"No group can be cleared.{f' {advice.format(target)}' * by_threshold}"
            )
            yield Finding(code, severity, text, _TOP_WEIGHT - 1)
    useless = any(blanket_fault(METRICS[row["metric"]], row["estimate"]) for row in everyone)
    if not (useless or evaluation.near_chance) and (worst := usually_wrong(everyone, require)):
        title, rate = METRICS[worst["metric"]].title, percent(worst["estimate"])
        text = (
            f"{f'{evaluation.model}: ' * among_several}Over everyone, the {title} is {rate}: "
            "wrong more often than right. To accept that, give it a ceiling with --require."
        )
        yield Finding("usually_wrong", "medium", text, _TOP_WEIGHT - 2)


def usually_wrong(everyone: Iterable[Row], require: Mapping[str, float]) -> Row | None:
    """The commonest error that outnumbers its successes, unless a ceiling accepts it."""
    rows = [
        row
        for row in everyone
        if (metric := METRICS[row["metric"]]).judged
        and metric.kind == "rate"
        and metric.name not in require
        and row["estimate"] > _MOST_OF_THE_TIME
    ]
    return max(rows, key=lambda row: row["estimate"], default=None)


def misranked(everyone: Iterable[Row]) -> Row | None:
    """The rank-1 error, where most searches put somebody else first. No threshold mends that."""
    ranks = (row for row in everyone if row["metric"] == RANK1_ERROR.name)
    return next((row for row in ranks if row["estimate"] > _MOST_OF_THE_TIME), None)
