import pytest

from audit_core import AuditConfig, AuditError, run_audit
from audit_core.cli import main
from audit_core.io.table import Upload

ROLES = {"subject": "id", "label": "truth", "groups": ["sex"]}


def table(odd_cells):
    lines = [
        f"p{row // 2}\t{'fm'[row // 2 % 2]}\t{row % 2}\t{row % 3 % 2}\t{odd_cells[row % 3]}"
        for row in range(60)
    ]
    return "\n".join(["id\tsex\ttruth\tguess\todd", *lines]).encode()


@pytest.mark.parametrize(
    "cells", [["[1, 2]", "[3]", "[4, 5, 6]"], ["[1 2 ... 3]"] * 3, ["45,000", "51,000", "900"]]
)
def test_a_column_stops_only_the_audit_that_uses_it(cells):
    upload = Upload("table.tsv", table(cells))
    for options in ({"predictions": ["guess"]}, {"features": ["guess"]}, {"ignore": ["odd"]}):
        audit = run_audit(upload, AuditConfig(**ROLES, **options))
        assert audit.to_dict()["input"]["rows_read"] == 60
    for options in ({}, {"features": ["o*"]}):
        with pytest.raises(AuditError, match="column 'odd'"):
            run_audit(upload, AuditConfig(**ROLES, **options))


def test_a_table_with_broken_vectors_can_be_inspected(tmp_path):
    path = tmp_path / "table.tsv"
    path.write_bytes(table(["[1, 2]", "[3]", "[4 ... 6]"]))
    assert main(["inspect", str(path)]) == 0
