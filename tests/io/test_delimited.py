import gzip

import pytest

from audit_core import AuditError
from audit_core.io import limits
from tests.io.tables import case, contents, read, texts, told, zipped

CLEAN = "id,site,score\np1,São Paulo,0.5\np2,Köln,1.25\np3,Köln,-2\np4,São Paulo,4\n"
EXPECTED = {
    "id": ["p1", "p2", "p3", "p4"],
    "site": ["São Paulo", "Köln", "Köln", "São Paulo"],
    "score": [0.5, 1.25, -2, 4],
}
HEADER, *ROWS = CLEAN.splitlines()
BODY = "\n".join(ROWS) + "\n"
ALIGNED = """\
  id       site  score
  p1  São Paulo   0.50
  p2       Köln   1.25
  p3       Köln  -2.00
  p4  São Paulo   4.00
"""

UNREMARKABLE = {
    "semicolons and decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "padded": CLEAN.replace(",", " , "),
    "aligned": ALIGNED,
    "spaces and quotes": CLEAN.replace("São Paulo", '"São Paulo"').replace(",", " "),
    "space before a quote": CLEAN.replace("Köln", '"Köln"').replace(",", ", "),
    "single quotes": CLEAN.replace("Köln", "'Köln'").replace("São Paulo", "'São Paulo'"),
    "declared separator": "sep=:\r\n" + CLEAN.replace(",", ":"),
    "NUL padding": CLEAN.replace("p1", "p1\0"),
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "no last line break": CLEAN.strip(),
    "BOM": CLEAN.encode("utf-8-sig"),
    "UTF-16": CLEAN.encode("utf-16"),
    "gzip": gzip.compress(CLEAN.encode()),
    "joined gzips": gzip.compress(CLEAN[:30].encode()) + gzip.compress(CLEAN[30:].encode()),
    "zip": zipped({"a/table.csv": CLEAN, "__MACOSX/a/._table.csv": "x"}),
    "trailing separators": CLEAN.replace("\n", ",,\n"),
    "trailing separator on the rows": HEADER + "\n" + BODY.replace("\n", ",\n"),
    "trailing separator on the header": HEADER + ",\n" + BODY,
    "trailing separator on one row": CLEAN.replace("1.25", "1.25,"),
    "blank columns": "," + CLEAN.replace(",", ",,").replace("\n", "\n,")[:-1],
    "numpy header": "# " + CLEAN,
    "markdown": "".join(
        f"| {line.replace(',', ' | ')} |\n" for line in [HEADER, "---,---,---:", *ROWS]
    ),
}
TOLD = {
    "cp1252": (CLEAN.encode("cp1252"), "encoding"),
    "title": ("Trial results, May\n\n" + CLEAN, "title_rows"),
    "padded title": ("Trial results,,\nExported:,2024-05-01,\n,,\n" + CLEAN, "title_rows"),
    "comments": ("# made by a script, v2, in May\n# twice\n" + CLEAN, "title_rows"),
    "units": (f"{HEADER}\n,,(dB)\n{BODY}", "units_row"),
    "dashes for units": (f"{HEADER}\n,,-\n{BODY}", "units_row"),
    "blank rows": (CLEAN.replace("\np3", "\n\n,,\n  \np3"), "blank_rows"),
    "repeated header": (CLEAN.replace("\np3", f"\n{HEADER}\np3"), "repeated_header"),
    "totals": (CLEAN + "Total,,3.75\n", "totals_row"),
    "totals under a category": (CLEAN + ",TOTAL,3.75\n", "totals_row"),
    "unlabelled totals": (CLEAN + ",,3.75\n", "totals_row"),
    "mean": (CLEAN + "Mean,,0.94\nSD,,2.5\n", "totals_row"),
    "subtotals": (CLEAN.replace("\np3", "\nSubtotal,,1.75\np3"), "totals_row"),
    "footer": (CLEAN + "Source: our own trial\n", "footer"),
    "padded footer": (CLEAN + "(4 rows),,\n", "footer"),
    "pandas index": (
        f",{HEADER}\n" + "".join(f"{i * 3},{row}\n" for i, row in enumerate(ROWS)),
        "index_column",
    ),
    "R row names": (
        (f"{HEADER}\n" + "".join(f'"{i + 1}",{r}\n' for i, r in enumerate(ROWS))).replace(
            ",", "\t"
        ),
        "index_column",
    ),
}


