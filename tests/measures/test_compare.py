from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import coo_array
from sklearn.metrics import roc_auc_score

from audit_core import AuditConfig
from audit_core.measures import metrics
from audit_core.measures.auc import auc_by_group
from audit_core.measures.compare import compare
from audit_core.measures.estimates import estimate_by_group
from audit_core.measures.group_sums import THE_REST, sum_by_group
from audit_core.measures.meetings import Meetings
from audit_core.measures.paired import paired_difference
from audit_core.measures.sweep import sweep
from audit_core.measures.trials import PairTrials
from audit_core.results.tables import stacked
from audit_core.stats.intervals import rate_estimate
from audit_core.stats.tally import Tally
from benchmarks.validity.people import grouped, row_trials

seeds = st.integers(0, 10_000)


def gaps_of(counts, metric=metrics.ERROR_RATE, near_chance=False, **settings):
    """One row a person; `counts` has each group's errors and people."""
    group = np.repeat(np.arange(len(counts)), [people for _, people in counts])
    wrong = np.concatenate([np.arange(people) < errors for errors, people in counts])
    person = np.arange(len(group))
    grouping, cell = grouped(person, group)
    trials = row_trials(metric, person, wrong, cell)
    return compare([trials], grouping, AuditConfig(**settings), near_chance).gaps


def test_both_groups_of_a_binary_attribute_get_a_row_and_share_one_comparison():
    gaps = gaps_of([(200, 1000), (100, 1000)])
    assert gaps["verdict"].tolist() == ["gap", "within_tolerance"]
    assert gaps["difference"].tolist() == pytest.approx([0.1, -0.1])
    assert gaps["ratio"].tolist() == pytest.approx([2, 0.5])
    assert gaps["level"].tolist() == pytest.approx([0.96, 0.96])
    assert gaps["against"].tolist() == [None, None]


def test_a_real_difference_under_the_tolerance_is_no_gap():
    row = gaps_of([(11_000, 100_000), (10_000, 100_000)]).iloc[0]
    assert (row["verdict"], row["differs"]) == ("within_tolerance", True)


def test_only_a_chosen_negligible_rate_excuses_a_proved_gap():
    counts = [(40, 100_000), (4, 100_000)]
    assert gaps_of(counts)["verdict"].iloc[0] == "gap"
    assert set(gaps_of(counts, negligible=0.001)["verdict"]) == {"within_tolerance"}


@given(st.integers(5, 400), st.data())
def test_the_verdicts_change_sides_when_the_other_outcome_is_called_the_error(people, data):
    errors = data.draw(st.tuples(*[st.integers(0, people)] * 2))
    as_given, swapped = (
        gaps_of([(count, people) for count in counts])["verdict"].tolist()
        for counts in (errors, [people - count for count in errors])
    )
    assert as_given == swapped[::-1]


def test_nothing_near_chance_is_cleared():
    assert set(gaps_of([(5000, 10_000)] * 2, near_chance=True)["verdict"]) == {"inconclusive"}


def test_a_ratio_over_zero_is_undefined():
    assert np.isnan(gaps_of([(5, 50), (0, 50)])["ratio"].iloc[0])


def test_a_tiny_group_is_inconclusive_and_spends_no_budget():
    gaps = gaps_of([(4, 4), (10, 1000), (10, 1000), (10, 1000)])
    assert gaps["verdict"].iloc[0] == "inconclusive"
    # Three groups and the worst against the best, whose share is divided over three pairs.
    assert (1 - gaps["level"].iloc[1:]).tolist() == pytest.approx([0.01, 0.01, 0.01, 0.01 / 3])


def test_groups_near_the_rest_can_be_far_from_each_other():
    gaps = gaps_of([(2300, 20_000), (20_000, 200_000), (1700, 20_000)])
    last = gaps.iloc[-1]
    assert "gap" not in gaps["verdict"].iloc[:3].tolist()
    assert (last["group"], last["against"], last["verdict"]) == ({"a": "0"}, {"a": "2"}, "gap")


def test_a_reference_replaces_everyone_else():
    gaps = gaps_of([(30, 100), (10, 100), (20, 100)], reference={"a": "1"})
    assert gaps["against"].tolist()[:3] == [{"a": "1"}, None, {"a": "1"}]
    assert gaps["ratio"].tolist()[:3] == pytest.approx([3, 0.4, 2])


