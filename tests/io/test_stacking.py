import hashlib

import pandas as pd
import pytest

from audit_core import AuditError
from audit_core.io.table import Upload
from tests.io.tables import contents, read, texts


def uploads(*parts):
    return [
        Upload(f"part{number}", part.encode() if isinstance(part, str) else part)
        for number, part in enumerate(parts, 1)
    ]


def test_files_stack_by_name_whatever_their_form():
    parquet = pd.DataFrame({"id": pd.Categorical(["c"]), "x": [0.1 + 0.2]}).to_parquet()
    files = uploads("id,x\na,1.5\n", "X ;ID\n2,5;b\n", parquet)
    table = read(files)
    assert contents(table) == {"id": ["a", "b", "c"], "x": [1.5, 2.5, 0.1 + 0.2]}
    assert list(table.row_numbers) == [1, 2, 3]
    assert table.files[1].sha256 == hashlib.sha256(files[1].content).hexdigest()


def test_a_column_that_one_file_lacks_is_empty_there_and_told():
    table = read(uploads("id,x\na,1\n", "id,x,y\nb,2,3\n"))
    assert contents(table)["y"] == [None, 3]
    assert table.notes[0].serious
    assert table.notes[0].text.startswith("part1 has no y")


def test_names_that_differ_only_in_case_stay_apart():
    assert contents(read(uploads("f,F\n1,2\n", "F,f\n4,3\n"))) == {"f": [1, 3], "F": [2, 4]}


@pytest.mark.parametrize("parts", [("a,b\n1,2\n", "c,d\n1,2\n"), ("1.5,2\n", "1.5,2,3\n")])
def test_unrelated_files_are_refused(parts):
    with pytest.raises(AuditError, match=r"part2 .* cannot be stacked under part1"):
        read(uploads(*parts))


def test_coded_text_stays_coded_when_it_is_stacked_with_any_other():
    long = "x" * 10_000
    coded = Upload("a", pd.DataFrame({"g": [long, None] * 500, "n": 1}).to_parquet())
    others = [Upload("b", b"g,n\nsite,2\n,3\n"), Upload("c", b"n,m\n4,5\n")]
    numbers = Upload("d", pd.DataFrame({"g": [7.0]}).to_parquet())
    column = read([coded, coded, *others, numbers]).columns[0]
    assert texts(column) == [long, None] * 1000 + ["site", None, None, "7"]
    assert column.cells.nbytes < 100_000
