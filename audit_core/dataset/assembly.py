"""A table and its roles become the input of a task."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from audit_core.arrays import Floats, Ints
from audit_core.config import AuditConfig, ResolvedConfig, Trait, each_file
from audit_core.dataset import value_checks
from audit_core.dataset.answers import check_answers
from audit_core.dataset.attacks import with_attacked_people
from audit_core.dataset.blanking import blank_in_lists, blank_missing_codes
from audit_core.dataset.boxes import box_overlaps
from audit_core.dataset.dataset import Dataset, Intake
from audit_core.dataset.demographics import demographics_of
from audit_core.dataset.duplicates import copied_rows, duplicate_notes
from audit_core.dataset.exclusions import Exclusions, exclude_copies, exclude_rows, exclude_unpaired
from audit_core.dataset.features import choose_features, feature_matrix
from audit_core.dataset.fixed_features import without_fixed_features
from audit_core.dataset.give_aways import check_give_aways
from audit_core.dataset.joining.embedding_sets import with_embeddings
from audit_core.dataset.joining.listed_pairs import PairList
from audit_core.dataset.joining.people_files import with_people
from audit_core.dataset.joining.trials import with_trials
from audit_core.dataset.labels import labels_of
from audit_core.dataset.people_table import JoinedColumn, PeopleTable
from audit_core.dataset.population_shares import with_population_edges, with_populations
from audit_core.dataset.role_checks import columns_with_roles, subject_columns
from audit_core.dataset.side_files import Attachments
from audit_core.dataset.subjects import code_subjects, require_subject_choice, without_absent
from audit_core.dataset.trial_sides import TrialSides
from audit_core.errors import AuditError
from audit_core.group import MISSING
from audit_core.io.table import Coded, InputTable, Note
from audit_core.results.wording import people as count_people


@dataclass(frozen=True, eq=False)
class PreparedTable:
    """A table whose rows are tied to people, with the people table's columns after its own."""

    table: InputTable
    subjects: Sequence[Coded]  # the subject, then the other subject; as many as there are
    people: PeopleTable | None
    code_notes: Sequence[Note]
    pairs: PairList | None


def prepare_table(
    table: InputTable, config: AuditConfig, attachments: Attachments
) -> tuple[PreparedTable, AuditConfig]:
    """Joins trials and people, and blanks codes for missing values.

    This comes before the roles, since any of them may name a column of the people table.
    """
    table, pairs = with_trials(table, config, attachments)
    id_columns = subject_columns(table, config)
    subjects: Sequence[Coded] = code_subjects(id_columns, config.subject_pattern, table.row_numbers)
    subjects, attack_notes = with_attacked_people(subjects, table, config)
    table = replace(table, notes=(*table.notes, *attack_notes))
    people = None
    if config.people is not None:
        table, subjects, people = with_people(table, subjects, config, attachments)
        if len(each_file(config.people)) == 1 and not people.maps_captures:
            config = config.replace(people_id=people.id_column.name)
    table, code_notes = blank_missing_codes(table, config, id_columns)
    return PreparedTable(table, subjects, people, code_notes, pairs), config


def assemble(prepared: PreparedTable, config: ResolvedConfig, attachments: Attachments) -> Dataset:
    table, subjects, people = prepared.table, prepared.subjects, prepared.people
    if not subjects and not config.no_subject:
        require_subject_choice(table, dict(columns_with_roles(config)), config.groups)

    exclusions = exclude_rows(table, config, subjects)
    if prepared.pairs is not None:
        exclusions = exclude_unpaired(exclusions, prepared.pairs.holds(len(table.row_numbers)))
    table, sets = with_embeddings(table, config, attachments)

    def without(excluded: Exclusions) -> tuple[InputTable, Dataset]:
        used, owners = _kept(table, subjects, excluded)
        keep, pairs, kept_sets = excluded.keep, prepared.pairs, sets
        if keep is not None:
            kept_sets = {model: matrix[keep] for model, matrix in sets.items()}
            pairs = pairs and pairs.among(keep, len(table.row_numbers))
        banded = with_population_edges(config, used, attachments)
        data = _dataset_of(used, banded, owners, people, next(iter(kept_sets.values()), None))
        return used, replace(data, pairs=pairs, embedding_sets=kept_sets if len(sets) > 1 else {})

    used, data = without(exclusions)
    if config.drop_copies and (copied := copied_rows(used, data)).any():
        used, data = without(exclude_copies(table, exclusions, copied))
    if config.does(Trait.MATCHES) and data.features is not None and not config.scores:
        data = without_fixed_features(data, used)
    data = with_populations(data, attachments)
    notes = dict.fromkeys(
        [*data.intake.notes, *_notes_on(data, table, used, people, prepared.code_notes)]
    )
    return replace(data, intake=replace(data.intake, notes=tuple(notes)))


