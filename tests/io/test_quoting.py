import csv
import io
import random

import pytest

from audit_core import AuditError
from tests.io.tables import case, contents, read


def test_a_quotation_mark_is_text_where_nothing_is_quoted():
    table = contents(case("lone_quote.tsv"))
    assert (len(table["client_id"]), len(set(table["client_id"]))) == (40, 20)
    assert table["sentence"][7] == '"Come in, he said.'


@pytest.mark.parametrize(
    "sentences",
    [
        ['"Come in', "Fine", "Fine"],
        ['"Come in', 'he said."', "Fine"],
        ['"Come in," he said.', '"Yes."', 'A 5" nail'],
        ['"', '"', "Fine"],
        ["Fine"] * 50_000 + ['"Come in', "Fine"],
    ],
)
def test_loose_marks_between_tabs_stay_as_typed(sentences):
    lines = [f"p{row}\t{sentence}\t{row}.5" for row, sentence in enumerate(sentences)]
    assert contents(read("\n".join(["id\tsaid\tx", *lines])))["said"] == sentences


@pytest.mark.parametrize("separator", ",;\t")
@pytest.mark.parametrize("quoting", [csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
@pytest.mark.parametrize("cell", ['a "b"', '"a', "a\nb", "a\tb", "a, b\nc", '"'])
def test_what_a_quoting_writer_saved_is_read_back(separator, quoting, cell):
    stream = io.StringIO()
    rows = [["id", "said", "x"], *([f"p{n}", cell if n % 2 else "ok", n] for n in range(8))]
    csv.writer(stream, delimiter=separator, quoting=quoting).writerows(rows)
    assert contents(read(stream.getvalue()))["said"] == ["ok", cell] * 4


@pytest.mark.parametrize("separator", ",;\t")
def test_a_mark_left_open_among_quoted_cells_loses_no_row(separator):
    rng = random.Random(0)
    for _ in range(60):
        quoted = [True, rng.random() < 0.5, rng.random() < 0.5]
        rng.shuffle(quoted)
        cells = [[f"p{row}", rng.choice("fm"), f"{row}.5"] for row in range(12)]
        rows = [[f'"{c}"' if q else c for c, q in zip(row, quoted, strict=True)] for row in cells]
        row, column = rng.randrange(11), rng.randrange(3)
        rows[row][column] = '"' + cells[row][column]
        text = "\n".join(map(separator.join, [["id", "sex", "x"], *rows]))
        with pytest.raises(AuditError, match=rf"line {row + 2}\b"):
            read(text, separator=separator)


def test_ditto_marks_hide_no_row():
    with pytest.raises(AuditError, match="quotation mark in row 2"):
        read('id,site,x\np1,Lima,1\np2,",2\np3,",3\np4,Rome,4\n')
