import pytest

from audit_core.data.populations import POPULATIONS
from audit_core.errors import AuditError
from tests.data.assembled import assemble


def shares(groups, population, **roles):
    data = assemble({"g": groups}, groups="g", population={"g": population}, **roles)
    return data.populations["g"]


@pytest.mark.parametrize("name", POPULATIONS)
def test_built_in_shares_add_up(name):
    assert sum(POPULATIONS[name].shares.values()) == pytest.approx(1)


def test_names_match_across_case_accents_and_languages():
    found = shares(["WHITE", "Pardo/Brown", "indigena"], "brazil-2022")
    expected = {"WHITE": 0.435, "Pardo/Brown": 0.453, "indigena": 0.006}
    assert found == pytest.approx(expected | {"preta": 0.102, "amarela": 0.004})


def test_groups_that_stand_for_one_share_divide_it():
    found = shares(["East Asian", "East Asian", "Indian"], "england-wales-2021")
    assert (found["East Asian"], found["Indian"]) == pytest.approx((0.062, 0.031))


def test_uniform_leaves_out_the_missing():
    assert shares(["a", "b", None], "uniform") == {"a": 0.5, "b": 0.5}


def test_bands_match_only_themselves():
    assert shares(["<40", "40+"], {"40+": 3, "<40": 1}) == {"<40": 0.25, "40+": 0.75}


@pytest.mark.parametrize("text", ["sex,people\nfemale,510\nmale,490\n", "female;51%\nmale;49%\n"])
def test_a_file_of_counts_or_percentages_resolves_to_its_shares(text, tmp_path):
    (tmp_path / "shares.csv").write_text(text)
    data = assemble({"g": ["F", "M"]}, groups="g", population={"g": tmp_path / "shares.csv"})
    assert data.populations["g"] == pytest.approx({"F": 0.51, "M": 0.49})
    assert data.config.population["g"] == pytest.approx({"female": 0.51, "male": 0.49})


def test_codes_need_their_names():
    with pytest.raises(AuditError, match="--population-name"):
        shares([1, 2], "us-2020")
    found = shares([1, 2], "us-2020", population_names={"g": {1: "white", 2: "Black"}})
    assert (found["1"], found["2"]) == pytest.approx((0.578, 0.121))


@pytest.mark.parametrize(("population", "words"), [("us-2021", "us-2020"), ({"a": -1}, "negative")])
def test_an_unknown_or_impossible_population_is_refused(population, words):
    with pytest.raises(AuditError, match=words):
        shares(["a"], population)
