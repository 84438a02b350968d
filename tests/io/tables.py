"""Small ways to write a table and to see what was read."""

import io
import zipfile
from pathlib import Path
from xml.sax.saxutils import escape

import xlsxwriter

from audit_core import AuditConfig
from audit_core.io import read_table
from audit_core.io.table import Upload


def read(content, **options):
    if isinstance(content, str):
        content = content.encode()
    source = Upload("table.csv", content) if isinstance(content, bytes) else content
    return read_table(source, AuditConfig(**options))


def texts(column):
    coded = column.text()
    return [coded.values[code] if code >= 0 else None for code in coded.codes]


def values(column):
    if column.kind == "number":
        return [None if number != number else number for number in column.numbers().tolist()]
    return column.vectors().tolist() if column.kind == "vector" else texts(column)


def contents(table):
    return {column.name: values(column) for column in table.columns}


def told(table):
    return [note.code for note in table.notes]


def xlsx(sheets, edit=lambda sheet: None):
    stream = io.BytesIO()
    with xlsxwriter.Workbook(stream, {"in_memory": True}) as workbook:
        for title, rows in sheets.items():
            sheet = workbook.add_worksheet(title)
            for index, row in enumerate(rows):
                sheet.write_row(index, 0, row)
            edit(sheet)
    return stream.getvalue()


def zipped(members):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return stream.getvalue()


def ods(rows, more_xml=""):
    def cell(value):
        if value in ("", None):
            return "<table:table-cell/>"
        if isinstance(value, str):
            text = f"<text:p>{escape(value)}</text:p>"
            return f'<table:table-cell office:value-type="string">{text}</table:table-cell>'
        return f'<table:table-cell office:value-type="float" office:value="{value!r}"/>'

    body = "".join(f"<table:table-row>{''.join(map(cell, row))}</table:table-row>" for row in rows)
    spaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for name in ("office", "table", "text")
    )
    content = (
        f"<office:document-content {spaces}><office:body><office:spreadsheet>"
        f'<table:table table:name="Data">{body}{more_xml}</table:table>'
        "</office:spreadsheet></office:body></office:document-content>"
    )
    return zipped(
        {
            "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
            "META-INF/manifest.xml": "<manifest/>",
            "content.xml": content,
        }
    )


def case(name):
    return read(Path(__file__).parents[1] / "cases" / name)
