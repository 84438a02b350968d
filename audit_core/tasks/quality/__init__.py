"""The task `quality`: a result for each sample, such as IoU, where higher is better."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from audit_core.config import AuditConfig, Trait
from audit_core.tasks.task import Task

if TYPE_CHECKING:
    from audit_core.analyses.analysis import Standing
    from audit_core.dataset.dataset import Dataset
    from audit_core.evaluation import Evaluation
    from audit_core.io.table import InputTable
    from audit_core.measures.trials import Trials
    from audit_core.progress import Progress


class Quality(Task["Trials"]):
    name = "quality"
    title = "Per-sample quality, such as IoU"
    audited = "a per-sample quality result"
    aim = "compare a per-sample result"
    traits = Trait.JUDGES | Trait.TAKES_QUALITIES | Trait.OVERLAPS_BOXES

    def is_implied(self, table: InputTable, config: AuditConfig) -> bool:
        return bool(config.qualities or config.true_box or config.predicted_box)

    def lacks(self, config: AuditConfig) -> str | None:
        if bool(config.true_box) != bool(config.predicted_box):
            return "both --true-box and --predicted-box to compute IoU"
        if not config.qualities and not config.true_box:
            return "--quality, or --true-box with --predicted-box"
        return None

    def idle_traits(self, settings: Mapping[str, Any]) -> dict[Trait, str]:
        has_boxes = settings["true_box"] or settings["predicted_box"]
        return {} if has_boxes else {Trait.OVERLAPS_BOXES: "without --true-box"}

    def evaluate(
        self, dataset: Dataset, progress: Progress, earlier: Sequence[Evaluation[Trials]]
    ) -> list[Evaluation[Trials]]:
        from audit_core.tasks.quality.evaluation import evaluate

        return evaluate(dataset)

    def sections(self) -> list[Standing[Trials]]:
        from audit_core.analyses.analysis import Standing
        from audit_core.tasks.quality import distributions

        return [Standing("quality", "errors", "Quality distributions", distributions.run)]
