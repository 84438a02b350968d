import re
from dataclasses import replace

import numpy as np
import pytest
from sklearn.dummy import DummyClassifier, DummyRegressor
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

from audit_core import AuditConfig, AuditError, run_audit
from audit_core.config import MODELS
from audit_core.progress import silent
from audit_core.tasks.learners import (
    cross_validation,
    estimators,
    forecast,
    linear,
    models,
    neighbours,
)
from audit_core.tasks.learners.models import fit_model
from audit_core.tasks.supervised.training import evaluate
from tests.audits import rate, tally
from tests.tasks.tables import ROLES, dataset_of, frame_of, signal, trained

pytestmark = pytest.mark.filterwarnings("error")


def evaluated(*table, **settings):
    return evaluate(dataset_of(*table, **settings), silent)[0]


def predicted(audit):
    """Each row's prediction and its fold."""
    lines = audit.predictions()
    return lines["prediction"].to_numpy(float), lines["fold"].to_numpy(int)


def scikit_learn(peer, features, label, fold, method="predict"):
    pipeline = make_pipeline(SimpleImputer(strategy="median"), StandardScaler(), peer)
    return cross_val_predict(pipeline, features, label, cv=PredefinedSplit(fold), method=method)


@pytest.mark.parametrize(
    ("model", "classes", "peer", "settings"),
    [
        ("linear", 2, LogisticRegression(), {}),
        ("linear", 4, LogisticRegression(), {}),
        ("linear", 0, Ridge(), {}),
        ("knn", 4, KNeighborsClassifier(), {}),
        ("knn", 2, KNeighborsClassifier(4), {"neighbours": 4}),
        ("knn", 3, KNeighborsClassifier(metric="cosine"), {"metric": "cosine"}),
        ("knn", 0, KNeighborsRegressor(metric="manhattan"), {"metric": "manhattan"}),
        ("forest", 3, RandomForestClassifier(random_state=0), {"folds": 2}),
        ("boosting", 2, HistGradientBoostingClassifier(), {"folds": 2}),
        ("svm", 2, SVC(), {}),
        ("baseline", 3, DummyClassifier(), {}),
        ("baseline", 0, DummyRegressor(), {}),
        (GaussianNB(), 3, GaussianNB(), {}),
    ],
)
def test_predictions_equal_scikit_learns_on_the_same_folds(model, classes, peer, settings):
    features, label, person = signal(classes=classes, missing=0.03)
    ours, fold = predicted(trained(features, label, person, models=[model], **settings))
    np.testing.assert_allclose(ours, scikit_learn(peer, features, label, fold))


@pytest.mark.parametrize("classes", [2, 5])
def test_logistic_probabilities_equal_scikit_learns(classes):
    features, label, person = signal(classes=classes)
    ours = evaluated(features, label, person).detail
    theirs = scikit_learn(LogisticRegression(), features, label, ours.fold, "predict_proba")
    np.testing.assert_allclose(ours.probabilities, theirs, atol=1e-8)


@pytest.mark.parametrize("classes", [2, 5])
def test_the_solver_for_large_tables_finds_the_same_optimum(classes, monkeypatch):
    monkeypatch.setattr(models, "SINGLE_PRECISION_VALUES", 1)
    monkeypatch.setattr(linear, "MANY_VALUES", 1)
    monkeypatch.setattr(cross_validation, "_THREADED_VALUES", 1)
    features, label, person = signal(3000, 12, classes)
    features = features @ np.triu(np.ones((12, 12))) + 1e9
    ours = evaluated(features, label, person).detail
    exact = LogisticRegression(solver="newton-cholesky", tol=1e-10)
    theirs = scikit_learn(exact, features, label, ours.fold, "predict_proba")
    np.testing.assert_allclose(ours.probabilities, theirs, atol=5e-3)


