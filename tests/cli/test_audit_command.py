import hashlib
import json
import os
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from audit_core import run_audit
from tests.audits import ANALYSES
from tests.report.builders import PREDICTIONS, guesses

ROLES = "--subject id --label truth --prediction guess --group site"
AUDIT = f"audit gap.csv {ROLES}"


def test_json_on_stdout_is_all_there_is_and_equals_the_librarys(evenfold):
    run = evenfold(f"{AUDIT} --json -")
    assert json.loads(run.out)["tables"] == run_audit("gap.csv", PREDICTIONS).to_dict()["tables"]
    assert run.code == 0
    assert "Task: predictions" in run.err
    assert "Comparing groups" in run.err


def test_ids_missing_from_the_people_table_are_named_on_stderr_alone(evenfold):
    Path("trials.csv").write_text("a,b,s\nann,ann,9\nann,bob,1\nbob,bob,8\nbob,zelda,2\n")
    Path("people.csv").write_text("id,sex\nann,f\nbob,m\n")
    roles = "--subject a --other-subject b --score s --people people.csv --people-id id --group sex"
    run = evenfold(f"audit trials.csv {roles} --json -")
    assert re.search(r"people table.*zelda", run.err)
    assert "zelda" not in run.out


def test_every_output_is_written(evenfold):
    run = evenfold(
        f"{AUDIT} --json r.json --html r.html --xlsx r.xlsx --config-out r.toml "
        "--predictions-out r.csv --charts charts"
    )
    assert (run.code, "b (site)" in run.out) == (0, True)
    suffixes = {path.suffix for path in Path().rglob("*.*")}
    assert suffixes == {".json", ".html", ".xlsx", ".toml", ".csv", ".svg"}
    lines = pd.read_csv("r.csv")
    assert lines["row"].tolist() == list(range(1, 401))
    assert (lines["label"] != lines["prediction"]).sum() == 70


def test_a_matchers_table_is_written_as_latex(evenfold, cases):
    roles = "--subject probe --other-subject reference --score score --distance --group site"
    assert evenfold(f"audit {cases / 'distances.csv'} {roles} --latex t.tex").code == 0
    assert r"\begin{tabular}" in Path("t.tex").read_text()


def test_saved_settings_repeat_a_trained_audit_number_for_number(evenfold):
    command = evenfold("example fingerprint-access f.csv").out.removeprefix("evenfold")
    first = json.loads(evenfold(f"{command} --seed 5 --config-out f.toml --json -").out)
    again = json.loads(evenfold("audit f.csv --config f.toml --json -").out)
    for part in ("config", "input", "findings", "tables"):
        assert again[part] == first[part]


def test_saved_settings_find_their_side_files_from_any_folder(evenfold, monkeypatch):
    for folder in ("side", "out", "elsewhere"):
        Path(folder).mkdir()
    table = pd.read_csv("gap.csv")
    table[["id", "site"]].to_csv("side/people.csv", index=False)
    table.drop(columns="site").to_csv("gap.csv", index=False)
    Path("side/shares.csv").write_text("site,share\na,0.9\nb,0.1\n")
    sides = "--people side/people.csv --people-id id --population site=side/shares.csv"
    first = json.loads(evenfold(f"{AUDIT} {sides} --config-out out/a.toml --json -").out)
    monkeypatch.chdir("elsewhere")
    again = json.loads(evenfold("audit ../gap.csv --config ../out/a.toml --json -").out)
    assert again["tables"] == first["tables"]
    assert "side/" not in json.dumps(first)


@pytest.mark.parametrize(
    ("wrong", "people", "codes"),
    [
        ({"a": 10, "b": 60}, 200, [1, 1]),
        ({"a": 2, "b": 2}, 20, [0, 1]),
        ({"a": 1000, "b": 1000}, 4000, [0, 0]),
    ],
)
def test_the_gate_fails_on_a_verdict_that_bad_or_worse(evenfold, wrong, people, codes):
    guesses(wrong, people).to_csv("gap.csv", index=False)
    runs = [evenfold(f"{AUDIT} --json r.json --fail-on {bad}") for bad in ("gap", "inconclusive")]
    assert [run.code for run in runs] == codes
    assert Path("r.json").exists()


def test_a_gate_with_no_verdicts_does_not_pass(evenfold):
    assert (
        "--group"
        in evenfold("audit gap.csv --label truth --prediction guess --fail-on gap").refusal()
    )
    run = evenfold("audit gap.csv --subject id --group site --fail-on gap")
    assert "no verdicts" in run.refusal()


@pytest.mark.parametrize("twice", ["--fail-on inconclusive --fail-on gap", "--json a --json b"])
def test_a_second_gate_or_output_does_not_silently_replace_the_first(evenfold, twice):
    assert "takes one value" in evenfold(f"{AUDIT} {twice}").refusal()


@pytest.mark.parametrize(
    ("line", "named"),
    [
        (f"audit absent.csv {ROLES}", "absent.csv"),
        (f"{AUDIT} --group sight", "sight"),
        (f"{AUDIT} --json absent/r.json", "--json"),
        (f"{AUDIT} --html .", "--html"),
        (f"{AUDIT} --html ''", "--html"),
        (f"{AUDIT} --html {'x' * 300}", "--html"),
        (f"{AUDIT} --charts {'x' * 300}", "--charts"),
        (f"{AUDIT} --charts gap.csv", "--charts"),
        (f"{AUDIT} --charts r --json r", "--charts"),
        (f"{AUDIT} --json r --html ./r", "both write"),
        (f"{AUDIT} --json - --html -", "both write"),
        ("audit", "FILE"),
        ("adit gap.csv", "adit"),
    ],
)
def test_bad_input_gets_one_message(evenfold, line, named):
    assert named in evenfold(line).refusal()


