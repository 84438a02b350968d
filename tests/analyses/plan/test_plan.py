import shlex

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import coo_array

from audit_core import AuditConfig, AuditError, run_audit
from audit_core.analyses.plan.allocation import to_match, towards_shares
from audit_core.analyses.plan.captures import design_effect
from audit_core.analyses.plan.merging import merge_option
from audit_core.analyses.plan.needs import SETTLE, Need, open_verdicts, split_budget, verdict_needs
from audit_core.dataset.examples import EXAMPLES
from audit_core.dataset.grouping import Attribute, group_rows
from audit_core.group import Group
from audit_core.measures.compare import compare
from audit_core.measures.metrics import ERROR_RATE, FMR
from audit_core.measures.trials import PairTrials, Trials
from audit_core.stats.power import PROMISE
from tests.analyses.refit_tables import analyse, codes, line, people_table

NO_MODEL = {"label": None, "features": [], "subject": None}
GIVEN = {"features": [], "predictions": ["guess"]}


def collect(section, goal):
    table = section.evidence.tables["plan"].query("goal == @goal")
    return {
        group.label: count for group, count in zip(table["group"], table["collect"], strict=True)
    }


def test_matching_a_population_discards_nobody_and_recruits_absent_groups():
    frame = pd.DataFrame({"site": ["a"] * 80 + ["b"] * 20})
    population = {"site": {"a": 0.5, "b": 0.4, "c": 0.1}}
    section = analyse(frame, "plan", population=population, **NO_MODEL)
    assert collect(section, "match the population") == {"b": 44, "c": 16}


def test_without_a_population_the_plan_evens_out_and_fills_empty_crossings():
    frame = pd.DataFrame({"site": ["a"] * 90 + ["b"] * 40, "sex": ["f"] * 50 + ["m"] * 80})
    section = analyse(frame, "plan", groups=["site", "sex"], budget=20, **NO_MODEL)
    assert collect(section, "even shares") == {"b": 50, "f": 30}
    assert collect(section, "fill thin groups") == {"b · f": 30}
    assert list(section.evidence.tables["plan_budget"]["collect"]) == [0, 20, 20, 0]


@given(
    st.lists(st.tuples(st.integers(0, 500), st.integers(1, 50)), min_size=1, max_size=8),
    st.integers(0, 2000),
)
def test_a_budget_is_spent_exactly_on_the_groups_furthest_behind(groups, budget):
    people, weights = np.array(groups).T
    shares = weights / weights.sum()
    more = towards_shares(people, shares, budget)
    assert (more.sum(), more.min() >= 0) == (budget, True)
    assert ((people + more - 1) / shares)[more > 0].max(initial=0) <= min(
        (people + more + 1) / shares
    )
    assert to_match(people, shares).min() == 0


def draw(rng, people, rate):
    """Errors and trials of people whose trials are correlated by 0.2."""
    trials = rng.integers(10, 31, people)
    return np.c_[rng.binomial(trials, rng.beta(4 * rate, 4 * (1 - rate), people)), trials]


def trials_of(*groups):
    errors, count = np.concatenate(groups).T.astype(float)
    person, cell = np.arange(len(count)), np.repeat(range(len(groups)), list(map(len, groups)))
    return Trials(ERROR_RATE, person, person, cell, errors, count)


# Only beside a large rest can a batch that at most doubles the data promise a verdict.
@pytest.mark.parametrize(("sizes", "audits"), [((12, 3000), 180), ((60, 3000), 400)])
def test_collecting_what_the_plan_asks_settles_the_verdict_as_often_as_promised(sizes, audits):
    rng, settled = np.random.default_rng(0), []
    grouping = group_rows([Attribute("site", ("a", "b"), np.arange(2))], 2)[0]
    groups = grouping.partitions[1].groups
    people = dict(zip(groups, sizes, strict=True))
    for _ in range(audits):
        rates = 0.1 * np.exp(np.clip(rng.normal(0, 0.5), -1.5, 1.5)), 0.1
        first = [draw(rng, size, rate) for size, rate in zip(sizes, rates, strict=True)]
        gaps = compare([trials_of(*first)], grouping, AuditConfig(), people=people).gaps
        if gaps["settles"].iloc[0]:
            more = next(verdict_needs(open_verdicts(gaps), people)).more
            added = [draw(rng, more.get(g, 0), rate) for g, rate in zip(groups, rates, strict=True)]
            then = trials_of(*map(np.concatenate, zip(first, added, strict=True)))
            verdict = compare([then], grouping, AuditConfig()).gaps["verdict"].iloc[0]
            settled.append(verdict != "inconclusive")
    # Two and a half standard errors of 150 collections.
    assert np.mean(settled) == pytest.approx(PROMISE, abs=0.08)