@pytest.mark.parametrize("form", UNREMARKABLE)
def test_a_way_of_saving_changes_nothing(form):
    table = read(UNREMARKABLE[form])
    assert contents(table) == EXPECTED
    assert told(table) == []


@pytest.mark.parametrize("form", TOLD)
def test_what_is_left_out_is_told_and_is_no_row(form):
    content, code = TOLD[form]
    table = read(content)
    assert contents(table) == EXPECTED
    assert told(table) == [code]
    assert (list(table.row_numbers), table.excluded) == ([1, 2, 3, 4], {})


@pytest.mark.parametrize(
    ("content", "names", "rows"),
    [
        (BODY, "column_1 column_2 column_3", 4),
        ("Results\n\n" + BODY, "column_1 column_2 column_3", 4),
        ("p0,,\n" + BODY, "column_1 column_2 column_3", 5),
        ("p0,Köln,?\n" + BODY, "column_1 column_2 column_3", 5),
        ("p0,Lima,0\n" + BODY, "column_1 column_2 column_3", 5),
        (" 0\n 12\n 7\n", "column_1", 3),
        ("0.5", "column_1", 1),
        ("0,1,2\n1,0,2\n2,2,1\n", "column_1 column_2 column_3", 3),
        ("f,yes\nm,no\nf,no\nm,yes\n", "column_1 column_2", 4),
        ("id,0,1,2\n1,0.5,0.1,0.2\n2,0.3,0.1,0.2\n", "id 0 1 2", 2),
        ("sex,0,1\nf,5,1\nm,3,1\nf,2,2\nm,0,1\n", "sex 0 1", 4),
        ("0,1,2,label\n0.5,0.1,0.2,1\n0.3,0.1,0.2,0\n", "0 1 2 label", 2),
        ("0,1\n0.5,0.1\n0.3,0.1\n", "0 1", 2),
        (",0,1,2\n0,0.5,0.1,0.2\n1,0.3,0.1,0.2\n", "0 1 2", 2),
        (",score\n0,0.5\n1,0.3\n", "score", 2),
        ("id,250,500,1000\np1,20,15,5\np2,10,25,30\n", "id 250 500 1000", 2),
        ("id,sex,0\np1,f,0.5\np2,m,0.1\n", "id sex 0", 2),
        ("male,label\nmale,yes\nfemale,no\nmale,no\nmale,yes\n", "male label", 4),
        ("id,score\np1,0.5", "id score", 1),
        ("sex\nf\nm\nf\n", "sex", 3),
        ("race\nEast Asian\nSouth Asian\nWhite\n", "race", 3),
        (" a ,a,A,a_2\n1,2,3,4\n", "a a_3 A a_2", 1),
        (",Voice,Voice\nid,f0,f1\np1,1,2\np2,3,4\n", "id f0 f1", 2),
    ],
)
def test_the_header_is_told_from_the_data(content, names, rows):
    table = read(content)
    assert [column.name for column in table.columns] == names.split()
    assert len(table.row_numbers) == rows


@pytest.mark.parametrize(
    "content",
    [
        "site,kind,n\na,part,1\nb,total,2\nc,part,7\nd,total,9\n",
        "name,sex,n\nann,f,1\nbob,m,2\ncy,m,7\nMax,m,9\n",
        "name,sex,n\nann,f,1\nbob,m,2\ncy,m,7\nMin,,9\n",
        "id,sex,n\np1,f,1\np2,m,2\np3,m,7\np4,,\n",
        "id,sex,n\np1,f,1\np2,m,2\np3,m,7\n,,5\n",
        "race,sex,n\nWhite,f,1\nBlack,m,2\nWhite,m,7\nEast Asian,,\n",
        "id,score\np1,1\np2,2\np3,3\np4,6\n",
        "race\nWhite\nBlack\nWhite\nEast Asian\n",
    ],
)
def test_a_real_last_row_is_not_taken_for_a_footer(content):
    assert len(read(content).row_numbers) == 4


def test_cells_may_hold_separators_quotes_and_line_breaks():
    table = read('id,remark,n\np1,"a, ""b""",1\np2,"two\nlines",2\n')
    assert texts(table.columns[1]) == ['a, "b"', "two\nlines"]


