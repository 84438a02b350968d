import pytest

from audit_core import AuditError
from tests.audits import audit_of

TABLE = "Subject ID,f1,F1,gender\n1,2,3,f\n"


def test_a_name_matches_whatever_its_case_or_padding():
    assert (
        audit_of(TABLE, subject=" subject  id", groups="gender").config["subject"] == "Subject ID"
    )


def test_names_that_differ_only_in_case_need_the_exact_one():
    assert audit_of(TABLE, groups="F1").config["groups"] == ["F1"]
    with pytest.raises(AuditError, match="'ab' and 'AB'"):
        audit_of("ab,AB\n1,2\n", label="Ab")


def test_a_wrong_name_gets_the_nearest_or_else_the_list():
    with pytest.raises(AuditError, match=r"'gendr' for --group\.[^']*'gender'"):
        audit_of(TABLE, groups="gendr")
    with pytest.raises(AuditError, match="'Subject ID', 'f1', 'F1' and 'gender'"):
        audit_of(TABLE, groups="race")
