"""What moving the threshold or the costs does to each group."""

import streamlit as st

from pages._ui import evidence, navigation, shell, threshold_slider

workspace, audit = shell.enter_results("threshold")
if "threshold_curve" in audit.tables:
    threshold_slider.draw(workspace, audit)
    evidence.draw(workspace, audit, "threshold", open_charts=0)
else:
    st.info(
        "This page needs scores: a model of two classes that gives them, a score column, or a "
        "matcher."
    )
    navigation.link("data", "Go to Data")
navigation.link_to_next("threshold")
