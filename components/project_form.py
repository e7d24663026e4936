"""The inspector while no node is selected: the project as a whole."""

from functools import partial

import streamlit as st

from components.desk import Desk
from components.downloads import project_download
from components.text import aside, heading, notices
from components.weights_form import weights_form
from graphbuilder.network import drawing


def project_form(desk: Desk) -> None:
    project, verdict = desk.project, desk.verdict.answer
    heading("Project")
    desk.field(
        st.text_input,
        "Project name",
        "name",
        project.name,
        lambda project, name: project.changed(name=name.strip() or project.name),
    )
    with st.container(gap="xsmall"):
        if project.description:
            aside(project.description)
        if project.data is None:
            aside("There is no data file, so training makes synthetic data from the graph.")
        if verdict:
            notices((problem.message for problem in verdict.problems[:8]), "problem")
        if absent := drawing.absentees(project):
            desk.button("Remove what leads nowhere", partial(drawing.erase, nodes=absent))
    if project.nodes:
        _finder(desk)
    st.divider()
    weights_form(desk)
    st.divider()
    project_download(project)


def _finder(desk: Desk) -> None:
    def select() -> None:
        desk.select(st.session_state["finder"])

    names = [node.id for node in desk.project.nodes]
    hint = "Click one, or choose it here"
    st.selectbox("Go to a node", names, None, key="finder", on_change=select, placeholder=hint)
