import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.model_selection import StratifiedGroupKFold

from audit_core import AuditConfig, AuditError, run_audit
from audit_core.tasks.learners import balancing
from audit_core.tasks.learners.balancing import assign_folds
from audit_core.tasks.learners.folds import make_folds
from tests.tasks.tables import dataset_of, signal, trained


def folds_of(features, label, person=None, **settings):
    """Each row's fold, for each repeat."""
    lines = trained(features, label, person, models="baseline", **settings).predictions()
    return lines.pivot(index="repeat", columns="row", values="fold").to_numpy(int)


def table(fold, code):
    counts = np.zeros((fold.max() + 1, code.max() + 1))
    np.add.at(counts, (fold, code), 1)
    return counts


@given(
    seed=st.integers(0, 999),
    people=st.integers(6, 60),
    k=st.integers(2, 6),
    validation=st.sampled_from(["stratified", "kfold", "holdout", "leave-one-out"]),
)
def test_no_person_is_on_both_sides_and_no_side_is_empty(seed, people, k, validation):
    random = np.random.default_rng(seed)
    person = np.repeat(np.arange(people), random.integers(1, 9, people))
    label, group = random.integers(0, 4, (2, len(person)))
    dataset = dataset_of(None, label, person, [group], validation=validation, folds=k, repeats=2)
    folds = make_folds(dataset)
    assert folds.count == {"holdout": 1, "leave-one-out": people}.get(validation, k)
    for split in folds.splits():
        assert len(split.train) and len(split.test)
        assert len(split.train) + len(split.test) == len(person)
        assert not set(person[split.train]) & set(person[split.test])


def uneven_people(people, seed, label_varies):
    """Each row's person and cell, and one row for each person in each of their cells."""
    random = np.random.default_rng(seed)
    person = np.repeat(np.arange(people), np.ceil(random.lognormal(1.3, 0.8, people)).astype(int))
    group = random.choice(4, people, p=[0.6, 0.3, 0.08, 0.02])[person]
    label = random.integers(0, 2, len(person))
    cell = 2 * group + (label if label_varies else label[person])
    return person, cell, np.unique(person * 8 + cell, return_index=True)[1]


@pytest.mark.parametrize("label_varies", [False, True])
@pytest.mark.parametrize("seed", range(5))
def test_rows_and_people_are_as_balanced_as_scikit_learns(seed, label_varies):
    # Not true of every table: in a cell of a dozen people, even rows can cost even people.
    person, cell, one_for_each_person = uneven_people(1500, seed, label_varies)
    theirs = np.empty(len(person), dtype=int)
    for fold, (_, test) in enumerate(StratifiedGroupKFold(5).split(cell, cell, person)):
        theirs[test] = fold
    ours = assign_folds(person, cell, 5, seed=0)[person]

    def unevenness(fold, rows):
        counts = np.sort(table(fold[rows], cell[rows]), axis=0)  # so that equals round alike
        return (counts / counts.sum(axis=0)).std(axis=0).mean()

    assert unevenness(ours, slice(None)) <= unevenness(theirs, slice(None))
    assert unevenness(ours, one_for_each_person) <= unevenness(theirs, one_for_each_person)


@pytest.mark.parametrize("label_varies", [False, True])
@pytest.mark.parametrize("seed", range(3))
def test_the_rows_of_twenty_thousand_people_are_as_even_as_whole_numbers_allow(seed, label_varies):
    person, cell, one_for_each_person = uneven_people(20_000, seed, label_varies)
    fold = assign_folds(person, cell, 5, seed=0)[person]
    assert np.ptp(table(fold, cell), axis=0).max() <= 1
    assert np.ptp(table(fold[one_for_each_person], cell[one_for_each_person]), axis=0).max() <= 2


def test_rounding_has_no_say_in_the_folds(monkeypatch):
    # Another processor adds up a product in another order, as reversing the columns does.
    person, cell, _ = uneven_people(1500, 11, label_varies=True)
    usual, dense = assign_folds(person, cell, 5, seed=0), balancing._dense
    monkeypatch.setattr(balancing, "_dense", lambda *a: [part[..., ::-1] for part in dense(*a)])
    assert np.array_equal(assign_folds(person, cell, 5, seed=0), usual)


def test_a_cell_of_five_people_has_one_in_each_fold():
    group = np.r_[np.zeros(200, int), np.ones(5, int)]
    person = np.repeat(np.arange(205), np.random.default_rng(0).integers(1, 30, 205))
    assert sorted(assign_folds(person, group[person], 5, seed=3)[200:]) == [0, 1, 2, 3, 4]


def test_a_numeric_label_is_spread_by_its_quantiles():
    label = np.random.default_rng(0).lognormal(size=500)
    (fold,) = folds_of(signal(500)[0], label) - 1
    assert list(np.bincount(fold[np.argsort(label)[-100:]])) == [20] * 5


def test_holdout_tests_three_tenths_of_each_groups_people():
    group = np.repeat([0, 1], [80, 20])
    dataset = dataset_of(None, np.zeros(100, int), groups=[group], validation="holdout")
    assert list(np.bincount(group[make_folds(dataset).test_fold[0] == 0])) == [24, 6]


def test_the_seed_sets_the_folds_and_repeats_differ():
    first, again, other = (folds_of(*signal(), seed=seed, repeats=2) for seed in (1, 1, 2))
    assert (first == again).all()
    assert (first != other).mean() > 0.5
    assert (first[0] != first[1]).mean() > 0.5


@pytest.mark.parametrize("validation", ["stratified", "kfold", "holdout"])
def test_copied_rows_stay_together_when_nobody_is_named(validation):
    features, label, _ = signal(60, missing=0.1)
    dataset = dataset_of(np.vstack([features] * 2), np.tile(label, 2), validation=validation)
    folds = make_folds(dataset)
    assert folds.copies == 60
    assert (folds.test_fold[0, :60] == folds.test_fold[0, 60:]).all()


def test_coarse_features_that_agree_by_chance_are_not_copies():
    features = np.random.default_rng(0).integers(0, 4, (200, 3))
    assert make_folds(dataset_of(features, features[:, 0] % 2)).copies == 0


def test_three_people_cannot_fill_five_folds(cases):
    with pytest.raises(AuditError, match=r"3 people cannot fill 5 folds.*--folds.*leave-one-out"):
        run_audit(cases / "three_people_five_folds.csv", AuditConfig(subject="id", label="label"))


def test_each_repeat_reports_progress_so_that_many_can_be_cancelled():
    fractions = []
    make_folds(dataset_of(*signal(), repeats=4), lambda step, done: fractions.append(done))
    assert fractions == [0.25, 0.5, 0.75, 1]
