"""Nothing that a user has set or waited for is lost by their next step."""

import io
import json
import threading

import numpy as np
import pytest

from audit_core import Audit
from tests.pages.tables import csv, features, scores
from tests.pages.visits import Visit


@pytest.fixture
def visit():
    return Visit().upload("table", csv("people.csv", features()))


@pytest.fixture
def audited():
    visit = Visit().upload("table", scores()).unfold("panel-verdicts").set(tolerance=2)
    return visit.press("Run audit")


def test_a_refused_file_leaves_the_audit_as_it_was(audited):
    audit, settings = audited.workspace.audit, audited.workspace.settings
    audited.go("data").upload("table", ("empty.csv", b""))
    assert "empty" in audited.app.error[0].value
    assert "encoding" in audited.shown_settings()
    assert "40 rows" in audited.press("Keep what I have").words
    assert (audited.workspace.audit, audited.workspace.settings) == (audit, settings)


def test_new_data_asks_before_it_replaces_an_audit(audited):
    audit, saved = audited.workspace.audit, json.dumps(audited.workspace.audit.to_dict()).encode()
    audited.go("data").press("Run no-gap").press("Keep what I have")
    audited.upload("result", ("a.json", saved)).press("Keep what I have")
    audited.upload("table", csv("other.csv", features()))
    assert audited.workspace.audit is audit
    audited.press("Replace it")
    assert (audited.workspace.get("subject"), audited.workspace.get("tolerance")) == (
        "subject",
        1.25,
    )
    assert "This page needs an audit" in audited.go("summary").words


def test_data_with_the_same_columns_keeps_the_settings_but_not_the_embeddings(visit):
    array = io.BytesIO()
    np.save(array, np.ones((240, 2)))
    visit.set(groups=["sex"], separator=",").unfold("panel-other")
    settings = visit.upload("embeddings", ("e.npy", array.getvalue())).workspace.settings
    visit.upload("table", csv("later.csv", features(prefix="q")))
    assert (visit.workspace.settings, visit.workspace.attachments) == (settings, {})
    assert visit.workspace.uploads[0].name == "later.csv"
    assert "separator" not in visit.upload("table", scores()).workspace.settings


def test_the_data_of_a_reopened_result_repeats_it(audited):
    first = audited.workspace.audit.to_dict()
    visit = Visit().upload("result", ("a.json", json.dumps(first).encode()))
    again = visit.go("data").upload("table", scores()).press("Run audit").workspace.audit.to_dict()
    assert (again["config"], again["tables"]) == (first["config"], first["tables"])


def test_a_new_header_row_keeps_what_names_no_column_and_going_back_restores_the_rest(visit):
    settings = visit.set(groups=["sex"]).unfold("panel-models").set(folds=3).workspace.settings
    visit.set(header_row=2)
    assert visit.workspace.get("groups") != ["sex"]
    assert visit.workspace.get("folds") == 3
    assert visit.set(header_row=None).workspace.settings == settings


def test_a_renamed_group_keeps_its_match_and_stays_the_reference():
    table = features().assign(race=lambda rows: np.array(["White", "Black", "X"])[rows.age % 3])
    visit = Visit().upload("table", csv("people.csv", table))
    visit.workspace.change(
        groups=["race"],
        reference={"race": "White"},
        population={"race": "us-2020"},
        population_names={"race": {"X": "Asian"}},
    )
    settings = visit.workspace.settings
    visit.unfold("panel-merge").app.multiselect(key="merge-race").set_value(["White"])
    visit.app.text_input(key="merged-race").set_value("W")
    visit.app.session_state["panel-merge"] = True
    visit.press("Merge or rename")
    assert visit.workspace.get("reference") == {"race": "W"}
    assert visit.workspace.get("population_names") == {"race": {"W": "White", "X": "Asian"}}
    assert visit.unfold("panel-merge").press("Undo").workspace.settings == settings


