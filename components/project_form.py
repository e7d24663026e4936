"""The inspector while no node is selected: the project as a whole."""

from functools import partial

import streamlit as st

from components.desk import Desk
from components.downloads import project_download
from components.range_form import ranges_in_inspector
from components.services import workspace
from components.text import aside, heading, notices
from components.weights_form import weights_form
from graphbuilder.editing.arranging import fold
from graphbuilder.network import drawing
from graphbuilder.project.edits import rename_project


def project_form(desk: Desk) -> None:
    project, verdict = desk.project, desk.verdict.answer
    heading("Project")
    desk.field(st.text_input, "Project name", "name", project.name, rename_project)
    with st.container(gap="xsmall"):
        if project.description:
            aside(project.description)
        if project.data is None:
            aside("There is no data file, so training makes synthetic data from the graph.")
        if verdict:
            notices(
                (p.message for p in verdict.problems if p.node is None and project.nodes), "hint"
            )
        if absent := drawing.absentees(project):
            desk.button("Remove what leads nowhere", partial(drawing.erase, nodes=absent))
    if project.nodes:
        _finder(desk)
        ranges_in_inspector(desk, "")
    st.divider()
    weights_form(desk)
    st.divider()
    project_download(project)
    _saved_blocks(desk)


def _saved_blocks(desk: Desk) -> None:
    if not (saved := workspace().blocks()):
        return
    with st.expander("Your blocks", type="compact"):
        for key, block in saved.items():
            with st.container(horizontal=True, vertical_alignment="center", wrap=False):
                aside(block.name)
                with st.popover("Remove", key=f"block-{key}", type="tertiary"):
                    remove = partial(workspace().remove_block, key)
                    label = "Remove it from the palette for good"
                    st.button(label, key=f"delete-{key}", on_click=desk.attempt, args=[remove])


def _finder(desk: Desk) -> None:
    def select() -> None:
        if name := st.session_state["finder"]:
            desk.apply(partial(fold, names=[name], folded=False))
            desk.selection = [name]

    names = [node.id for node in desk.project.nodes]
    hint = "Click one, or choose it here"
    st.selectbox("Go to a node", names, None, key="finder", on_change=select, placeholder=hint)
