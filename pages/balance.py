"""Who is in the data, and who is missing."""

from pages._ui import evidence, navigation, shell

workspace, audit = shell.enter_results("balance")
evidence.draw(
    workspace, audit, "balance", "This page needs a demographic column, chosen under Groups."
)
navigation.link_to_next("balance")
