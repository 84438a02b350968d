from tests.audits import audit_of, by_group, finding


def grouped(*cells):
    return audit_of({"g": cells, "x": 1}, groups="g")


def judged(truth, **guesses):
    return audit_of(
        {"truth": truth, **guesses}, label="truth", predictions=list(guesses)
    ).predictions()


def test_spellings_merge_into_the_commonest():
    audit = grouped("FEMALE", "m", "Female", "", "Female")
    assert by_group(audit, "g") == {"Female": 3, "m": 1, "(missing)": 1}
    assert "'FEMALE' as 'Female'" in finding(audit, "merged_spellings").text


def test_composed_and_decomposed_accents_agree():
    rows = by_group(grouped("Me\u0301tis ", "M\u00c9TIS", "Metis"), "g")
    assert (rows.pop("Metis"), [*rows.values()]) == (1, [2])


def test_wide_letters_and_a_full_stop_make_no_new_group():
    assert by_group(grouped("ｆｅｍａｌｅ", "female.", "female", "female"), "g") == {"female": 4}


def test_single_letters_keep_their_case_only_in_labels():
    cells = ["i", "I", "ae", "AE"]
    assert judged(cells, guess=cells)["label"].tolist() == ["i", "I", "ae", "ae"]
    assert by_group(grouped("f", "F"), "g") == {"f": 2}


def test_a_label_and_its_predictions_share_one_coding():
    lines = judged(["1", "0", "1"], a=["0.0", "1.0", "1.0"], b=["TRUE", "False", ""])
    assert lines["label"].tolist() == ["1", "0", "1"] * 2
    assert lines["prediction"].fillna("").tolist() == ["0", "1", "1", "1", "0", ""]


def test_codes_that_only_look_like_the_same_number_stay_apart():
    cells = ["007", "7", "10", "100", "1e2", "9007199254740993001", "9007199254740993002"]
    assert by_group(grouped(*cells), "g") == dict.fromkeys(cells, 1)
