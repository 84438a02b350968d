"""The columns that could be a cause: not ids, and not the answer under another name."""

import re
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from audit_core.analyses.causes.outcomes import row_errors
from audit_core.analyses.largest import largest, rest_together
from audit_core.arrays import Floats, Ints, Numbers, combined
from audit_core.dataset.census import people_by
from audit_core.dataset.column_groups import MOST_UNBANDED_VALUES, attribute_of
from audit_core.dataset.column_names import mentions
from audit_core.dataset.dataset import Dataset
from audit_core.dataset.features import numbers_rows
from audit_core.dataset.grouping import Attribute
from audit_core.errors import AuditError
from audit_core.group import MISSING
from audit_core.io.table import Column
from audit_core.results.blocks import Table
from audit_core.results.section import Evidence
from audit_core.stats.verdicts import FEWEST_PEOPLE
from audit_core.study import Study

_OUTCOME_WORDS = frozenset(
    {"correct", "incorrect", "wrong", "error", "residual", "loss", "vote", "votes", "pred"}
    | {"predicted", "prediction", "guess", "score", "probability", "prob", "logit", "confidence"}
    | {"label", "target", "truth", "outcome", "result", "decision"}
)
# "Blur score" describes the capture, and is just what a user hopes to see named.
_CAPTURE_WORDS = frozenset({"quality", "blur", "sharpness", "focus", "noise", "pose", "light"})
_DATE_WORDS = frozenset({"date", "datetime", "timestamp", "dob", "birthdate"})
_DATE = re.compile(r"\d{4}([-/.])\d\d?\1\d\d?(?![.\d])|\d\d?([-/.])\d\d?\2(\d{4}|\d\d)(?![.\d])")
_IS_A_DATE = "It is a date, which says when a row was recorded and not how."
_MOST_VALUES = 60
_MOST_DESCRIBING_FEATURES = 40  # more than this are an embedding, not facts about a capture
# The share of the variation in each that a column must account for to be taken as its copy.
_COPY_OF_LABEL = 0.5
_COPY_OF_OUTPUT = 0.8
_COPY_CORRELATION = 0.9


@dataclass(frozen=True, eq=False)
class Candidates:
    spare: tuple[Attribute, ...]
    measured: tuple[Attribute, ...]  # features that may describe the capture, by their ranks
    left_out: dict[str, str]  # why, by column
    banded: dict[str, Floats]  # the numbers behind those that are in bands


def left_out_evidence(study: Study, table: str) -> Evidence:
    lines = pd.DataFrame(list(candidates(study).left_out.items()), columns=["column", "reason"])
    caption = "To have one of these tried all the same, give it as a group (--group)."
    block = Table(title="Columns that were not tried", table=table, caption=caption)
    return Evidence("", (), [block] if len(lines) else [], {table: lines})


def candidates(study: Study) -> Candidates:
    return study.shared("cause candidates", lambda: _sort_columns(study))


def _sort_columns(study: Study) -> Candidates:
    spare, measured, left_out = list[Attribute](), list[Attribute](), {}
    tried: dict[str, Floats] = {}
    for column in study.dataset.spare_columns:
        found = _unfit_name(study, column.name) or _categories(study, column)
        numbers = column.numbers() if column.kind == "number" else None
        if isinstance(found, str):
            left_out[column.name] = found
        elif reason := _copies(study, found, numbers):
            left_out[column.name] = reason
        else:
            spare.append(found)
            if numbers is not None:
                tried[column.name] = numbers
    for name, values in _describing_features(study.dataset):
        ranked = _by_rank(name, values)
        if reason := _unfit_name(study, name) or _copies(study, ranked, values):
            left_out[name] = reason
        elif twins := [a.name for a in measured if np.array_equal(a.codes, ranked.codes)]:
            left_out[name] = f"It repeats {twins[0]}."
        elif ranked.codes.min() < ranked.codes.max():
            measured.append(ranked)
            tried[name] = values
    banded = {
        n: values for n, values in tried.items() if len(pd.unique(values)) > MOST_UNBANDED_VALUES
    }
    return Candidates(tuple(spare), tuple(measured), left_out, banded)


def features_are_incidental(data: Dataset) -> bool:
    """Whether the features are just the numeric columns left over, which nothing was made from."""
    return data.config.judges_outputs and not data.config.features


