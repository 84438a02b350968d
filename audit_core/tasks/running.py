"""Running a dataset's task: its evaluations, their comparison, and then the sections."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any, get_args

from audit_core.analyses.analysis import Run
from audit_core.analyses.catalogue import DEEPER, shared_deeper_analyses, shared_sections
from audit_core.dataset.dataset import Dataset
from audit_core.errors import AuditError, CancelledError, NotApplicableError
from audit_core.measures.ceilings import check_ceilings
from audit_core.measures.compare import compare
from audit_core.progress import Progress
from audit_core.results.section import Page, Section
from audit_core.results.wording import listed
from audit_core.study import Study
from audit_core.tasks.registry import TASKS


def run_study(dataset: Dataset, progress: Progress, earlier: Study | None = None) -> Study:
    """Evaluate and compare.

    `earlier` is a study of the same data that differs only in threshold and costs: its fits or
    scores are then used again.
    """
    task = TASKS[dataset.config.task]
    check_ceilings(dataset.config)
    evaluations = tuple(task.evaluate(dataset, progress, earlier.evaluations if earlier else ()))
    if not evaluations:
        return Study(dataset, (), {})
    progress("Comparing groups", 0.0)
    people, comparisons = dataset.census.headcount(dataset.grouping), {}
    for evaluation in evaluations:
        trials = map(evaluation.for_rates, evaluation.trials)
        near_chance = evaluation.near_chance is not None
        comparisons[evaluation.model] = compare(
            trials, dataset.grouping, dataset.config, near_chance, people, dataset.classes
        )
    return Study(dataset, evaluations, comparisons, refits=earlier.refits if earlier else {})


def run_sections(study: Study, progress: Progress, done: Mapping[str, Section]) -> list[Section]:
    """In the order they are shown. Those in `done` are not made again."""
    _check_explained(study)
    task, asked = TASKS[study.config.task], set(study.config.analyses)
    sections = [
        section
        for standing in (*shared_sections(task.aim), *task.sections())
        if (section := done.get(standing.name) or standing.section(study, progress))
    ]
    sections += [
        done.get(name) or run_deeper(name, study, progress)
        for name in DEEPER
        if asked & {name, "all"}
    ]
    if study.dataset.only_trials:
        sections = [section.without_column("people") for section in sections]
    return sorted(sections, key=lambda section: get_args(Page).index(section.page))


def run_deeper(name: str, study: Study, progress: Progress) -> Section:
    return DEEPER[name].section(study, progress, _runs(study))


def obstacle(name: str, study: Study) -> str | None:
    """Why a deeper analysis does not apply, so that it need not be offered.

    An analysis refuses before it first reports progress, so it is run that far and no further.
    """

    def stop(step: str, done: float) -> None:
        raise CancelledError

    if reason := DEEPER[name].obstacle(study.dataset):
        return reason
    try:
        with suppress(CancelledError):
            _runs(study)[name](study, stop)
    except NotApplicableError as refusal:
        return str(refusal)
    return None


def _runs(study: Study) -> dict[str, Run[Any]]:
    return shared_deeper_analyses() | TASKS[study.config.task].deeper_analyses()


def _check_explained(study: Study) -> None:
    if (chosen := study.config.explain) is not None and chosen not in study.models:
        raise AuditError(
            f"--explain names {chosen!r}, which is not in this audit. "
            f"Name one of {listed(study.models)}."
        )
