import json
import math

import pytest

from audit_core.config.options import with_labels
from audit_core.dataset.examples import EXAMPLES
from audit_core.report.summary import summarise
from pages._ui import evidence, sections
from pages._ui.threshold_slider import stop_labels
from tests.pages.tables import csv, features, scores
from tests.pages.visits import RESULT_PAGES, Visit
from tests.report.builders import guesses


@pytest.fixture
def scored():
    return Visit().upload("table", scores()).set(groups=["site"]).press("Run audit")


def saved(visit):
    return "audit.json", json.dumps(visit.workspace.audit.to_dict()).encode()


@pytest.mark.parametrize("page", RESULT_PAGES)
def test_a_page_without_results_says_what_it_needs_and_links_there(page):
    visit = Visit().go(page)
    assert "This page needs an audit" in visit.words
    assert [link.value for link in visit.app.page_link] == ["Go to Data"]


@pytest.mark.parametrize("name", EXAMPLES)
def test_one_click_on_an_example_gives_findings_and_every_page_draws(name):
    visit = Visit().press(f"Run {name}")
    summary = summarise(visit.workspace.audit)
    assert visit.app.title[0].value == "Summary"
    assert all(with_labels(point.text) in visit.words for point in summary.points)
    assert sum(link.value == "Evidence" for link in visit.app.page_link) == len(summary.points)
    for page in ("data", *RESULT_PAGES[1:]):
        visit.go(page)
        for section in visit.workspace.audit.sections:
            assert section.page != page or with_labels(section.evidence.answer) in visit.words


@pytest.mark.parametrize(
    ("page", "need"),
    [("validation", "a model trained here"), ("errors", "a label"), ("threshold", "scores")],
)
def test_an_audit_of_the_data_alone_says_what_the_other_pages_need(page, need):
    visit = Visit().upload("table", csv("t.csv", features()[["subject", "sex"]])).press("Run audit")
    assert f"This page needs {need}" in visit.go(page).words


def links(visit):
    return [link.value for link in visit.app.page_link if link.value != "Evidence"]


def test_an_audit_of_the_data_alone_leads_to_who_is_missing_and_whom_to_collect():
    table = features(100, rows_each=1)[["subject"]].assign(sex=["female"] * 10 + ["male"] * 90)
    visit = Visit().upload("table", csv("t.csv", table)).press("Run audit")
    assert "Some groups are scarce or missing" in visit.words
    assert links(visit)[0] == "Collect more people with sex = female"
    assert "“Population to reflect” is under" in visit.go("plan").press(key="run-plan").words


def test_an_inconclusive_audit_leads_to_more_people():
    visit = Visit().upload("table", csv("t.csv", features())).press("Run audit")
    assert links(visit)[0] == "Test more people"


def test_the_summary_unfolds_what_its_answer_on_a_release_rests_on(scored):
    assert "Is it good enough overall?" not in scored.words
    assert "Is it good enough overall?" in scored.unfold("checks").words
    assert "Do the groups fare alike?" in scored.words


def test_the_report_page_says_where_analyses_are_left_to_run(scored):
    assert "Errors, Causes and Plan." in scored.go("report").words
    scored.go("plan").press("Run all 2 analyses")
    assert "Errors and Causes." in scored.go("report").words


def test_a_folded_table_is_built_only_when_opened(scored, monkeypatch):
    built, display_frame = [], sections.display_frame
    monkeypatch.setattr(
        sections, "display_frame", lambda b, f: built.append(b.folded) or display_frame(b, f)
    )
    key = next(fold.key for fold in scored.go("errors").app.expander if fold.key)
    assert True not in built
    scored.unfold(key)
    assert built.count(True) == 1


def test_an_analysis_runs_on_demand_with_its_inputs_and_one_that_cannot_says_why(scored):
    assert "It needs feature columns" in scored.go("causes").words
    assert "run-proxies" not in [button.key for button in scored.app.button]

    scored.go("plan").app.text_input(key="input-budget").set_value("50")
    audit = scored.press(key="run-plan").workspace.audit
    assert (audit.config["analyses"], audit.config["budget"]) == (["plan"], 50)
    assert "plan" in audit.tables
    assert scored.workspace.get("budget") == 50
    assert not scored.workspace.outdated


def test_a_quick_analysis_draws_its_page_once(scored, monkeypatch):
    scored.go("plan")
    drawn, draw = [], evidence.draw
    monkeypatch.setattr(evidence, "_QUICK_SECONDS", 120)
    monkeypatch.setattr(evidence, "draw", lambda *given: drawn.append(given[1]) or draw(*given))
    scored.app.button(key="run-plan").click().run()
    assert ["plan" in audit.tables for audit in drawn] == [True]


def test_a_crowded_chart_says_what_it_leaves_out_and_draws_the_rest_on_request():
    table = guesses({f"s{n}": n % 5 for n in range(50)}, people=10)
    visit = Visit().upload("table", csv("t.csv", table)).set(groups=["site"]).press("Run audit")

    def rows():
        spec = json.loads(visit.app.get("plotly_chart")[0].proto.spec)
        return len(spec["layout"]["yaxis"]["tickvals"])

    assert "Only 40 of 50 are drawn" in visit.go("balance").words
    assert rows() == 40
    visit.app.toggle[0].set_value(True).run()
    assert "Only 40 of 50 are drawn" not in visit.words
    assert rows() == 50


