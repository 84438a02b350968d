import numpy as np
import pandas as pd
import pytest

from audit_core import AuditConfig, run_audit


@pytest.mark.parametrize("people", [100, 32_700])
def test_attacks_that_name_nobody_are_each_a_person_however_many_were_named(people):
    first = np.arange(people).repeat(2)
    second = (first + np.tile([0, 1], people)) % people
    bona_fide = pd.DataFrame({"a": first, "b": second, "score": 1.0 * (first == second)})
    attacks = pd.DataFrame({"attack": "mask", "score": np.arange(300) % 3 / 2})
    config = AuditConfig(
        subject="a", other_subject="b", scores=["score"], attack="attack", threshold=0.75
    )
    audit = run_audit(pd.concat([bona_fide, attacks], ignore_index=True), config)
    read = audit.to_dict()["input"]
    assert (read["people"], read["rows_used"]) == (people + 300, 2 * people + 300)
    assert audit.tables["attacks"].iloc[0][["errors", "trials"]].tolist() == [100, 300]
