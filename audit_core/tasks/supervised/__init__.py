"""Labels against a model: `classify` and `regress` train one, and `predictions` is given one."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from audit_core.config import AuditConfig, Trait
from audit_core.tasks.task import Task

if TYPE_CHECKING:
    import pandas as pd

    from audit_core.analyses.analysis import Run, Standing
    from audit_core.dataset.dataset import Dataset
    from audit_core.evaluation import Evaluation
    from audit_core.io.table import InputTable
    from audit_core.progress import Progress
    from audit_core.study import Study
    from audit_core.tasks.learners.predictions import Predictions

_LABELLED = Trait.JUDGES | Trait.READS_LABEL
_GIVEN = Trait.TAKES_PREDICTIONS | Trait.TAKES_SCORES | Trait.ORDERS_SCORES
_KNN = Trait.MEASURES_DISTANCE | Trait.COUNTS_NEIGHBOURS
_FITTING = Trait.USES_FEATURES | Trait.SCALES_FEATURES | Trait.TRAINS | Trait.DRAWS_SPLITS
_TRAINED = _LABELLED | _FITTING | _KNN
_DECIDING = Trait.TAKES_THRESHOLD | Trait.CUTS_SCORES | Trait.ACCEPTS | Trait.HAS_POSITIVE_CLASS
_ESTIMATING = Trait.TAKES_THRESHOLD | Trait.ESTIMATES
_NEEDS_LABEL = "--label, the column that holds the truth"


class GivenPredictions(Task["Predictions"]):
    name = "predictions"
    title = "Predictions made elsewhere"
    audited = "predictions made elsewhere"
    aim = "judge the outputs of a model built elsewhere"
    caveat = "If these people were used to build the model, its errors here are lower than in use."
    traits = _LABELLED | _DECIDING | _ESTIMATING | _GIVEN

    def is_implied(self, table: InputTable, config: AuditConfig) -> bool:
        return bool(config.predictions or config.scores)

    def lacks(self, config: AuditConfig) -> str | None:
        if config.label is None:
            trials = ", or for match scores --subject and --other-subject" * bool(config.scores)
            return _NEEDS_LABEL + trials
        if not config.predictions and not config.scores:
            return "a model's output: give --prediction or --score"
        return None

    def idle_traits(self, settings: Mapping[str, Any]) -> dict[Trait, str]:
        return {} if settings["scores"] else {Trait.ORDERS_SCORES: "without --score"}

    def evaluate(
        self, dataset: Dataset, progress: Progress, earlier: Sequence[Evaluation[Predictions]]
    ) -> list[Evaluation[Predictions]]:
        from audit_core.tasks.supervised.given_predictions import evaluate

        return evaluate(dataset, progress, earlier)

    def sections(self) -> list[Standing[Predictions]]:
        from audit_core.tasks.supervised.errors.listing import SECTIONS

        return SECTIONS

    def deeper_analyses(self) -> dict[str, Run[Predictions]]:
        from audit_core.tasks.supervised.deeper import OF_ANY_MODEL

        return OF_ANY_MODEL

    def default_operating_point(self, config: AuditConfig) -> dict[str, float]:
        return {"threshold": 0.5}

    def prediction_lines(self, study: Study[Predictions]) -> pd.DataFrame:
        from audit_core.tasks.supervised.lines import prediction_lines

        return prediction_lines(study)


class _Trained(Task["Predictions"]):
    caveat = (
        "The model audited was trained here. Another model on the same features may fail "
        "different people: audit its own predictions to know."
    )
    follows_label = True

    def lacks(self, config: AuditConfig) -> str | None:
        if config.label is None:
            return _NEEDS_LABEL
        if config.label == config.subject:
            return (
                f"a label other than the subject, {config.label!r}: no model can name a person it "
                "was never trained on. Give --task identify or --task verify"
            )
        return None

    def idle_traits(self, settings: Mapping[str, Any]) -> dict[Trait, str]:
        idle = {}
        if "knn" not in settings["models"]:
            idle[_KNN] = "without --model knn"
        if settings["validation"] == "leave-one-out":
            idle[Trait.DRAWS_SPLITS] = "with --validation leave-one-out"
        return idle

    def evaluate(
        self, dataset: Dataset, progress: Progress, earlier: Sequence[Evaluation[Predictions]]
    ) -> list[Evaluation[Predictions]]:
        from audit_core.tasks.supervised.training import evaluate

        return evaluate(dataset, progress, earlier)

    def sections(self) -> list[Standing[Predictions]]:
        from audit_core.tasks.supervised.errors.listing import SECTIONS as ERRORS
        from audit_core.tasks.supervised.validation.listing import SECTIONS as VALIDATION

        return VALIDATION + ERRORS

    def deeper_analyses(self) -> dict[str, Run[Predictions]]:
        from audit_core.tasks.supervised.deeper import OF_A_TRAINED_MODEL, OF_ANY_MODEL

        return OF_ANY_MODEL | OF_A_TRAINED_MODEL

    def method(self, settings: Mapping[str, Any]) -> str:
        from audit_core.tasks.supervised.method import training_method

        return training_method(settings)

    def prediction_lines(self, study: Study[Predictions]) -> pd.DataFrame:
        from audit_core.tasks.supervised.lines import prediction_lines

        return prediction_lines(study)


class Regress(_Trained):
    name = "regress"
    title = "Train and test a regression"
    audited = "a regression trained on the data"
    aim = "train a regression and test it on people it has not seen"
    traits = _TRAINED | _ESTIMATING | Trait.FITS_NUMBERS

    def is_implied(self, table: InputTable, config: AuditConfig) -> bool:
        from audit_core.dataset.role_checks import is_quantity

        if config.label is None or config.attack is not None:
            return False
        return config.legal_limit is not None or is_quantity(table.find(config.label, "--label"))


class Classify(_Trained):
    name = "classify"
    title = "Train and test a classifier"
    audited = "a classifier trained on the data"
    aim = "train a classifier and test it on people it has not seen"
    traits = _TRAINED | _DECIDING

    def is_implied(self, table: InputTable, config: AuditConfig) -> bool:
        return config.label is not None

    def default_operating_point(self, config: AuditConfig) -> dict[str, float]:
        gives_margins = config.models[0] in ("svm", "pocket")
        return {"threshold": 0.0 if gives_margins else 0.5}
