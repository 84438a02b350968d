import gzip
import io
import re
import tracemalloc
import zipfile

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from audit_core import AuditError
from audit_core.io import limits
from tests.io.tables import ods, read, xlsx, zipped


def test_a_gzip_that_unpacks_to_gigabytes_is_refused_long_before():
    content = gzip.compress(b"0,0\n" * 2**22) * 200
    tracemalloc.start()
    with pytest.raises(AuditError, match="unpacks to more than"):
        read(content)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 300 * limits.MEGABYTE


def test_zip_and_parquet_are_refused_by_their_unpacked_size(monkeypatch):
    monkeypatch.setattr(limits, "ALWAYS_UNPACKED_BYTES", limits.MEGABYTE)
    constant = pd.DataFrame({"x": np.zeros(10**6)})
    for content in (zipped({"a.csv": b"0\n" * 10**6}), constant.to_parquet()):
        with pytest.raises(AuditError, match="unpacks to more than"):
            read(content)


def test_a_cell_in_the_far_corner_of_a_sheet_is_refused():
    rows = [["a", "b"], [1, 2]]
    repeated = (
        '<table:table-row table:number-rows-repeated="1000000"><table:table-cell '
        'table:number-columns-repeated="16000" {}/></table:table-row>'
    )
    for content in (
        xlsx({"Data": rows}, lambda sheet: sheet.write("XFD1048576", 1)),
        ods(rows, repeated.format('office:value-type="float" office:value="1"')),
    ):
        with pytest.raises(AuditError, match="past the limit"):
            read(content)
    assert len(read(ods(rows, repeated.format(""))).row_numbers) == 1


@pytest.mark.parametrize(
    ("limit", "words"),
    [
        ("MAX_ROWS", "2 rows"),
        ("MAX_COLUMNS", "2 columns"),
        ("MAX_CELLS", "2 cells"),
        ("MAX_UPLOAD_BYTES", "larger than the limit"),
    ],
)
def test_each_limit_is_named(monkeypatch, limit, words):
    monkeypatch.setattr(limits, limit, 2)
    with pytest.raises(AuditError, match=words):
        read("a,b,c\n" + "1,2,3\n" * 5)


def test_one_endless_line_is_refused():
    with pytest.raises(AuditError, match="20,000 columns"):
        read("1," * 3_000_000)


def test_a_gzip_past_the_size_limit_is_refused_without_being_held(monkeypatch):
    monkeypatch.setattr(limits, "MAX_UNPACKED_BYTES", 64 * limits.MEGABYTE)
    content = gzip.compress(b"0,0\n" * 2**20, 1) * 40
    tracemalloc.start()
    with pytest.raises(AuditError, match="limit of 64 MB"):
        read(content)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 16 * limits.MEGABYTE


def test_one_long_text_in_many_cells_counts_at_its_full_size(monkeypatch):
    monkeypatch.setattr(limits, "ALWAYS_UNPACKED_BYTES", limits.MEGABYTE)
    long = "x" * 30_000
    repeated = (
        '<table:table-row table:number-rows-repeated="300"><table:table-cell '
        f'office:value-type="string"><text:p>{long}</text:p></table:table-cell></table:table-row>'
    )
    for content in (
        xlsx({"Data": [["a", "b"], *[["y", long]] * 300]}),
        ods([["a"]], repeated),
        pd.DataFrame({"a": [[long]] * 300}).to_parquet(),
    ):
        with pytest.raises(AuditError, match="unpacks to more than"):
            read(content)
    once = xlsx({"Data": [["a", "b"], ["y", long], *[["y", "z"]] * 300]})
    assert len(read(once).row_numbers) == 301


def test_cells_without_addresses_are_counted_before_the_sheet_is_loaded(monkeypatch):
    monkeypatch.setattr(limits, "MAX_SHEET_CELLS", 10)
    book = zipfile.ZipFile(io.BytesIO(xlsx({"Data": [[1, 2]] * 6})))
    members = {name: re.sub(rb' r="\w+"', b"", book.read(name)) for name in book.namelist()}
    with pytest.raises(AuditError, match="is past the limit of 10 cells"):
        read(zipped(members))


def test_a_file_too_large_for_the_machine_is_refused(monkeypatch):
    def exhaust(*args, **kwargs):
        raise pa.ArrowMemoryError

    monkeypatch.setattr("pyarrow.parquet.ParquetFile.iter_batches", exhaust)
    with pytest.raises(AuditError, match=r"not fit.*memory"):
        read(pd.DataFrame({"a": [1]}).to_parquet())
