"""The folds, the model's fit, and what each person and group contributes."""

from pages._ui import evidence, navigation, shell

workspace, audit = shell.enter_results("validation")
evidence.draw(
    workspace,
    audit,
    "validation",
    "This page needs a model trained here: choose a label and features.",
)
navigation.link_to_next("validation")
