import pytest

from audit_core import AuditConfig
from audit_core.data.reading import read_table
from audit_core.data.table import Upload


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252", "utf-16"])
@pytest.mark.parametrize("plain_rows", [0, 9361, 400_000])
def test_accents_are_read_wherever_they_start(encoding, plain_rows):
    text = "id,group\n" + "1,Cree\n" * plain_rows + "2,Métis\n" * 200_000
    table = read_table(Upload("people.csv", text.encode(encoding)), AuditConfig())
    assert table.columns[1].text().values[-1] == "Métis"