def false_matches(rng, people, rate, earlier=((), (), ())):
    """Each person's pull, and both people of each false match, among four captures of each."""
    known = len(earlier[0])
    pull = np.r_[earlier[0], rng.gamma(3, 1 / 3, people - known)]
    one, other = rng.choice(
        people, (2, rng.poisson(8 * rate * pull.sum() ** 2)), p=pull / pull.sum()
    )
    new = (one != other) & (np.maximum(one, other) >= known)
    return pull, np.r_[earlier[1], one[new]].astype(int), np.r_[earlier[2], other[new]].astype(int)


def all_pairs_gap(first, second):
    sizes = len(first[0]), len(second[0])
    pairs = tuple(np.r_[first[side], second[side] + sizes[0]] for side in (1, 2))
    errors = coo_array((np.ones(len(pairs[0])), pairs), (sum(sizes),) * 2)
    person, cell = np.arange(sum(sizes)), np.repeat([0, 1], sizes)
    trials = PairTrials(FMR, person, cell, errors, np.full(sum(sizes), 4))
    grouping = group_rows([Attribute("site", ("a", "b"), np.arange(2))], 2)[0]
    return compare([trials], grouping, AuditConfig()).gaps.iloc[0]


def test_the_promise_holds_for_false_matches_whose_pairs_grow_with_the_square_of_the_people():
    rng, settled = np.random.default_rng(0), []
    for _ in range(220):
        rates = 0.01 * np.exp(rng.normal(0, 0.6)), 0.01
        first = [false_matches(rng, *side) for side in zip((25, 400), rates, strict=True)]
        gap = all_pairs_gap(*first)
        if gap["settles"]:
            sizes = 25 + int(gap["collect"]), 400 + int(gap["collect_against"])
            then = (false_matches(rng, *side) for side in zip(sizes, rates, first, strict=True))
            settled.append(all_pairs_gap(*then)["verdict"] != "inconclusive")
    # Two and a half standard errors of 100 collections.
    assert np.mean(settled) == pytest.approx(PROMISE, abs=0.1)


def test_the_audit_and_the_plan_ask_for_the_same_recruits():
    frame = people_table((60, 60), rows=1)
    frame["guess"] = frame["y"] ^ (np.arange(120) % np.repeat([4, 6], 60) == 0)
    config = AuditConfig(label="y", predictions=["guess"], groups=["site"], analyses=["plan"])
    audit = run_audit(frame, config)
    gaps, planned = audit.tables["gaps"], audit.tables["plan_verdicts"]
    assert list(gaps["collect"].dropna()) == list(planned["collect"])
    (answer,) = audit.tables["answers"].itertuples()
    (text,) = [finding.text for finding in audit.findings if finding.code == "collect_to_settle"]
    assert f"{answer.collect:.0f} more people with {answer.group.name}" in text
    assert answer.collect + answer.collect_against <= 120


def test_a_side_without_errors_does_not_make_a_wide_gap_cost_thousands():
    faulty = np.c_[np.arange(87) % 8 == 0, np.ones(87)] * [4, 6]
    grouping = group_rows([Attribute("site", ("a", "b"), np.arange(2))], 2)[0]
    gap = compare([trials_of(faulty, np.tile([0, 6], (50, 1)))], grouping, AuditConfig()).gaps
    # No errors in n people have an upper limit near 3.9 / n, and half of the other rate is 4.2%.
    assert 90 <= 50 + gap["collect_against"].iloc[0] < 1000


def test_the_design_effect_recovers_a_known_correlation():
    effect = design_effect(trials_of(draw(np.random.default_rng(0), 5000, 0.2)))
    assert effect["correlation"] == pytest.approx(0.2, abs=0.015)
    # From 22 trials a person to 44, the variance goes from 0.2 + 0.8/22 to 0.2 + 0.8/44.
    assert effect["twice_the_captures"] == pytest.approx(0.039, abs=0.005)


