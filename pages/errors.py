"""Whom the model fails, with intervals and verdicts."""

from pages._ui import evidence, navigation, shell

workspace, audit = shell.enter_results("errors")
evidence.draw(
    workspace, audit, "errors", "This page needs a label, predictions or scores.", open_charts=2
)
navigation.link_to_next("errors")
