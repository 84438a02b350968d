import pytest

from audit_core import AuditConfig, AuditError, run_audit
from audit_core.config import OPTIONS
from audit_core.config.options import with_labels
from audit_core.dataset.role_checks import columns_with_roles

PREDICTIONS = {"subject": "id", "label": "truth", "predictions": ["guess"], "groups": ["site"]}


def test_every_setting_has_its_own_flag_and_label_and_a_help():
    assert list(OPTIONS) == list(AuditConfig.model_fields)
    assert len({option.flag for option in OPTIONS.values()}) == len(OPTIONS)
    assert len({option.label for option in OPTIONS.values()}) == len(OPTIONS)
    assert all(option.help.endswith(".") for option in OPTIONS.values())


def test_a_message_names_controls_in_the_browser_and_leaves_a_users_names_alone():
    message = "Column '--label' is given to --subject. See --help."
    assert with_labels(message) == "Column '--label' is given to “Person id”. See --help."


@pytest.mark.parametrize(
    "unused",
    [
        {"target_fpir": 0.01},
        {"models": ["knn"]},
        {"neighbours": 3},
        {"metric": "cosine"},
        {"scale": False},
        {"validation": "holdout"},
        {"folds": 3},
        {"repeats": 2},
        {"enrol": 2},
        {"session": "site"},
        {"training_weight": 2},
        {"genuine_prior": 0.5},
        {"margin": 1},
        {"box_format": "xyxy"},
        {"target_error": 0.1},
    ],
    ids=lambda unused: next(iter(unused)),
)
def test_a_setting_that_the_task_does_not_use_is_refused_by_name(cases, unused):
    [flag] = [OPTIONS[field].flag for field in unused]
    with pytest.raises(AuditError, match=f"predictions has no use for {flag}"):
        run_audit(cases / "three_people.csv", AuditConfig(**PREDICTIONS, **unused))


def test_a_results_own_settings_repeat_it_though_they_spell_out_every_default(cases):
    audit = run_audit(cases / "three_people.csv", AuditConfig(**PREDICTIONS))
    again = run_audit(cases / "three_people.csv", AuditConfig(**audit.config))
    assert again.config == audit.config
    with pytest.raises(AuditError, match="no use for --target-error"):
        audit.with_analyses(["plan"], target_error=0.1)


def test_an_unknown_task_is_refused_with_the_known_ones(cases):
    with pytest.raises(AuditError, match="verify"):
        run_audit(cases / "three_people.csv", AuditConfig(task="verfy"))


def test_every_setting_that_names_a_column_gives_it_a_role():
    """Otherwise the column would be checked by nobody, and become a feature."""
    named = {
        field: [field] if option.repeats else field
        for field, option in OPTIONS.items()
        if option.form == "COL" and field != "people_id"  # which is of another table
    }
    assert dict(columns_with_roles(AuditConfig(**named))).keys() == named.keys()
