import json
from pathlib import Path

import jsonschema
import numpy as np
import pandas as pd
import pytest

from audit_core import AuditConfig, AuditError, load_audit
from audit_core.group import EVERYONE, Group
from audit_core.report.html import to_html
from audit_core.report.images import chart_images
from audit_core.report.json_result import from_json, to_dict, to_json
from audit_core.report.json_schema import schema
from audit_core.report.terminal import to_text
from audit_core.report.workbook import to_workbook
from audit_core.results.section import Evidence
from tests.report.builders import audit_of, result_of

TESTS = Path(__file__).parents[1]
PUBLISHED = TESTS.parent / "docs" / "result.schema.json"


@pytest.fixture(scope="module")
def audit():
    return audit_of({"a": 10, "b": 60})


def test_it_has_the_promised_shape(audit):
    saved = json.loads(to_json(audit), parse_constant=pytest.fail)
    assert saved == audit.to_dict()
    jsonschema.validate(saved, json.loads(PUBLISHED.read_text()))
    assert saved["format"] == 1
    assert set(saved["config"]) == set(AuditConfig.model_fields)
    assert set(saved["findings"][0]) == {"code", "severity", "text"}
    rates = [row for row in saved["tables"]["rates"] if row["metric"] == "error_rate"]
    assert [(row["group"], row["errors"], row["trials"]) for row in rates] == [
        ({}, 70, 400),
        ({"site": "a"}, 10, 200),
        ({"site": "b"}, 60, 200),
    ]


def test_the_published_schema_is_current():
    # To renew it: python -m audit_core.report.json_schema > docs/result.schema.json
    assert json.loads(PUBLISHED.read_text()) == schema()


def test_a_reopened_result_saves_and_draws_the_same(audit):
    reopened = from_json(to_json(audit).encode())
    assert to_json(reopened) == to_json(audit)
    assert reopened.tables["rates"]["group"][1].name == "site = a"
    assert to_text(reopened) == to_text(audit)
    assert to_html(reopened) == to_html(audit)


def test_awkward_cells_survive_and_private_ones_do_not():
    table = pd.DataFrame(
        {
            "group": [EVERYONE, Group(b="1", a="2"), None],
            "rate": [np.nan, np.inf, 0.1 + 0.2],
            "fold": pd.array([None, 1, 2], dtype="Int64"),
            "mixed": [np.float32(0.5), np.True_, (np.int64(1), 2)],
            "name": ["NA", None, "é"],
            "subject": ["p1", "p2", "p3"],
        }
    )
    tables = {"odd": table, "none": table.head(0)}
    result = result_of(Evidence("", tables=tables, private={"odd": ["subject"]}))
    assert to_dict(result)["tables"]["odd"] == [
        {"group": {}, "rate": None, "fold": None, "mixed": 0.5, "name": "NA"},
        {"group": {"b": "1", "a": "2"}, "rate": None, "fold": 1, "mixed": True, "name": None},
        {"group": None, "rate": 0.1 + 0.2, "fold": 2, "mixed": [1, 2], "name": "é"},
    ]
    reopened = from_json(to_json(result))
    assert to_json(reopened) == to_json(result)
    assert list(reopened.tables["none"].columns) == list(table.columns)


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        (b"", "not a JSON result"),
        (b"id,label\n1,2", "not a JSON result"),
        (b"\xff\xd8\xff", "not a JSON result"),
        (b"[" * 100_000, "not a JSON result"),
        (b'{"format": 1, "x": NaN}', "not a JSON result"),
        (b"[1]", "has no format"),
        (b'{"format": true}', "not an Evenfold result"),
        (b'{"format": 2}', "Upgrade"),
        (b'{"format": 1}', "config: Field required"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_foreign_or_newer_file_is_refused(content, reason):
    with pytest.raises(AuditError, match=reason):
        from_json(content)


@pytest.mark.parametrize(
    "damage",
    [
        lambda saved: saved["tables"].pop("rates"),
        lambda saved: saved["tables"]["rates"][1].update(estimate="high"),
        lambda saved: saved["tables"]["gaps"][0].update(group="a"),
        lambda saved: saved["config"].update(groups=7),
        lambda saved: [section.update(tables={}) for section in saved["sections"]],
        lambda saved: saved["sections"][0]["blocks"].append({"block": "script"}),
        lambda saved: saved["sections"][0]["blocks"].append(
            {"block": "table", "title": "", "table": "rates", "split": ["nothing"]}
        ),
    ],
)
def test_a_damaged_result_is_refused(audit, damage):
    saved = audit.to_dict()
    damage(saved)
    with pytest.raises(AuditError, match="damaged"):
        from_json(json.dumps(saved))


def test_the_stored_sample_of_format_1_still_opens_whole():
    # Never regenerate the sample: it stands for the files that users have kept.
    path = TESTS / "stored" / "result-format-1.json"
    saved, audit = json.loads(path.read_bytes()), load_audit(path)
    jsonschema.validate(saved, schema())
    again = audit.to_dict()
    for part in ("config", "input", "findings", "tables", "provenance"):
        assert again[part] == saved[part]
    assert [len(s.evidence.blocks) for s in audit.sections] == [
        len(section["blocks"]) for section in saved["sections"]
    ]
    assert saved["input"]["files"][0]["sha256"] in audit.to_html()
    assert "site = b" in to_text(audit)
    assert chart_images(audit)
    assert to_workbook(audit).startswith(b"PK")
