"""Generated tables with something planted for the analyses that refit."""

import numpy as np
import pandas as pd

from audit_core import AuditConfig, run_audit


def people_table(sizes=(60, 60), rows=6, shift=0.0, width=3, seed=0):
    """The label follows x0. `shift` moves x0 for site b, so that one rule cannot serve both."""
    rng = np.random.default_rng(seed)
    site = np.repeat(np.repeat(list("abcdefgh"[: len(sizes)]), sizes), rows)
    frame = pd.DataFrame(rng.normal(size=(len(site), width))).add_prefix("x")
    frame["y"] = (frame["x0"] + 0.5 * rng.normal(size=len(site)) > 0).astype(int)
    frame["x0"] += shift * (site == "b")
    return frame.assign(site=site, id=[f"who{i:04}" for i in np.arange(len(site)) // rows])


def analyse(frame, name, **settings):
    """The named analysis's section."""
    roles = {"label": "y", "subject": "id", "groups": ["site"], "features": ["x*"]}
    audit = run_audit(frame, AuditConfig(analyses=[name], **roles | settings))
    return next(section for section in audit.sections if section.name == name)


def codes(section):
    return [finding.code for finding in section.evidence.findings]


def line(table, **wanted):
    """The one row that has these values."""
    (index,) = [i for i, row in table.iterrows() if all(row[k] == v for k, v in wanted.items())]
    return table.loc[index]