def _describing_features(data: Dataset) -> list[tuple[str, Floats]]:
    """A device coded as 1 or 2 becomes a feature by default, and is a candidate all the same."""
    if data.features is None:
        return []
    chosen = np.arange(len(data.feature_names))
    if not features_are_incidental(data):
        ordered = np.sort(data.features[:: max(1, data.rows // 200)], axis=0)
        distinct = 1 + (ordered[1:] > ordered[:-1]).sum(axis=0)
        chosen = np.flatnonzero((distinct > 1) & (distinct <= min(6, len(ordered) // 5)))
    if len(chosen) > _MOST_DESCRIBING_FEATURES:
        return []
    return [(data.feature_names[index], data.features[:, index].copy()) for index in chosen]


def _by_rank(name: str, values: Floats) -> Attribute:
    """Categories whose names hold no feature value."""
    missing = np.isnan(values)
    distinct = np.unique(values[~missing])
    if len(distinct) > MOST_UNBANDED_VALUES:
        names = [
            f"in its {quarter} quarter" for quarter in ("lowest", "second", "third", "highest")
        ]
        edges = np.quantile(values[~missing], [0.25, 0.5, 0.75])
    else:
        names = [f"at its value {rank + 1} of {len(distinct)}" for rank in range(len(distinct))]
        if len(names) > 1:
            names[0], names[-1] = "at its lowest value", "at its highest value"
        edges = distinct[:-1]
    codes = np.where(missing, len(names), np.searchsorted(edges, values))
    return Attribute(name, (*names, MISSING), codes)


def condition_text(column: str, value: str) -> str:
    """`device = old`, or for a feature `blur in its highest quarter`."""
    if value.startswith("<"):
        return f"{column} under {value[1:]}"
    return (
        f"{column} {value}" if value.startswith(("in its ", "at its ")) else f"{column} = {value}"
    )


def _unfit_name(study: Study, name: str) -> str | None:
    if mentions(name, _DATE_WORDS):
        return _IS_A_DATE
    if mentions(name, _OUTCOME_WORDS) and not mentions(name, _CAPTURE_WORDS):
        return "It is named like an outcome."
    if name.casefold() in {each.casefold() for each in study.dataset.classes}:
        return "It is named after a class of the label."
    return None


def _categories(study: Study, column: Column) -> Attribute | str:
    """The column as categories, or why it has none that are of use."""
    too_fine = "It is an id, a path or free text: too few people share a value."
    if column.kind == "vector":
        return "It holds lists of numbers."
    if column.kind == "text" and _holds_dates(column):
        return _IS_A_DATE
    if column.kind == "text" and len(column.text().values) > 10 * _MOST_VALUES:
        return too_fine
    if column.kind == "number" and _is_serial(column):
        return "It is an id or a running number."
    try:
        attribute = attribute_of(column)
        attribute = replace(attribute, codes=attribute.codes.astype(np.intp))
    except AuditError:
        return too_fine
    values = len(attribute.values)
    if attribute.codes.min() == attribute.codes.max():
        return "It has one value only."
    shared = people_by(study.dataset.person, attribute.codes, values) >= FEWEST_PEOPLE
    if not shared.any() or shared[attribute.codes].mean() < 0.5:
        return too_fine
    return _lump_rare(attribute, shared)


def _holds_dates(column: Column) -> bool:
    first = column.text().values[:100]
    return 2 * sum(bool(_DATE.match(value)) for value in first) > len(first)


def _is_serial(column: Column) -> bool:
    """A few numbered sessions or devices are categories, even when they are named like an id."""
    return len(pd.unique(column.numbers())) > MOST_UNBANDED_VALUES and numbers_rows(column)


def _lump_rare(attribute: Attribute, shared: Numbers) -> Attribute:
    """A value that only a few people have could name them, and says nothing by itself."""
    rows = np.bincount(attribute.codes, minlength=len(shared)) * shared
    kept = largest(rows, min(_MOST_VALUES, int(shared.sum())))
    if len(kept) == len(shared):
        return attribute
    values = (*(attribute.values[index] for index in kept), "(rare values)")
    return Attribute(attribute.name, values, rest_together(kept, len(shared))[attribute.codes])


def _copies(study: Study, attribute: Attribute, numbers: Floats | None) -> str | None:
    data, codes = study.dataset, attribute.codes
    if data.label is not None and data.classes:
        if _impurity_explained(codes, data.label) >= _COPY_OF_LABEL:
            return "It largely repeats the label."
        if _gives_away_class(data.person, codes, data.label):
            return "Some of its values give the label away."
        for predicted in data.predictions.values():
            if _impurity_explained(codes, predicted) >= _COPY_OF_OUTPUT:
                return "It largely repeats a prediction."
    if numbers is not None:
        measured = {"the label": data.label} if data.label is not None and not data.classes else {}
        outputs = {**data.scores, **data.measurements, **({} if data.classes else data.predictions)}
        for name, values in (measured | outputs).items():
            if abs(_correlation(numbers, values)) >= _COPY_CORRELATION:
                return f"It largely repeats {name}."
    for trials in row_errors(study).values():
        if trials.metric.kind == "rate" and len(trials.row) > 0:
            failed = (2 * trials.outcome > trials.count).astype(np.intp)
            if _impurity_explained(codes[trials.row], failed) >= _COPY_OF_OUTPUT:
                return "It largely repeats whether the row was an error."
    return None


def _crossed(codes: Ints, classes: Numbers) -> Floats:
    known = classes >= 0
    codes, classes = codes[known].astype(np.int64), classes[known].astype(np.int64)
    shape = int(codes.max(initial=0)) + 1, int(classes.max(initial=0)) + 1
    counts = np.bincount(combined(codes, shape[1], classes), minlength=shape[0] * shape[1])
    return counts.reshape(shape).astype(float)


def _impurity_explained(codes: Ints, classes: Numbers) -> float:
    """Goodman and Kruskal's tau: 1 when the codes determine the class, 0 when they say nothing."""
    counts = _crossed(codes, classes)
    counts = counts[counts.any(axis=1)]
    if np.count_nonzero(counts.sum(axis=0)) < 2:
        return 0.0
    before = 1 - ((counts.sum(axis=0) / counts.sum()) ** 2).sum()
    after = 1 - ((counts**2).sum(axis=1) / counts.sum(axis=1)).sum() / counts.sum()
    return float(1 - after / before)


def _gives_away_class(person: Ints, codes: Ints, label: Numbers) -> bool:
    """Whether a common value all but implies a class, as a field filled in after the event does."""
    counts = _crossed(codes, label)
    rows = counts.sum(axis=1, keepdims=True)
    common = (people_by(person, codes, len(counts))[:, None] >= 50) & (rows >= 0.05 * len(codes))
    unusual = counts.sum(axis=0) < 0.6 * len(codes)
    return bool((common & unusual & (counts >= 0.93 * rows)).any())


def _correlation(first: Floats, second: Numbers) -> float:
    both = np.isfinite(first) & np.isfinite(second)
    if both.sum() < 3 or np.ptp(first[both]) == 0 or np.ptp(second[both]) == 0:
        return 0.0
    return float(np.corrcoef(first[both], second[both])[0, 1])
