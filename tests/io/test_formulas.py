import io
import zipfile

import pytest

from audit_core import AuditError
from tests.io.tables import contents, read, told, xlsx, zipped

ROWS = [["id", "x", "twice"], *([f"p{n}", n, f"=2*B{n + 1}"] for n in range(1, 5))]


def edited(content, *replacements):
    book = zipfile.ZipFile(io.BytesIO(content))
    members = {name: book.read(name) for name in book.namelist()}
    for old, new in replacements:
        members = {name: text.replace(old, new) for name, text in members.items()}
    return zipped(members)


@pytest.fixture(params=[b"<v>0</v>", b"<v />", b"<v></v>", b""])
def save(request):
    """As XlsxWriter, openpyxl and others store a formula."""
    return lambda sheets: edited(xlsx(sheets), (b"</f><v>0</v>", b"</f>" + request.param))


def test_formulas_without_values_are_refused_by_cell(save):
    with pytest.raises(AuditError, match=r"never calculated.*cell C2.*Excel and save"):
        read(save({"About": [["A trial"]], "Data": ROWS}))


@pytest.mark.parametrize(
    ("rows", "cell"),
    [
        ([["id", "x"], ["p1", 1], ["p2", 2], ["=A2", "=B2"]], "A4"),
        ([["id", "=A1"], ["p1", 1], ["p2", 2]], "B1"),
        ([[], *(["", n + 0.5, n, "=1+1"] for n in range(3))], "D2"),
    ],
)
def test_no_row_or_column_of_formulas_vanishes(save, rows, cell):
    with pytest.raises(AuditError, match=f"cell {cell}"):
        read(save({"Data": rows}))


@pytest.mark.parametrize("options", [{"ignore": ["Twice"]}, {"features": ["x"]}, {"scores": ["x"]}])
def test_formulas_in_an_unused_column_are_empty_and_told(save, options):
    table = read(save({"Data": ROWS}), **options)
    assert (contents(table)["twice"], told(table)) == ([None] * 4, ["uncalculated_formulas"])
    with pytest.raises(AuditError, match="never calculated"):
        read(save({"Data": ROWS}), label="twice", **options)


def test_formulas_outside_the_data_do_no_harm(save):
    rows = [row[:2] for row in ROWS] + [["Total", "=SUM(B2:B5)"]]
    table = read(save({"Data": rows, "Summary": [["=Data!B6"]]}))
    assert contents(table)["x"] == [1, 2, 3, 4]


def test_calculated_formulas_are_read_even_as_zero_or_as_no_text():
    calculated = edited(xlsx({"Data": ROWS}), (b' fullCalcOnLoad="1"', b""))
    assert contents(read(calculated))["twice"] == [0] * 4
    empty = edited(calculated, (b"><f>", b' t="str"><f>'), (b"</f><v>0", b"</f><v>"))
    assert contents(read(empty))["twice"] == [None] * 4

    def give_values(sheet):
        for row in range(4):
            sheet.write_formula(row + 1, 2, f"=B{row + 2}-1", None, row)

    assert contents(read(xlsx({"Data": ROWS}, give_values)))["twice"] == [0, 1, 2, 3]