def test_small_groups_that_lean_one_way_lead_to_the_merge_option():
    frame = people_table((200, 200, 25, 25), rows=4)
    person, turn = np.divmod(np.arange(len(frame)), 4)
    wrong = (turn < 2) & np.where(person < 400, person % 5 == 0, person % 25 < 12)
    frame["guess"] = frame["y"] ^ wrong
    section = analyse(frame, "plan", **GIVEN)
    (text,) = [f.text for f in section.evidence.findings if f.code == "merge_small_groups"]
    assert "--merge site:c+d=c,d." in text
    assert "24.0% against 10.0% (50 people)" in text


def test_the_merge_option_survives_a_shell_and_names_earlier_merges_by_their_parts():
    option = merge_option("age: band", ["<40", "old"], {"old": ["60,70", "70+"]})
    assert shlex.split(option) == ["--merge", r"age\: band:<40+old=<40,60\,70,70+"]


def test_a_target_is_planned_for_only_where_the_curve_reaches_it():
    frame = people_table((60, 40), shift=2)
    near, far = (analyse(frame, "plan", target_error=target) for target in (0.32, 0.01))
    assert line(near.evidence.tables["plan_target"], group={"site": "b"})["collect"] > 0
    assert far.evidence.tables["plan_target"]["collect"].isna().all()
    with pytest.raises(AuditError, match=r"give 0\.05"):
        analyse(frame, "plan", target_error=5)


def test_a_target_without_a_trained_model_is_not_passed_over_in_silence():
    frame = people_table().assign(guess=lambda rows: (rows["x0"] > 0).astype(int))
    with pytest.raises(AuditError, match="no use for --target-error"):
        analyse(frame, "plan", target_error=0.1, **GIVEN)


def test_a_column_named_like_one_of_the_plans_own_is_budgeted_for():
    frame = pd.DataFrame({"group": ["a"] * 40 + ["b"] * 30})
    section = analyse(frame, "plan", groups=["group"], budget=20, **NO_MODEL)
    assert "by group, 15 to group b and 5 to group a." in section.evidence.answer


def test_a_match_stops_at_doubling_the_data():
    frame = pd.DataFrame({"site": ["a"] * 60 + ["b"] * 10 + ["c"] * 30})
    population = {"site": {"a": 0.6, "b": 0.35, "c": 0.05}}
    section = analyse(frame, "plan", population=population, **NO_MODEL)
    # c's 30 are 5% of 600. With 100 more, a and b share 170 as 60 to 35: 107 and 63.
    assert collect(section, "match the population") == {"a": 47, "b": 53}
    assert first_chart(section) == {"site = b": 53, "site = a": 47}
    assert "53 to group b and 47 to group a" in section.evidence.answer


def test_a_large_table_starts_with_a_thousand_people_for_its_least_even_column():
    frame = pd.DataFrame({"sex": list("fmm") * 7000, "site": ["a"] * 20_000 + ["b"] * 1000})
    section = analyse(frame, "plan", groups=["sex", "site"], **NO_MODEL)
    assert first_chart(section) == {"site = b": 1000}
    assert collect(section, "even shares") == {"f": 7000, "b": 19_000}
    assert "collect_smallest_crossings" in codes(section)


def budgeted(section):
    table = section.evidence.tables["plan_budget"]
    return {group.label: n for group, n in zip(table["group"], table["collect"], strict=True) if n}


def test_a_budget_goes_first_to_groups_that_cannot_be_judged_and_never_to_a_placeholder():
    sites = ["a"] * 500 + ["b"] * 100 + ["c"] * 4 + ["d"] * 10 + ["-", "Unknown"]
    population = {"site": {"a": 0.5, "b": 0.48, "c": 0.01, "d": 0.01}}
    frame = pd.DataFrame({"site": sites})
    for settings in ({}, {"population": population}):
        few, more = (analyse(frame, "plan", budget=n, **settings, **NO_MODEL) for n in (20, 46))
        assert budgeted(few) == {"c": 13, "d": 7}  # both reach 17
        assert budgeted(more) == {"c": 26, "d": 20}
        assert {group.label for group in more.evidence.tables["plan"]["group"]} == set("bcd")


