import pytest

from audit_core import AuditError
from audit_core.dataset.populations import POPULATIONS
from audit_core.io.table import Upload
from tests.audits import audit_of, by_group
from tests.dataset.assembled import assemble


def shares(groups, population, **roles):
    audit = audit_of({"g": groups}, groups="g", population={"g": population}, **roles)
    return by_group(audit, "g", "reference_share")


@pytest.mark.parametrize("name", POPULATIONS)
def test_built_in_shares_add_up(name):
    assert sum(POPULATIONS[name].shares.values()) == pytest.approx(1)


def test_names_match_across_case_accents_and_languages():
    found = shares(["WHITE", "Pardo/Brown", "indigena"], "brazil-2022")
    expected = {"WHITE": 0.435, "Pardo/Brown": 0.453, "indigena": 0.006}
    assert found == pytest.approx(expected | {"preta": 0.102, "amarela": 0.004})


def test_groups_that_stand_for_one_share_divide_it():
    table = {"g": ["East Asian", "East Asian", "Indian"]}
    found = assemble(table, groups="g", population={"g": "england-wales-2021"}).populations["g"]
    assert (found["East Asian"], found["Indian"]) == pytest.approx((0.062, 0.031))


def test_uniform_leaves_out_the_missing():
    assert shares(["a", "b", None], "uniform") == {"a": 0.5, "b": 0.5}


def test_bands_match_only_themselves():
    assert shares(["<40", "40+"], {"40+": 3, "<40": 1}) == {"<40": 0.25, "40+": 0.75}


@pytest.mark.parametrize("text", ["sex,people\nfemale,510\nmale,490\n", "female;51%\nmale;49%\n"])
def test_a_file_of_counts_or_percentages_resolves_to_its_shares(text, tmp_path):
    (tmp_path / "shares.csv").write_text(text)
    audit = audit_of({"g": ["F", "M"]}, groups="g", population={"g": tmp_path / "shares.csv"})
    assert by_group(audit, "g", "reference_share") == pytest.approx({"F": 0.51, "M": 0.49})
    assert audit.config["population"]["g"] == pytest.approx({"female": 0.51, "male": 0.49})


def test_codes_need_their_names():
    with pytest.raises(AuditError, match="--population-name"):
        shares([1, 2], "us-2020")
    found = shares([1, 2], "us-2020", population_names={"g": {1: "white", 2: "Black"}})
    assert (found["1"], found["2"]) == pytest.approx((0.578, 0.121))


@pytest.mark.parametrize(("population", "words"), [("us-2021", "us-2020"), ({"a": -1}, "negative")])
def test_an_unknown_or_impossible_population_is_refused(population, words):
    with pytest.raises(AuditError, match=words):
        shares(["a"], population)


def from_file(text):
    return shares(["f", "m"], "p.csv", attachments={"p.csv": Upload("p.csv", text.encode())})


@pytest.mark.parametrize(
    "text",
    [
        "sex,n\nTotal population,100\nf,60\nm,40\n",
        "sex,n\nf,60\nm,40\nAll,100\n",
        "share,sex\n0.6,f\n0.4,m\n",
        "sex,n\nf,30\nF,30\nm,40\n",
    ],
)
def test_a_population_file_is_read_as_census_tables_come(text):
    assert from_file(text) == pytest.approx({"f": 0.6, "m": 0.4})


def test_a_year_that_heads_a_population_file_is_never_a_count():
    with pytest.raises(AuditError, match="2020, could be a header"):
        from_file("sex,2020\nf,60\nm,40\n")


def test_an_ambiguous_population_file_is_not_sent_to_options_for_the_main_table():
    with pytest.raises(AuditError, match=r"'1,234' in row 1.*save the --population table") as error:
        from_file('sex,n\nf,"1,234"\nm,"2,345"\n')
    assert "--decimal" not in str(error.value)


def test_names_that_differ_in_a_sign_do_not_match():
    assert shares(["A+", "A-", "B+"], {"A+": 1, "B-": 1}) == {"A+": 0.5, "B-": 0.5}


def test_an_even_split_of_an_empty_column_is_refused():
    with pytest.raises(AuditError, match="column that is empty"):
        audit_of("g,x\n,1\n,2\n", groups="g", population={"g": "uniform"})
