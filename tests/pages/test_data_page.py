import io
import logging

import numpy as np
import pandas as pd
import pytest
import streamlit as st

from pages._ui import admission, runs
from tests.pages.tables import csv, features, scores
from tests.pages.visits import Visit


@pytest.fixture
def visit():
    return Visit().upload("table", csv("people.csv", features()))


def test_bad_input_gets_one_message_and_keeps_the_upload_and_settings(cases):
    visit = Visit().upload("table", cases / "three_people_five_folds.csv")
    visit.set(subject="id", label="label", ignore=[]).press("Run audit")
    (message,) = visit.app.error
    assert "“Folds”" in message.value
    assert "under Models and validation" in visit.words
    assert visit.app.selectbox(key="setting-subject").value == "id"


def test_an_unreadable_file_says_why_and_offers_the_overrides():
    visit = Visit().upload("table", ("empty.csv", b""))
    assert "empty" in visit.app.error[0].value
    assert {"header_row", "separator", "decimal", "encoding"} <= visit.shown_settings()


def test_files_stack_and_a_sheet_can_be_picked():
    visit = Visit().upload("table", csv("a.csv", features(10)), csv("b.csv", features(5, 4, "q")))
    assert "60 rows" in visit.words
    assert "68 rows" in visit.upload("more", csv("c.csv", features(2, 4, "r"))).words
    assert "28 rows" in visit.press(key="unstack-0").words

    book = io.BytesIO()
    with pd.ExcelWriter(book, engine="xlsxwriter") as writer:
        features(10).to_excel(writer, sheet_name="large", index=False)
        features(3).to_excel(writer, sheet_name="small", index=False)
    assert "40 rows" in visit.upload("table", ("book.xlsx", book.getvalue())).words
    assert "12 rows" in visit.set(sheet="small").words


def test_embeddings_come_from_an_uploaded_array():
    table, array = features(), io.BytesIO()
    np.save(array, table[["x1", "x2"]].to_numpy())
    visit = Visit().upload("table", csv("t.csv", table[["subject", "sex"]])).set(task="verify")
    visit.unfold("panel-other").upload("embeddings", ("e.npy", array.getvalue()))
    rates = visit.press("Run audit").workspace.audit.tables["rates"]
    assert rates[rates["metric"] == "fnmr"]["trials"].iloc[0] == 60 * 6  # 4 rows make 6 pairs


def test_a_loaded_configuration_is_shown_and_cannot_read_the_servers_files(visit, tmp_path):
    on_disk = tmp_path / "people.csv"
    on_disk.write_text("subject,site\np0,a\n")
    toml = f"subject = 'subject'\nlabel = 'label'\npeople = '{on_disk}'\n"
    visit.upload("toml", ("audit.toml", toml.encode()))
    assert visit.app.multiselect(key="setting-groups").value == []
    assert "was not uploaded" in visit.press("Run audit").app.error[0].value


def test_results_say_when_their_settings_have_changed(visit):
    changed = "settings have changed"
    assert changed not in visit.press("Run audit").go("errors").words
    assert changed in visit.go("data").set(groups=["sex"]).words
    assert "Run audit again" in [button.label for button in visit.app.button]
    assert changed in visit.go("errors").words
    assert changed not in visit.press("Run audit again").words
    assert visit.workspace.audit.config["groups"] == ["sex"]


def test_the_upload_is_read_once(monkeypatch):
    reads, read_uploads = [], admission.read_uploads
    monkeypatch.setattr(admission, "read_uploads", lambda *a: reads.append(1) or read_uploads(*a))
    Visit().upload("table", scores()).set(groups=[]).press("Run audit").go("errors").go("data")
    assert len(reads) == 1


def test_a_fault_gets_a_plain_message_and_a_log_without_the_data(visit, monkeypatch, caplog):
    def fail(table, *args, **kwargs):
        raise ValueError(table.columns[1].text().values[1])

    monkeypatch.setattr(runs, "run_audit", fail)
    with caplog.at_level(logging.ERROR):
        visit.press("Run audit")
    assert "Something went wrong" in visit.app.error[0].value
    assert "ValueError" in caplog.text
    assert "Female" not in caplog.text + visit.app.error[0].value


def test_only_community_cloud_warns_of_a_third_party(monkeypatch):
    assert "third party" not in Visit().words
    monkeypatch.setattr(type(st.context), "url", "https://evenfold.streamlit.app/")
    assert "third party's servers" in Visit().words


def test_a_column_of_attacks_is_label_enough_to_train_a_detector():
    table = features().assign(kind=lambda rows: np.resize(["-", "print"], len(rows)))
    visit = Visit().upload("table", csv("people.csv", table)).set(attack="kind", label="(None)")
    assert "attack" in visit.shown_settings()
    result = visit.press("Run audit").workspace.audit
    assert (result.config["task"], result.config["label"]) == ("classify", "kind")
    assert result.tables["attacks"]["attack"].tolist() == ["print"]


def test_the_fields_files_are_sorted_as_they_are_dropped(cases):
    visit = Visit().upload("table", *sorted((cases / "kaldi").iterdir()))
    assert visit.workspace.get("people") == ["spk2gender", "utt2spk"]
    assert "agrees with the key" in visit.words
    visit.unfold("panel-merge").press(key="remove-people-0").set(groups=[])
    assert visit.press("Run audit").workspace.audit.input["people"] == 16


def test_a_list_alone_asks_for_its_embeddings(cases):
    visit = Visit().upload("table", cases / "pairs/pairs.txt")
    assert "embeddings" in visit.app.info[0].value
    visit.upload("more", cases / "pairs/embeddings.csv").press("Run audit")
    assert visit.workspace.audit.config["groups"] == ["folder"]


def test_a_question_about_a_prediction_can_be_answered_and_then_goes():
    table = features()
    table = table.assign(
        **{f"f{n}": table.x2.sample(frac=1, random_state=n).array for n in range(30)}
    )
    table["label"] = [("cat", "dog", "owl")[row % 3] for row in table.index]
    table["vote"] = table.label.where(table.index % 10 > 0, "cat")
    visit = Visit().upload("table", csv("a.csv", table))
    assert "a prediction to judge?" in visit.words
    assert "a prediction to judge?" not in visit.set(predictions=["vote"]).words
    assert visit.workspace.task.uses("predictions")


def test_a_setting_of_knn_is_set_aside_with_it_and_comes_back(visit):
    visit.unfold("panel-models")
    for change in ({"models": ["knn"]}, {"neighbours": 3}, {"models": ["linear"]}):
        visit.unfold("panel-models").set(**change)
    assert visit.press("Run audit").workspace.audit.config["neighbours"] == 5
    visit.workspace.change(models=["knn"])
    assert visit.workspace.request.settings["neighbours"] == 3
