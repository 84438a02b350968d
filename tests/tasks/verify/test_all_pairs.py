import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from audit_core import AuditError
from audit_core.tasks.matching.matcher import build_matcher
from audit_core.tasks.matching.scorers import DoublePrecisionScorer, SinglePrecisionScorer
from tests.audits import codes, finding, rate, tally
from tests.dataset.assembled import assemble
from tests.tasks.matching.builders import (
    all_similarities,
    embedding_table,
    faces,
    holding,
    reference_optima,
    threshold_of,
    verified,
    without_copies,
)

METRICS = ["cosine", "euclidean", "manhattan"]
# Everything in memory; a kept tail; nothing kept, with errors summed as they are found; the tail
# of a small table.
STORAGE = [
    {},
    {"all_pairs": 0, "kept_pairs_per_row": 10**6},
    {"all_pairs": 0, "kept_pairs_per_row": 0, "listed_errors": 0},
    {"sorted_pairs": 0},
]


def counts(audit, metric):
    rates = audit.tables["rates"].query("metric == @metric")
    return {row.group.label: (row.errors, row.trials) for row in rates.itertuples()}


def optima(audit):
    return audit.tables["rates"].query("metric in ('eer', 'min_cost')")


def scores_of(audit):
    """No output shows how the scores were held."""
    return audit.study.explained.detail.source


def random_table(seed, levels):
    random = np.random.default_rng(seed)
    person = random.permutation(np.r_[0, 0, 1, random.geometric(0.2, random.integers(10, 50))])
    shape = len(person), 4
    if levels:
        features = random.integers(-levels, levels + 1, shape)
        features[~features.any(axis=1), 0] = 1
        features[-3:] = features[:3]
        person = without_copies(person, features)
    else:
        features = 50 + random.normal(size=shape)
    return person, features, random.choice(["a", "b"], len(person))


@settings(max_examples=120)
@given(
    seed=st.integers(0, 10**6),
    metric=st.sampled_from(METRICS),
    levels=st.sampled_from([0, 1, 3, 40]),
    tile=st.integers(2, 60),
    storage=st.sampled_from(STORAGE),
    target=st.sampled_from([0.0001, 0.01, 0.3, 0.9]),
)
def test_tiles_equal_brute_force_with_ties(seed, metric, levels, tile, storage, target):
    person, features, site = random_table(seed, levels)
    table = embedding_table(person, features, site=site)
    roles = {"subject": "id", "groups": ["site"], "features": ["e*"]}
    with holding(tile_rows=tile, genuine_tile_rows=tile, **storage):
        audit = verified(table, **roles, metric=metric, target_fmr=target)

    first, second, score = all_similarities(features, metric)
    same = person[first] == person[second]
    allowed = [value for value in np.unique(score) if np.mean(score[~same] >= value) <= target]
    threshold = allowed[0] if allowed else np.nextafter(score.max(), np.inf)
    sign = 1 if metric == "cosine" else -1
    assert threshold_of(audit) == pytest.approx(sign * threshold, rel=1e-13, abs=1e-300)

    match = score >= threshold
    fmr, fnmr = counts(audit, "fmr"), counts(audit, "fnmr")
    for name in fmr:
        inside = (site == name) | (name == "everyone")
        impostor, genuine = ~same & inside[first] & inside[second], same & inside[second]
        assert fmr[name] == (np.sum(impostor & match), impostor.sum())
        assert fnmr[name] == (np.sum(genuine & ~match), genuine.sum())


@pytest.mark.parametrize("metric", METRICS)
@pytest.mark.parametrize("levels", [0, 2])
def test_optima_equal_scikit_learn_by_group(metric, levels):
    person, features, _ = random_table(5, levels)
    site = np.take(["a", "b"], person % 2)
    table = embedding_table(person, features, site=site)
    audit = verified(table, subject="id", groups=["site"], features=["e*"], metric=metric)
    first, second, score = all_similarities(features, metric)
    same = person[first] == person[second]
    for group, inside in (({}, site != ""), ({"site": "a"}, site == "a")):
        own = inside[first] & inside[second]
        eer, cost = reference_optima(score[own & same], score[own & ~same])
        assert rate(audit, "eer", **group).estimate == pytest.approx(eer, abs=1e-9)
        assert rate(audit, "min_cost", **group).estimate == pytest.approx(cost, abs=1e-12)


