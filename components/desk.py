"""One browser tab's view of a project: which is open, what is selected, what was refused."""

import os
from collections.abc import Callable
from functools import partial
from typing import Any

import streamlit as st

from components import services
from components.fields import commit_fields, field
from components.inquiry import Inquiry
from components.text import notice
from graphbuilder.data.dataset import Dataset, load_dataset
from graphbuilder.errors import GraphbuilderError
from graphbuilder.project.edits import Edit
from graphbuilder.project.schema import Project
from graphbuilder.server import OPENING


class Desk:
    def __init__(self, key: str) -> None:
        self.key = key
        self.editor = services.editor(key)
        self.selected: str | None = None
        self.refusal: str | None = None
        """Why the last edit was not made."""
        self.wants_training = False
        self.verdict = Inquiry(services.workers().check)
        self.portrait = Inquiry(services.workers().portray)

    @property
    def project(self) -> Project:
        return self.editor.project

    def apply(self, edit: Edit, *, undoable: bool = True) -> bool:
        """Whether the edit was made. If not, `refusal` says why."""
        try:
            self.editor.apply(edit, undoable=undoable)
        except GraphbuilderError as error:
            self.refusal = str(error)
            return False
        if undoable:
            self.refusal = None
        return True

    def button(self, label: str, edit: Edit, **options: Any) -> None:
        def apply() -> None:
            self.apply(edit)

        st.button(label, on_click=apply, **options)

    def field(
        self,
        widget: Callable[..., Any],
        label: str,
        key: str,
        shown: Any,
        edit: Callable[[Project, Any], Project],
        **options: Any,
    ) -> None:
        """A widget that holds `shown`. `edit` puts its new value into the project."""

        def save(value: Any) -> None:
            self.apply(lambda project: edit(project, value))

        field(widget, label, f"{self.key}/{key}", shown, save, **options)

    def dataset(self) -> Dataset | None:
        """None for synthetic data, and for a file that cannot be read, which the checks report."""
        try:
            return load_dataset(self.project.data) if self.project.data else None
        except GraphbuilderError:
            return None


def begin_run() -> None:
    """Save what was typed, and keep the open project in the address, so that a reload finds it."""
    commit_fields()
    if "project" in st.query_params:
        return
    if desk := st.session_state.get("desk"):
        st.query_params["project"] = desk.key
    elif key := os.environ.get(OPENING):
        go_to("build", key)


def open_desk() -> Desk:
    """The open project. With none, the page ends here and says what to do."""
    key, desk = st.query_params.get("project"), st.session_state.get("desk")
    try:
        if key is None:
            raise GraphbuilderError("No project is open yet.")
        if desk is None or desk.key != key:
            desk = st.session_state["desk"] = Desk(key)
        desk.editor.refresh()
    except GraphbuilderError as error:
        notice(str(error), "problem" if key else "hint")
        st.page_link("pages/start.py", label="Choose a file or a preset", icon=":material/home:")
        st.stop()
    # The slot is always there: an element that appeared above the canvas would remount it.
    with st.container(key="refusal", horizontal=True, wrap=False, vertical_alignment="center"):
        if desk.refusal:
            notice(desk.refusal, "problem")
            st.button("Close", on_click=partial(setattr, desk, "refusal", None), key="dismiss")
    return desk


def go_to(page: str, key: str) -> None:
    st.switch_page(f"pages/{page}.py", query_params={"project": key})