def test_odd_rows_far_down_keep_their_place():
    lines = [f"p{row},{row}.5" + "," * (row % 1000 == 999) for row in range(120_000)]
    table = read("id,x\n" + "\n".join(lines) + "\nEnd of report\n")
    assert contents(table)["x"] == [row + 0.5 for row in range(120_000)]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (CLEAN.replace("1.25", "1,25"), r"Row 2 .*line 3.* 4 cells .* 3 columns.*--separator"),
        (CLEAN.replace(",1.25", ""), r"Row 2 .*line 3.* 2 cells .* 3 columns.*--separator"),
        (CLEAN[: CLEAN.rindex(",")], r"Row 4 .*line 5.* 2 cells"),
        ("id,score\n1,0,5\n2,0,25\n3,1,5\n", r"Row 1 .* 3 cells .* 2 columns"),
        ("id,a,b\n1,2\n3,4\n", r"Row 1 .* 2 cells .* 3 columns"),
        ('id,n,site\np1,1,a\np2,2,"b\np3,3,c\np4,4,d\n', "quotation mark in row 2"),
        ("35,5\n36,1\n", "one number or two columns.*--decimal.*--separator"),
        ("", "is empty"),
        (" \n\n,,\n", "is empty"),
        ("id,score\n", "header but no rows"),
        ("id,score", "header but no rows"),
        (b"\x89PNG\r\n\x1a\n" + bytes(50), "is a picture"),
        (bytes(range(256)), "not a"),
        ('[{"id": 1}]', "is JSON"),
        (gzip.compress(CLEAN.encode())[:-12], "cut off"),
        (zipped({"a.csv": CLEAN})[:-30], "cut off"),
        (zipped({"a.csv": CLEAN, "b.csv": CLEAN}), "archive of 2 files"),
    ],
)
def test_what_cannot_be_read_safely_is_refused(content, message):
    with pytest.raises(AuditError, match=message):
        read(content)


def test_overrides_settle_the_layout():
    assert contents(read("a,b\n\n7,3\n1,2\n", header_row=3)) == {"7": [1], "3": [2]}
    assert contents(read("a\nb\n", header_row=0)) == {"column_1": ["a", "b"]}
    assert contents(read("a:b\n1:2\n", separator=":")) == {"a": [1], "b": [2]}
    assert contents(read("35,5\n36,1\n", decimal=",")) == {"column_1": [35.5, 36.1]}
    assert contents(read("35,5\n36,1\n", separator="comma"))["column_2"] == [5, 1]
    assert contents(read("a\nМосква\n".encode("cp1251"), encoding="cp1251")) == {"a": ["Москва"]}


@pytest.mark.parametrize(
    "options",
    [
        {"header_row": 9},
        {"separator": "::"},
        {"encoding": "klingon"},
        {"encoding": "utf-8"},
        {"encoding": "ascii"},
        {"encoding": "hex"},
    ],
)
def test_a_wrong_override_is_named(options):
    with pytest.raises(AuditError, match="--" + next(iter(options)).replace("_", "-")):
        read(CLEAN.encode("cp1252"), **options)


def test_a_missing_file_or_a_folder_is_named(tmp_path):
    for path in (tmp_path / "absent.csv", tmp_path):
        with pytest.raises(AuditError, match="Cannot read"):
            read(path)


def test_numbered_headings_are_found_in_a_wide_table():
    lines = [",".join(map(str, range(512))), *[",".join(["0.5"] * 512)] * 3]
    table = read("\n".join(lines))
    assert (table.columns[-1].name, len(table.row_numbers)) == ("511", 3)


def test_line_breaks_in_cells_survive_the_edges_of_the_parsers_blocks():
    cell = "a" * 20 + "\n" + "b" * 900
    table = read("id,remark\n" + "".join(f'{row},"{cell}"\n' for row in range(15_000)))
    assert contents(table) == {"id": list(range(15_000)), "remark": [cell] * 15_000}


