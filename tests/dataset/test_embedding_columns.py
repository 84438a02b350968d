import numpy as np
import pandas as pd
import pytest

from audit_core import AuditConfig, run_audit
from tests.audits import audit_of, codes


def captures(names):
    values = np.random.default_rng(0).normal(size=(40, len(names)))
    return pd.DataFrame(values, columns=names).assign(id=np.arange(40) // 4)


def test_an_age_at_each_capture_does_not_swamp_the_embedding():
    generator, who = np.random.default_rng(0), np.repeat(np.arange(100), 4)
    x = generator.normal(size=(100, 64))[who] + 0.8 * generator.normal(size=(400, 64))
    table = pd.DataFrame(x / np.linalg.norm(x, axis=1, keepdims=True)).add_prefix("e")
    table = table.assign(id=who, sex=np.array(["f", "m"])[who % 2])
    config = AuditConfig(task="verify", subject="id", groups="sex")
    audit = run_audit(table.assign(age=generator.integers(18, 75, 400)), config)
    assert "not_in_embedding" in codes(audit)
    pd.testing.assert_frame_equal(audit.tables["rates"], run_audit(table, config).tables["rates"])


@pytest.mark.parametrize(
    ("embedding", "others"),
    [
        ([str(n) for n in range(32)], ["blur", "box_1", "box_2", "box_3", "box_4"]),
        ([f"{kind}[{n}]" for kind in ("face", "voice") for n in range(16)], ["yaw"]),
        ([f"e{n}" for n in range(8)], ["seconds"]),
        (["hold", "flight", "pressure"], ["age"]),
        (["dur", *(f"f{formant}_{time}" for formant in (1, 2, 3) for time in range(8))], []),
    ],
)
def test_only_the_embedding_is_matched_on_unless_more_is_named(embedding, others):
    table = captures([*others, *embedding])
    audit = audit_of(table, task="identify", subject="id")
    assert audit.config["features"] == embedding
    assert ("not_in_embedding" in codes(audit)) == bool(others)
    named = audit_of(table, task="identify", subject="id", features=[*others, *embedding])
    assert named.config["features"] == [*others, *embedding]


def test_whole_numbers_among_numbered_fractions_are_left_out():
    table = captures([f"column_{n}" for n in range(20)]).assign(column_0=np.arange(40) * 7 % 50)
    assert "column_0" not in audit_of(table, task="verify", subject="id").config["features"]
