import csv
import io

import numpy as np
import pandas as pd
from openpyxl import load_workbook

from audit_core.group import Group
from audit_core.report.workbook import to_csv, to_workbook
from audit_core.results.section import Evidence
from tests.report.builders import MARKUP, MARKUP_COLUMN, markup_audit, result_of


def opened(result):
    return load_workbook(io.BytesIO(to_workbook(result)))


def test_every_table_has_a_sheet_and_markup_stays_text(cases):
    audit = markup_audit(cases)
    book = opened(audit)
    assert book.sheetnames == ["findings", *audit.tables, "about"]
    cells = [cell for sheet in book for row in sheet for cell in row]
    assert not [cell for cell in cells if cell.data_type == "f" or cell.hyperlink]
    assert {f"{MARKUP_COLUMN} = {name}" for name in MARKUP} <= {cell.value for cell in cells}


def test_cells_keep_their_types_and_private_columns_are_left_out():
    table = pd.DataFrame(
        {"=A1": ["=1+1", "http://example.org"], "rate": [-0.25, np.nan], "id": ["p1", "p2"]}
    )
    tables = {"x" * 40: table, "x" * 41: table.head(0)}
    book = opened(result_of(Evidence("", tables=tables, private={"x" * 40: ["id"]})))
    sheet = book["x" * 31]
    assert list(sheet.values) == [("=A1", "rate"), ("=1+1", -0.25), ("http://example.org", None)]
    assert [(cell.data_type, cell.hyperlink) for cell in sheet["A"]] == [("s", None)] * 3
    assert len(book.sheetnames) == 4


def test_a_csv_has_no_formula_and_keeps_negative_numbers():
    frame = pd.DataFrame(
        {
            "@name": ["=1+1", "-1", "a\r=b", None],
            "score": [-0.1 - 0.2, 1e-30, np.nan, 2],
            "group": [Group({"=x": "1"}), Group(), Group(a="b"), None],
        }
    )
    assert list(csv.reader(io.StringIO(to_csv(frame).decode(), newline=""))) == [
        ["'@name", "score", "group"],
        ["'=1+1", "-0.30000000000000004", "'=x = 1"],
        ["-1", "1e-30", "everyone"],
        ["a\r=b", "", "a = b"],
        ["", "2.0", ""],
    ]
