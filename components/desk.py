"""One browser tab's view of a project: which is open, what is selected, what was refused."""

import os
from collections import deque
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, get_args

import streamlit as st

from components import services
from components.fields import commit_fields, field
from components.inquiry import Inquiry
from components.text import notice
from graphbuilder.data.dataset import load_dataset
from graphbuilder.data.table import Table
from graphbuilder.editing.arranging import arranged
from graphbuilder.errors import GraphbuilderError
from graphbuilder.network.verdict import View
from graphbuilder.project.edits import Edit
from graphbuilder.project.schema import Position, Project
from graphbuilder.server import OPENING
from graphbuilder.workers import CRASHED

ELSEWHERE = "This project was changed in another tab."
UNDO_HELD = f"{ELSEWHERE} That change is shown now, and nothing was undone."
UNDID_ANOTHERS = "That took back a change made in another tab. Redo restores it."


class Desk:
    def __init__(self, key: str) -> None:
        self.key = key
        self.editor = services.editor(key)
        self.selection: list[str] = []
        """The selected nodes, in the order in which they were chosen."""
        self.refusal: str | None = None
        """Why the last edit was not made."""
        self.news: str | None = None
        """Shown for a moment. It is read as Markdown, so it holds none of the user's words."""
        self.wants_training = False
        self.run: Path | None = None
        """The run that is shown, if not the latest."""
        self.sweep: Path | None = None
        self.targets: list[str] | None = None
        self.leaves_out: dict[str, bool] = {}
        """What the user has told the starter: its targets, and where to overrule it."""
        self.verdict = Inquiry(services.workers().check)
        portray = services.workers().portray
        self.portraits = {view: Inquiry(partial(portray, view=view)) for view in get_args(View)}
        self.editor.refresh()
        self._seen = self.editor.revision
        self._deaths = services.workers().deaths
        self._unseen = False
        """Whether another tab has changed the project since this one was drawn."""
        self._anothers: deque[Project] = deque(maxlen=50)

    @property
    def project(self) -> Project:
        return self.editor.project

    def look(self, before_acting: bool = False) -> None:
        """Take note of what another tab has done. Edits go on top of it, and never silently."""
        with self.editor.lock:
            self.attempt(self.editor.refresh)
            if self._seen != self.editor.revision:
                self._seen, self._unseen = self.editor.revision, True
                self._anothers.append(self.project)
                self.news = f"{ELSEWHERE} It is up to date here now."
        if self._unseen and before_acting:
            self.news = f"{ELSEWHERE} Your edit was made on top of that, and Undo takes it back."

    def drawn(self) -> None:
        self._unseen = False
        if self._deaths != (deaths := services.workers().deaths):
            self._deaths, self.news = deaths, f"{CRASHED} A new one has taken its place."

    def apply(self, edit: Edit, at: Position | None = None) -> bool:
        """Make an edit, or else say why not. Its new nodes go to `at`, or where they fit."""
        self.refusal = None
        self.change(partial(self.editor.apply, lambda project: arranged(edit(project), at)))
        return self.refusal is None

    def undo(self) -> None:
        self.look()
        if self._unseen:
            self.news = UNDO_HELD
            return
        if any(version is self.project for version in self._anothers):
            self.news = UNDID_ANOTHERS
        self.change(self.editor.undo)

    def redo(self) -> None:
        self.change(self.editor.redo)

    def change(self, action: Callable[[], None]) -> None:
        """Let `action` use the editor. The nodes that come of it become the selection."""
        with self.editor.lock:
            self.look(before_acting=True)
            before = {node.id for node in self.project.nodes}
            self.attempt(action)
            self._seen, after = self.editor.revision, [node.id for node in self.project.nodes]
        made = [name for name in after if name not in before]
        self.selection = made or [name for name in self.selection if name in after]

    def attempt(self, action: Callable[[], object]) -> None:
        try:
            action()
        except GraphbuilderError as error:
            self.refusal = str(error)

    def after_typing(self, action: Callable[[], object]) -> None:
        """For a button, whose callback precedes the saving of what was typed just before it."""
        self.refusal = None
        commit_fields()
        if self.refusal is None:
            self.attempt(action)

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

    def history_buttons(self) -> None:
        """For the pages without the canvas, which has its own."""
        for label, action, versions, keys in (
            ("Undo", self.undo, self.editor.past, "Ctrl+Z"),
            ("Redo", self.redo, self.editor.future, "Ctrl+Shift+Z"),
        ):
            icon = f":material/{label.lower()}:"
            st.button(label, on_click=action, icon=icon, disabled=not versions, shortcut=keys)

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
        services.workspace().require(key)
        if desk is None or desk.key != key:
            desk = st.session_state["desk"] = Desk(key)
        desk.look()
    except GraphbuilderError as error:
        notice(str(error), "problem" if key else "hint")
        st.page_link("pages/start.py", label="Choose a file or a preset", icon=":material/home:")
        st.stop()
    desk.drawn()
    if desk.news:
        st.toast(desk.news, icon=":material/info:")
        desk.news = None
    # The slot is always there: an element that appeared above the canvas would remount it.
    with st.container(key="refusal", horizontal=True, wrap=False, vertical_alignment="center"):
        if desk.refusal:
            notice(desk.refusal, "problem")
            st.button("Close", on_click=partial(setattr, desk, "refusal", None), key="dismiss")
    return desk


def go_to(page: str, key: str) -> None:
    st.switch_page(f"pages/{page}.py", query_params={"project": key})
