"""The ways into a project: a file, a preset, a blank canvas, or one from before."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import streamlit as st

from components.desk import go_to
from components.services import workers, workspace
from components.text import aside, heading, notice
from graphbuilder.data.intake import with_upload
from graphbuilder.editing.thumbnail import thumbnail
from graphbuilder.errors import GraphbuilderError
from graphbuilder.presets import all_presets
from graphbuilder.project.files import parse_project
from graphbuilder.project.schema import Project


def from_data_file() -> None:
    if upload := st.file_uploader("Data file", label_visibility="collapsed", key="data-file"):
        blank = Project(name=Path(upload.name).stem)
        content = upload.getvalue()
        _open(
            "data", lambda: workspace().add(with_upload(blank, workspace(), upload.name, content))
        )


def from_presets() -> None:
    with st.grid(3, min_column_width=270):
        for name, preset in all_presets().items():
            with st.container(border=True, height="stretch", gap="xsmall"):
                with st.container(key=f"thumbnail-{name}", horizontal_alignment="center"):
                    st.image(_thumbnails()[name], alt=f"The graph of {preset.project.name}")
                heading(preset.project.name)
                aside(preset.project.description)
                st.space("stretch")
                if st.button(f"Open {name}"):
                    _open("build", partial(preset.add_to, workspace()))


@st.cache_resource(show_spinner=False)
def _thumbnails() -> dict[str, str]:
    return {name: thumbnail(preset.project) for name, preset in all_presets().items()}


def from_nothing() -> None:
    if st.button("Start with no data", icon=":material/draw:"):
        _open("build", lambda: workspace().add(Project()))


def from_saved_file() -> None:
    if not (upload := st.file_uploader("Saved file", label_visibility="collapsed", key="saved")):
        return
    name, content = upload.name, upload.getvalue()
    if name.lower().endswith((".keras", ".h5")):
        _open("build", workers().import_model(workspace(), name, content).result)
    else:
        _open("build", lambda: workspace().add(parse_project(content, name)))


def _open(page: str, add: Callable[[], str]) -> None:
    try:
        with st.spinner("Opening…"):
            key = add()
    except GraphbuilderError as error:
        notice(str(error), "problem")
    else:
        go_to(page, key)
