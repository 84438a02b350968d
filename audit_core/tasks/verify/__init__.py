"""The task `verify`: one-to-one matching, from embeddings or from a table of trials."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

from audit_core.config import DEFAULT_TARGET_FMR, AuditConfig, Trait
from audit_core.tasks.matching import COMPARING, MATCHER_DEFAULTS, MATCHER_TRAITS, ONE_THRESHOLD
from audit_core.tasks.task import Task

if TYPE_CHECKING:
    from audit_core.analyses.analysis import Run, Standing
    from audit_core.dataset.dataset import Dataset
    from audit_core.evaluation import Evaluation
    from audit_core.io.table import InputTable
    from audit_core.progress import Progress
    from audit_core.tasks.verify.verification import Verification


class Verify(Task["Verification"]):
    name = "verify"
    title = "Verification (1:1 matching)"
    audited = "one-to-one matching"
    aim = "judge one-to-one matches"
    caveat = "If these people were used to build the system, its errors here are lower than in use."
    traits = (
        MATCHER_TRAITS | Trait.PAIRS | Trait.ACCEPTS | Trait.TAKES_SCORES | Trait.HAS_POSITIVE_CLASS
    )
    defaults = MATCHER_DEFAULTS

    def is_implied(self, table: InputTable, config: AuditConfig) -> bool:
        from audit_core.dataset.attacks import labels_impostors

        keyed = config.trials is not None
        if config.attack is not None:  # a detector's scores have a key too, but no impostors
            keyed = labels_impostors(table, config)
        paired = config.other_subject is not None or config.lists_pairs
        return paired or (keyed and bool(config.scores))

    def lacks(self, config: AuditConfig) -> str | None:
        if config.other_subject is not None and not config.scores:
            return "--score too, since --other-subject makes a table of trials"
        if config.scores and config.other_subject is config.label is None:
            return "--other-subject or --label, to tell genuine trials from impostors"
        if config.attack is not None and not config.scores:
            return "--score to judge attacks: a table of trials, in which each attack has a target"
        if not config.scores and config.subject is config.trials is None:
            return "--subject with features, or --score for a table of trials"
        return None

    def idle_traits(self, settings: Mapping[str, Any]) -> dict[Trait, str]:
        if settings["scores"]:
            return {COMPARING: "when --score gives the scores"}
        return {Trait.HAS_POSITIVE_CLASS: "without --score"}

    def evaluate(
        self, dataset: Dataset, progress: Progress, earlier: Sequence[Evaluation[Verification]]
    ) -> list[Evaluation[Verification]]:
        from audit_core.tasks.verify.verification import evaluate

        return evaluate(dataset, progress, earlier)

    def sections(self) -> list[Standing[Verification]]:
        from audit_core.tasks.verify.sections.listing import SECTIONS

        return SECTIONS

    def deeper_analyses(self) -> dict[str, Run[Verification]]:
        from audit_core.analyses.plan import mitigation
        from audit_core.tasks.verify.sections import paper
        from audit_core.tasks.verify.sections.matcher_thresholds import try_fixes

        return {"mitigation": partial(mitigation.run, try_fixes=try_fixes), "paper": paper.run}

    def method(self, settings: Mapping[str, Any]) -> str:
        return f"{ONE_THRESHOLD} A group's false match rate is over pairs with both people in it."

    def default_operating_point(self, config: AuditConfig) -> dict[str, float]:
        return {"target_fmr": DEFAULT_TARGET_FMR}
