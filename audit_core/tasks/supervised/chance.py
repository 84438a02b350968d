"""Whether a model does no better than guessing, judged with the person as the unit of evidence.

Skill runs from 0 for a guess to 1 for a perfect model. It comes from measures that neither the
mix of classes nor the costs can flatter: balanced error, AUC, and the share of variance explained.
"""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd

from audit_core.arrays import Floats
from audit_core.dataset.dataset import Dataset
from audit_core.measures.auc import auc_by_group
from audit_core.measures.metrics import ERROR_RATE, MSE
from audit_core.measures.trials import Trials
from audit_core.results import wording
from audit_core.stats.intervals import mean_estimate
from audit_core.stats.tally import Tally
from audit_core.tasks.learners.predictions import Predictions, true_labels

_FEWEST_PEOPLE = 10
_SLIGHT_SKILL = 0.1
_GOOD_SKILL = 0.5


class _Skill(NamedTuple):
    low: float
    high: float
    words: str
    beaten: bool = False  # a guess did better on these very rows

    @property
    def proved(self) -> bool:
        return self.low > _SLIGHT_SKILL

    @property
    def absent(self) -> bool:
        """Slight at most; or not shown, in a sample large enough to have shown a good model."""
        return (
            self.beaten or self.high < _SLIGHT_SKILL or (self.low <= 0 and self.high < _GOOD_SKILL)
        )


class NearChance(NamedTuple):
    sentence: str | None = None  # with the figures that show it
    looks_reversed: bool = False


def near_chance(
    dataset: Dataset,
    predictions: Predictions,
    trials: Mapping[str, Trials],
    derived: pd.DataFrame | None,
) -> NearChance:
    tested = trials[ERROR_RATE.name if dataset.classes else MSE.name]
    people = int(_by_person(tested, tested.outcome, tested.count).people)
    if people < _FEWEST_PEOPLE:
        return NearChance()
    skill = _balanced(dataset, tested) if dataset.classes else _explained(dataset, tested)
    if skill is not None and not skill.proved and derived is not None and dataset.classes:
        # A rare class or a high cost can put the threshold where a good model never says yes.
        skill = _ranking(dataset, predictions, derived) or skill
    if skill is None or not skill.absent:
        return NearChance()
    if predictions.folds is None and len(dataset.classes) == 2 and skill.high < -_SLIGHT_SKILL:
        other, positive = dataset.classes
        remedy = f"give --positive {other!r} or --distance"
        if predictions.score is None:
            remedy = "swap its two answers with --merge"
        sentence = (
            f"The positive class looks reversed for {predictions.model}: {skill.words}. If what "
            f"it takes for {positive!r} is {other!r}, {remedy}."
        )
        return NearChance(sentence, looks_reversed=True)
    verdict = "worse" if skill.high < -_SLIGHT_SKILL else "little or no better"
    return NearChance(
        f"The model {predictions.model} does {verdict} than guessing: {skill.words} "
        f"({wording.people(people)})."
    )


def _balanced(dataset: Dataset, errors: Trials) -> _Skill | None:
    label = errors.stratum if dataset.attacks is None else true_labels(dataset, errors.row)
    assert label is not None
    copies = 1 if errors.copies is None else errors.copies[errors.person]
    rows = np.bincount(label, errors.count * copies)
    classes = np.count_nonzero(rows)
    if classes < 2:
        return None
    weight = 1 / np.where(rows > 0, rows, np.inf)
    rate = np.bincount(label, errors.outcome * copies) * weight
    balanced, chance = rate.sum() / classes, 1 - 1 / classes
    # Each row's residual is about its own class's rate, as the class sizes are taken as given.
    share = weight[label]
    low, high = _limits(
        errors,
        share * (errors.outcome + (balanced - rate)[label] * errors.count),
        share * errors.count,
    )
    # A class seen in a few rows has no spread to show, yet its rate could be far from the truth.
    unseen = float(np.sqrt(weight @ weight)) / classes
    return _Skill(
        1 - (high + unseen) / chance,
        1 - (low - unseen) / chance,
        f"averaged over the classes it is wrong {wording.percent(balanced)} of the time, "
        f"and a guess {wording.percent(chance)}",
    )


def _ranking(dataset: Dataset, predictions: Predictions, auc: pd.DataFrame) -> _Skill | None:
    if predictions.score is not None and predictions.folds and predictions.folds.leave_one_out:
        # Pooling over fits lowers the AUC of a model with no skill, and hardly that of a good one.
        row = predictions.row
        positive, person = true_labels(dataset, row) == 1, dataset.person[row]
        grouping = dataset.grouping.without_intersections()
        pooled = auc_by_group(predictions.score, positive, person, dataset.cell[row], grouping)
        high = 2 * pooled["high"].iloc[0] - 1
        return _Skill(
            2 * pooled["low"].iloc[0] - 1,
            max(high, 0.0),
            "its scores do not tell the two classes apart",
        )
    value, low, high = auc[["estimate", "low", "high"]].iloc[0]
    if np.isnan(value):
        return None
    words = f"it ranks a positive above a negative {wording.percent(value)} of the time"
    words += ", and a coin would 50% of the time"
    return _Skill(2 * low - 1, 2 * high - 1, words)


def _explained(dataset: Dataset, squared: Trials) -> _Skill | None:
    label = true_labels(dataset, squared.row)
    guess = (label - np.average(label, weights=squared.count)) ** 2 * squared.count
    if label.min() == label.max():
        return None
    low, high = _limits(squared, squared.outcome, guess)
    own, plain = np.sqrt(np.array([squared.outcome.sum(), guess.sum()]) / squared.count.sum())
    return _Skill(
        1 - high,
        1 - low,
        f"its typical miss (RMSE) is {wording.number(own)}, "
        f"and always answering the average misses by {wording.number(plain)}",
        # One wild prediction widens the limits of a squared error until they allow anything.
        beaten=own > plain,
    )


def _limits(trials: Trials, outcome: Floats, count: Floats) -> tuple[float, float]:
    """One-sided 95% limits of a ratio of sums."""
    low, high = mean_estimate(_by_person(trials, outcome, count)).limits(0.9)
    return float(low), float(high)


def _by_person(trials: Trials, outcome: Floats, count: Floats) -> Tally:
    outcome, count = (np.bincount(trials.person, each) for each in (outcome, count))
    return Tally(outcome, count, trials.copies)
