import numpy as np
import pytest

from audit_core import AuditError
from audit_core.io.limits import MAX_CLASSES
from tests.dataset.assembled import assemble, notes_of


def judged(truth, guess, **roles):
    return assemble({"truth": truth, "guess": guess}, label="truth", predictions="guess", **roles)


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
    data = judged(truth, truth)
    assert data.classes[1] == data.config.positive == positive
    assert data.label.tolist() == [value == positive for value in truth]


def test_label_and_prediction_share_one_coding():
    data = judged(["1", "0", "1", "0"], ["TRUE", "0.0", "false", "1.0"], positive="true")
    assert data.label.tolist() == [1, 0, 1, 0]
    assert data.predictions["guess"].tolist() == [1, 0, 0, 1]


def test_single_letters_keep_their_case():
    data = judged(["i", "I", "i"], ["I", "I", "i"], positive="i")
    assert data.classes == ("I", "i")


def test_a_predicted_class_that_is_never_a_label_is_an_error_and_told():
    data = judged(["a", "b", "a"], ["a", "b", "unsure"])
    assert (data.label != data.predictions["guess"]).tolist() == [False, False, True]
    assert "'unsure'" in notes_of(data, "unknown_predicted_class")[0].text


def test_predictions_in_other_words_are_refused_until_merged():
    truth, guess = [1, 0, 1], ["High", "Low", "Medium"]
    with pytest.raises(AuditError, match="--merge"):
        judged(truth, guess)
    data = judged(truth, guess, merge={"guess": {"1": ["High", "Medium"], "0": ["Low"]}})
    assert data.predictions["guess"].tolist() == truth


def test_probabilities_given_as_a_prediction_are_refused():
    with pytest.raises(AuditError, match="--score"):
        judged([1, 0, 1], [0.9, 0.2, 0.6])


@pytest.mark.parametrize(("only", "code"), [("1", 1), ("0", 0), ("no", 0), ("live", 1)])
def test_a_label_of_one_class_keeps_its_side(only, code):
    data = judged([only] * 3, [only] * 3)
    assert len(data.classes) == 2
    assert data.label.tolist() == [code] * 3


def test_nothing_is_trained_on_one_class():
    with pytest.raises(AuditError, match="one class only"):
        assemble({"y": ["a"] * 3, "x": [0.1, 0.5, 0.2]}, label="y")


def test_a_positive_among_many_classes_is_judged_against_the_rest():
    data = judged(["a", "b", "c"], ["b", "b", "a"], positive="b")
    assert data.classes == ("not b", "b")
    assert data.predictions["guess"].tolist() == [1, 1, 0]


def test_an_unknown_positive_is_refused():
    with pytest.raises(AuditError, match=r"--positive names 'c'"):
        judged(["a", "b"], ["a", "b"], positive="c")


def test_whole_numbers_are_a_quantity_when_wrong_guesses_land_near():
    generator = np.random.default_rng(0)
    truth = generator.integers(0, 100, 1000)
    wrong = generator.random(1000) < 0.3
    assert judged(truth, truth + wrong * generator.integers(-3, 4, 1000)).classes == ()
    assert len(judged(truth, np.where(wrong, generator.permutation(truth), truth)).classes) == 100


def test_the_label_s_type_can_be_given():
    assert len(judged(range(30), range(30), label_type="classes").classes) == 30
    assert judged([1, 2, 3], [1, 2, 2], label_type="number").classes == ()


def test_ratings_with_fractional_predictions_are_a_quantity():
    data = judged([1, 3, 5], [1.5, 2.5, 4.0])
    assert data.classes == ()
    assert data.predictions["guess"].tolist() == [1.5, 2.5, 4.0]


def test_too_many_classes_are_refused():
    names = [f"c{n}" for n in range(MAX_CLASSES + 1)]
    with pytest.raises(AuditError, match="limit"):
        judged(names, names)


def test_a_dataset_audit_keeps_rows_without_a_label():
    data = assemble(
        {"y": ["a", None, "b"], "g": list("xxy")}, task="dataset", label="y", groups="g"
    )
    assert [data.classes[code] for code in data.label] == ["a", "(missing)", "b"]
