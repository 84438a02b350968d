import json

import numpy as np
import pytest

from tests.audits import ANALYSES, row_of
from tests.tasks.identify.galleries import findings_of, identified, line_table, two_sites
from tests.tasks.matching.builders import embedding_table, faces

A, B = {"site": "a"}, {"site": "b"}


@pytest.fixture(scope="module")
def line():
    return identified(line_table(), metric="euclidean", threshold=5, groups=["site"])


def by_site(sizes, noise):
    return identified(two_sites(sizes, noise), metric="euclidean", groups=["site"])


def test_the_cmc_curve_counts_ranks(line):
    curve = line.tables["searches"]
    everyone = curve[curve["group"] == {}]
    assert everyone["rank"].tolist() == [1, 2, 3, 4]
    assert everyone["estimate"].tolist() == [0.5, 0.75, 1, 1]
    first = row_of(line, "searches", group=A, rank=1)
    error = row_of(line, "rates", group=A, metric="rank1_error")
    assert (first["low"], first["high"]) == pytest.approx((1 - error["high"], 1 - error["low"]))


def test_mistakes_are_set_against_the_other_people_in_the_gallery(line):
    where = {"metric": "rank1_error", "other": A}
    own, across = (row_of(line, "searches_mistaken", group=group, **where) for group in (A, B))
    assert (own["estimate"], own["expected"]) == pytest.approx((1, 1 / 3))
    assert (across["estimate"], across["expected"]) == pytest.approx((1, 2 / 3))
    same = row_of(line, "searches_own_group", metric="rank1_error")
    assert (same["estimate"], same["expected"]) == pytest.approx((1 / 2, 1 / 3))


def test_tied_strangers_are_not_chosen_by_their_order_in_the_file():
    person = np.tile(np.arange(20), 2)
    table = embedding_table(person, np.c_[np.repeat([1, 2], 20)], site=np.where(person < 10, *"ab"))
    audits = (identified(table, metric="euclidean", groups=["site"], seed=s) for s in range(6))
    where = {"metric": "rank1_error", "group": A, "other": A}
    assert {round(row_of(a, "searches_mistaken", **where)["estimate"]) for a in audits} == {0, 1}


def test_smaller_galleries_by_hand(line):
    def rate(metric, size):
        return row_of(line, "gallery", metric=metric, group={}, size=size)["estimate"]

    # Two probes have 1 and 2 rivals among 3 strangers; each has 1 stranger within the threshold.
    assert [rate("rank1_error", size) for size in (2, 4)] == pytest.approx([1 / 4, 1 / 2])
    assert [rate("fpir", size) for size in (2, 4)] == pytest.approx([1 / 6, 1 / 2])


def test_a_large_group_with_more_lookalikes_is_told_from_a_worse_matcher():
    crowded, worse = by_site((600, 60), (0.4, 0.4)), by_site((600, 60), (0.6, 0.3))
    assert row_of(crowded, "gaps", metric="rank1_error", group=A)["verdict"] == "gap"
    assert "gap_from_gallery" in findings_of(crowded)
    assert "gap_beyond_gallery" not in findings_of(crowded)
    assert "gap_beyond_gallery" in findings_of(worse)
    assert "mistaken_within_group" not in findings_of(crowded)  # nine in ten are of one site anyway


def test_a_small_group_can_owe_its_good_result_to_its_size():
    audit = by_site((1000, 100), (0.4, 0.5))
    assert "site = b" in findings_of(audit)["gap_hidden_by_gallery"].text


def test_equal_numbers_of_an_even_gallery_repeat_the_audit():
    audit = by_site((40, 40), (0.6, 0.6))
    assert "mistaken_within_group" in findings_of(audit)
    for metric in ("rank1_error", "fpir"):
        where = {"metric": metric, "group": B}
        equal = row_of(audit, "gallery_make_up", gallery="equal numbers", **where)
        assert equal["estimate"] == pytest.approx(row_of(audit, "rates", **where)["estimate"])


def test_a_group_that_was_never_searched_for_is_named():
    table = faces(30, 3)
    table = table[(table["site"] == "a") | ~table["id"].duplicated()]
    finding = findings_of(identified(table, groups=["site"]))["gallery_only"]
    assert finding.severity == "medium"
    assert "nothing known of site = b" in finding.text


def test_a_group_that_changes_within_a_person():
    table = faces(30, 4, noise=(1.2, 1.2)).assign(day=np.tile(list("wxyz"), 30))
    audit = identified(table, groups=["day", "site"], session="day")
    assert {group.attribute for group in audit.tables["gallery_make_up"]["group"]} == {"site"}
    assert row_of(audit, "searches", group={"day": "x"}, rank=1)["trials"] == 30


def test_every_analysis_runs_or_says_why_not_and_no_id_is_shared():
    table = faces(60, 4, noise=(0.7, 1.2))
    table["id"] = "secret-" + table["id"]
    audit = identified(table, groups=["site"], analyses=["all"])
    sections = {section.name: section for section in audit.sections}
    assert all(sections[name].evidence.answer for name in ANALYSES)
    assert all(sections[name].applies for name in ("bayes", "searches", "gallery", "threshold"))
    assert "secret-" not in json.dumps(audit.to_dict(), allow_nan=False) + audit.to_html()
