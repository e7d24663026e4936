"""The ways into a project: a file, a preset, a blank canvas, or one from before."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import streamlit as st

from components.desk import go_to
from components.services import workspace
from components.text import heading, notice
from graphbuilder.data.intake import with_upload
from graphbuilder.errors import GraphbuilderError, counted
from graphbuilder.presets import all_presets
from graphbuilder.project.files import parse_project
from graphbuilder.project.schema import Project


def from_data_file() -> None:
    if upload := st.file_uploader("CSV file", label_visibility="collapsed", key="data-file"):
        blank = Project(name=Path(upload.name).stem)
        content = upload.getvalue()
        _open(
            "data", lambda: workspace().add(with_upload(blank, workspace(), upload.name, content))
        )


def from_presets() -> None:
    with st.grid(2, min_column_width=300):
        for name, preset in all_presets().items():
            with st.card(preset.project.name, caption=preset.project.description):
                if st.button(f"Open {name}"):
                    _open("build", partial(preset.add_to, workspace()))


def from_nothing() -> None:
    if st.button("Start with no data", icon=":material/draw:"):
        _open("build", lambda: workspace().add(Project()))


def from_project_file() -> None:
    if upload := st.file_uploader("Project file", label_visibility="collapsed", key="project-file"):
        _open("build", lambda: workspace().add(parse_project(upload.getvalue(), upload.name)))


def earlier_projects() -> None:
    if keys := workspace().projects():
        st.subheader("Your projects", anchor=False)
    for key in keys:
        with st.container(horizontal=True, vertical_alignment="center", border=True):
            try:
                project = workspace().load(key)
            except GraphbuilderError as error:
                notice(str(error), "problem")
                continue
            data = Path(project.data.file).name if project.data else "no data"
            sizes = counted(len(project.nodes), "node"), counted(len(workspace().runs(key)), "run")
            heading(project.name, " · ".join([data, *sizes]))
            if st.button("Open", key=f"open-{key}"):
                go_to("build", key)


def _open(page: str, add: Callable[[], str]) -> None:
    try:
        with st.spinner("Opening…"):
            key = add()
    except GraphbuilderError as error:
        notice(str(error), "problem")
    else:
        go_to(page, key)
