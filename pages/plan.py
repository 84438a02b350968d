"""Whom to collect, and what a fix would buy."""

from pages._ui import evidence, navigation, shell

workspace, audit = shell.enter_results("plan")
evidence.draw(workspace, audit, "plan", "This page needs the data, with a demographic column.")
navigation.link_to_next("plan")