def test_a_column_that_leaves_its_role_finds_its_settings_on_coming_back(visit):
    own = {"bins": {"age": [40.0]}, "population": {"age": "uniform"}, "reference": {"age": "40+"}}
    visit.set(groups=["sex", "age"]).workspace.change(**own)
    settings = visit.workspace.settings
    assert not own.keys() & visit.set(groups=["sex"]).workspace.settings.keys()
    assert visit.set(groups=["sex", "age"]).workspace.settings == settings


def test_the_merges_of_a_former_label_do_not_stop_the_audit():
    visit = Visit().upload("table", scores())
    label = visit.workspace.get("label")
    visit.workspace.change(merge={label: {"yes": ["1"]}})
    assert visit.set(label=None).workspace.get("merge") == {}
    assert visit.set(label=label).workspace.get("merge") == {label: {"yes": ["1"]}}


def test_an_analysis_of_a_table_that_no_longer_reads_says_why(audited):
    audit = audited.go("data").set(header_row=500).workspace.audit
    workspace = audited.go("plan").press(key="run-plan").workspace
    assert "nothing on that line" in audited.words
    assert workspace.audit is audit


def test_the_bands_on_offer_are_the_populations(visit):
    visit.set(groups=["age"]).unfold("panel-merge")
    visit.upload("population", ("ages.csv", b"age,share\n18-29,1\n30-49,2\n50+,2\n"))
    box = visit.unfold("panel-merge").app.selectbox(key="reference-age")
    assert box.options == ["<30", "30 to <50", "50+"]
    box.set_value("30 to <50").run()
    visit.unfold("panel-merge").app.text_input(key="bins-age").set_value("30, 50, 60").run()
    assert visit.workspace.get("reference") == {"age": "30 to <50"}


def test_an_analysis_leaves_the_slider_where_it_was_and_its_budget_can_be_emptied(audited):
    audited.go("threshold").app.select_slider(key="slider-threshold").set_value(0.9).run()
    for typed, budget in (("50", 50), ("", None)):
        audited.go("plan").app.text_input(key="input-budget").set_value(typed)
        assert audited.press(key="run-plan").workspace.audit.config["budget"] == budget
        assert audited.workspace.get("budget") == budget
    assert audited.go("threshold").app.select_slider(key="slider-threshold").value == 0.9


@pytest.mark.parametrize("anew", [False, True], ids=["follow-up", "new audit"])
def test_cancel_keeps_the_analyses_that_had_finished(audited, monkeypatch, anew):
    begun, released, with_analyses = threading.Event(), threading.Event(), Audit.with_analyses

    def held_at_plan(audit, names, *arguments, **inputs):
        if "plan" in names:
            begun.set()
            released.wait(60)
        return with_analyses(audit, names, *arguments, **inputs)

    monkeypatch.setattr(Audit, "with_analyses", held_at_plan)
    workspace = audited.workspace
    if anew:
        workspace.change(analyses=["bayes", "plan"])
        workspace.start_audit()
    else:
        workspace.start_analyses(["bayes", "plan"], {})
    assert begun.wait(60)
    audited.go("errors").press("Cancel")
    released.set()
    assert {"bayes", "plan"} & {section.name for section in workspace.audit.sections} == {"bayes"}
    assert (workspace.audited.settings["analyses"], workspace.outdated) == (["bayes"], anew)


def test_an_error_goes_when_its_cause_does(visit):
    visit.unfold("panel-models").set(folds="many")
    assert "“Folds”" in visit.unfold("panel-models").app.error[0].value
    assert not visit.set(folds=500).unfold("panel-models").app.error
    assert "under Models" in visit.press("Run audit").words
    assert not visit.unfold("panel-models").set(folds=None).app.error


def test_a_bad_budget_is_found_beside_its_analysis(audited):
    audited.go("plan").app.text_input(key="input-budget").set_value("lots")
    assert "is at the foot of its analysis" in audited.press(key="run-plan").words
