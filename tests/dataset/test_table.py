import pytest

from audit_core import AuditError
from tests.io.tables import read

TABLE = "Subject ID,f1,F1,gender\n1,2,3,f\n"


def test_a_name_matches_whatever_its_case_or_padding():
    assert read(TABLE).find(" subject  id", "--subject").name == "Subject ID"


def test_names_that_differ_only_in_case_need_the_exact_one():
    assert read(TABLE).find("F1", "--label").name == "F1"
    with pytest.raises(AuditError, match="'ab' and 'AB'"):
        read("ab,AB\n1,2\n").find("Ab", "--label")


def test_a_wrong_name_gets_the_nearest_or_else_the_list():
    with pytest.raises(AuditError, match=r"'gendr' for --group\.[^']*'gender'"):
        read(TABLE).find("gendr", "--group")
    with pytest.raises(AuditError, match="'Subject ID', 'f1', 'F1' and 'gender'"):
        read(TABLE).find("race", "--group")
