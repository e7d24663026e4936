"""The user's projects, each with its last result, and what can be done with them."""

from collections.abc import Callable
from datetime import datetime
from functools import partial
from pathlib import Path

import streamlit as st

from components import services
from components.desk import go_to
from components.downloads import project_download
from components.fields import field
from components.services import workspace
from components.text import aside, heading, notice
from graphbuilder.errors import GraphbuilderError, counted
from graphbuilder.project.edits import rename_project
from graphbuilder.project.schema import Project
from graphbuilder.sweeping.sweep import Sweep
from graphbuilder.training.headlines import last_result
from graphbuilder.training.run import Run

RECENT = 5
REFUSAL, JUST_DELETED = "projects-refusal", "just-deleted"


def project_list() -> None:
    keys, deleted = workspace().projects(), workspace().projects(deleted=True)
    if not keys and not deleted:
        return
    st.subheader("Your projects", anchor=False)
    with st.container(gap="xsmall"):
        if refusal := st.session_state.pop(REFUSAL, None):
            notice(refusal, "problem")
        if (key := st.session_state.get(JUST_DELETED)) in deleted:
            with st.container(horizontal=True, vertical_alignment="center"):
                notice(f"`{_name(key)}` was deleted.", "hint")
                _button("Undo", f"undo-{key}", partial(workspace().restore, key), "undo")
        for key in keys[:RECENT]:
            _project_row(key)
        _folded(f"{len(keys) - RECENT} older", "older", keys[RECENT:], _project_row)
        _folded(f"{len(deleted)} deleted", "deleted", deleted, _deleted_row)


def _folded(label: str, name: str, keys: list[str], row: Callable[[str], None]) -> None:
    if keys:
        with (folded := st.expander(label, key=name, on_change="rerun", type="compact")):
            for key in keys if folded.open else ():
                row(key)


def _project_row(key: str) -> None:
    row = st.container(horizontal=True, vertical_alignment="center", border=True, key=f"row-{key}")
    with row:
        try:
            project = workspace().load(key)
        except GraphbuilderError as error:
            notice(str(error), "problem")
            _button("Delete", f"delete-{key}", partial(_delete, key), "delete")
            return
        runs = workspace().runs(key)
        data = Path(project.data.file).name if project.data else "no data"
        sizes = counted(len(project.nodes), "node"), counted(len(runs), "run")
        edited = datetime.fromtimestamp(workspace().project_file(key).stat().st_mtime)
        with st.container(gap="xxsmall"):
            heading(project.name, " · ".join([data, *sizes, f"{edited:%d %b %Y, %H:%M}"]))
            aside(last_result(Run(runs[-1])) if runs else "Not trained yet.")
        if st.button("Open", key=f"open-{key}"):
            go_to("build", key)
        with st.popover("More", key=f"more-{key}"):
            _actions(key, project)


def _actions(key: str, project: Project) -> None:
    def rename(name: str) -> None:
        edit, desk = partial(rename_project, name=name), st.session_state.get("desk")
        apply = partial(services.editor(key).apply, edit)
        _attempt(partial(desk.change, apply) if desk and desk.key == key else apply)

    field(st.text_input, "Project name", f"{key}/listed-name", project.name, rename)
    with st.container(horizontal=True, gap="xsmall"):
        _button("Duplicate", f"copy-{key}", partial(workspace().duplicate, key), "content_copy")
        project_download(project, key)
        _button("Delete", f"delete-{key}", partial(_delete, key), "delete")


def _delete(key: str) -> None:
    st.session_state[JUST_DELETED] = key
    workspace().delete(key)


def _deleted_row(key: str) -> None:
    with st.container(horizontal=True, vertical_alignment="center", key=f"row-{key}"):
        heading(_name(key), counted(len(workspace().runs(key)), "run"))
        _button("Restore", f"restore-{key}", partial(workspace().restore, key), "undo")
        with st.popover("Delete for good", key=f"purging-{key}"):
            aside("Its runs go too, and so does its data, unless another project uses that.")
            _button("Yes, delete it", f"purge-{key}", partial(_purge, key), "delete_forever")


def _purge(key: str) -> None:
    for work in (*map(Run, workspace().runs(key)), *map(Sweep, workspace().runs(key, "sweeps"))):
        if work.status.active:
            raise GraphbuilderError(
                f"That project is still training. Restore it, and stop its {work.noun}."
            )
    services.editors.pop(key, None)
    others = list(services.editors.values())
    workspace().purge(key, [version for e in others for version in (*e.past, *e.future)])


def _name(key: str) -> str:
    try:
        return workspace().load(key).name
    except GraphbuilderError:
        return "A damaged project"


def _button(label: str, key: str, action: Callable[[], object], icon: str) -> None:
    st.button(label, key=key, icon=f":material/{icon}:", on_click=_attempt, args=[action])


def _attempt(action: Callable[[], object]) -> None:
    try:
        action()
    except GraphbuilderError as error:
        st.session_state[REFUSAL] = str(error)
