import pandas as pd
import pytest

from audit_core import AuditError
from audit_core.io.table import Upload
from tests.audits import audit_of, by_group, finding


def with_people(content):
    files = {"p.csv": Upload("p.csv", content)}
    return audit_of("id,x\na,1\nb,2\n", files, subject="id", people="p.csv", groups="site")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"id,site\na,x,y\nb,x\nc,x\n", "Quote any cell"),
        (b'id,site,pay\na,x,"1,234"\nb,y,"2,345"\n', "decimal comma"),
        (b"p1,x,1\np2,x,2\n", "no column 'id'"),
        (b"id,site\na,\x81\n", "not a text table written in"),
    ],
)
def test_a_refusal_names_no_option_that_is_for_the_main_table(content, cause):
    with pytest.raises(AuditError, match=f"{cause}.*save the --people table") as error:
        with_people(content)
    assert str(error.value).replace("--people", "").count("--") == 0


def test_nor_does_a_note():
    note = finding(with_people("id,site\na,Köln\nb,x\n".encode("cp1252")), "encoding")
    assert "--encoding" not in note.text


def test_the_main_table_wins_whatever_the_case_of_a_shared_name():
    people = pd.DataFrame({"id": ["a", "b"], "Sex": ["x", "x"]})
    audit = audit_of("id,SEX\na,f\nb,m\n", subject="id", people=people, groups="sex")
    assert by_group(audit, "SEX") == {"f": 1, "m": 1}
