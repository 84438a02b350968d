import json
import shutil
from contextlib import chdir
from pathlib import Path

import pytest

from audit_core import AuditConfig
from audit_core.cli import main
from audit_core.tasks.overrides import overridden
from tests.tasks.tables import frame_of, signal

ROLES = "--subject id --label y --group site"


@pytest.fixture(scope="module")
def recorded(tmp_path_factory):
    """A folder with table.csv, and the audit.toml that its audit recorded."""
    table = frame_of(*signal(90))
    table["kind"] = ["cat" if row % 4 else "dog" for row in range(len(table))]
    table["trio"] = ["abc"[row % 3] for row in range(len(table))]
    with chdir(folder := tmp_path_factory.mktemp("recorded")):
        table.to_csv("table.csv", index=False)
        assert main(f"audit table.csv {ROLES} --config-out audit.toml".split()) == 0
    return folder


@pytest.mark.parametrize(
    "options",
    [
        "--costs retail",
        "--false-accept-cost 9",
        "--target-fmr 0.1",
        "--model svm",
        "--model knn --neighbours 4",
        "--ignore X1",
        "--ignore x[12]",
        "--group site --group x0",
        "--task verify",
        "--label kind",
        "--label kind --positive cat",
        "--label trio",
        "--label x2",
    ],
)
def test_an_option_on_a_recorded_configuration_gives_what_it_gives_afresh(
    evenfold, recorded, options
):
    shutil.copytree(recorded, ".", dirs_exist_ok=True)

    def result(line):
        assert evenfold(f"audit table.csv {line} --json result.json").code == 0
        found = json.loads(Path("result.json").read_text(encoding="utf-8"))
        return found["config"], found["tables"]["rates"], found["tables"].get("thresholds")

    roles = ROLES.removesuffix("--group site") if "--group" in options else ROLES
    if "--label" in options:
        roles = roles.replace("--label y", "--feature x?")  # the file lists its features
    assert result(f"--config audit.toml {options}") == result(f"{roles} {options}")


@pytest.mark.parametrize(
    ("saved", "given", "field", "value"),
    [
        ({"threshold": 0.7}, {"costs": "retail"}, "threshold", 0.7),
        ({"threshold": 0.5, "costs": "retail"}, {"false_reject_cost": 3}, "threshold", 0.5),
        ({"threshold": 0.0, "models": "svm"}, {"models": ["linear"]}, "threshold", None),
        ({"task": "verify", "threshold": 0.5}, {"costs": "retail"}, "threshold", 0.5),
        ({"task": "verify", "target_fmr": 0.001}, {"costs": "retail"}, "target_fmr", None),
        ({"training_weight": 0.1}, {"false_accept_cost": 7}, "negative_weight", 7),
        ({"models": ["linear", "knn"], "explain": "knn"}, {"models": ["forest"]}, "explain", None),
        ({"training_weight": 0.1}, {"seed": 1}, "negative_weight", 0.1),
        ({"ignore": ["a", "b"]}, {"features": ["a"]}, "ignore", ["b"]),
        ({"features": ["a"]}, {"ignore": ["a"]}, "features", ["a"]),
        ({"label": "y", "positive": "a"}, {"label": "Y"}, "positive", "a"),
        ({"positive": "a"}, {"label": "y"}, "positive", "a"),
        ({"label": "y", "merge": {"y": {"a": ["b"]}}}, {"label": "z"}, "merge", {}),
        ({"task": "dataset"}, {"label": "y"}, "task", None),
        ({"task": "dataset", "label": "y"}, {"label": "z"}, "task", "dataset"),
    ],
)
def test_choices_stand_and_what_an_option_outdates_goes(saved, given, field, value):
    config = overridden(AuditConfig(**{"task": "classify"} | saved), given)
    assert getattr(config, field) == value


@pytest.mark.parametrize("also", [{}, {"label": "other"}])
def test_the_settings_of_knn_go_with_it(also):
    saved = AuditConfig(task="classify", label="y", models="knn", neighbours=3, metric="cosine")
    config = overridden(saved, {"models": ["linear"]} | also)
    assert (config.neighbours, config.metric) == (5, None)


def test_an_idle_setting_that_was_typed_or_saved_stays_to_be_refused():
    saved = AuditConfig(task="classify", neighbours=3)
    assert overridden(saved, {"seed": 1}).neighbours == 3
    typed = {"models": ["svm"], "neighbours": 7}
    assert overridden(saved.replace(models="knn"), typed).neighbours == 7