def _dataset_of(
    table: InputTable,
    config: ResolvedConfig,
    subjects: Sequence[Coded],
    people: PeopleTable | None,
    embeddings: Floats | None,
) -> Dataset:
    rows, columns = len(table.row_numbers), {column.name: column for column in table.columns}
    ids = subjects[0].values if subjects else None
    person: Ints = subjects[0].codes if subjects else np.arange(rows)
    other_person = subjects[1].codes if len(subjects) > 1 else None
    if other_person is None:  # only tables of outputs are long enough to be worth narrow codes
        person = np.asarray(person, np.int32) if config.predictions else np.asarray(person, np.intp)
    people_row = people.rows_of(ids) if people and ids else None
    unlisted = [] if people_row is None else np.flatnonzero(people_row < 0).tolist()

    group_columns = [columns[name] for name in config.groups]
    sides = None if other_person is None else TrialSides(table, config, person, other_person)
    groups = demographics_of(group_columns, config, person, sides, people_row)
    config = config.replace(bins=groups.bins, reference=groups.reference)
    labels = labels_of(table, config, None if other_person is None else person == other_person)
    config = config.replace(positive=labels.positive)
    choice = choose_features(table, config)
    features, feature_names = feature_matrix(choice.columns, embeddings, config.does(Trait.MATCHES))
    list_notes: list[Note] = []
    if features is None:
        _require_no_features(config)
    else:
        features, list_notes = blank_in_lists(features, choice.columns, table.row_numbers)
    boxes = box_overlaps(table, config)
    config = config.replace(box_format=boxes.box_format)
    notes = [*table.notes, *groups.notes, *labels.notes, *choice.notes, *list_notes, *boxes.notes]

    taken = {*dict(columns_with_roles(config)), *choice.ignored, *(c.name for c in choice.columns)}
    return Dataset(
        config=config,
        intake=Intake(
            rows_read=rows + sum(table.excluded.values()),
            rows_used=rows,
            people=rows if ids is None else len(ids),
            excluded=table.excluded,
            files=table.files,
            notes=tuple(notes),
            unmatched=table.unmatched,
            unlisted_ids=tuple(ids[code] for code in unlisted) if ids else (),
        ),
        row_numbers=table.row_numbers,
        person=person,
        ids=ids,
        attributes=groups.attributes,
        grouping=groups.grouping,
        cell=groups.cell,
        label=labels.label,
        classes=labels.classes,
        attacks=labels.attacks,
        features=features,
        feature_names=feature_names,
        feature_columns=tuple(column.name for column in choice.columns),
        predictions=labels.predictions,
        scores={name: columns[name].numbers() for name in config.scores},
        measurements={name: columns[name].numbers() for name in config.measured} | boxes.iou,
        missing_boxes=boxes.missing,
        other_person=other_person,
        other_cell=groups.other_cell,
        session=None if config.session is None else _sessions(columns[config.session].text()),
        spare_columns=tuple(column for column in table.columns if column.name not in taken),
    )


def _kept(
    table: InputTable, subjects: Sequence[Coded], exclusions: Exclusions
) -> tuple[InputTable, list[Coded]]:
    table = replace(table, excluded=exclusions.counts, notes=(*table.notes, *exclusions.notes))
    if (keep := exclusions.keep) is None:
        return table, list(subjects)
    columns = tuple(column.take(keep) for column in table.columns)
    subjects = [Coded(side.values, side.codes[keep]) for side in subjects]
    table = replace(table, columns=columns, row_numbers=table.row_numbers[keep])
    return table, without_absent(subjects) if subjects else []


def _notes_on(
    data: Dataset,
    whole: InputTable,
    used: InputTable,
    people: PeopleTable | None,
    code_notes: Sequence[Note],
) -> Iterator[Note]:
    """What is worth telling about the finished dataset. Some of it stops the audit instead."""
    config = data.config
    yield from check_answers(data)
    yield from value_checks.trial_notes(used, data)
    yield from value_checks.pair_notes(data)
    if config.does(Trait.TRAINS):
        yield from check_give_aways(data, {column.name for column in used.columns})

    coded = {name for name in config.groups if not config.bins.get(name)}
    if data.classes:
        coded |= {*config.predictions, str(config.label)}
    numeric = {name for name, _ in columns_with_roles(config)} | set(data.feature_names)
    numeric -= {config.subject, config.other_subject, config.session, config.attack, *coded}
    columns = [c for c in used.columns if c.name in numeric or c.name in coded]
    for column in columns:
        if people and isinstance(column, JoinedColumn):
            people.require_one_value_each(column.source)
    if unlisted := len(data.intake.unlisted_ids):
        text = (
            f"Not in the people table: {count_people(unlisted)} of {data.people:,}. Their rows "
            f"were kept, and their demographics from that table are {MISSING}."
        )
        yield Note("unlisted_people", text, serious=unlisted > 0.05 * data.people)
    also_numbers = {config.label, *data.feature_names}
    bins = {name: edges for name, edges in config.bins.items() if name not in also_numbers}
    yield from value_checks.unreadable_notes(whole, numeric, coded, bins)
    yield from value_checks.missing_code_notes(code_notes, numeric | coded)
    yield from duplicate_notes(used, data)
    yield from value_checks.group_notes(data)


def _require_no_features(config: ResolvedConfig) -> None:
    if config.does(Trait.USES_FEATURES) and not config.scores:
        raise AuditError(
            f"Task {config.task} needs features, and no numeric column is free to be one. Give "
            "--feature or --embeddings; for a model's outputs, --prediction or --score; or to "
            "count who is in the data, --task dataset."
        )


def _sessions(coded: Coded) -> Ints:
    # A capture whose sitting is unknown shares it with no other.
    unknown = coded.codes < 0
    return np.where(unknown, len(coded.values) + np.cumsum(unknown) - 1, coded.codes)
