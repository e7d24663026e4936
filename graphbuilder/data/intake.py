"""Taking an uploaded file into a workspace, as a project's data."""

from pathlib import Path

from graphbuilder.data.dataset import load_dataset
from graphbuilder.data.table import Table
from graphbuilder.errors import GraphbuilderError
from graphbuilder.project.edits import change_data
from graphbuilder.project.schema import Data, Project
from graphbuilder.project.workspace import Workspace


def with_upload(project: Project, workspace: Workspace, name: str, content: bytes) -> Project:
    """The project with this file as its data. A file that is no table is refused, and not kept."""
    project = workspace.with_file(project, name, content)
    data = project.data or Data()
    try:
        table = load_dataset(data.changed(kinds={}, formats={}, sheet=None)).table
        if data.sheet is not None and data.sheet in table.sheets:
            return with_sheet(project, data.sheet)
    except GraphbuilderError:
        Path(data.file).unlink(missing_ok=True)
        raise
    return change_data(project, sheet=None, **_that_fit(data, table))


def with_sheet(project: Project, sheet: str) -> Project:
    """The project with another sheet of its file. One that holds no table is refused."""
    data = project.data or Data()
    table = load_dataset(data.changed(kinds={}, formats={}, sheet=sheet)).table
    return change_data(project, sheet=sheet, **_that_fit(data, table))


def with_image_side(project: Project, axis: int, pixels: int) -> Project:
    """The project with another height (0) or width (1). A size past the limit is refused."""
    data = project.data or Data()
    readings = load_dataset(data).table.reading.columns.values()
    size = list(next(reading.shape for reading in readings if reading.shape)[:2])
    size[axis] = pixels
    load_dataset(data := data.changed(image_size=size))
    return project.changed(data=data)


def _that_fit(data: Data, table: Table) -> dict[str, object]:
    return {
        choice: {
            name: value for name, value in getattr(data, choice).items() if name in table.columns
        }
        for choice in ("kinds", "formats")
    }
