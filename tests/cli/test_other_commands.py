import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

from audit_core import run_audit
from audit_core.dataset.examples import EXAMPLES
from tests.report.builders import guesses

ROLES = "--subject id --label truth --prediction guess --group site"


# The help of `audit` is read off the settings, which are declared with pydantic.
@pytest.mark.parametrize(
    ("line", "needed"), [(["--help"], set()), (["audit", "--help"], {"pydantic"})]
)
def test_help_imports_nothing_heavy(line, needed):
    command = [sys.executable, "-X", "importtime", "-m", "audit_core", *line]
    run = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {entry.rpartition("|")[2].strip() for entry in run.stderr.splitlines()}
    assert "usage: evenfold" in run.stdout
    assert "argparse" in imported
    assert imported & {"numpy", "pandas", "pydantic", "rich", "sklearn", "streamlit"} <= needed


def test_inspect_suggests_a_command_that_runs(evenfold):
    table = guesses({"f": 3, "m": 3}, 20)
    table.columns = ["subject id", "sex", "label", "prediction"]
    table.to_csv("my table's.csv", index=False, sep=";")
    run = evenfold('inspect "my table\'s.csv" --json found.json')
    found = json.loads(Path("found.json").read_text())
    assert (found["rows"], found["config"]["subject"]) == (40, "subject id")
    assert run.out.splitlines()[-1] == found["command"]
    audit = json.loads(evenfold(found["command"].removeprefix("evenfold") + " --json -").out)
    assert audit["config"]["groups"] == ["sex"]
    assert audit["config"]["task"] == "predictions"


def test_inspect_does_not_overwrite_its_file(evenfold):
    assert "overwrite" in evenfold("inspect gap.csv --json gap.csv").refusal()


def test_an_example_comes_with_the_command_that_audits_it(evenfold):
    command = evenfold("example no-gap 'an example.csv'").out.removeprefix("evenfold")
    example = EXAMPLES["no-gap"]
    expected = run_audit(example.build(), example.config).to_dict()["tables"]["rates"]
    assert json.loads(evenfold(f"{command} --json -").out)["tables"]["rates"] == expected


def test_the_examples_are_listed(evenfold):
    assert [line.split()[0] for line in evenfold("example").out.splitlines()] == list(EXAMPLES)
    assert "iris-brazil" in evenfold("example iris out.csv").refusal()


def test_diff_compares_two_saved_results(evenfold):
    guesses({"a": 10, "b": 10}).to_csv("even.csv", index=False)
    for name in ("even", "gap"):
        evenfold(f"audit {name}.csv {ROLES} --json {name}.json")
    assert "worse for site = b" in evenfold("diff even.json gap.json").out
    assert evenfold("diff even.json gap.json").code == 0
    for files, code in {
        "even.json gap.json": 1,
        "gap.json even.json": 0,
        "gap.json gap.json": 0,
    }.items():
        assert evenfold(f"diff {files} --fail-on worse").code == code
    changes = json.loads(evenfold("diff gap.json even.json --json -").out)["tables"]["diff"]
    assert {"site": "b"} in [row["group"] for row in changes if row["change"] == "better"]
    assert re.search(r"gap\.csv.*JSON", evenfold("diff even.json gap.csv").refusal())


def test_app_hands_its_options_to_the_server(evenfold, monkeypatch):
    calls = []
    monkeypatch.setattr("audit_core.cli.commands.app.serve", lambda *given: calls.append(given))
    evenfold("app")
    evenfold("app --port 9000 --behind-proxy --allowed-host audit.example.org")
    assert calls == [
        (8501, "127.0.0.1", False, []),
        (9000, "127.0.0.1", True, ["audit.example.org"]),
    ]
    assert "--port" in evenfold("app --port 70000").refusal()
