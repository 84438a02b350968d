import numpy as np
import pytest

from tests.analyses.causes.builders import alarms, captures, evidence_of


def with_hidden_group(seed):
    """A fifth of the people lie apart, and their features say nothing of their label."""
    table = captures(seed, people=400, separation=4).drop(columns=["site", "device"])
    hidden = table.id < "person-0080"
    table.loc[hidden, ["x2", "x3", "x4", "x5"]] += 6
    table.loc[hidden, "label"] = np.random.default_rng([seed, 5]).integers(2, size=hidden.sum())
    return table


def test_a_hidden_group_that_the_model_fails_is_found_without_demographics():
    table = with_hidden_group(0)
    evidence = evidence_of("clusters", table.drop(columns="sex"), groups=[])
    assert "weak_cluster" in alarms(evidence)
    worst = evidence.tables["clusters"].sort_values("estimate").iloc[-1]
    assert (worst.people, worst.rows, worst.distinct) == (80, 400, True)
    assert worst.low > 0.4 and worst.worse


def test_a_cluster_s_make_up_counts_people():
    table = with_hidden_group(0)
    table["sex"] = np.where(table.id < "person-0060", "f", "m")
    evidence = evidence_of("clusters", table.drop(columns="label"), label=None)
    make_up = evidence.tables["clusters_make_up"]
    small = make_up[make_up.cluster == evidence.tables["clusters"].cluster.iloc[-1]]
    assert list(small.people) == [60, 20] and list(small.share) == pytest.approx([0.75, 0.25])
    assert "sex = f (75%)" in evidence.answer


def test_one_cloud_has_no_distinct_clusters():
    table = captures(0, separation=0).drop(columns="label")
    assert not evidence_of("clusters", table, label=None).tables["clusters"].distinct.any()


def test_the_map_is_small_and_its_points_are_not_tied_to_rows_when_shared():
    evidence = evidence_of("clusters", captures(0, people=600))
    points = evidence.tables["clusters_map"].coloured_by.value_counts()
    assert dict(points) == dict.fromkeys(["cluster", "sex", "label", "error"], 1200)
    assert evidence.private["clusters_map"] == ["row"]
