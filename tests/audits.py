"""Running an audit and reading it, as a user's script would."""

import json
import re
from contextlib import redirect_stdout
from io import BytesIO, TextIOWrapper
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from audit_core import AuditConfig, run_audit
from audit_core.cli import main
from audit_core.io.table import Upload

ANALYSES = [
    *("leakage", "influence", "transfer", "bayes", "paper", "label-noise", "proxies"),
    *("confounders", "slices", "clusters", "learning-curve", "plan", "mitigation"),
]


def source_of(table):
    """From a dict of columns, the text of a CSV file, or anything that an audit takes."""
    if isinstance(table, dict):
        return pd.DataFrame(table)
    return Upload("table.csv", table.encode()) if isinstance(table, str) else table


def audit_of(table, attachments=None, **settings):
    return run_audit(source_of(table), AuditConfig(**settings), attachments=attachments)


def inspection(*tables):
    """What `evenfold inspect` finds in these files, or dicts of columns, or DataFrames."""
    with TemporaryDirectory() as folder, redirect_stdout(TextIOWrapper(BytesIO())) as out:
        paths = []
        for place, table in enumerate(tables):
            paths.append(table if isinstance(table, Path) else Path(folder, f"table{place}.csv"))
            if not isinstance(table, Path):
                pd.DataFrame(table).to_csv(paths[-1], index=False)
        assert main(["inspect", *map(str, paths), "--json", "-"]) == 0
    return json.loads(out.detach().getvalue())


def suggested_config(table):
    return AuditConfig(**inspection(table)["config"])


def codes(audit):
    return {finding.code for finding in audit.findings}


def finding(audit, code):
    """The only one with that code."""
    (found,) = (each for each in audit.findings if each.code == code)
    return found


def rows_told(audit, code):
    """The row numbers that a finding ends by pointing to."""
    return [int(row) for row in re.findall(r"\d+", finding(audit, code).text.rpartition("row")[2])]


def row_of(audit, table, **wanted):
    rows = audit.tables[table].to_dict("records")
    (found,) = (row for row in rows if all(row[key] == value for key, value in wanted.items()))
    return found


def rate(audit, metric, **group):
    return pd.Series(row_of(audit, "rates", metric=metric, group=group))


def tally(audit, metric, **group):
    return tuple(rate(audit, metric, **group)[["errors", "trials"]])


def by_group(audit, column, figure="rows"):
    """A figure of the table `representation` for each of a column's groups, in their order."""
    lines = audit.tables["representation"].dropna(subset=figure).to_dict("records")
    return {line["group"][column]: line[figure] for line in lines if [*line["group"]] == [column]}


def exclusions(audit):
    return {line["reason"]: line["rows"] for line in audit.input["excluded"]}


def roles_of(audit):
    """The columns of each role, as the report lists them."""
    return dict(audit.tables["intake_roles"].to_numpy())
