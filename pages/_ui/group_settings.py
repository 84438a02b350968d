"""For each group column: its bands, merges, reference group and population."""

from collections.abc import Mapping, Sequence

import streamlit as st

from audit_core.config import OPTIONS, each_file
from audit_core.dataset.assembly import prepare_table
from audit_core.dataset.coding import find_value, merged_names
from audit_core.dataset.column_groups import attribute_of, default_edges
from audit_core.errors import AuditError
from audit_core.io.limits import MAX_GROUPS
from audit_core.io.table import Column, InputTable
from audit_core.results.wording import listed
from pages._ui import carry_over, faults, population_settings, roles, text
from pages._ui.controls import Form, bound, optional_choice, worded
from pages._ui.workspace import Workspace


def draw(form: Form) -> None:
    workspace = form.workspace
    groups = workspace.get("groups")
    names = [*groups, workspace.get("label"), *workspace.get("predictions")]
    names = list(dict.fromkeys([*filter(None, names), *workspace.get("merge")]))
    if not names:
        text.paragraph("Choose a column under Groups first.")
        return
    name = st.selectbox("Column", names, key="group-column", width=320)
    with faults.contained():
        column = _joined(workspace).find(name, "--group")
        edges = _bands(workspace, name, column) if name in groups else []
        originals = _values(workspace, column, edges, {})
        _merges(workspace, name, column, edges, originals)
        if name in groups:
            values = _values(workspace, column, edges, workspace.get("merge").get(name, {}))
            with st.grid(2):
                _reference(workspace, name, values, edges)
                population_settings.choose(workspace, name)
            population_settings.match_names(workspace, name, values, bool(edges))


def _joined(workspace: Workspace) -> InputTable:
    """With the people table's columns cut to the people who are in the data."""
    table = roles.with_trial_list(workspace)
    files = tuple(map(workspace.attachments.get, each_file(workspace.get("people"))))
    if not files or None in files or workspace.get("subject") is None:
        return table
    config = workspace.config_of("subject", "subject_pattern", "people", "people_id")

    def join() -> InputTable:
        return prepare_table(table, config, workspace.attachments)[0].table

    return workspace.table_memo.get(("joined", table, files, repr(config)), join)


def _values(
    workspace: Workspace, column: Column, edges: list[float], merge: Mapping[str, Sequence[str]]
) -> tuple[str, ...]:
    def groups() -> tuple[str, ...]:
        if not edges and len(column.text().values) > MAX_GROUPS:
            return ()
        return attribute_of(column, edges, merge).values

    return workspace.table_memo.get(("values", column, repr((edges, merge))), groups)


def _bands(workspace: Workspace, name: str, column: Column) -> list[float]:
    """Draws the control, and returns the edges in force."""
    given = workspace.get("bins").get(name)
    if column.kind != "number" and not given:
        return []
    audited = workspace.audit.config["bins"].get(name) if workspace.audit else None
    default = workspace.table_memo.get(("edges", column), lambda: default_edges(column))
    edges: list[float] = given or population_settings.edges(workspace, column) or audited or default

    def save(typed: str) -> None:
        try:
            chosen = sorted({float(edge) for edge in typed.replace(",", " ").split()})
        except ValueError:
            workspace.problem = f"Band edges must be numbers, such as 40, 60; not {typed!r}."
            return
        workspace.change_for("bins", name, chosen)
        merges = workspace.get("merge").get(name, {})
        new_edges = chosen or population_settings.edges(workspace, column) or default
        bands = _values(workspace, column, new_edges, {})
        kept = {
            group: members
            for group, members in merges.items()
            if all(find_value(bands, member) is not None for member in members)
        }
        before = _groups_of(_values(workspace, column, edges, {}), merges, name)
        _regroup(workspace, name, kept, before, _groups_of(bands, kept, name))

    st.text_input(
        placeholder=_written(edges) or "No bands",
        width=320,
        **worded("bins"),
        **bound(f"bins-{name}", _written(given or []), save),
    )
    return edges


def _groups_of(
    values: Sequence[str], merges: Mapping[str, Sequence[str]], name: str
) -> dict[str, str]:
    # Settings from other data may name a value that is not here, and Undo must still work.
    found = {
        new: [old for old in olds if find_value(values, old) is not None]
        for new, olds in merges.items()
    }
    return dict(zip(values, merged_names(values, found, name), strict=True))


def _regroup(
    workspace: Workspace,
    name: str,
    merges: Mapping[str, list[str]],
    before: Mapping[str, str],
    after: Mapping[str, str],
) -> None:
    """The settings that name a group follow it to its new name."""
    workspace.change_for("merge", name, dict(merges))
    groups = list(before.values())
    if reference := workspace.get("reference").get(name):
        place = find_value(groups, reference)
        heir = None if place is None else carry_over.heir(groups[place], before, after)
        workspace.change_for("reference", name, heir)
    population_settings.regroup(workspace, name, before, after)


def _written(edges: Sequence[float]) -> str:
    return ", ".join(f"{edge:.12g}" for edge in edges)


def _merges(
    workspace: Workspace, name: str, column: Column, edges: list[float], originals: Sequence[str]
) -> None:
    merges: dict[str, list[str]] = workspace.get("merge").get(name, {})

    def save(changed: Mapping[str, list[str]]) -> None:
        before, after = (_groups_of(originals, each, name) for each in (merges, changed))
        _regroup(workspace, name, changed, before, after)
        workspace.change_for("bins", name, edges)  # bands that are named must stay as they are

    def merge() -> None:
        chosen = st.session_state[f"merge-{name}"]
        new = st.session_state[f"merged-{name}"].strip() or " + ".join(chosen)
        if chosen:
            members = [old for group in chosen for old in merges.get(group, [group])]
            members += [group for group in chosen if group in merges and group in originals]
            kept = {group: olds for group, olds in merges.items() if group not in chosen}
            save(kept | {new: list(dict.fromkeys([*kept.get(new, []), *members]))})

    for new, olds in merges.items():
        with st.container(horizontal=True, vertical_alignment="center"):
            text.paragraph(f"{listed(olds, most=12)} → {new}")
            others = {group: kept for group, kept in merges.items() if group != new}
            st.button("Undo", key=f"undo-{name}-{new}", on_click=save, args=(others,))
    values = _values(workspace, column, edges, merges)
    if not values:
        raise AuditError(f"Column {name!r} has too many different values to merge here.")
    with (
        st.form(f"merging-{name}", clear_on_submit=True, border=False),
        st.container(horizontal=True, vertical_alignment="bottom"),
    ):
        empty = OPTIONS["merge"].empty
        st.multiselect(options=values, placeholder=empty, key=f"merge-{name}", **worded("merge"))
        st.text_input("New name", key=f"merged-{name}", width=220)
        st.form_submit_button("Merge or rename", on_click=merge)


def _reference(workspace: Workspace, name: str, values: Sequence[str], edges: list[float]) -> None:
    chosen = workspace.get("reference").get(name)

    def save(group: str | None) -> None:
        workspace.change_for("reference", name, group)
        workspace.change_for("bins", name, edges)

    optional_choice(
        {group: group for group in (*values, *filter(None, [chosen]))},
        OPTIONS["reference"].empty,
        **worded("reference"),
        **bound(f"reference-{name}", chosen, save),
    )
