"""The dataset that an audit builds, for the values of single rows, which no output shows."""

import dataclasses

import numpy as np

from audit_core import AuditConfig
from audit_core.io import read_table
from audit_core.tasks.resolving import build_dataset
from tests.audits import source_of


def assemble(source, attachments=None, **fields):
    config = AuditConfig(**fields)
    return build_dataset(read_table(source_of(source), config), config, attachments)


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