def test_a_budget_settles_no_verdict_by_adding_to_a_group_above_its_share():
    a, b = Group({"site": "a"}), Group({"site": "b"})
    needs = [Need(SETTLE, {b: 40, a: 30}), Need(SETTLE, {b: 50})]
    given, met = split_budget(100, needs, {a: 0.5, b: 0.5}, {a: 400, b: 100})
    assert (given, met) == ({a: 0, b: 100}, needs[1:])


def test_the_plan_and_the_fixes_start_from_the_cause():
    example = EXAMPLES["iris-brazil"]
    audit = run_audit(example.build(), example.config.replace(analyses=["plan", "mitigation"]))
    answers = {section.name: section.evidence.answer for section in audit.sections}
    for name in ("plan", "mitigation"):
        assert "device = handheld" in answers[name].partition(". ")[0]
    assert [finding.code for finding in audit.findings].count("mend_cause_first") == 1


def test_a_budget_takes_the_place_of_the_first_batch():
    frame = pd.DataFrame({"site": ["a"] * 900 + ["b"] * 100})
    section = analyse(frame, "plan", budget=50, **NO_MODEL)
    assert not any("start with" in finding.text for finding in section.evidence.findings)


def test_sentences_name_a_column_of_codes_once():
    frame = pd.DataFrame({"race": [1] * 900 + [2] * 60 + [3] * 40})
    audit = run_audit(frame, AuditConfig(groups=["race"], analyses=["plan"]))
    said = {finding.code: finding.text for finding in audit.findings}
    assert "60 to group 3 and 40 to group 2." in said["collect_for_shares"]
    assert [said[code].count("race") for code in ("imbalance", "collect_for_shares")] == [1, 1]


def first_chart(section):
    lines = section.evidence.tables[section.evidence.blocks[0].table]
    return dict(zip(lines["whom"], lines["collect"], strict=True))


def test_the_first_chart_has_the_numbers_of_the_verdict_in_the_answer():
    frame = people_table((60, 60, 60), rows=1)
    frame["guess"] = frame["y"] ^ (np.arange(180) % np.repeat([4, 5, 6], 60) == 0)
    section = analyse(frame, "plan", **GIVEN)
    bars = first_chart(section)
    assert list(bars) == ["site = a", "everyone else"]
    own, others = bars.values()
    asked = f"{own} more people with site = a and {others} more people from the other groups"
    assert asked in section.evidence.answer


def test_the_first_chart_is_of_thin_groups_when_the_answer_is():
    frame = pd.DataFrame({"site": ["a"] * 90 + ["b"] * 10, "sex": ["f", "m"] * 50})
    section = analyse(frame, "plan", groups=["site", "sex"], **NO_MODEL)
    assert "add 20 to site = b" in section.evidence.answer
    crossings = {"site = b, sex = f": 25, "site = b, sex = m": 25}
    assert first_chart(section) == {"site = b": 20} | crossings


def test_the_first_chart_passes_over_a_column_that_is_nearly_even():
    frame = pd.DataFrame({"sex": ["f", "m"] * 150 + ["m"], "site": ["a"] * 200 + ["b"] * 101})
    population = {"site": {"a": 0.5, "b": 0.5}}
    section = analyse(frame, "plan", groups=["sex", "site"], population=population, **NO_MODEL)
    assert first_chart(section) == {"site = b": 99}


def test_another_model_is_advised_only_where_more_people_cannot_reach_the_target():
    # Site b's rule differs from a's. Its best error is arctan(0.5) / π = 14.8%.
    for seed in range(3):
        frame = people_table((120, 30), shift=2, seed=seed)
        near, far = (analyse(frame, "plan", target_error=target) for target in (0.35, 0.02))
        assert "--model" not in near.evidence.answer
        assert set(far.evidence.tables["plan_target"]["outlook"]) == {"beyond this model"}


def test_people_who_would_settle_a_verdict_are_not_offered_as_the_cure_of_a_gap():
    frame = people_table((200, 200, 200), rows=1)
    frame["guess"] = frame["y"] ^ (np.arange(600) % np.repeat([3, 21, 5], 200) == 0)
    answer = analyse(frame, "plan", **GIVEN).evidence.answer
    assert answer.index("group a (site) is proved") < answer.index("collect about")
