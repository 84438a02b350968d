"""`run_audit`: the one road from a table to a result."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, fields, replace
from datetime import UTC, datetime
from functools import cache
from importlib.metadata import version
from os import PathLike
from pathlib import Path
from platform import python_version
from typing import Any

import pandas as pd

from audit_core import __version__
from audit_core.config import AuditConfig
from audit_core.errors import AuditError
from audit_core.io import Source, read_table
from audit_core.io.cells import release_unused_memory
from audit_core.io.table import Upload
from audit_core.parallel import spread_over
from audit_core.progress import Progress, silent
from audit_core.report.signoff import Signoff
from audit_core.results.result import Result
from audit_core.results.section import Section
from audit_core.study import Study
from audit_core.tasks.new_threshold import at_new_threshold
from audit_core.tasks.registry import TASKS
from audit_core.tasks.resolving import build_dataset, refuse_unused
from audit_core.tasks.running import run_sections, run_study

_RECORDED_PACKAGES = ("numpy", "pandas", "scikit-learn", "scipy")
_OF_ONE_MODEL = ("validation", "threshold", "causes", "plan")  # pages


@dataclass(frozen=True, eq=False, repr=False)
class Audit(Result):
    """A result and its outputs. One that was reopened from JSON has no `study`."""

    study: Study | None = None

    def to_dict(self) -> dict[str, Any]:
        """What `--json` writes."""
        from audit_core.report.json_result import to_dict

        return to_dict(self)

    def to_brief(self, **fields: str) -> str:
        """The two pages to sign. Fields: `system`, `version`, `author`, `date` and `approver`."""
        from audit_core.report.html import to_brief

        return to_brief(self, Signoff(**fields))

    def to_html(self, **fields: str) -> str:
        """The brief and then its evidence, as one self-contained page."""
        from audit_core.report.html import to_html

        return to_html(self, Signoff(**fields))

    def to_latex(self, progress: Progress = silent) -> str:
        """A matcher's table for a paper. The analysis `paper` is run if it has not been."""
        from audit_core.report.latex import to_latex

        ready = self.study is None or any(section.name == "paper" for section in self.sections)
        return to_latex(self if ready else self.with_analyses(["paper"], progress))

    def predictions(self) -> pd.DataFrame:
        """One line for each tested row, model and repeat."""
        study = self._live_study()
        return TASKS[study.config.task].prediction_lines(study)

    def with_analyses(
        self, names: Iterable[str], progress: Progress = silent, **settings: Any
    ) -> Audit:
        """This audit with more analyses, on the same folds and fits.

        `settings` are fields that only those analyses read, such as `budget` or `prior_sd`.
        Another model to `explain` makes those that were run before again, for that model.
        """
        study = self._live_study()
        names = list(names)
        asked = list(dict.fromkeys([*study.config.analyses, *names]))
        config = study.config.replace(analyses=asked, **settings)
        refuse_unused(TASKS[config.task], config)
        done = {section.name: section for section in self.sections if section.name not in names}
        if config.explain != study.config.explain:
            done = {name: each for name, each in done.items() if each.page not in _OF_ONE_MODEL}
            study = study.explaining(config.explain)
        study = replace(study, dataset=replace(study.dataset, config=config))
        return _analyse(study, progress, done)

    def at_threshold(
        self,
        threshold: float,
        progress: Progress = silent,
        *,
        model: str | None = None,
        **costs: Any,
    ) -> Audit:
        """The same fits or scores, judged at another threshold and perhaps other costs.

        With `model`, only that model or score column moves.
        """
        config, earlier = at_new_threshold(self._live_study(), threshold, model, costs)
        refuse_unused(TASKS[config.task], config)
        dataset = replace(earlier.dataset, config=config)
        return _analyse(run_study(dataset, progress, earlier), progress)

    def _live_study(self) -> Study:
        if self.study is None:
            raise AuditError("A reopened result holds no data. Run the audit again from its file.")
        return self.study

    def __repr__(self) -> str:
        from audit_core.report.terminal import to_text

        return to_text(self)

    def _repr_html_(self) -> str:
        from audit_core.report.html import to_notebook_html

        return to_notebook_html(self)


def run_audit(
    source: Source,
    config: AuditConfig | None = None,
    *,
    progress: Progress = silent,
    attachments: Mapping[str, Upload] | None = None,
    scheduler: str | None = None,
) -> Audit:
    """Audit a DataFrame, a file, or a list of files to stack.

    With `attachments`, the files that `config` names are taken from there and never from disk.
    With a Dask `scheduler`'s address, the features go to its workers for the heavy work.
    """
    config = config or AuditConfig()
    with spread_over(scheduler):
        progress("Reading the table", 0.0)
        dataset = build_dataset(read_table(source, config), config, attachments)
        release_unused_memory()
        return _analyse(run_study(dataset, progress), progress)


def load_audit(source: str | PathLike[str] | Upload) -> Audit:
    """Reopen a result saved as JSON."""
    from audit_core.report.json_result import from_json

    try:
        content = source.content if isinstance(source, Upload) else Path(source).read_bytes()
    except OSError as error:
        raise AuditError(f"Cannot read {source}: {error.strerror}.") from None
    result = from_json(content)
    return Audit(**{each.name: getattr(result, each.name) for each in fields(result)})


def _analyse(study: Study, progress: Progress, done: Mapping[str, Section] | None = None) -> Audit:
    sections = run_sections(study, progress, done or {})
    created = datetime.now(UTC).isoformat(timespec="seconds")
    return Audit(
        study.repeatable_config().model_dump(mode="json"),
        study.dataset.intake.summary(),
        {"created": created, "versions": dict(_versions())},
        tuple(sections),
        study,
    )


@cache
def _versions() -> dict[str, str]:
    packages = {name: version(name) for name in _RECORDED_PACKAGES}
    return {"evenfold": __version__, "python": python_version(), **packages}
