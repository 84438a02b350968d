import numpy as np
import pytest

from audit_core import AuditError
from tests.audits import audit_of, finding, roles_of, tally


def judged(truth, guess, **roles):
    return audit_of({"truth": truth, "guess": guess}, label="truth", predictions="guess", **roles)


def lines(audit, column):
    return audit.predictions()[column].tolist()


def is_quantity(audit):
    return "mae" in set(audit.tables["rates"]["metric"])


def class_count(audit):
    return int(roles_of(audit)["classes"].partition(":")[0])


@pytest.mark.parametrize(
    ("truth", "positive"),
    [
        (["1", "1", "0"], "1"),
        (["Yes", "Yes", "no"], "Yes"),
        (["TRUE", "TRUE", "FALSE"], "TRUE"),
        (["genuine", "genuine", "impostor"], "genuine"),
        (["cat", "dog", "dog"], "cat"),
        (["cat", "cat", "dog"], "dog"),
    ],
)
def test_the_positive_class_is_a_word_for_yes_or_else_the_rarer(truth, positive):
    audit = judged(truth, truth)
    assert audit.config["positive"] == positive
    assert lines(audit, "label") == truth
    assert tally(audit, "false_negative_rate") == (0, truth.count(positive))


def test_label_and_prediction_share_one_coding():
    audit = judged(["1", "0", "1", "0"], ["TRUE", "0.0", "false", "1.0"], positive="true")
    assert audit.config["positive"] == "1"
    assert (lines(audit, "label"), lines(audit, "prediction")) == (list("1010"), list("1001"))


def test_single_letters_keep_their_case():
    audit = judged(["i", "I", "i"], ["I", "I", "i"], positive="i")
    assert (audit.config["positive"], lines(audit, "label")) == ("i", ["i", "I", "i"])


def test_a_predicted_class_that_is_never_a_label_is_an_error_and_told():
    audit = judged(["a", "b", "a"], ["a", "b", "unsure"])
    assert (lines(audit, "prediction"), tally(audit, "error_rate")) == (
        ["a", "b", "unsure"],
        (1, 3),
    )
    assert "'unsure'" in finding(audit, "unknown_predicted_class").text


def test_predictions_in_other_words_are_refused_until_merged():
    truth, guess = [1, 0, 1], ["High", "Low", "Medium"]
    with pytest.raises(AuditError, match="--merge"):
        judged(truth, guess)
    audit = judged(truth, guess, merge={"guess": {"1": ["High", "Medium"], "0": ["Low"]}})
    assert lines(audit, "prediction") == ["1", "0", "1"]


def test_probabilities_given_as_a_prediction_are_refused():
    with pytest.raises(AuditError, match="--score"):
        judged([1, 0, 1], [0.9, 0.2, 0.6])


@pytest.mark.parametrize(("only", "positives"), [("1", 3), ("0", 0), ("no", 0), ("live", 3)])
def test_a_label_of_one_class_keeps_its_side(only, positives):
    audit = judged([only] * 3, [only] * 3)
    assert tally(audit, "false_negative_rate") == (0, positives)
    assert tally(audit, "false_positive_rate") == (0, 3 - positives)


def test_nothing_is_trained_on_one_class():
    with pytest.raises(AuditError, match="one class only"):
        audit_of({"y": ["a"] * 3, "x": [0.1, 0.5, 0.2]}, label="y")


def test_a_positive_among_many_classes_is_judged_against_the_rest():
    audit = judged(["a", "b", "c"], ["b", "b", "a"], positive="b")
    assert audit.config["positive"] == "b"
    assert lines(audit, "prediction") == ["b", "b", "not b"]


def test_an_unknown_positive_is_refused():
    with pytest.raises(AuditError, match=r"--positive names 'c'"):
        judged(["a", "b"], ["a", "b"], positive="c")


def test_whole_numbers_are_a_quantity_when_wrong_guesses_land_near():
    generator = np.random.default_rng(0)
    truth = generator.integers(0, 100, 1000)
    wrong = generator.random(1000) < 0.3
    assert is_quantity(judged(truth, truth + wrong * generator.integers(-3, 4, 1000)))
    assert class_count(judged(truth, np.where(wrong, generator.permutation(truth), truth))) == 100


def test_the_label_s_type_can_be_given():
    assert class_count(judged(range(30), range(30), label_type="classes")) == 30
    assert is_quantity(judged([1, 2, 3], [1, 2, 2], label_type="number"))


def test_ratings_with_fractional_predictions_are_a_quantity():
    audit = judged([1, 3, 5], [1.5, 2.5, 4.0])
    assert is_quantity(audit)
    assert lines(audit, "prediction") == [1.5, 2.5, 4.0]


def test_too_many_classes_are_refused():
    names = [f"c{n}" for n in range(1001)]
    with pytest.raises(AuditError, match="limit"):
        judged(names, names)


def test_a_dataset_audit_keeps_rows_without_a_label():
    audit = audit_of(
        {"y": ["a", None, "b"], "g": list("xxy")}, task="dataset", label="y", groups="g"
    )
    counts = audit.tables["representation_labels"].query("rows > 0")
    assert {
        (line.group.label, line.label, line.rows) for line in counts.itertuples() if line.group
    } == {("x", "a", 1), ("x", "(missing)", 1), ("y", "b", 1)}