@pytest.mark.filterwarnings("error::pytest.PytestUnraisableExceptionWarning")
@pytest.mark.parametrize("column", range(3))
@pytest.mark.parametrize("row", [300, 5000, 9000, 11_990])
def test_an_open_quotation_mark_is_refused_in_any_of_the_parsers_blocks(row, column):
    rows = [[f"p{number}", "a" * 1000, "ok"] for number in range(12_000)]
    rows[row][column] = '"open'
    with pytest.raises(AuditError, match="quotation mark"):
        read("id,remark,state\n" + "\n".join(map(",".join, rows)))


def test_a_first_cell_keeps_its_first_line_at_the_edge_of_a_block():
    rows = (4 * limits.MEGABYTE - 10) // 100
    short, cell = f"{'a' * 97},1\n" * rows, "first\n" + "b" * 200
    table = read(f'remark,n\n{short}"{cell}",2\n{short}{short}')
    assert texts(table.columns[0]) == ["a" * 97] * rows + [cell] + ["a" * 97] * 2 * rows


def test_units_after_commas_in_the_header_do_not_make_commas_the_separator():
    table = read("height, cm;weight, kg\n170,5;62,5\n183,5;84,25\n")
    assert contents(table) == {"height, cm": [170.5, 183.5], "weight, kg": [62.5, 84.25]}


def test_one_column_may_have_a_heading_of_two_words():
    assert contents(read("match score\n0.5\n0.25\n0.75\n")) == {"match score": [0.5, 0.25, 0.75]}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("word", ["€5", "“a”", "é", "µV"])
def test_one_sign_far_down_a_file_settles_its_encoding(encoding, word):
    content = "id|site\n" + "p1|x\n" * 60_000 + f"p2|{word}\n"
    assert list(read(content.encode(encoding)).columns[1].text().values) == ["x", word]


def test_a_nul_in_a_cell_does_not_upset_the_choice_of_separator():
    assert contents(read(CLEAN.replace("São Paulo", "São Paulo\0", 1))) == EXPECTED


def test_a_first_row_whose_measurements_all_failed_is_no_row_of_units():
    table = read("id,a,b,c\np0,err,n.d.,<1\n" + "".join(f"p{n},1,2,{n}\n" for n in range(1, 6)))
    assert (len(table.row_numbers), told(table)) == (6, [])


def test_the_total_of_two_rows_is_no_row():
    assert contents(read("sex,n\nf,60\nm,40\nTotal,100\n")) == {"sex": ["f", "m"], "n": [60, 40]}


@pytest.mark.parametrize("quote", ["", '"'])
def test_a_row_of_nearly_four_megabytes_is_read_late_in_a_file(quote):
    note = "a" * (4 * limits.MEGABYTE - 100)
    short = "".join(f"p{row},{row}.5,ok\n" for row in range(100_000))
    table = contents(read(f"id,score,note\n{short}last,7,{quote}{note}{quote}\n{short}"))
    assert table["note"] == ["ok"] * 100_000 + [note] + ["ok"] * 100_000
    assert table["score"][99_999:100_002] == [99_999.5, 7, 0.5]


def test_a_gzip_of_several_members_is_read_past_its_first_chunk(monkeypatch):
    monkeypatch.setattr(limits, "ALWAYS_UNPACKED_BYTES", 10)
    members = CLEAN.encode()[:30], b"", CLEAN.encode()[30:]
    assert contents(read(b"".join(map(gzip.compress, members)))) == EXPECTED


def test_file_names_need_no_heading():
    table = contents(case("header_one_short.txt"))
    assert list(table) == ["column_1", "Glasses", "Male", "Young"]
    assert (len(table["Male"]), table["Male"].count(1)) == (40, 24)


@pytest.mark.parametrize("header", ["image\tsex", "file_name\tsex"])
def test_a_missing_last_heading_shifts_no_column(header):
    with pytest.raises(AuditError, match="heading that is missing"):
        read(f"{header}\na.jpg\tf\t0.5\nb.jpg\tm\t0.25\n")


@pytest.mark.parametrize(
    ("typed", "number"), [("１２", 12), ("5-", -5), ("1 500", 1500), ("50%", 0.5), ("2,5", 2.5)]
)
def test_a_column_of_plain_digits_may_turn_to_another_notation_far_down(typed, number):
    lines = ["name;count", *(f"p{row};{row % 7}" for row in range(300)), f"last;{typed}"]
    table = read("\n".join(lines))
    assert table.find("count", "").numbers()[-1] == number
