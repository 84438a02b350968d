"""Upload a table or pick an example, confirm its roles, and run the audit."""

import streamlit as st

from pages._ui import evidence, preview, roles, settings, shell, sources, status, text

workspace = shell.enter("data")
if not workspace.uploads and workspace.audit is None:
    sources.welcome(workspace)
    st.stop()

shell.title("data")
if workspace.uploads:
    preview.draw(workspace)
else:
    st.info("This is a saved result. To change its settings, upload its data below.")

if workspace.table is not None:
    form = roles.draw(workspace)
    with st.container(horizontal=True, vertical_alignment="center"):
        status.run_button(workspace, "Run audit")
        if workspace.outdated:
            text.paragraph("The settings have changed since the results were made.", "caption")
    settings.draw(form)

if workspace.audit is not None:
    evidence.draw(workspace, workspace.audit, "data")

text.heading("Other data")
sources.draw(workspace)
