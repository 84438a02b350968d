"""The Library page: colleagues share results, and anonymous visitors have none."""

import json

import pytest
from playwright.sync_api import expect

from audit_core.library import Author, Library
from audit_core.server.access import BEHIND_PROXY
from pages._ui import host, login
from tests.pages.provider import running_provider, sign_in, write_secrets
from tests.pages.server import running_dashboard
from tests.pages.tables import scores
from tests.pages.tabs import Tab
from tests.pages.visits import Visit
from tests.report.builders import audit_of

MARKUP = "<b>Gate</b> *2* ![x](y)"


@pytest.fixture
def file(tmp_path, monkeypatch):
    monkeypatch.setenv("EVENFOLD_LIBRARY", f"sqlite:///{tmp_path}/library.sqlite")
    return tmp_path / "library.sqlite"


def audited():
    return Visit().upload("table", scores()).press("Run audit")


def test_nothing_is_saved_unasked_and_a_failed_save_leaves_the_audit_open(file):
    visit = audited().go("report").go("library")
    audit = visit.workspace.audit
    assert "needs the name" in visit.press("Save").words
    assert not file.exists()
    visit.app.get_by_key("save-system").set_value("gate")
    file.write_text("not a database " * 10)
    assert "the library at" in visit.press("Save").words
    assert visit.workspace.audit is audit
    file.unlink()
    visit.go("library").app.get_by_key("save-system").set_value("gate")
    visit.press("Save")
    (entry,) = Library().history("gate")
    assert Library().open(entry.id).to_dict() == audit.to_dict()
    assert "Save" not in [button.label for button in visit.app.button]


def test_a_sign_off_is_typed_once_and_never_passes_to_other_data(file):
    visit = audited().go("report")
    visit.app.get_by_key("brief-system").set_value("gate").run()
    visit.app.get_by_key("brief-approver").set_value("the board").run()
    visit.go("library").press("Save")
    assert [entry.signoff.approver for entry in Library().history("gate")] == ["the board"]
    assert visit.go("report").app.get_by_key("brief-approver").value == "the board"
    visit.go("data").upload("table", scores()).press("Replace it").press("Run audit")
    assert visit.go("report").app.get_by_key("brief-approver").value == ""
    visit.go("library").press("Replace them")
    assert visit.go("report").app.get_by_key("brief-approver").value == "the board"


@pytest.mark.parametrize("where", ["proxy", "cloud"])
def test_anonymous_visitors_have_no_library(file, monkeypatch, where):
    entry = Library().save(audit_of({"a": 10, "b": 60}), "private name")
    if where == "proxy":
        monkeypatch.setenv(BEHIND_PROXY, "1")
    else:
        monkeypatch.setattr(host, "on_community_cloud", lambda: True)
    visit = audited()
    visit.app.query_params["result"] = entry.id
    words = visit.go("library").words
    assert "library is off" in words
    assert "private name" not in words
    assert (len(visit.app.text_input), len(visit.app.selectbox)) == (0, 0)


def test_nothing_is_saved_to_a_disk_that_the_host_does_not_keep(file, monkeypatch):
    monkeypatch.setattr(host, "on_community_cloud", lambda: True)
    monkeypatch.setattr(login, "identity", lambda: login.Identity("key", "a@example.org"))
    visit = audited().go("library")
    assert "library is off" in visit.words
    assert "Save" not in [button.label for button in visit.app.button]


@pytest.mark.browser
def test_a_colleague_follows_a_link_and_only_the_author_changes_the_result(
    chromium, file, tmp_path_factory
):
    robot = Library(author=Author("ci", "ci"))
    robot.save(audit_of({"a": 10, "b": 60}), MARKUP, version="1")
    robot.save(audit_of({"a": 10, "b": 30}), MARKUP, version="2")
    latest = audit_of({"a": 10, "b": 10})
    with running_provider(tmp_path_factory.mktemp("provider")) as provider:
        write_secrets(file.parent, provider)
        with running_dashboard(file.parent) as server:
            author = sign_in(Tab(chromium, server.url), provider, "member")
            author.sees("Signed in as").settle()
            author.upload("result", ("audit.json", json.dumps(latest.to_dict()).encode())).is_on(
                "Summary"
            )
            author.go("Library").page.get_by_role("textbox", name="System").fill(MARKUP)
            author.page.get_by_role("textbox", name="Version").fill("3")
            author.page.get_by_role("button", name="Save", exact=True).click()
            author.sees(f"{MARKUP} 3").sees("Gaps by version").settle()
            entry = robot.history()[-1]
            link = f"{server.url}/library?result={entry.id}"
            author.press("Link").sees(link).page.keyboard.press("Escape")

            colleague = Tab(chromium, server.url, link.removeprefix(f"{server.url}/"))
            sign_in(colleague, provider, "colleague")
            colleague.sees("Saved by member@example.org").sees("Gaps by version").settle()
            brief = colleague.download("Download brief").path().read_text("utf-8")
            assert "member@example.org" in brief
            for label in ("Rename", "Delete"):
                expect(colleague.page.get_by_role("button", name=label)).to_have_count(0)
            colleague.page.get_by_role("combobox", name="What changed").click()
            colleague.page.get_by_role("option", name=" · 1 · ").click()
            colleague.sees("clearly better").settle()
            colleague.page.get_by_text("Open", exact=True).click()
            colleague.is_on("Summary")

            author.press("Rename").page.get_by_role("textbox", name="System").fill("Door")
            author.press("Keep the changes").sees("Door 3").settle()
            assert robot.entry(entry.id).signoff.system == "Door"
            author.page.keyboard.press("Escape")
            author.press("Delete").press("Delete for everyone").sees(f"{MARKUP} 2")
            colleague.page.goto(link)
            colleague.sees("not in the library")
            assert len(robot.history()) == 2
            for tab in (author, colleague):
                tab.context.close()