@pytest.mark.parametrize(
    "option", ["", "--people ", "--embeddings ", "--population site=", "--config "]
)
@pytest.mark.parametrize("link", [None, os.symlink, os.link])
def test_an_output_never_overwrites_an_input(evenfold, option, link):
    Path("input").write_text("seed = 1")
    if link:
        link("input", "alias")
    run = evenfold(f"{AUDIT} {option}input --html {'alias' if link else './input'}")
    assert "would overwrite input" in run.refusal()
    assert Path("input").read_text() == "seed = 1"


def test_a_failed_write_leaves_the_earlier_file_whole(evenfold, monkeypatch):
    def full_disk(descriptor):
        raise OSError(28, "No space left on device")

    Path("r.json").write_text("earlier")
    monkeypatch.setattr(os, "fsync", full_disk)
    run = evenfold(f"{AUDIT} --json r.json")
    assert (run.code, "No space left" in run.err) == (2, True)
    assert Path("r.json").read_text() == "earlier"
    assert sorted(path.name for path in Path().iterdir()) == ["gap.csv", "r.json"]


def test_a_replaced_file_keeps_its_permissions_and_its_link(evenfold):
    Path("r.json").touch(0o600)
    Path("latest.json").symlink_to("r.json")
    evenfold(f"{AUDIT} --json latest.json")
    assert json.loads(Path("r.json").read_text())["format"] == 1
    assert Path("r.json").stat().st_mode & 0o777 == 0o600


def test_a_fault_of_ours_exits_with_3(evenfold, monkeypatch):
    monkeypatch.setattr("audit_core.cli.commands.audit.run_audit", lambda *a, **k: 1 / 0)
    run = evenfold(f"{AUDIT} --fail-on gap")
    assert (run.code, "fault in Evenfold" in run.err) == (3, True)


def test_a_closed_pipe_does_not_change_the_exit_code(evenfold):
    environment = os.environ | {
        "PYTHONIOENCODING": "ascii",
        "PYTHONPATH": os.pathsep.join(sys.path),
    }
    reader, writer = os.pipe()
    os.close(reader)
    command = [sys.executable, "-m", "audit_core", *AUDIT.split()]
    run = subprocess.run(command, stdout=writer, stderr=subprocess.PIPE, env=environment)
    os.close(writer)
    assert (run.returncode, b"Error" in run.stderr.replace(b"Errors", b"")) == (0, False)


def test_a_guessing_model_fails_the_gate_though_it_has_no_gap(evenfold):
    guesses({"a": 100, "b": 100}).to_csv("gap.csv", index=False)
    run = evenfold(f"{AUDIT} --fail-on gap")
    last = run.err.splitlines()[-1]
    assert run.code == 1
    assert last.startswith("--fail-on gap: failed")
    assert "little better than guessing" in last
    assert "little better than guessing" in run.out


def test_progress_names_no_section_that_the_result_lacks(evenfold):
    run = evenfold(AUDIT)
    deeper = run_audit("gap.csv", PREDICTIONS.replace(analyses="all")).sections
    absent = {"Models compared", *(each.title for each in deeper if each.name in ANALYSES)}
    assert not any(title in run.out for title in absent)
    assert absent.isdisjoint(run.err.splitlines())


def test_a_threshold_of_zero_replaces_the_target_in_the_configuration(evenfold):
    table = guesses({"a": 10, "b": 10})
    table.assign(guess=table["guess"] * 4 - 2).to_csv("gap.csv", index=False)
    Path("a.toml").write_text("least_cost = true")
    line = "audit gap.csv --label truth --score guess --config a.toml --threshold 0 --json -"
    config = json.loads(evenfold(line).out)["config"]
    assert (config["threshold"], config["least_cost"]) == (0, False)


def test_every_file_that_was_read_has_its_hash_recorded(evenfold):
    table = guesses({"a": 1, "b": 1}, 20)
    table[["id", "truth"]].to_csv("rows.csv", index=False)
    table[["id", "site"]].to_csv("people.csv", index=False)
    np.save("vectors.npy", np.random.default_rng(0).normal(size=(len(table), 3)))
    Path("shares.csv").write_text("site,share\na,0.3\nb,0.7\n")
    run = evenfold(
        "audit rows.csv --subject id --label truth --group site --people people.csv "
        "--embeddings vectors.npy --population site=shares.csv --json - --html r.html"
    )
    names = ["rows.csv", "people.csv", "vectors.npy", "shares.csv"]
    assert {file["name"]: file["sha256"] for file in json.loads(run.out)["input"]["files"]} == {
        name: hashlib.sha256(Path(name).read_bytes()).hexdigest() for name in names
    }
    assert "evenfold audit rows.csv --" in Path("r.html").read_text(encoding="utf-8")


def test_the_brief_takes_its_fields_from_options_that_are_refused_without_it(evenfold, tmp_path):
    assert evenfold(f"{AUDIT} --brief b.html --system Gate --system-version 2.1").code == 0
    page = (tmp_path / "b.html").read_text(encoding="utf-8")
    assert "<dt>System</dt><dd>Gate</dd>" in page
    assert "<dt>Version</dt><dd>2.1</dd>" in page
    assert "--brief" in evenfold(f"{AUDIT} --system Gate").refusal()
