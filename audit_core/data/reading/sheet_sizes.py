"""How large a workbook's sheets are, found before they are loaded.

The workbook library holds a sheet as a full rectangle, so one cell in a far corner of a tiny file
would ask for more memory than any machine has, and end the process.
"""

import re
import zipfile
from collections.abc import Iterable
from xml.parsers import expat

from audit_core.data import limits
from audit_core.data.reading.files import damaged, member_chunks
from audit_core.errors import AuditError

_FILLED_CELL = re.compile(rb"""r=["']([A-Za-z]{1,3})([0-9]{1,10})["'][^>/]*>""")


def workbook_kind(archive: zipfile.ZipFile) -> str | None:
    names = set(archive.namelist())
    if "xl/workbook.xml" in names:
        return "xlsx"
    return "ods" if {"content.xml", "mimetype"} <= names else None


def check_sheet_size(name: str, rows: int, columns: int) -> None:
    if rows * columns > limits.MAX_SHEET_CELLS:
        raise AuditError(
            f"A sheet of {name} reaches row {rows:,} and column {columns:,}, past the limit of "
            f"{limits.MAX_SHEET_CELLS:,} cells. Delete any stray cells, or save the data as CSV."
        )


def check_workbook(name: str, archive: zipfile.ZipFile, kind: str) -> None:
    for member in archive.infolist():
        chunks = member_chunks(name, archive, member)
        if kind == "xlsx":
            _check_excel(name, chunks)
        elif member.filename == "content.xml":
            _check_open_document(name, chunks)


def _check_excel(name: str, chunks: Iterable[bytes]) -> None:
    rows = columns = 0
    previous = b""
    for chunk in chunks:
        if cells := _FILLED_CELL.findall(previous[-200:] + chunk):
            letters, numbers = map(set, zip(*cells, strict=True))
            rows = max(rows, *map(int, numbers))
            columns = max(columns, *map(_column_number, letters))
            check_sheet_size(name, rows, columns)
        previous = chunk


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**place for place, letter in enumerate(letters.upper()[::-1]))


def _check_open_document(name: str, chunks: Iterable[bytes]) -> None:
    # All the sheets are loaded at once, so their rows are added up.
    row = column = rows = widest = 0

    def start(tag: str, attributes: dict[str, str]) -> None:
        nonlocal row, column, rows, widest
        if tag == "table:table":
            row = rows
        elif tag == "table:table-row":
            row, column = row + int(attributes.get("table:number-rows-repeated", 1)), 0
        elif tag.endswith("table-cell"):
            column += int(attributes.get("table:number-columns-repeated", 1))
            if any(key.startswith("office:") or key == "table:formula" for key in attributes):
                rows, widest = row, max(widest, column)
                check_sheet_size(name, rows, widest)

    parser = expat.ParserCreate()
    parser.StartElementHandler = start
    try:
        for chunk in chunks:
            parser.Parse(chunk)
    except (expat.ExpatError, ValueError):
        raise damaged(name) from None
