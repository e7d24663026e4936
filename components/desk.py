"""One browser tab's view of a project: which is open, what is selected, what was refused."""

import os
from collections.abc import Callable
from functools import partial
from typing import Any, get_args

import streamlit as st

from components import services
from components.fields import commit_fields, field
from components.inquiry import Inquiry
from components.text import notice
from graphbuilder.data.dataset import load_dataset
from graphbuilder.data.table import Table
from graphbuilder.errors import GraphbuilderError
from graphbuilder.network.verdict import View
from graphbuilder.project.edits import Edit
from graphbuilder.project.schema import Project
from graphbuilder.server import OPENING


class Desk:
    def __init__(self, key: str) -> None:
        self.key = key
        self.editor = services.editor(key)
        self.selected: str | None = None
        self.selection: list[str] = []
        """Every selected node. `selected` is the one that was chosen last."""
        self.refusal: str | None = None
        """Why the last edit was not made."""
        self.wants_training = False
        self.targets: list[str] | None = None
        self.leaves_out: dict[str, bool] = {}
        """What the user has told the starter: its targets, and where to overrule it."""
        self.verdict = Inquiry(services.workers().check)
        portray = services.workers().portray
        self.portraits = {view: Inquiry(partial(portray, view=view)) for view in get_args(View)}

    @property
    def project(self) -> Project:
        return self.editor.project

    def select(self, name: str | None) -> None:
        self.selected, self.selection = name, [name] if name else []

    def renamed(self, old: str, new: str) -> None:
        if self.selected == old:
            self.select(new)

    def apply(self, edit: Edit, *, undoable: bool = True) -> bool:
        """Whether the edit was made. If not, `refusal` says why."""
        if undoable:
            self.refusal = None
        return self.attempt(partial(self.editor.apply, edit, undoable=undoable))

    def attempt(self, action: Callable[[], None]) -> bool:
        try:
            action()
        except GraphbuilderError as error:
            self.refusal = str(error)
            return False
        return True

    def uploader(
        self, label: str, key: str, edit: Callable[[Project, str, bytes], Project]
    ) -> None:
        """`edit` gets the file's name and content."""

        def apply() -> None:
            if upload := st.session_state[f"{self.key}/{key}"]:
                self.apply(lambda project: edit(project, upload.name, upload.getvalue()))

        st.file_uploader(label, key=f"{self.key}/{key}", on_change=apply)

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

    def table(self) -> Table | None:
        """None for synthetic data, and for a file that cannot be read, which the checks report."""
        try:
            return load_dataset(self.project.data).table if self.project.data else None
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
