"""An uploaded TOML or JSON names a file and a module on the server. Neither may be touched."""

import json
import sys

import pytest
import tomli_w

from audit_core import AuditConfig, AuditError, run_audit
from audit_core.io.table import Upload
from audit_core.report.config_file import from_toml
from pages._ui import faults, memory
from tests.pages.tables import csv, features
from tests.pages.visits import RESULT_PAGES, Visit

MODULE = "bait_module"
ROLES = {"subject": "subject", "label": "label", "groups": ["sex"]}
WATCHERS = []


@pytest.fixture(scope="module")
def watching():
    # Python cannot remove an audit hook, so it does nothing once the list is empty.
    sys.addaudithook(lambda event, details: [watch(event, details) for watch in WATCHERS])


@pytest.fixture
def bait(watching, tmp_path, monkeypatch):
    """The path of a table on the server, beside an importable module."""
    (tmp_path / f"{MODULE}.py").write_text("")
    (tmp_path / "bait.csv").write_text("subject,share\np0,1\n")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.chdir(tmp_path)
    opened = []

    def watch(event, details):
        if event == "open" and "bait" in str(details[0]):
            opened.append(details[0])

    WATCHERS.append(watch)
    yield str(tmp_path / "bait.csv")
    (tmp_path / "bait.csv").read_bytes()
    WATCHERS.clear()
    assert len(opened) == 1  # the line above, which shows that the hook works
    assert MODULE not in sys.modules


def audited_with(settings):
    """What the user is told after loading these settings and running the audit."""
    visit = Visit().upload("table", csv("people.csv", features()))
    visit.upload("toml", ("a.toml", tomli_w.dumps(ROLES | settings).encode()))
    workspace = visit.workspace
    if workspace.problem is None and workspace.table is not None:
        visit.press("Run audit")
    assert faults.FAULT[:20] not in visit.words
    return workspace.problem or workspace.unreadable


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        (lambda path: {"people": path}, "not uploaded"),
        (lambda path: {"people": "bait.csv"}, "not uploaded"),
        (lambda path: {"people": [path]}, "was not uploaded"),
        (lambda path: {"embeddings": path}, "not uploaded"),
        (lambda path: {"embeddings": {"name": path}}, "file's name"),
        (lambda path: {"population": {"sex": path}}, "--population"),
        (lambda path: {"models": [f"{MODULE}.Model"]}, "no model"),
        (lambda path: {"models": [{"get_params": MODULE}]}, "no model"),
        (lambda path: {"analyses": [MODULE]}, "--analysis"),
        (lambda path: {"task": MODULE}, "--task"),
        (lambda path: {"metric": MODULE}, "--metric"),
        (lambda path: {"encoding": MODULE}, "--encoding"),
        (lambda path: {"encoding": path}, "--encoding"),
        (lambda path: {"encoding": "zlib"}, "--encoding"),
        (lambda path: {"encoding": "a\0b"}, "--encoding"),
        (lambda path: {"config": path}, "no setting"),
    ],
)
def test_a_configuration_reads_no_file_and_imports_nothing(bait, settings, words):
    assert words in audited_with(settings(bait))


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"repeats": 10**9}, "--repeats"),
        ({"folds": 10**15}, "cannot fill"),
        ({"encoding": "punycode"}, "--encoding"),
        # A backtracking engine would try 2**60 ways to match nothing.
        ({"subject_pattern": "^((?:|){60})z"}, "finds no id"),
        ({"subject_pattern": "((a{999}){999}){999}"}, "cannot be used"),
    ],
)
def test_a_configuration_cannot_ask_for_endless_work(settings, words):
    assert words in audited_with(settings)
    assert not memory._RESERVATIONS


@pytest.mark.parametrize(
    "content",
    [
        b"a." * 2000 + b"a = 1",
        b"\xef\xbb\xbf[" + b"'a' . " * 2000 + b"a]",
        b"bins = {" + b'"a\\"".' * 2000 + b"a = 1}",
        b"#" * 3_000_000,
    ],
    ids=["key", "header", "inline", "long"],
)
def test_toml_that_would_stall_its_parser_is_refused_unparsed(content):
    with pytest.raises(AuditError, match="larger or more deeply nested"):
        from_toml(content)


def test_dots_in_names_are_not_nesting():
    names = [f"x.{number}" for number in range(100)] + ["a." * 50]
    assert from_toml(f"features = {names}".encode())["features"] == names


@pytest.fixture(scope="module")
def saved():
    audit = run_audit(Upload(*csv("people.csv", features())), AuditConfig(**ROLES))
    return json.dumps(audit.to_dict())


def test_a_saved_result_that_names_files_and_modules_is_only_shown(bait, saved):
    result = json.loads(saved)
    result["config"] |= {"people": bait, "embeddings": bait, "population": {"sex": bait}}
    result["config"] |= {"models": [f"{MODULE}.Model"], "encoding": MODULE}
    result["input"]["files"][0]["name"] = bait
    names = (bait, MODULE, f"../{MODULE}", f"{{% include '{bait}' %}}")
    for section, name in zip(result["sections"], names, strict=False):
        # Streamlit reads a text that is a path as that file, in some of its commands.
        section |= {"name": name, "title": name, "answer": bait}
        for block in section["blocks"]:
            block |= {key: name for key in ("title", "text", "caption") if key in block}
    visit = Visit().upload("result", ("a.json", json.dumps(result).encode()))
    for page in ("data", *RESULT_PAGES):
        visit.go(page)
    assert bait in visit.workspace.audit.to_html()


@pytest.mark.parametrize("field", ["page", "kind", "task", "nesting"])
def test_a_saved_result_with_a_crafted_section_is_refused(bait, saved, field):
    result = json.loads(saved)
    section = next(section for section in result["sections"] if section["blocks"])
    places = {"page": section, "kind": section["blocks"][0], "task": result["config"]}
    places.get(field, {})[field] = MODULE
    content = b"[" * 100_000 if field == "nesting" else json.dumps(result).encode()
    workspace = Visit().upload("result", ("a.json", content)).workspace
    assert workspace.audit is None
    assert "evenfold audit --json" in workspace.problem