def test_label_mix_is_not_a_gap():
    # Both groups miss 30% of positives and 5% of negatives; 60% and 20% are positive.
    cells = [(0, 1, 3000, 900), (0, 0, 2000, 100), (1, 1, 1000, 300), (1, 0, 4000, 200)]
    group, label = (np.repeat([c[i] for c in cells], [c[2] for c in cells]) for i in (0, 1))
    wrong = np.concatenate([np.arange(rows) < errors for _, _, rows, errors in cells])
    person = np.arange(len(group))
    grouping, cell = grouped(person, group)
    found = compare(
        [row_trials(metrics.ERROR_RATE, person, wrong, cell, label)], grouping, AuditConfig()
    )
    assert found.rates["estimate"].tolist() == pytest.approx([0.15, 0.2, 0.1])
    assert found.gaps["difference"].tolist() == pytest.approx([0, 0])
    assert set(found.gaps["verdict"]) == {"within_tolerance"}


def test_quality_is_judged_on_its_shortfall():
    person = np.arange(200)
    grouping, cell = grouped(person, person // 100)
    values = np.where(person < 100, 0.75, 0.90) + np.resize([-0.05, 0.05], 200)
    trials = row_trials(metrics.UNIT_QUALITY, person, values, cell)
    row = compare([trials], grouping, AuditConfig()).gaps.iloc[0]
    assert (row["verdict"], row["worse"]) == ("gap", True)
    assert (row["difference"], row["error_ratio"]) == pytest.approx((-0.15, 2.5))
    assert row["low"] < -0.15 < row["high"] < 0


@pytest.mark.parametrize(("margin", "verdict"), [(1, "gap"), (5, "within_tolerance")])
def test_other_scales_are_judged_by_a_margin(margin, verdict):
    person = np.arange(200)
    grouping, cell = grouped(person, person // 100)
    values = np.where(person < 100, 50, 52) + np.resize([-1, 1], 200)
    trials = row_trials(metrics.QUALITY, person, values, cell)
    gaps = compare([trials], grouping, AuditConfig(margin=margin)).gaps
    assert gaps["verdict"].tolist() == [verdict, "within_tolerance"]


@given(seeds)
def test_rates_equal_a_tally_of_each_group_even_when_people_change_group(seed):
    rng = np.random.default_rng(seed)
    person = rng.integers(3000, size=1500)  # mostly one row a person, which is compressed
    group, wrong = rng.integers(3, size=1500), rng.random(1500) < 0.2
    grouping, cell = grouped(np.arange(1500), group)
    rates = estimate_by_group(row_trials(metrics.ERROR_RATE, person, wrong, cell), grouping)
    for index in range(3):
        own = group == index
        direct = rate_estimate(
            Tally(np.bincount(person[own], wrong[own]), np.bincount(person[own]))
        )
        row = rates.iloc[1 + index]
        assert (row["low"], row["high"]) == pytest.approx(direct.limits())
        assert row["people"] == len(set(person[own]))


@given(seeds)
def test_all_pairs_equal_the_same_trials_listed(seed):
    rng = np.random.default_rng(seed)
    person, group = rng.integers(12, size=30), rng.integers(2, size=30)
    grouping, cell = grouped(np.arange(30), group)
    one, other = np.nonzero(np.triu(person[:, None] != person))
    wrong = rng.random(len(one)) < 0.1
    errors, listed = (coo_array((v * 1.0, (one, other)), (30, 30)) for v in (wrong, one >= 0))
    implied, explicit = (
        estimate_by_group(PairTrials(metrics.FMR, person, cell, errors, count), grouping)
        for count in (np.ones(30, dtype=int), Meetings.of_entries(listed))
    )
    columns = ["estimate", "low", "high", "errors", "trials", "people"]
    assert implied[columns].to_numpy() == pytest.approx(explicit[columns].to_numpy(), nan_ok=True)
    inside = (group[one] == 0) & (group[other] == 0)
    assert explicit[["errors", "trials"]].iloc[1].tolist() == [wrong[inside].sum(), inside.sum()]


def test_everyone_else_is_the_other_groups_own_pairs():
    person = np.arange(9)
    grouping, cell = grouped(person, person // 3)
    errors = coo_array(([1.0, 1.0], ([3, 3], [4, 8])), (9, 9))  # the second pair is mixed
    _, sums = sum_by_group(PairTrials(metrics.FMR, person, cell, errors, np.ones(9, int)), grouping)
    rest = next(sums.sides(np.array([0]), np.array([THE_REST]), one_mix=False))[1]
    assert (rest.errors, rest.trials) == (1, 6)


def test_pairing_sees_a_difference_that_separate_intervals_hide():
    person = np.arange(400)
    first, second = (row_trials(metrics.ERROR_RATE, person, person < k) for k in (120, 100))
    row = paired_difference(first, second, grouped(person)[0]).iloc[0]
    # Twenty discordant people, all one way: McNemar's test gives p < 0.0001.
    assert 0 < row["low"] < row["difference"] == pytest.approx(0.05)


@given(seeds)
def test_auc_equals_scikit_learn_within_folds_ties_included(seed):
    rng = np.random.default_rng(seed)
    positive, fold = np.arange(90) % 2 == 0, np.arange(90) // 30
    score, person = np.round(rng.normal(positive + fold), seed % 3), np.arange(90) // 3
    grouping, cell = grouped(person)
    pooled = auc_by_group(score, positive, person, cell, grouping)["estimate"].iloc[0]
    within = auc_by_group(score, positive, person, cell, grouping, fold)["estimate"].iloc[0]
    assert pooled == pytest.approx(roc_auc_score(positive, score))
    by_fold = [roc_auc_score(positive[fold == k], score[fold == k]) for k in range(3)]
    assert within == pytest.approx(np.mean(by_fold))


def test_auc_is_undefined_when_no_fold_has_both_classes():
    person = np.arange(10)
    grouping, cell = grouped(person)
    found = auc_by_group(person * 1.0, person % 2 == 0, person, cell, grouping, fold=person)
    assert np.isnan(found["estimate"].iloc[0])


@given(seeds, st.sampled_from([40, 5000]), st.booleans())
def test_a_sweep_equals_counting_at_each_threshold(seed, people, accepted_is_error):
    rng = np.random.default_rng(seed)
    person, score = rng.integers(people, size=1200), rng.integers(6, size=1200) * 1.0
    grouping, cell = grouped(person, np.arange(people) % 2)
    thresholds = np.array([1.0, 2.5, 5, 9])
    trials = row_trials(metrics.FMR, person, score, cell)
    curve = stacked(list(sweep(trials, score, thresholds, accepted_is_error, grouping)))
    columns = ["estimate", "low", "high", "errors", "trials", "people"]
    for threshold in thresholds:
        wrong = (score >= threshold) == accepted_is_error
        direct = estimate_by_group(row_trials(metrics.FMR, person, wrong, cell), grouping)
        swept = curve[curve["threshold"] == threshold]
        assert swept[columns].to_numpy() == pytest.approx(direct[columns].to_numpy())


@given(seeds, st.sampled_from([30, 1500, 50_000]), st.sampled_from([1, 1 / 3, None]))
def test_a_sweep_allows_for_repeats_and_for_people_in_several_groups(seed, people, share):
    rng = np.random.default_rng(seed)
    person, score = rng.integers(people, size=3000), rng.integers(9, size=3000) * 1.0
    device = rng.choice([0, 1, 3], size=3000)
    device[0] = 2  # a group of one
    grouping, cell = grouped(np.arange(3000), device)
    count = np.full(3000, share) if share else rng.uniform(0.5, 2, 3000)
    trials = replace(row_trials(metrics.FMR, person, score, cell), count=count)
    curve = stacked(list(sweep(trials, score, np.arange(10.0), True, grouping)))
    columns = ["estimate", "low", "high", "errors", "trials", "people"]
    for threshold in (0, 1, 4, 8, 9):
        direct = estimate_by_group(replace(trials, outcome=(score >= threshold) * count), grouping)
        swept = curve[curve["threshold"] == threshold].round({"errors": 6, "trials": 6})
        assert swept[columns].to_numpy() == pytest.approx(direct[columns].to_numpy())


@given(seeds, st.integers(2, 6), st.sampled_from([2, 40]))
def test_two_sides_meet_at_the_mantel_haenszel_mix_of_classes(seed, groups, classes):
    rng = np.random.default_rng(seed)
    person = np.arange(60)
    group, label, wrong = person % groups, rng.integers(classes, size=60), rng.random(60) < 0.4
    label[:groups] = 0  # so that any two sides share a class
    grouping, cell = grouped(person, group)
    trials = row_trials(metrics.ERROR_RATE, person, wrong, cell, label)
    gaps = compare([trials], grouping, AuditConfig()).gaps
    for index in range(groups):
        sides = group == index, group != index
        a, b = rows = np.array([np.bincount(label[side], minlength=classes) for side in sides])
        errors = np.array([np.bincount(label[side], wrong[side], classes) for side in sides])
        mix = a * b / np.maximum(a + b, 1)
        expected = errors / np.maximum(rows, 1) @ mix / mix.sum()
        assert gaps.loc[index, ["estimate", "against_estimate"]].tolist() == pytest.approx(expected)


@given(seeds)
def test_rounding_makes_neither_of_two_equal_groups_the_worse(seed):
    # A model that always names one class errs alike for every group, at one label mix.
    rng, person = np.random.default_rng(seed), np.arange(200)
    label = rng.integers(3, size=200)
    grouping, cell = grouped(person, person % 4)
    trials = row_trials(metrics.ERROR_RATE, person, label > 0, cell, label)
    assert not compare([trials], grouping, AuditConfig()).gaps["worse"].any()