@pytest.mark.parametrize("metric", ["euclidean", "manhattan"])
@pytest.mark.parametrize("decimals", [0, 1, 9])
def test_the_tree_finds_the_same_neighbours_as_the_full_search(metric, decimals, monkeypatch):
    random = np.random.default_rng(0)
    table = (random.normal(size=(400, 3)).round(decimals), np.arange(400.0), np.arange(400))
    full = evaluated(*table, models="knn", metric=metric).detail
    monkeypatch.setattr(neighbours, "TREE_ROWS", 1)
    tree = evaluated(*table, models="knn", metric=metric).detail
    np.testing.assert_array_equal(tree.nearest, full.nearest)


def test_ridge_with_more_features_than_rows_equals_scikit_learns():
    features, label, person = signal(30, 80, classes=0)
    ours, fold = predicted(trained(features, label, person))
    np.testing.assert_allclose(ours, scikit_learn(Ridge(), features, label, fold))


@pytest.mark.parametrize("model", ["linear", "knn", "svm", "pocket"])
def test_test_rows_have_no_part_in_a_fit_or_its_threshold(model):
    features, label, person = signal(missing=0.1)
    train = np.arange(200)
    before = fit_model(dataset_of(features, label, person, costs="retail"), model, train)
    features, label = features.copy(), label.copy()
    features[201:], label[200:] = 1e6, 0
    after = fit_model(dataset_of(features, label, person, costs="retail"), model, train)
    assert before.threshold == after.threshold
    assert before.predict(np.array([200])).score == after.predict(np.array([200])).score


def test_row_weights_and_chosen_columns_reach_the_fit():
    features, label, person = signal(classes=0)
    weights, rows, columns = np.arange(1.0, 301.0), np.arange(300), np.array([0, 2])
    dataset = dataset_of(features, label, person, scale=False)
    ours = fit_model(dataset, "linear", rows, weights, columns).predict(rows)
    theirs = Ridge().fit(features[:, columns], label, weights).predict(features[:, columns])
    np.testing.assert_allclose(ours.predicted, theirs)


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize("label", [[0, 0, 0, 0, 1, 1], [0, 0, 1, 1, 2, 2]])
def test_a_class_that_training_lacks_is_missed_without_a_crash(model, label):
    features = np.c_[np.arange(6.0), np.full(6, np.nan)]
    own = {"neighbours": 1} if model == "knn" else {}
    audit = trained(features, label, [0, 0, 1, 1, 2, 2], models=model, folds=3, **own)
    assert (predicted(audit)[0] != label)[4:].all()


@pytest.mark.parametrize(("classes", "winner"), [(("a", "b"), 0), (("b", "a"), 1)])
def test_a_tied_vote_goes_to_the_class_that_sorts_first(classes, winner):
    dataset = dataset_of([[0], [2], [1]], [0, 1, 0], classes=classes, neighbours=2)
    assert fit_model(dataset, "knn", np.arange(2)).predict(np.array([2])).predicted == [winner]


@pytest.mark.parametrize("classes", [0, 2])
def test_the_svm_for_large_tables_is_about_as_good_as_the_exact_one(classes, monkeypatch):
    features, label, person = signal(1200, classes=classes)
    table = (features, label if classes else 1e4 * label, person)
    metric = "error_rate" if classes else "mae"
    exact = rate(trained(*table, models="svm", folds=2), metric).estimate
    monkeypatch.setattr(estimators, "EXACT_SVM_ROWS", 10)
    approximate = rate(trained(*table, models="svm", folds=2), metric).estimate
    assert approximate == pytest.approx(exact, rel=0.1)
    assert exact < 0.8 * np.abs(table[1] - table[1].mean()).mean()


def test_estimators_are_copied_seeded_and_named_apart():
    stump, tree = DecisionTreeClassifier(max_depth=1), DecisionTreeClassifier(splitter="random")
    first, again = (trained(*signal(), models=[stump, tree]).predictions() for _ in range(2))
    assert list(first["model"].unique()) == ["DecisionTreeClassifier", "DecisionTreeClassifier_2"]
    assert not hasattr(tree, "tree_") and tree.random_state is None
    assert first.equals(again)


