"""Taking an uploaded file into a workspace, as a project's data."""

from pathlib import Path

from graphbuilder.data.dataset import load_dataset
from graphbuilder.errors import GraphbuilderError
from graphbuilder.project.edits import change_data
from graphbuilder.project.schema import Data, Project
from graphbuilder.project.workspace import Workspace


def with_upload(project: Project, workspace: Workspace, name: str, content: bytes) -> Project:
    """The project with this file as its data. A file that is no table is refused, and not kept."""
    project = workspace.with_file(project, name, content)
    data = project.data or Data()
    try:
        columns = load_dataset(data.changed(kinds={}, formats={})).table.columns
    except GraphbuilderError:
        Path(data.file).unlink(missing_ok=True)
        raise
    return change_data(
        project,
        kinds={column: kind for column, kind in data.kinds.items() if column in columns},
        formats={column: form for column, form in data.formats.items() if column in columns},
    )
