"""A table of trials that names nobody is never described by a number of people."""

import re

import numpy as np
import pandas as pd

from audit_core import AuditConfig, run_audit


def test_every_output_counts_trials():
    generator, rows = np.random.default_rng(0), 1500
    genuine = generator.random(rows) < 0.4
    table = pd.DataFrame(
        {
            "genuine": genuine,
            "score": generator.normal(size=rows) + 3 * genuine,
            "sex": generator.choice(["f", "m", ""], rows, p=[0.45, 0.45, 0.1]),
            "site": generator.choice(["a", "b", "c"], rows, p=[0.8, 0.19, 0.01]),
        }
    )
    roles = {"label": "genuine", "scores": ["score"], "groups": ["sex", "site"]}
    asked = {"require": {"fnmr": 0.7, "fmr": 0.002}, "analyses": ["plan", "paper", "slices"]}
    audit = run_audit(table, AuditConfig(task="verify", **roles, **asked))

    said = [repr(audit), audit.to_html(), audit.to_latex(), *(f.text for f in audit.findings)]
    counted = r"\d (?:more )?(?:people|person)|>People(?: to add| in each|<)|& People"
    assert re.findall(f".{{0,40}}(?:{counted})", "\n".join(said)) == []
    blocks = [block for section in audit.sections for block in section.evidence.blocks]
    assert not any("people" in block.columns for block in blocks if block.block == "table")
    assert audit.to_dict()["release"]["answer"] != "yes"
