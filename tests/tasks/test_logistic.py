from dataclasses import replace

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss
from sklearn.preprocessing import StandardScaler

from audit_core.tasks.learners import logistic, whitening
from audit_core.tasks.models import fit_model
from tests.tasks.tables import dataset_of, signal

pytestmark = pytest.mark.filterwarnings("error")
TRAIN, TEST = np.flatnonzero(np.arange(5000) % 5), np.arange(0, 5000, 5)


@pytest.fixture
def table(monkeypatch):
    """Counts as large. Its features are correlated, off centre and in unlike units."""
    monkeypatch.setattr(logistic, "LARGE", 1)
    monkeypatch.setattr(logistic, "_PILOT_ROWS", 5)
    monkeypatch.setattr(whitening, "_FEWEST_VALUES", 1)
    features, label, _ = signal(5000, 12)
    features = StandardScaler().fit_transform(features @ np.triu(np.ones((12, 12))))
    return ((features + 5) * np.geomspace(1e-4, 1e4, 12)).astype(np.float32), label


def fitted(features, label, train=TRAIN, weights=None):
    dataset = replace(dataset_of(None, label), features=features)
    return fit_model(dataset, "linear", train, weights)


def in_place(fit):
    return fit.preparation.scale is None


@pytest.mark.parametrize(
    "variant", ["plain", "weights", "copies", "constant", "absent", "far", "few"]
)
def test_single_precision_features_reach_scikit_learns_optimum(table, variant):
    features, label = table
    train = {"copies": TRAIN.repeat(1 + TRAIN % 3), "few": TRAIN[:2000]}.get(variant, TRAIN)
    weights = 0.5 + train % 4 if variant == "weights" else None
    if variant in ("constant", "absent"):
        features[TRAIN, 6], features[TEST, 6] = 3 * (variant == "constant"), 1e6
    if variant == "far":
        features[:, 6] += 5000
    ours = fitted(features, label, train, weights)
    assert in_place(ours) == (variant not in ("constant", "far", "few"))

    scaled = StandardScaler().fit(features[train].astype(float)).transform(features.astype(float))
    exact = LogisticRegression(solver="newton-cholesky", tol=1e-10)
    theirs = exact.fit(scaled[train], label[train], weights).predict_proba(scaled[TEST])
    np.testing.assert_allclose(ours.predict(TEST).probabilities, theirs, atol=5e-3)


def test_a_fit_in_place_learns_nothing_from_the_other_rows(table):
    features, label = table
    before = fitted(features, label)
    spoilt, flipped = features.copy(), label.copy()
    spoilt[TEST], flipped[TEST] = np.finfo(np.float32).max, 1 - label[TEST]
    after = fitted(spoilt, flipped)
    assert in_place(after)
    np.testing.assert_array_equal(after.predict(TRAIN).score, before.predict(TRAIN).score)


@pytest.mark.parametrize("noise", [0, 0.4, 100])
@pytest.mark.parametrize("rare_features", [False, True])
def test_a_search_from_a_pilot_ends_at_scikit_learns_optimum(monkeypatch, noise, rare_features):
    pilots, draw = [], logistic._pilot
    monkeypatch.setattr(logistic, "_pilot", lambda loss: pilots.append(draw(loss)) or pilots[-1])
    random = np.random.default_rng(1)
    x = random.normal(size=(50_000, 20))
    label = (x.mean(axis=1) * 20**0.5 + noise * random.normal(size=len(x)) > 0.5).astype(int)
    x = StandardScaler().fit_transform(x > np.linspace(0, 4, 20) if rare_features else x)
    ours = logistic.fit_logistic(x.astype(np.float32), label, None, 2, True)(x).probabilities
    assert len(pilots[0].x) == pytest.approx(len(x) / 8, rel=0.05)
    exact = LogisticRegression(solver="newton-cholesky", tol=1e-10).fit(x, label).predict_proba(x)
    assert log_loss(label, ours) == pytest.approx(log_loss(label, exact), abs=1e-4)
    assert np.abs(ours - exact).mean() < 5e-4


@pytest.mark.parametrize("standardised", [True, False])
@pytest.mark.parametrize("seed", range(3))
def test_many_uneven_classes_reach_scikit_learns_optimum(monkeypatch, standardised, seed):
    monkeypatch.setattr(whitening, "_FEWEST_VALUES", 1)
    random = np.random.default_rng(seed)
    label = np.r_[np.arange(12), random.choice(12, 3000, p=random.dirichlet(np.ones(12)))]
    x = (random.normal(size=(len(label), 6)) + random.normal(size=(12, 6))[label]).cumsum(axis=1)
    x = StandardScaler().fit_transform(x) if standardised else 3 * x + 20
    weights = random.uniform(0.5, 1.5, len(label))
    ours = logistic.fit_logistic(x, label, weights, 12, standardised)(x).probabilities
    exact = LogisticRegression(solver="newton-cholesky", tol=1e-10).fit(x, label, weights)
    assert np.abs(ours - exact.predict_proba(x)).max(axis=1).mean() < 1e-3


@pytest.mark.parametrize("classes", [2, 3])
def test_an_offset_in_unscaled_features_changes_no_probability(classes):
    random = np.random.default_rng(0)
    x = random.normal(size=(50_000, 24))
    label = (x @ random.normal(size=(24, classes)) + random.normal(size=(len(x), classes))).argmax(
        1
    )
    ours = logistic.fit_logistic(x + 10_000, label, None, classes, False)(x + 10_000)
    exact = LogisticRegression(solver="newton-cholesky", tol=1e-10).fit(x, label)
    np.testing.assert_allclose(ours.probabilities, exact.predict_proba(x), atol=5e-3)


def test_the_whitened_gradient_is_that_of_the_whitened_variables():
    random = np.random.default_rng(0)
    change = whitening.Whitening(random.normal(size=(4, 4)), random.normal(size=(5, 3)))
    point, slope = random.normal(size=(2, 5, 4))
    assert np.sum(slope * change.coefficients(point)) == pytest.approx(
        np.sum(change.gradient(slope) * point)
    )
