"""Why the groups differ: noise, proxies, confounders and hidden slices."""

from pages._ui import evidence, navigation, shell

workspace, audit = shell.enter_results("causes")
evidence.draw(
    workspace, audit, "causes", "This page needs the data, with features, predictions or scores."
)
navigation.link_to_next("causes")