def test_repeats_average_the_errors_and_add_no_people():
    features, label, person = signal()
    audit = trained(features, label, person, repeats=3)
    wrong = predicted(audit)[0] != np.tile(label, 3)
    assert tally(audit, "error_rate") == pytest.approx((wrong.sum() / 3, 300))
    assert rate(audit, "error_rate").people == len(set(person))
    assert rate(audit, "auc").trials == 300


def test_a_long_run_says_how_long_it_will_take_and_can_be_cancelled(monkeypatch):
    clock = iter(range(0, 10**6, 60))
    monkeypatch.setattr(forecast, "perf_counter", lambda: next(clock))

    def cancel(step, done):
        if 0 < done < 1 and "linear" in step:
            raise InterruptedError(step)

    with pytest.raises(InterruptedError, match=r"linear.*30 fits.*30 minutes"):
        trained(*signal(30)[:2], validation="leave-one-out", progress=cancel)


def test_refits_are_counted_before_the_first_and_timed_once_without_the_warm_up(monkeypatch):
    clock = iter([0, *range(8, 10**6, 2)])  # the first fit takes 8 seconds, and the others 2
    monkeypatch.setattr(forecast, "perf_counter", lambda: next(clock))
    first_seen = {}
    trained(*signal(30)[:2], validation="leave-one-out", progress=first_seen.setdefault)
    steps = [
        (re.findall(r"[0-9]+ [a-z]+", step), at)
        for step, at in first_seen.items()
        if "30 fits" in step
    ]
    assert steps == [(["30 fits"], 0), (["30 fits", "60 seconds"], 2 / 30)]


@pytest.mark.parametrize(
    ("classes", "settings", "message"),
    [
        (0, {"models": "pocket"}, "another --model"),
        (2, {"models": "knn", "neighbours": 290}, "smaller --neighbours"),
        (2, {"models": Ridge()}, "Give --model a classifier"),
        (2, {"models": SVC(C=-1)}, "SVC cannot work on this data"),
        (3, {"threshold": 0.3}, "--threshold needs a label with two classes"),
        (0, {"false_accept_cost": 5}, "no use for --false-accept-cost"),
        (3, {"false_accept_cost": 5}, "--false-accept-cost needs a label with two classes"),
    ],
)
def test_a_model_or_option_that_does_not_fit_the_label_is_refused(classes, settings, message):
    with pytest.raises(AuditError, match=message):
        trained(*signal(classes=classes), **settings)


def test_prediction_lines_count_from_one_and_name_the_classes():
    features, label, person = signal(60)
    frame = frame_of(features, np.array(["no", "yes"])[label], person)
    config = AuditConfig(**ROLES, models=["linear", "knn"], repeats=2)
    lines = run_audit(frame, config).predictions()
    assert " ".join(lines) == "row subject repeat fold model label prediction score"
    assert list(lines["row"]) == list(range(1, 61)) * 4
    assert list(lines["subject"]) == list(person.astype(str)) * 4
    assert list(lines["label"]) == list(frame["y"]) * 4
    assert set(lines["repeat"]) == {1, 2} and set(lines["fold"]) == {1, 2, 3, 4, 5}
    assert ((lines["score"] >= 0.5) == (lines["prediction"] == "yes")).all()


@pytest.mark.parametrize("unit", [1e20, 1e-25])
def test_single_precision_features_are_scaled_whatever_their_unit(unit, monkeypatch):
    monkeypatch.setattr(models, "SINGLE_PRECISION_VALUES", 0)
    features, label, _ = signal()
    dataset = replace(dataset_of(None, label), features=(features * unit).astype(np.float32))
    every_row = np.arange(len(label))
    scaled = fit_model(dataset, "linear", every_row).preparation.apply(every_row)
    assert scaled == pytest.approx(StandardScaler().fit_transform(features), abs=1e-4)
