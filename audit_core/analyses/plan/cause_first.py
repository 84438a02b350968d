"""A proved gap, and the condition that explains it, come before any other advice."""

from dataclasses import replace

from audit_core.analyses.causes.confounders import main_cause
from audit_core.analyses.causes.outcomes import proved_gaps
from audit_core.analyses.gap_rows import worse_side
from audit_core.progress import Progress
from audit_core.results.section import Evidence, Finding
from audit_core.study import Study


def cause_first(evidence: Evidence, study: Study, progress: Progress, then: str) -> Evidence:
    """`then` leads from the cause to the evidence's own answer."""
    if not study.evaluations or (cause := main_cause(study, progress)) is None:
        return evidence
    text = (
        f"First improve the results with {cause.condition}: {cause.column} explains most of the "
        f"gap for {cause.gap['group'].name}."
    )
    findings = [Finding("mend_cause_first", "low", text, weight=5.0), *evidence.findings]
    return replace(_led_by(f"{text} {then}", evidence), findings=findings)


def gap_first(evidence: Evidence, study: Study, progress: Progress) -> Evidence:
    """For advice that settles open verdicts, which could be taken for the cure of a proved gap."""
    then = "Apart from that,"
    if main_cause(study, progress) or not (proved := proved_gaps(study)):
        return cause_first(evidence, study, progress, then)
    text = f"The gap for {worse_side(proved[0])} is proved, and more testing will not close it."
    return _led_by(f"{text} {then}", evidence)


def _led_by(lead: str, evidence: Evidence) -> Evidence:
    own = evidence.answer
    return replace(evidence, answer=f"{lead} {own[0].lower()}{own[1:]}")
