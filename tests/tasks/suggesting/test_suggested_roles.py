import contextlib

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from audit_core import AuditConfig, AuditError
from tests.audits import audit_of, by_group, inspection, rate, suggested_config
from tests.dataset.assembled import assemble


def suggested(source):
    return audit_of(source, **dict(suggested_config(source)))


def test_only_hillenbrand_s_measurements_are_left_as_features(real_data):
    names = suggested(real_data / "hillenbrand_1995/h95_data.csv").config["features"]
    tracks = [f"f{formant}_{time}" for time in range(1, 9) for formant in (1, 2, 3)]
    assert list(names) == ["dur", "f0", "f1", "f2", "f3", *tracks]


@pytest.mark.parametrize("name", ["markup", "na_and_zeros", "one_person_fails", "word_labels"])
def test_prediction_cases(cases, name):
    config = AuditConfig(**suggested(cases / f"{name}.csv").config)
    assert (config.subject, config.label, config.predictions) == ("id", "truth", ["guess"])
    assert len(config.groups) == 1


@pytest.mark.parametrize("name", ["distances", "all_tied", "failed_captures"])
def test_trial_cases(cases, name):
    config = AuditConfig(**suggested(cases / f"{name}.csv").config)
    assert (config.subject, config.other_subject) == ("probe", "reference")
    assert config.distance is (name == "distances")


def test_genuine_and_impostor_scores_without_ids_are_trials():
    table = {"label": ["genuine", "impostor"] * 2, "score": [41.5, 3.0, 38.0, 12.5]}
    assert suggested(table).config["task"] == "verify"


def test_boxes_are_recognised():
    corners = {"x1": 0, "y1": 0, "x2": [4, 5], "y2": 4}
    table = {f"{side}_{name}": v for side in ("gt", "pred") for name, v in corners.items()}
    assert rate(suggested(table), "mean")[["model", "estimate", "trials"]].tolist() == ["iou", 1, 2]


def test_a_score_among_many_measurements_is_a_feature():
    generator = np.random.default_rng(0)
    table = {name: generator.random(50) for name in ("a", "b", "c", "blur_score")}
    assert suggested(table | {"label": generator.integers(0, 2, 50)}).config["task"] == "classify"


NAMES = ["id", "probe", "reference", "sex", "age", "label", "pred", "score", "iou", "session", "x"]
CELLS = [["a", "b", "a/1"], ["0", "1"], ["0.5", "-2.25", "7", "?"], [""], ["1"], ["[1, 2]"]]


@settings(max_examples=150)
@given(st.dictionaries(st.sampled_from(NAMES), st.sampled_from(CELLS), min_size=1), st.data())
def test_any_table_gets_a_suggestion_that_runs_or_is_refused_plainly(kinds, data):
    generator = np.random.default_rng(data.draw(st.integers(0, 99)))
    rows = data.draw(st.sampled_from([1, 3, 30]))
    columns = {name: generator.choice([*cells, *cells, ""], rows) for name, cells in kinds.items()}
    table = columns | {"note": "kept"}
    config = suggested_config(table)
    with contextlib.suppress(AuditError):
        dataset = assemble(table, **dict(config))
        assert dataset.rows + sum(dataset.intake.excluded.values()) == rows


def test_a_mostly_empty_demographic_is_still_a_group(cases):
    audit = suggested(cases / "lone_quote.tsv")
    assert (audit.input["people"], audit.config["groups"]) == (20, ["gender"])
    assert by_group(audit, "gender")["(missing)"] == 32


def test_age_ranges_are_bands_in_their_order(cases):
    rows = by_group(suggested(cases / "age_ranges.tsv"), "age")
    assert list(rows)[:3] == ["(0, 2)", "(8, 12)", "(25, 32)"]
    assert rows["(25, 32)"] == 16


def study(rows=400):
    generator = np.random.default_rng(0)
    truth = generator.integers(0, 2, rows)
    return generator, truth, {"id": np.arange(rows), "sex": generator.choice(["f", "m"], rows)}


@pytest.mark.parametrize("words", [["no", "yes"], ["cat", "dog"], [0, 1]])
def test_a_column_with_the_labels_values_is_a_prediction(words):
    generator, truth, people = study()
    answer = np.where(generator.random(400) < 0.8, truth, 1 - truth)
    del people["sex"]
    config = suggested_config(
        people | {"label": np.take(words, truth), "resnet": np.take(words, answer)}
    )
    assert (config.predictions, config.groups) == (["resnet"], [])


def test_a_code_for_a_group_and_a_split_are_no_features():
    generator, truth, people = study()
    columns = {name: generator.normal(size=400) + truth for name in "abc"}
    columns |= {"s": (people["sex"] == "f") * 1, "is_train": generator.integers(0, 2, 400)}
    columns |= {"set": generator.choice(["train", "test"], 400), "label": truth}
    config = suggested_config(people | columns)
    assert (config.ignore, config.groups) == (["s", "is_train"], ["sex"])


def test_a_score_is_known_by_its_values_and_so_is_its_direction():
    generator, truth, people = study()
    chance = 1 / (1 + np.exp(4 * truth - 2 + generator.normal(size=400)))
    found = inspection(people | {"label": truth, "output": chance})
    assert (found["config"]["scores"], found["config"]["positive"]) == (["output"], "0")
    assert "reversed" in found["question"]


def test_a_key_that_no_pattern_fits_names_nobody():
    generator, truth, _ = study()
    sides = {name: [f"d{n % 9}/{n}.jpg" for n in generator.permutation(400)] for name in "ab"}
    found = inspection(sides | {"label": truth, "score": truth + generator.normal(size=400) / 3})
    assert (found["config"]["task"], found["config"]["subject"]) == ("verify", None)
    assert found["question"]


def test_the_person_in_a_path_is_not_the_sitting():
    generator, person = np.random.default_rng(0), np.arange(120) // 6
    vectors = generator.normal(size=(20, 32))[person] + generator.normal(size=(120, 32))
    paths = [f"p{who}/visit{row // 3}/{row}.png" for row, who in enumerate(person)]
    audit = suggested({"file": paths} | {f"e{at}": vectors[:, at] for at in range(32)})
    assert (audit.config["task"], audit.input["people"]) == ("verify", 20)


def test_a_truth_and_its_prediction_are_no_pair():
    generator, right, people = study()
    truth, other = generator.choice(list("abcdefghij"), (2, 400))
    answers = {"true_class": truth, "resnet": np.where(right, truth, other)}
    config = suggested_config(
        people | answers | {"confidence": right / 2 + generator.random(400) / 2}
    )
    assert (config.other_subject, config.predictions) == (None, ["resnet"])


def test_features_beside_real_and_fake_are_no_scores():
    generator, truth, people = study()
    columns = {name: generator.normal(size=400) + truth for name in "abcd"}
    config = suggested_config(people | columns | {"label": np.take(["real", "fake"], truth)})
    assert (config.label, config.scores) == ("label", [])


def test_a_guess_at_who_it_is_makes_the_subject_the_label():
    generator, right, _ = study()
    truth, other = generator.choice([f"p{n}" for n in range(20)], (2, 400))
    config = AuditConfig(
        **suggested({"true_id": truth, "predicted_id": np.where(right, truth, other)}).config
    )
    assert (config.subject, config.label, config.task) == ("true_id", "true_id", "predictions")
