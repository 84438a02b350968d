import pandas as pd
import pytest
from scipy.stats import chi2_contingency

from audit_core import run_audit
from audit_core.dataset.examples import EXAMPLES
from tests.audits import suggested_config
from tests.dataset.assembled import assemble


def worse_off(name, frame=None):
    """The metric and group of each proved gap against a group of a single attribute."""
    example = EXAMPLES[name]
    gaps = run_audit(example.build() if frame is None else frame, example.config).tables["gaps"]
    proved = gaps[(gaps["verdict"] == "gap") & gaps["worse"]]
    return {(r.model, r.metric, r.group.name) for r in proved.itertuples() if len(r.group) == 1}


@pytest.mark.parametrize("example", EXAMPLES.values(), ids=EXAMPLES)
def test_an_example_is_seeded_labelled_and_understood_from_its_file(example):
    frame = example.build()
    pd.testing.assert_frame_equal(frame, example.build())
    assert example.description.startswith("Synthetic") is example.synthetic
    text = frame.to_csv(index=False)
    ready, suggested = (
        assemble(text, **dict(c)) for c in (example.config, suggested_config(frame))
    )
    assert suggested.feature_names == ready.feature_names
    for field in ("task", "subject", "label", "groups", "predictions", "qualities", "session"):
        assert getattr(suggested.config, field) == getattr(ready.config, field)
    assert not [note for note in ready.intake.notes if note.serious]


def test_the_iris_gap_is_proved_and_vanishes_within_each_device():
    assert ("linear", "error_rate", "race = preta") in worse_off("iris-brazil")
    for _, frame in EXAMPLES["iris-brazil"].build().groupby("device"):
        assert not worse_off("iris-brazil", frame)


def test_no_gap_fools_a_test_of_rows_only():
    frame = EXAMPLES["no-gap"].build()
    errors = pd.crosstab(frame["group"], frame["label"] != frame["prediction"])
    assert chi2_contingency(errors).pvalue < 0.01
    assert not worse_off("no-gap")


def test_the_door_lock_turns_manual_workers_away():
    found = worse_off("fingerprint-access")
    assert ("linear", "false_negative_rate", "occupation = manual") in found


def test_each_ear_detector_fails_the_groups_it_never_saw():
    groups = ("african", "asian", "european")
    assert worse_off("ear-detection") == {
        (f"iou_trained_on_{seen}", "mean", f"ethnicity = {group}")
        for seen in groups
        for group in groups
        if group != seen
    }


def test_the_face_matcher_confuses_the_planted_group():
    assert {found[1:] for found in worse_off("face-embeddings")} == {("fmr", "skin_tone = darker")}


def test_the_voice_detector_lets_clones_in_and_turns_older_people_away():
    example = EXAMPLES["voice-attacks"]
    assert run_audit(example.build(), example.config).findings[0].code == "attack_usually_accepted"
    assert ("score", "false_negative_rate", "age_band = 65+") in worse_off("voice-attacks")


def test_the_age_check_passes_one_groups_children():
    assert ("predicted_age", "underage_passed", "skin_tone = darker") in worse_off("age-check")
