"""What every task gives the rest of Evenfold, which asks it and never tests its name.

A task's module stays light, and its methods import what they need. So `evenfold --help` does not
wait for pandas, nor a task that trains nothing for scikit-learn.
"""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, ClassVar

from audit_core.config import DEFAULTS, OPTIONS, AuditConfig, Trait
from audit_core.errors import AuditError

if TYPE_CHECKING:
    import pandas as pd

    from audit_core.analyses.analysis import Run, Standing
    from audit_core.dataset.dataset import Dataset
    from audit_core.evaluation import Evaluation
    from audit_core.io.table import InputTable
    from audit_core.progress import Progress
    from audit_core.study import Study


class Task[Detail]:
    """`Detail` is what its evaluations hold for its own analyses."""

    name: ClassVar[str]
    title: ClassVar[str]  # in the dashboard's menu
    audited: ClassVar[str]  # "one-to-one matching"
    aim: ClassVar[str]  # "judge one-to-one matches"
    caveat: ClassVar[str] = ""  # what its figures cannot speak for
    traits: ClassVar[Trait]
    defaults: ClassVar[Mapping[str, Any]] = {"metric": "euclidean", "scale": True}
    follows_label: ClassVar[bool] = False  # with another label, the task is chosen afresh

    def is_implied(self, table: InputTable, config: AuditConfig) -> bool:
        """Whether these roles call for it. The registry asks each task in turn."""
        raise NotImplementedError

    def with_implied_roles(self, config: AuditConfig) -> AuditConfig:
        return config

    def lacks(self, config: AuditConfig) -> str | None:
        """A role that it cannot do without, in words that follow "needs"."""
        raise NotImplementedError

    def evaluate(
        self, dataset: Dataset, progress: Progress, earlier: Sequence[Evaluation[Detail]]
    ) -> list[Evaluation[Detail]]:
        """One evaluation for each model. `earlier` ones differ only in threshold and costs."""
        raise NotImplementedError

    def sections(self) -> list[Standing[Detail]]:
        """Its own, which join those that every audit has."""
        return []

    def deeper_analyses(self) -> dict[str, Run[Detail]]:
        """By name, those of the catalogue that it runs in its own way, or that only it runs."""
        return {}

    def method(self, settings: Mapping[str, Any]) -> str:
        """For the report: how the errors were measured."""
        return ""

    def default_operating_point(self, config: AuditConfig) -> dict[str, float]:
        """The threshold or target that an audit takes when it is given neither, nor costs."""
        return {}

    def prediction_lines(self, study: Study[Detail]) -> pd.DataFrame:
        raise AuditError(
            f"The task {self.name} makes no predictions for rows. Leave out "
            "--predictions-out, or give a --label with features, a --prediction or a --score."
        )

    def idle_traits(self, settings: Mapping[str, Any]) -> dict[Trait, str]:
        """Its traits that these settings leave with nothing to do, each with the reason."""
        return {}

    def uses(self, field: str) -> bool:
        """With some settings, at least."""
        return OPTIONS[field].needs in self.traits

    def why_idle(self, field: str, settings: Mapping[str, Any]) -> str | None:
        """What keeps a field that it uses from having an effect, such as "without --score"."""
        idle = self.idle_traits({**DEFAULTS, **settings})
        return next((why for traits, why in idle.items() if traits & OPTIONS[field].needs), None)

    def unused(self, settings: Mapping[str, Any]) -> list[str]:
        """The fields that are set, to no effect. Saved files spell out every default."""
        return [
            field
            for field, value in settings.items()
            if field in OPTIONS
            and (not self.uses(field) or self.why_idle(field, settings))
            and value not in (DEFAULTS[field], self.defaults.get(field))
        ]

    def without_unused(self, settings: Mapping[str, Any]) -> dict[str, Any]:
        unused = self.unused(settings)
        return {field: value for field, value in settings.items() if field not in unused}