def test_a_chart_that_fits_has_no_switch(scored):
    assert not scored.go("errors").app.toggle


def test_running_all_analyses_takes_the_inputs_that_were_typed(scored):
    scored.go("plan").app.text_input(key="input-budget").set_value("30")
    config = scored.press("Run all 2 analyses").workspace.audit.config
    assert (config["analyses"], config["budget"]) == (["plan", "mitigation"], 30)


def test_one_button_runs_the_rest_of_a_page_and_no_finding_repeats_its_answer():
    visit = Visit().upload("table", csv("t.csv", features(12))).press("Run audit").go("validation")
    audit = visit.press("Run the other 2 analyses").workspace.audit
    assert audit.config["analyses"] == ["leakage", "influence"]  # too few people for transfer
    answers = [s.evidence.answer for s in audit.sections if s.page == "validation"]
    assert {visit.words.count(answer) for answer in answers} == {1}


def test_an_analysis_with_nothing_to_work_on_is_not_offered_and_says_why():
    visit = Visit().upload("table", csv("t.csv", features().drop(columns="age")))
    visit.press("Run audit").go("causes")
    assert "run-confounders" not in [button.key for button in visit.app.button]
    assert "no other column to hold equal" in visit.words


def test_the_command_that_repeats_an_audit_does_not_list_default_features():
    visit = Visit().upload("table", csv("t.csv", features())).press("Run audit").go("report")
    assert "--label label" in visit.app.code[0].value
    assert "--feature" not in visit.app.code[0].value


def test_the_sliders_stops_have_just_the_digits_that_tell_them_apart():
    labels = stop_labels([1 / 3, 0.999, 1000 / 1001])
    assert list(labels.values()) == ["0.3333", "0.999", "0.999001"]


def test_a_stop_just_beyond_the_scores_is_named_in_words():
    low, high = math.nextafter(1 / 3, 0), math.nextafter(2 / 3, 1)
    assert stop_labels([low, 1 / 3, 2 / 3, high]) == {
        low: "below 0.3333",
        1 / 3: "0.3333",
        2 / 3: "0.6667",
        high: "above 0.6667",
    }
    rounded_cosines = stop_labels([0.2, 1 - 2**-53, 1.0, 1 + 2**-52])
    assert list(rounded_cosines.values()) == ["0.2", "0.9999999999999999", "1", "above 1"]


def test_the_slider_moves_the_errors_and_its_threshold_can_be_adopted(scored):
    assert "the false positive rate is 0%" in scored.go("threshold").words
    scored.app.select_slider(key="slider-threshold").set_value(0.4).run()
    scored.app.number_input(key="slider-false_accept_cost").set_value(4.0).run()
    # Site b's ten negatives are now accepted: 10 of 20 negatives, at 4 each over 40 rows.
    assert "the false positive rate is 50.0%" in scored.words
    assert "the expected cost is 1." in scored.words
    audit = scored.press("Use this threshold").workspace.audit
    rates = audit.tables["rates"]
    assert rates[rates["metric"] == "false_positive_rate"]["errors"].tolist() == [10, 0, 10]
    assert (audit.config["threshold"], audit.config["false_accept_cost"]) == (0.4, 4)
    assert not scored.workspace.outdated


def test_the_cost_beside_the_slider_counts_the_people_of_both_classes(scored):
    charts = [chart.proto.spec for chart in scored.go("threshold").app.get("plotly_chart")]
    assert ["40 people" in spec for spec in charts[:3]] == [False, False, True]


def test_an_adopted_threshold_is_repeated_by_running_again():
    visit = Visit().upload("table", csv("t.csv", features())).press("Run audit").go("threshold")
    visit.app.number_input(key="slider-false_reject_cost").set_value(3.0).run()
    adopted = visit.press("Move to least cost").press("Use this threshold").workspace.audit
    repeated = visit.go("data").press("Run audit").workspace.audit
    assert repeated is not adopted
    assert repeated.to_dict()["tables"]["rates"] == adopted.to_dict()["tables"]["rates"]


def test_a_saved_result_reopens_without_its_data_and_the_slider_still_works(scored):
    visit = Visit().upload("result", saved(scored))
    assert visit.app.title[0].value == "Summary"
    for page in RESULT_PAGES:
        visit.go(page)
    assert "a saved result does not hold" in visit.go("causes").words
    assert scored.workspace.audit.sections[0].evidence.answer in visit.go("data").words
    visit.go("threshold").app.select_slider(key="slider-threshold").set_value(0.4).run()
    assert "the false positive rate is 50.0%" in visit.words


def test_a_file_that_is_no_result_gets_one_message():
    visit = Visit().upload("result", ("other.json", json.dumps({"a": 1}).encode()))
    assert len(visit.app.error) == 1
    assert "Something went wrong" not in visit.words


def test_the_report_page_compares_with_an_earlier_result(scored):
    earlier = saved(scored)
    scored.go("threshold").app.select_slider(key="slider-threshold").set_value(0.4).run()
    scored.press("Use this threshold").go("report").upload("earlier", earlier)
    assert "site = b" in scored.words
    assert "worse" in scored.words
    assert "--threshold 0.4" in scored.app.code[0].value
