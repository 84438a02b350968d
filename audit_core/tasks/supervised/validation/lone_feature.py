"""One feature that carries nearly all of the model's skill, and the error without it."""

from dataclasses import replace

import numpy as np
import pandas as pd

from audit_core.analyses.drawing import dots, interval, metric_axis, with_firm_limits
from audit_core.arrays import Floats, Ints, combined
from audit_core.dataset.dataset import Dataset
from audit_core.dataset.grouping import Grouping
from audit_core.dataset.notes import quoted
from audit_core.errors import NotApplicableError
from audit_core.measures.estimates import estimate_by_group, overall
from audit_core.measures.metrics import Metric
from audit_core.measures.paired import paired_difference
from audit_core.progress import Progress
from audit_core.results.blocks import Block, Table
from audit_core.results.section import Evidence, Finding
from audit_core.results.wording import formatted
from audit_core.study import Study
from audit_core.tasks.learners.cross_validation import cross_validate
from audit_core.tasks.learners.predictions import Predictions, row_losses, true_labels
from audit_core.tasks.supervised.refitting import shared_refits
from audit_core.tasks.supervised.validation.fit import best_guess

_SCREEN_ROWS = 1_000
# Skill is the error saved over a constant guess.
_LEAST_SKILL = 0.1  # of that guess's error
_NEARLY_ALL = 0.8
_TWIN_CORRELATION = 0.9
_MOST_TWINS = 5
_NEAR_COPY = 0.8  # of the label's variation: a correlation of about 0.9
_MUCH_WORSE = 1.5
_NO_SUCH_FEATURE = "No single feature carries the model."


def run(study: Study[Predictions], progress: Progress) -> Evidence:
    data, audited = study.dataset, study.explained.headline
    assert data.features is not None
    guess = float(row_losses(data, np.arange(data.rows), best_guess(data)).mean())
    skill = guess - float(overall(audited).value)
    if not skill > _LEAST_SKILL * guess:
        raise NotApplicableError(_NO_SUCH_FEATURE)

    # Nothing is fitted again unless one feature does nearly as well alone, on a sample.
    rows = np.random.default_rng(0).choice(data.rows, min(data.rows, _SCREEN_ROWS), replace=False)
    values = _unit_columns(data.features[rows])
    shares = _shared_variation(data, rows, values)
    best = int(shares.argmax())
    twins = np.abs(values[:, best] @ values) >= _TWIN_CORRELATION
    if not 0 < twins.sum() <= min(_MOST_TWINS, len(twins) - 1):
        raise NotApplicableError(_NO_SUCH_FEATURE)
    if _skill_alone(data, rows, values[:, best]) < _NEARLY_ALL * skill / guess:
        raise NotApplicableError(_NO_SUCH_FEATURE)

    refits, names = shared_refits(study, progress), np.array(data.feature_names, dtype=object)
    rest = replace(
        data, features=data.features.compress(~twins, axis=1), feature_names=tuple(names[~twins])
    )
    key = study.explained.model, rest.feature_names
    if key not in study.refits:
        study.refits[key] = cross_validate(rest, refits.model, refits.folds, progress)
    predictions, cut = study.refits[key], study.config.for_model(study.explained.model).threshold
    without = refits.headline(predictions if cut is None else predictions.at(cut))
    everyone = Grouping(data.grouping.partitions[:1])
    rise = paired_difference(without, refits.baseline, everyone).iloc[0]
    near_copy = shares[best] >= _NEAR_COPY and rise["first"] >= _MUCH_WORSE * rise["second"]
    if not (rise["low"] > 0 and (near_copy or rise["difference"] >= _NEARLY_ALL * skill)):
        raise NotApplicableError(_NO_SUCH_FEATURE)

    metric = without.metric
    alike = [name for name in names[twins] if name != names[best]]
    it = "it and its like" if alike else "it"
    before, after = (formatted(rise[side], metric.format) for side in ("second", "first"))
    role = "is a near copy of the label" if near_copy else "carries nearly all the skill"
    text = (
        f"The feature '{names[best]}' {role}: without {it}, the {metric.title} goes from {before} "
        f"to {after}."
    )
    text = study.attributed(text)
    sides = {"all": refits.baseline, f"without {quoted(list(names[twins]))}": without}
    lines = [estimate_by_group(side, everyone).assign(features=n) for n, side in sides.items()]
    table = pd.concat(lines, ignore_index=True)[["features", "estimate", "low", "high", "people"]]
    finding = Finding("lone_feature", "medium" if near_copy else "info", text)
    tables = {"lone_feature": with_firm_limits(table, metric)}
    answer = f"{text} Unless it is known before the label is, leave it out with --ignore."
    return Evidence(answer, [finding], _blocks(metric, refits.note), tables)


def _unit_columns(features: Floats) -> Floats:
    """Centred and of length 1, so that their products are correlations. A missing value is 0."""
    known = np.maximum(np.count_nonzero(~np.isnan(features), axis=0), 1)
    centred = np.nan_to_num(features - np.nansum(features, axis=0, dtype=float) / known)
    length = np.linalg.norm(centred, axis=0)
    return np.asarray(centred / np.where(length > 0, length, 1))


def _shared_variation(data: Dataset, rows: Ints, values: Floats) -> Floats:
    """For each feature, r² with a numeric label, or η² between the classes."""
    label = true_labels(data, rows)
    if not data.classes:
        return np.asarray((_unit_columns(label[:, None])[:, 0] @ values) ** 2)
    by_class = pd.DataFrame(values).groupby(label)
    return np.asarray((1 / by_class.size().to_numpy()) @ by_class.sum().to_numpy() ** 2)


def _skill_alone(data: Dataset, rows: Ints, feature: Floats) -> float:
    """The share of a constant guess's error that the usual label of each band of values saves."""
    label = true_labels(data, rows)
    steps = np.linspace(0, 1, max(int(np.sqrt(len(rows))), 2 * len(data.classes)))
    band = np.searchsorted(np.quantile(feature, steps), feature)
    if classes := len(data.classes):
        votes = np.bincount(combined(band, classes, label), minlength=(len(steps) + 1) * classes)
        usual = votes.reshape(-1, classes).argmax(axis=1)[band]
    else:
        usual = pd.Series(label).groupby(band).transform("median").to_numpy()
    plain = row_losses(data, rows, best_guess(data)).sum()
    return float(1 - row_losses(data, rows, usual).sum() / plain) if plain else 0.0


def _blocks(metric: Metric, note: str) -> list[Block]:
    return [
        dots(
            title=f"The {metric.title} with and without that feature",
            table="lone_feature",
            x=metric_axis(metric),
            y="features",
            caption=f"The same model, trained again on the same folds. {note}",
        ),
        Table(
            title="With and without that feature",
            table="lone_feature",
            columns={"features": "text", **interval(metric.format), "people": "count"},
        ),
    ]
