import numpy as np
import pandas as pd
import pytest

from audit_core import AuditError, run_audit
from tests.audits import audit_of, suggested_config


def people_by_name():
    who = np.repeat(np.arange(40), 10)
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(400, 3))).add_prefix("f")
    table = table.assign(truth=who // 2 % 2, site=np.array(["a", "b"])[who % 2])
    return table.assign(name=[f"Person {number}" for number in who])


@pytest.mark.parametrize("shuffled", [False, True])
def test_a_column_that_repeats_and_fixes_the_groups_is_asked_about(shuffled):
    table = people_by_name().sample(frac=1, random_state=0) if shuffled else people_by_name()
    with pytest.raises(AuditError, match=r"--subject 'name'.*--no-subject"):
        audit_of(table, label="truth", groups="site")
    assert audit_of(table, label="truth", groups="site", no_subject=True).input["people"] == 400
    assert suggested_config(table).subject == "name"


def test_an_id_for_each_row_does_not_hide_the_people():
    table = people_by_name().assign(image_id=np.arange(400))
    assert suggested_config(table).subject == "name"


def test_people_without_a_header(cases):
    config = suggested_config(cases / "unnamed_people.data")
    people = run_audit(cases / "unnamed_people.data", config).input["people"]
    assert (config.subject, config.groups, people) == ("column_1", ["column_2"], 12)
    with pytest.raises(AuditError, match="--subject 'column_1'"):
        audit_of(cases / "unnamed_people.data", label="column_6")


@pytest.mark.parametrize("order", ["x", "band", "sex", "ward", "cm"])
def test_places_and_measurements_are_no_people_in_any_order(order):
    generator = np.random.default_rng(0)
    ward, cm = generator.integers(20, size=600), generator.integers(150, 190, 600)
    table = pd.DataFrame({"ward": ward, "wing": ward % 2, "cm": cm, "band": cm // 10})
    table = table.assign(sex=generator.choice(["f", "m"], 600), x=generator.random(600))
    table = table.sort_values(order)
    assert audit_of(table, groups=["wing", "band", "sex"]).input["people"] == 600
    assert suggested_config(table).subject is None


def test_a_measurement_is_no_person_for_fixing_its_own_bands():
    cm = np.random.default_rng(0).integers(150, 190, 600)
    assert audit_of({"cm": cm, "band": cm // 10}, groups="band").input["people"] == 600


def test_pixels_sorted_by_their_label_are_no_people(real_data):
    assert (
        audit_of(real_data / "mnist_5k/mnist_5k.csv.gz", groups="column_785").input["people"]
        == 5000
    )
