import numpy as np
import pytest

from audit_core.data.reading import text_rows
from audit_core.errors import AuditError
from tests.data.reading.tables import contents, read

ROWS = 400


@pytest.fixture(autouse=True)
def outcomes(monkeypatch):
    """Stretches of a few rows. For each attempt, whether they gave the columns."""
    cut, parse, found = text_rows.cut_at_lines, text_rows.parse_stretches, []

    def noted(*arguments):
        columns = parse(*arguments)
        found.append(columns is not None)
        return columns

    monkeypatch.setattr(text_rows, "LARGE_FILE", 0)
    monkeypatch.setattr(text_rows, "cut_at_lines", lambda *place: cut(*place[:3], 300))
    monkeypatch.setattr(text_rows, "parse_stretches", noted)
    return found


def table(seed=0):
    values = np.random.default_rng(seed).normal(size=(3, ROWS)).round(5).tolist()
    return {
        "a": values[0],
        "id": [f"p{row}" for row in range(ROWS)],
        "b": values[1],
        "c": values[2],
        "remark": ["fine"] * ROWS,
    }


def lines_of(columns):
    def typed(cell):
        return "" if cell is None else f"{cell:.5f}" if isinstance(cell, float) else cell

    return [",".join(map(typed, row)) for row in [columns, *zip(*columns.values(), strict=True)]]


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
@pytest.mark.parametrize("last_breaks", [0, 1, 3])
def test_every_cell_lands_in_its_row_and_column(outcomes, ending, last_breaks):
    columns = table(last_breaks)
    columns["b"][123] = columns["c"][-1] = None
    assert contents(read(ending.join(lines_of(columns)) + ending * last_breaks)) == columns
    assert outcomes == [True]


@pytest.mark.parametrize("row", range(200, 210))  # on either side of a cut, and across one
def test_a_line_break_in_a_cell_shifts_nothing(row):
    columns = table()
    columns["remark"][row] = '"first\nsecond"'
    text = "\n".join(lines_of(columns))
    columns["remark"][row] = "first\nsecond"
    assert contents(read(text)) == columns


def test_an_open_quotation_mark_hides_no_rows():
    columns = table()
    columns["remark"][201] = '"open'
    with pytest.raises(AuditError, match="quotation mark in row 202"):
        read("\n".join(lines_of(columns)))


@pytest.mark.parametrize("stray", ["\r", "\n\n", "\n,,,,\n", ",\n"])
def test_an_odd_line_ending_loses_no_row(stray):
    columns = table()
    lines = lines_of(columns)
    assert contents(read("\n".join(lines[:300]) + stray + "\n".join(lines[300:]))) == columns


def test_a_word_among_the_numbers_is_an_empty_cell():
    columns = table()
    columns["a"][350] = "failed"
    text = "\n".join(lines_of(columns))
    columns["a"][350] = None
    assert contents(read(text)) == columns


def test_a_long_row_is_named_by_its_line_in_the_whole_file():
    lines = lines_of(table())
    lines[300] += ",spare"
    with pytest.raises(AuditError, match="301"):
        read("\n".join(lines))
