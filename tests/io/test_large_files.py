"""Tables that span several of the parser's blocks, and whose fractions are stored as doubles."""

import numpy as np
import pytest

from audit_core import AuditError
from tests.io.tables import contents, read, texts, values

ROWS = 110_000
BLOCK = 4 * 2**20


def table(seed=0):
    numbers = np.random.default_rng(seed).normal(size=(3, ROWS)).round(5).tolist()
    return {
        "a": numbers[0],
        "id": [f"p{row}" for row in range(ROWS)],
        "b": numbers[1],
        "c": numbers[2],
        "remark": ["all is fine"] * ROWS,
    }


def lines_of(columns):
    def typed(cell):
        return "" if cell is None else f"{cell:.5f}" if isinstance(cell, float) else cell

    return [",".join(map(typed, row)) for row in [columns, *zip(*columns.values(), strict=True)]]


@pytest.fixture(scope="module")
def lines():
    """Those of `table()`. Typing them takes longer than reading them."""
    return tuple(lines_of(table()))


def with_cell(lines, row, column, typed):
    cells = dict(zip(lines[0].split(","), lines[row + 1].split(","), strict=True))
    changed = ",".join((cells | {column: typed}).values())
    return "\n".join([*lines[: row + 1], changed, *lines[row + 2 :]])


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
@pytest.mark.parametrize("last_breaks", [0, 1, 3])
def test_every_cell_lands_in_its_row_and_column(ending, last_breaks):
    columns = table(last_breaks)
    columns["b"][123] = columns["c"][-1] = None
    assert contents(read(ending.join(lines_of(columns)) + ending * last_breaks)) == columns


@pytest.mark.parametrize("offset", range(-2, 3))  # on either side of a block's end, and across it
def test_a_line_break_in_a_cell_shifts_nothing(lines, offset):
    columns = table()
    ends = np.cumsum([len(line) + 1 for line in lines[1:]])
    row = int(np.searchsorted(ends, BLOCK)) + offset
    text = with_cell(lines, row, "remark", '"first\nsecond"')
    columns["remark"][row] = "first\nsecond"
    assert contents(read(text)) == columns


def test_an_open_quotation_mark_hides_no_rows(lines):
    with pytest.raises(AuditError, match="quotation mark in row 202"):
        read(with_cell(lines, 201, "remark", '"open'))


@pytest.mark.parametrize("stray", ["\r", "\n\n", "\n,,,,\n", ",\n"])
def test_an_odd_line_ending_loses_no_row(lines, stray):
    columns = table()
    assert contents(read("\n".join(lines[:300]) + stray + "\n".join(lines[300:]))) == columns


def test_a_word_among_the_numbers_is_an_empty_cell(lines):
    columns = table()
    text = with_cell(lines, 350, "a", "failed")
    columns["a"][350] = None
    assert contents(read(text)) == columns


def test_a_long_row_is_named_by_its_line_in_the_whole_file(lines):
    with pytest.raises(AuditError, match="301"):
        read(with_cell(lines, 299, "remark", "all is fine,spare"))


@pytest.mark.parametrize("mark", ".,")
@pytest.mark.parametrize(
    ("last", "value"),
    [("NA", None), (" 2.5", 2.5), ("?", None), ("inf", None), ("7\nThe end", 7), ("7;", 7)],
)
def test_a_large_file_reads_as_a_small_one_does(mark, last, value):
    lines = [f"{row:03};NA;1.234;{row}.0625" for row in range(ROWS)]
    table = read("\n".join(["id;site;x;y", *lines, f"{ROWS};EU;;{last}"]).replace(".", mark))
    assert texts(table.columns[0])[:2] == ["000", "001"]
    assert texts(table.columns[1])[0] == "NA"
    assert values(table.find("x", "")) == [1.234] * ROWS + [None]
    assert values(table.find("y", "")) == [row + 0.0625 for row in range(ROWS)] + [value]


@pytest.mark.parametrize(("mark", "typed", "value"), [(",", "1.234", 1234), (".", "1,5", 1.5)])
def test_the_other_mark_far_down_is_read_as_in_a_small_file(mark, typed, value):
    lines = [f"p{row};a;b;{row}{mark}0625" for row in range(ROWS)]
    table = read("\n".join(["id;a;b;x", *lines, f"q;a;b;{typed}"]))
    assert table.find("x", "").numbers()[-1] == value
