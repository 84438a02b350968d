"""The settings that have sound defaults, folded away."""

import streamlit as st

from audit_core.analyses.catalogue import DEEPER
from audit_core.config import MODELS, OPTIONS, AuditConfig, Trait
from audit_core.config.options import options_in
from audit_core.config.setting import Panel
from audit_core.io.table import Upload
from audit_core.report.config_file import from_toml
from pages._ui import faults, group_settings, navigation, roles, status, text
from pages._ui.controls import Form, take_files
from pages._ui.workspace import Workspace

_FOLDED = (
    Panel.GROUPS,
    Panel.MODELS,
    Panel.THRESHOLD,
    Panel.VERDICTS,
    Panel.ANALYSES,
    Panel.EXTRAS,
)


def draw(form: Form) -> None:
    text.heading("Settings")
    _follow_link()
    with st.container(gap="xsmall", key="section-settings"):
        for panel in _FOLDED:
            if any(form.shows(option.field) for option in options_in(panel)):
                fold = st.expander(panel, key=f"panel-{_slug(panel)}", on_change="rerun")
                if fold.open:
                    with fold, faults.contained():
                        _fill(form, panel)
        with st.expander("Load settings from a TOML file"):
            _load(form.workspace)
    changed = [
        option.label
        for name, option in OPTIONS.items()
        if name in form.workspace.request.settings and option.panel in _FOLDED
    ]
    if changed:
        with st.container(horizontal=True, vertical_alignment="center"):
            status.run_button(form.workspace, "Run with these settings", "secondary")
            text.paragraph(f"Set here: {'; '.join(changed)}.", "caption")


def _follow_link() -> None:
    """Unfold the control that a link names, and bring it into view."""
    asked = st.query_params.get("section", "")
    option = OPTIONS.get(asked.removeprefix("setting-")) if asked != "groups" else OPTIONS["merge"]
    if option is None:
        return
    del st.query_params["section"]
    panel = f"panel-{_slug(option.panel)}"
    if option.panel in _FOLDED:
        st.session_state[panel] = True
    if option.panel is Panel.READING:
        navigation.scroll_to("reading")
    else:
        navigation.scroll_to(panel if option.panel is Panel.GROUPS else f"setting-{option.field}")


def _slug(panel: str) -> str:
    return panel.split()[0].strip(",").lower()


def _fill(form: Form, panel: Panel) -> None:
    if panel is Panel.GROUPS:
        group_settings.draw(form)
        return
    if panel is Panel.EXTRAS and not roles.has_trials(form):
        roles.people_table(form)
    applies = _conditions(form)
    with st.grid(3):
        for name in (option.field for option in options_in(panel)):
            match name:
                case "people" | "people_id":
                    continue
                case "models":
                    form.several(name, MODELS)
                case "model_thresholds":
                    form.model_thresholds()
                case _ if OPTIONS[name].form == "COL":
                    form.one(name, roles.column_names(form.workspace), applies.get(name, True))
                case _:
                    form.plain(name, applies.get(name, True))


def _conditions(form: Form) -> dict[str, bool]:
    """Whether each setting that hangs on another is worth a control now."""
    get = form.workspace.get
    asked = set(get("analyses"))
    return {
        "neighbours": "knn" in get("models"),
        "metric": "knn" in get("models") or not form.shows("models"),
        "folds": get("validation") in ("stratified", "kfold"),
        "repeats": get("validation") != "leave-one-out",
        "embeddings": form.does(Trait.USES_FEATURES),
        "explain": False,  # it is picked above the analyses, where the models are known
    } | {
        field: bool(asked & {name, "all"})
        for name, analysis in DEEPER.items()
        for field in analysis.inputs
    }


def _load(workspace: Workspace) -> None:
    def load(files: list[Upload]) -> None:
        workspace.open(workspace.uploads, dict(AuditConfig(**from_toml(files[0].content))))

    label = "A configuration saved from the Report page or the command line"
    take_files(workspace, "toml", label, load, type="toml")
