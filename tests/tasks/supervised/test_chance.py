from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from audit_core import AuditConfig, run_audit
from audit_core.progress import silent
from audit_core.tasks.supervised import given_predictions
from tests.audits import audit_of, codes, finding
from tests.tasks.tables import dataset_of, signal, trained


def judged(label, out, role):
    return audit_of({"label": label, "out": out}, label="label", **{role: "out"})


def verdict(label, person=None, **columns):
    dataset = replace(dataset_of(None, label, person), **columns)
    return given_predictions.evaluate(dataset, silent)[0].near_chance


@pytest.mark.parametrize("classes", [0, 2, 5])
@pytest.mark.parametrize("validation", ["stratified", "leave-one-out"])
def test_a_model_of_noise_is_near_chance_and_one_of_signal_is_not(classes, validation):
    features, label, person = signal(classes=classes)
    shuffled = np.random.default_rng(0).permutation(label)
    real, noise = (trained(features, y, person, validation=validation) for y in (label, shuffled))
    assert "near_chance" not in codes(real)
    assert "near_chance" in codes(noise)


def test_guesses_are_usually_caught_and_a_fair_model_on_few_people_is_rarely_accused():
    random = np.random.default_rng(0)

    def alarms(people, error):
        label = np.arange(people) % 2
        guesses = label ^ (random.random((100, people)) < error)
        return sum(verdict(label, predictions={"m": guess}) is not None for guess in guesses)

    assert alarms(300, 0.5) >= 90
    assert max(alarms(people, 0.25) for people in (6, 12, 30, 60)) <= 5


def test_a_good_ranking_of_a_rare_class_is_not_near_chance_though_it_never_says_yes():
    random = np.random.default_rng(0)
    label = (random.random(3000) < 0.03).astype(int)
    score = 0.4 / (1 + np.exp(random.normal(-1.5 * label)))
    assert "near_chance" not in codes(judged(label, score, "scores"))
    assert "50.0%" in finding(judged(label, 0, "predictions"), "near_chance").text


def test_scores_that_run_backwards_are_told_so():
    label = np.arange(200) % 2
    score = 1 / (1 + np.exp(np.random.default_rng(0).normal(2 * label - 1)))
    assert "--distance" in judged(label, score, "scores").findings[0].text


@pytest.mark.parametrize("role", ["scores", "predictions"])
def test_a_reversed_positive_class_is_not_called_guessing(role):
    generator = np.random.default_rng(0)
    truth = generator.integers(0, 2, 400)
    chance = 1 / (1 + np.exp(4 * truth - 2 + generator.normal(size=400)))
    table = pd.DataFrame({"label": truth, "out": chance if role == "scores" else chance.round()})
    result = run_audit(table, AuditConfig(label="label", **{role: "out"}))
    assert result.findings[0].code == "reversed_positive"
    assert result.to_dict()["release"]["answer"] == "no"
