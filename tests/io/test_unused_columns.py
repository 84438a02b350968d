import pytest

from audit_core import AuditError
from audit_core.cli import main
from tests.audits import audit_of

ROLES = {"subject": "id", "label": "truth", "groups": ["sex"]}


def table(odd_cells):
    lines = [
        f"p{row // 2}\t{'fm'[row // 2 % 2]}\t{row % 2}\t{row % 3 % 2}\t{odd_cells[row % 3]}"
        for row in range(60)
    ]
    return "\n".join(["id\tsex\ttruth\tguess\todd", *lines])


@pytest.mark.parametrize(
    "cells", [["[1, 2]", "[3]", "[4, 5, 6]"], ["[1 2 ... 3]"] * 3, ["45,000", "51,000", "900"]]
)
def test_a_column_stops_only_the_audit_that_uses_it(cells):
    upload = table(cells)
    for options in ({"predictions": ["guess"]}, {"features": ["guess"]}, {"ignore": ["odd"]}):
        audit = audit_of(upload, **ROLES, **options)
        assert audit.to_dict()["input"]["rows_read"] == 60
    for options in ({}, {"features": ["o*"]}):
        with pytest.raises(AuditError, match="column 'odd'"):
            audit_of(upload, **ROLES, **options)


def test_a_table_with_broken_vectors_can_be_inspected(tmp_path):
    path = tmp_path / "table.tsv"
    path.write_text(table(["[1, 2]", "[3]", "[4 ... 6]"]))
    assert main(["inspect", str(path)]) == 0
