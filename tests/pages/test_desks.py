import time
from types import SimpleNamespace

import pytest

from audit_core import AuditError
from audit_core.io.table import Upload
from pages._ui import desks, memory, visitors
from pages._ui.visitors import Standing


@pytest.fixture(autouse=True)
def no_desks(monkeypatch):
    monkeypatch.setattr(desks, "_DESKS", {})


def visitor(browser, user=None, **headers):
    cookies = {"evenfold": browser} if browser else {}
    return visitors.recognise({"sub": user}, {"host": "localhost:8501"} | headers, cookies, None)


def holding(browser, size, away):
    desk = desks.of(visitor(browser))
    desk.workspace.uploads = (Upload("a.csv", bytes(size)),)
    desk.attended_at = time.monotonic() - away
    return desk


def test_work_belongs_to_the_browser_and_the_login_together():
    desk = desks.of(visitor("a", "kim"))
    assert desks.of(visitor("a", "kim", origin="http://localhost:8501")) is desk
    others = [
        visitor("b", "kim"),
        visitor("a", "lee"),
        visitor("a"),
        visitor("a", "kim", **{"x-forwarded-user": "lee"}),
        visitor("a", "kim", origin="http://localhost:8888"),
    ]
    assert all(desks.of(other) is not desk for other in others)


def test_browsers_that_cannot_be_told_apart_share_nothing():
    assert desks.of(visitor(None)) is not desks.of(visitor(None))


def test_work_is_kept_for_an_hour():
    kept, due = holding("a", 1, away=3590), holding("b", 1, away=3610)
    desks.clear_abandoned(time.monotonic())
    assert desks.of(visitor("a")) is kept
    assert due.workspace.uploads == desks.of(visitor("b")).workspace.uploads == ()


@pytest.mark.parametrize(
    ("standing", "cleared"),
    [
        (Standing.SIGNED_OUT, True),
        (Standing.NOT_LISTED, True),
        (Standing.EXPIRED, False),
        (Standing.LOGIN_BROKEN, False),
    ],
)
def test_work_is_not_kept_for_someone_who_may_not_return(standing, cleared):
    desk = desks.of(SimpleNamespace(browser="a", owner="a", standing=lambda: standing))
    desks.clear_abandoned(time.monotonic())
    assert desk.cleared is cleared


def test_memory_is_taken_from_those_longest_away_and_only_if_that_is_enough(monkeypatch):
    held = [holding("a", 100, away=600), holding("b", 100, away=60), holding("c", 100, away=0)]
    monkeypatch.setattr(memory, "RECLAIMERS", [desks.make_room])
    monkeypatch.setattr(memory, "available", lambda: 100 * sum(desk.cleared for desk in held))
    with pytest.raises(AuditError), memory.reserved(250, ""):
        pass
    assert [desk.cleared for desk in held] == [False, False, False]
    with memory.reserved(80, ""):
        assert [desk.cleared for desk in held] == [True, False, False]
