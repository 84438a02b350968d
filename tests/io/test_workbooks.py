import re
from pathlib import Path

import pytest

from audit_core import AuditError
from tests.io.tables import contents, ods, read, texts, told, xlsx

ROWS = [["id", "sex", "score"], ["007", "f", 0.5], [7, "m", "?"], [8, "f", 0.1 + 0.25]]
NOTES = [["This sheet says what each of the columns means"]] * 9


@pytest.mark.parametrize("save", [ods, lambda rows: xlsx({"Data": rows})])
def test_a_sheet_is_found_under_its_title_and_away_from_the_corner(save):
    table = read(save([[], ["", "Trial one"], *[["", *row] for row in ROWS]]))
    assert texts(table.columns[0]) == ["007", "7", "8"]
    assert contents(table)["score"] == [0.5, None, 0.35]
    assert table.layout["header"] == "line 3"


def test_the_data_sheet_is_found_and_another_can_be_chosen():
    content = xlsx({"Read me": NOTES, "Empty": [], "Data": ROWS, "Pilot": ROWS[:2]})
    table = read(content)
    assert (table.layout["sheet"], table.sheets) == ("Data", ("Read me", "Empty", "Data", "Pilot"))
    assert table.notes[0].serious
    assert re.search("same columns.*'Pilot'", table.notes[0].text)
    assert len(read(content, sheet="pilot").row_numbers) == 1
    assert read(content, sheet=4).layout["sheet"] == "Pilot"
    with pytest.raises(AuditError, match=r"no sheet 'Dat'.*'Data'"):
        read(content, sheet="Dat")
    with pytest.raises(AuditError, match="nothing in 'Empty'"):
        read(content, sheet="Empty")


def test_a_cell_merged_downwards_belongs_to_each_row():
    rows = [["id", "x"], ["", 1], ["", 2], ["p2", 3]]
    table = read(xlsx({"Data": rows}, lambda sheet: sheet.merge_range("A2:A3", "p1")))
    assert contents(table)["id"] == ["p1", "p1", "p2"]
    assert told(table) == ["merged_cells"]


def test_a_cut_off_workbook_is_refused():
    for content in (xlsx({"Data": ROWS})[:-200], b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(99)):
        with pytest.raises(AuditError, match="cut off"):
            read(content)


def test_the_old_excel_format_is_read():
    table = read(Path(__file__).with_name("old_excel.xls"))
    assert texts(table.columns[0]) == ["007", "7", "8"]
    assert contents(table)["score"] == [0.5, None, 0.35]


def test_damage_that_makes_the_library_panic_is_refused_like_any_other():
    content = bytearray(Path(__file__).with_name("old_excel.xls").read_bytes())
    content[1494] = 204
    with pytest.raises(AuditError, match="cut off or damaged"):
        read(bytes(content))