@pytest.mark.parametrize("metric", ["cosine", "euclidean"])
def test_scores_closer_than_single_precision_are_told_apart(metric):
    random = np.random.default_rng(0)
    features = np.repeat(random.normal(size=(20, 64)), 10, axis=0)
    features += 1e-9 * random.normal(size=features.shape)
    person = np.arange(200) // 2
    first, second, score = all_similarities(features, metric)
    impostor = np.sort(score[person[first] != person[second]])
    threshold = impostor[-2051:-2049].mean()
    assert np.sum(abs(impostor - threshold) < 1e-7) >= 100

    shown = threshold if metric == "cosine" else -threshold
    table = embedding_table(person, features)
    with holding(tile_rows=37, all_pairs=0):
        audit = verified(table, subject="id", metric=metric, threshold=shown)
    assert counts(audit, "fmr")["everyone"][0] == 2050


@pytest.mark.parametrize("metric", ["cosine", "euclidean"])
@pytest.mark.parametrize("kind", [SinglePrecisionScorer, DoublePrecisionScorer])
@pytest.mark.parametrize("centre", [0, 1e4])
def test_rough_scores_stay_within_the_margin(metric, kind, centre):
    features = centre + np.random.default_rng(1).normal(size=(60, 300))
    table = embedding_table(np.arange(60) // 2, features)
    scorer = kind(
        build_matcher(assemble(table, task="verify", subject="id", metric=metric)), np.arange(60)
    )
    first, second = np.indices((60, 60)).reshape(2, -1)
    exact = np.array([scorer.rough(score) for score in scorer.exact(first, second)])
    assert np.abs(scorer.tile(slice(None), slice(None)).ravel() - exact).max() <= scorer.margin


def test_summed_errors_give_the_same_intervals_as_listed_ones():
    table, settings = faces(60, 4), {"subject": "id", "groups": ["site"], "target_fmr": 0.3}
    listed = verified(table, **settings)
    with holding(tile_rows=16, **STORAGE[2]):
        summed = verified(table, **settings)
    pd.testing.assert_frame_equal(
        *(audit.tables["rates"].query("metric == 'fmr'") for audit in (listed, summed))
    )


@pytest.mark.parametrize(("people", "captures"), [(200, 6), (12, 100)])
def test_sampling_error_is_small_beside_the_interval(people, captures):
    table = faces(people, captures, noise=(0.7, 1.1))
    exact = verified(table, subject="id", groups=["site"])
    with holding(all_pairs=0):
        sampled = verified(table, subject="id", groups=["site"])
    assert scores_of(sampled).sampled and not scores_of(exact).sampled
    assert threshold_of(sampled) == threshold_of(exact)
    width = optima(exact)["high"] - optima(exact)["low"]
    assert (abs(optima(sampled)["estimate"] - optima(exact)["estimate"]) < width / 8).all()


@pytest.mark.parametrize("metric", METRICS)
@pytest.mark.parametrize("noise", [(0.5, 0.6), (0.5, 3)])
@pytest.mark.parametrize("prior", [0.05, 0.999])
def test_a_small_tables_optima_are_exact_inside_and_outside_the_tail(metric, noise, prior):
    table = faces(120, 4, noise=noise)
    roles = {"subject": "id", "groups": ["site"], "metric": metric, "genuine_prior": prior}
    with holding(sorted_pairs=0):
        audit = verified(table, **roles)
    assert scores_of(audit).sampled
    first, second, score = all_similarities(table.filter(regex=r"^e\d").to_numpy(), metric)
    same, site = first // 4 == second // 4, table["site"].to_numpy()
    expected = []
    for inside in (site != "", site == "a", site == "b"):
        own = inside[first] & inside[second]
        expected.append(reference_optima(score[own & same], score[own & ~same], prior))
    found = optima(audit)["estimate"].to_numpy()
    assert found == pytest.approx(np.ravel(expected, order="F"), abs=1e-9)


def test_a_large_table_of_doubles_is_matched_unrounded():
    features = np.random.default_rng(0).normal(size=(8200, 512))
    table = pd.DataFrame({"id": np.arange(8200) // 2, "vector": list(features)})
    assert np.array_equal(assemble(table, task="verify", subject="id").features, features)


def test_pairs_from_one_session_are_not_genuine_trials():
    table = embedding_table(
        [0, 0, 0, 1, 1, 1],
        [[1, 0], [1, 0.1], [0, 1], [-1, 0], [-1, 0.1], [-1, 0.2]],
        day=["mon", "mon", "tue", "mon", None, None],
    )
    audit = verified(table, subject="id", session="day", threshold=0.9)
    assert tally(audit, "fnmr") == (2, 5)
    assert rate(audit, "fmr").trials == 9


def test_zero_vectors_fail_to_acquire_and_copies_are_reported():
    features = [[1, 0], [1, 0], [0, 0], [0, 1], [0.1, 1], [np.nan, 2]]
    audit = verified(embedding_table([0, 0, 0, 1, 1, 1], features), subject="id", threshold=0.9)
    assert tally(audit, "failure_to_acquire") == (1, 6)
    assert (rate(audit, "fnmr").trials, rate(audit, "fmr").trials) == (4, 6)
    texts = {finding.code: finding.text for finding in audit.findings}
    assert "row 3" in texts["failed_captures"]
    assert "row 6" in texts["features_filled"]
    assert "1 genuine trial (25.0%)" in texts["copied_captures"]


def test_the_cosine_under_distance_is_one_minus_the_similarity():
    table = faces(20, 3)
    similarity, distance = (verified(table, subject="id", distance=flag) for flag in (False, True))
    thresholds = [threshold_of(audit) for audit in (similarity, distance)]
    assert sum(thresholds) == pytest.approx(1)
    assert rate(similarity, "fnmr").errors == rate(distance, "fnmr").errors


@pytest.mark.parametrize("metric", METRICS)
def test_least_cost_runs_at_the_minimum_cost(metric):
    audit = verified(faces(40, 4), subject="id", metric=metric, least_cost=True)
    cost = 0.05 * rate(audit, "fnmr").estimate + 0.95 * rate(audit, "fmr").estimate
    assert cost == pytest.approx(rate(audit, "min_cost").estimate, rel=1e-12)


def test_a_new_threshold_uses_the_earlier_scores():
    table = faces(30, 3)
    first = verified(table, subject="id")
    again = first.at_threshold(0.3)
    assert scores_of(again) is scores_of(first)
    fresh = verified(table, subject="id", threshold=0.3)
    pd.testing.assert_frame_equal(again.tables["rates"], fresh.tables["rates"])


def test_one_capture_each_is_refused_unless_a_threshold_is_given():
    with pytest.raises(AuditError, match=r"no genuine trials.*--subject.*--threshold"):
        verified(faces(10, 1), subject="id")
    audit = verified(faces(10, 1), subject="id", groups=["site"], threshold=-1)
    assert tally(audit, "fmr") == (45, 45)
    assert np.isnan(rate(audit, "fnmr").estimate) and np.isnan(rate(audit, "eer").estimate)


def test_one_person_is_refused_unless_a_threshold_is_given():
    with pytest.raises(AuditError, match="no impostor trials"):
        verified(faces(1, 5), subject="id")
    assert rate(verified(faces(1, 5), subject="id", threshold=2), "fnmr").errors == 10


def test_hillenbrand_by_speaker_is_near_chance(real_data):
    features = ["dur", "f0", "f1", "f2", "f3"]
    path = real_data / "hillenbrand_1995/h95_data.csv"
    audit = verified(path, subject="speaker", groups=["type"], features=features)
    assert "equal error rate" in finding(audit, "near_chance").text
    assert rate(audit, "fnmr").trials == 139 * 66


def test_keystrokes_agree_with_scikit_learn(real_data):
    path = real_data / "meu_keystroke/MEU-Mobile KSD 2016.xlsx"
    audit = verified(path, subject="Subject", metric="manhattan", scale=True)
    features, person = audit.study.dataset.features.astype(float), audit.study.dataset.person
    spread = np.where(features.std(axis=0) > 0, features.std(axis=0), 1)
    first, second, score = all_similarities(features / spread, "manhattan")
    same = person[first] == person[second]
    assert rate(audit, "fnmr").trials == 56 * 51 * 50 / 2
    eer, _ = reference_optima(score[same], score[~same])
    assert rate(audit, "eer").estimate == pytest.approx(eer, abs=1e-9)
    assert "near_chance" not in codes(audit)
