import numpy as np
import pandas as pd
import pytest

from audit_core import AuditConfig, run_audit
from tests.tasks.tables import ROLES, frame_of, signal


def codes(audit):
    return {finding.code: finding for finding in audit.findings}


@pytest.mark.parametrize("validation", ["stratified", "holdout", "leave-one-out"])
def test_fold_sizes_and_errors_agree_with_the_prediction_lines(validation):
    frame = frame_of(*signal(90)).assign(device=np.tile(["old", "new"], 45))
    roles = ROLES | {"groups": ["site", "device"]}
    repeats = {} if validation == "leave-one-out" else {"repeats": 2}
    audit = run_audit(frame, AuditConfig(**roles, validation=validation, **repeats))
    lines = audit.predictions()
    lines = lines.join(frame[["site", "device"]], on=lines["row"] - 1)

    def tested(row):
        wanted = {"repeat": row.repeat, "fold": row.fold, **row.group}
        return lines[np.all([lines[name] == value for name, value in wanted.items()], axis=0)]

    sizes = audit.tables["folds"]
    assert sizes["rows"].sum() == 4 * len(lines)
    for row in sizes.itertuples():
        assert (row.rows, row.people) == (len(tested(row)), tested(row)["subject"].nunique())
    if validation != "leave-one-out":
        errors = audit.tables["folds_errors"]
        expected = [
            (t["label"] != t["prediction"]).mean() for t in map(tested, errors.itertuples())
        ]
        assert list(errors["estimate"]) == pytest.approx(expected)
        everyone = audit.tables["folds_spread"].iloc[0]
        assert everyone["estimate"] == pytest.approx((lines["label"] != lines["prediction"]).mean())
        assert everyone["people"] == lines["subject"].nunique()


def test_small_cells_and_a_class_of_one_person_are_reported():
    person = np.repeat(np.arange(41), 2)
    label = np.where(person == 40, "rare", np.array(["x", "y"])[person // 2 % 2])
    audit = run_audit(frame_of(signal(82)[0], label, person), AuditConfig(**ROLES))
    assert audit.tables["folds_small_cells"].to_numpy().tolist() == [["rare", {"site": "a"}, 1]]
    assert "'rare' had no training rows" in codes(audit)["class_absent_from_training"].text


def test_copied_rows_do_not_flatter_a_model_unannounced():
    features, label, person = signal(100, noise=50)
    frame = pd.concat([frame_of(features, label, person).drop(columns="id")] * 2)
    config = AuditConfig(label="y", features="x*", models="knn", neighbours=1)
    apart = run_audit(frame, config)
    assert apart.tables["rates"]["estimate"].iloc[0] > 0.35
    assert "100 rows" in codes(apart)["copies_kept_together"].text
    leaky = run_audit(frame, config.replace(validation="leave-one-out"))
    assert codes(leaky)["copies_leak"].severity == "high"
