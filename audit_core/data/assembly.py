"""`build_dataset`: a table and its roles become the input of a task."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from audit_core.arrays import Floats, Ints
from audit_core.config import AuditConfig
from audit_core.data.boxes import box_overlaps
from audit_core.data.dataset import Dataset, Intake
from audit_core.data.demographics import demographics_of
from audit_core.data.exclusions import exclude_rows
from audit_core.data.features import choose_features, embedding_rows, feature_matrix
from audit_core.data.groups import attribute_of
from audit_core.data.labels import (
    Labels,
    class_labels,
    label_is_numeric,
    numeric_labels,
    trial_labels,
)
from audit_core.data.people_table import JoinedColumn, read_people
from audit_core.data.reading import read_embeddings
from audit_core.data.role_checks import MATCHERS, columns_with_roles, resolve_roles, subject_columns
from audit_core.data.side_files import Attachments, side_file
from audit_core.data.subjects import code_subjects, require_subject_choice, without_absent
from audit_core.data.table import Coded, InputTable
from audit_core.errors import AuditError


def build_dataset(
    table: InputTable, config: AuditConfig, attachments: Attachments = None
) -> Dataset:
    """With `attachments`, the files that `config` names are taken from there, never from disk."""
    whole = table
    subjects = code_subjects(
        subject_columns(table, config), config.subject_pattern, table.row_numbers
    )
    people = None if config.people is None else read_people(config, attachments)
    if people:
        table = people.joined_to(table, subjects[0])
        config = config.replace(people_id=people.id_column.name)
    config = resolve_roles(table, config)
    roles = dict(columns_with_roles(config))
    if not subjects and not config.no_subject:
        require_subject_choice(whole, roles)

    exclusions = exclude_rows(table, config, subjects)
    table, subjects = _kept(table, subjects, exclusions.keep)
    rows = len(table.row_numbers)
    person = subjects[0].codes if subjects else np.arange(rows)
    other_person = subjects[1].codes if len(subjects) > 1 else None
    people_row = people.rows_of(subjects[0].values) if people else None

    columns = {column.name: column for column in table.columns}
    groups = demographics_of(
        [columns[name] for name in config.groups], config, person, other_person, people_row
    )
    config = config.replace(bins=groups.bins, reference=groups.reference)
    labels = _labels(table, config, person, other_person)
    config = config.replace(positive=labels.positive)
    choice = choose_features(table, config)
    embeddings = _embeddings(config, attachments, len(whole.row_numbers), exclusions.keep)
    features, feature_names = feature_matrix(choice.columns, embeddings)
    if features is None:
        _require_no_features(config)
    notes = [*table.notes, *exclusions.notes, *groups.notes, *labels.notes, *choice.notes]

    qualities = {name: columns[name].numbers() for name in config.qualities}
    if config.true_box:
        overlaps, box_format, box_notes = box_overlaps(table, config)
        qualities |= {f"{n} (boxes)" if n in qualities else n: v for n, v in overlaps.items()}
        config = config.replace(box_format=box_format)
        notes += box_notes

    taken = {*roles, *choice.ignored, *(column.name for column in choice.columns)}
    for name in taken:
        if people and isinstance(column := columns[name], JoinedColumn):
            people.require_one_value_each(column.source)
    intake = Intake(
        rows_read=rows + sum(exclusions.counts.values()),
        rows_used=rows,
        people=len(subjects[0].values) if subjects else rows,
        excluded=exclusions.counts,
        files=table.files,
        notes=tuple(dict.fromkeys(notes)),
    )
    return Dataset(
        config=config,
        intake=intake,
        row_numbers=table.row_numbers,
        person=person,
        subject_ids=np.array(subjects[0].values, dtype=object) if subjects else None,
        attributes=groups.attributes,
        grouping=groups.grouping,
        cell=groups.cell,
        label=labels.label,
        classes=labels.classes,
        features=features,
        feature_names=feature_names,
        predictions=labels.predictions,
        scores={name: columns[name].numbers() for name in config.scores},
        qualities=qualities,
        other_person=other_person,
        other_cell=groups.other_cell,
        session=None if config.session is None else _sessions(columns[config.session].text()),
        spare_columns=tuple(column for column in table.columns if column.name not in taken),
    )


def _kept(
    table: InputTable, subjects: Sequence[Coded], keep: Ints | None
) -> tuple[InputTable, list[Coded]]:
    if keep is not None:
        columns = tuple(column.take(keep) for column in table.columns)
        table = replace(table, columns=columns, row_numbers=table.row_numbers[keep])
        subjects = [Coded(side.values, side.codes[keep]) for side in subjects]
    # Codes are multiplied into keys of pairs, which 32 bits would not hold.
    subjects = [Coded(side.values, side.codes.astype(np.intp, copy=False)) for side in subjects]
    return table, without_absent(subjects) if subjects else []


def _labels(table: InputTable, config: AuditConfig, person: Ints, other: Ints | None) -> Labels:
    label = None if config.label is None else table.find(config.label, "--label")
    if config.task == "verify" and config.scores:
        return trial_labels(label, None if other is None else person == other, config)
    if label is None or config.task in ("quality", *MATCHERS):
        return Labels()
    if label.kind == "vector":
        raise AuditError(f"Column {label.name!r} holds lists of numbers, so it is no --label.")
    if config.task == "dataset":
        classes = attribute_of(label, config.bins.get(label.name), config.merge.get(label.name))
        return Labels(classes.codes, classes.values)
    predictions = [table.find(name, "--prediction") for name in config.predictions]
    if label_is_numeric(label, predictions, config):
        return numeric_labels(label, predictions, config)
    return class_labels(label, predictions, config)


def _embeddings(
    config: AuditConfig, attachments: Attachments, table_rows: int, keep: Ints | None
) -> Floats | None:
    if config.embeddings is None:
        return None
    embeddings = read_embeddings(side_file(config.embeddings, "--embeddings", attachments))
    return embedding_rows(embeddings, table_rows, keep)


def _require_no_features(config: AuditConfig) -> None:
    if config.task in ("classify", "regress", *MATCHERS) and not config.scores:
        raise AuditError(
            f"Task {config.task} needs features, and no numeric column is free to be one. Give "
            "--feature or --embeddings; for a model's outputs, --prediction or --score; or to "
            "count who is in the data, --task dataset."
        )


def _sessions(coded: Coded) -> Ints:
    # A capture whose sitting is unknown shares it with no other.
    unknown = coded.codes < 0
    return np.where(unknown, len(coded.values) + np.cumsum(unknown) - 1, coded.codes)
