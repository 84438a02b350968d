"""Datasets for tests, built the way an audit builds them."""

import dataclasses

import numpy as np
import pandas as pd

from audit_core import AuditConfig
from audit_core.io import read_table
from audit_core.io.table import Upload
from audit_core.tasks.resolving import build_dataset


def table_of(source):
    """From a dict of columns, the text of a CSV file, or anything that an audit takes."""
    if isinstance(source, dict):
        source = pd.DataFrame(source)
    elif isinstance(source, str):
        source = Upload("table.csv", source.encode())
    return read_table(source, AuditConfig())


def assemble(source, attachments=None, **fields):
    return build_dataset(table_of(source), AuditConfig(**fields), attachments)


def notes_of(dataset, code):
    return [note for note in dataset.intake.notes if note.code == code]


def groups_of(dataset, attribute=0):
    """Each row's group."""
    found = dataset.attributes[attribute]
    return [found.values[code] for code in found.codes]


def assert_same_dataset(first, second):
    for field in dataclasses.fields(first):
        a, b = getattr(first, field.name), getattr(second, field.name)
        if field.name == "attributes":
            a, b = ([(x.name, x.values, x.codes) for x in side] for side in (a, b))
        elif field.name == "grouping":
            a, b = ([p.groups for p in side.partitions] for side in (a, b))
        elif field.name == "spare_columns":
            a, b = ([column.name for column in side] for side in (a, b))
        np.testing.assert_equal(a, b, err_msg=field.name)
