"""Demo projects. Each is a project file here, and a seeded recipe that makes up its data."""

from dataclasses import dataclass
from importlib import import_module
from pathlib import Path

from graphbuilder.errors import GraphbuilderError, suggestion
from graphbuilder.project.edits import change_data
from graphbuilder.project.files import load_project, replacing, save_project, writing
from graphbuilder.project.schema import Project
from graphbuilder.project.workspace import Workspace

FOLDER = Path(__file__).parent


@dataclass(frozen=True)
class Preset:
    name: str
    project: Project

    @property
    def file(self) -> str:
        return f"synthetic_{self.name}.csv"

    def data(self) -> bytes:
        rows = import_module(f"{__name__}.{self.name}").make_rows()
        return rows.to_csv(index=False, lineterminator="\n").encode()

    def write(self, folder: Path) -> Path:
        """Write the project and its data into a folder, and return the project file."""
        with writing(folder):
            taken = [name for name in ("project.json", self.file) if (folder / name).exists()]
        if taken:
            raise GraphbuilderError(f"`{folder / taken[0]}` already exists. Name another folder.")
        with replacing(folder / self.file) as draft:
            draft.write_bytes(self.data())
        save_project(change_data(self.project, file=self.file), folder / "project.json")
        return folder / "project.json"

    def add_to(self, workspace: Workspace) -> str:
        return workspace.add(workspace.with_file(self.project, self.file, self.data()))


def all_presets() -> dict[str, Preset]:
    files = sorted(FOLDER.glob("*.json"))
    return {file.stem: Preset(file.stem, load_project(file)) for file in files}


def find_preset(name: str) -> Preset:
    if name not in (presets := all_presets()):
        raise GraphbuilderError(f"There is no preset `{name}`. {suggestion(name, presets)}")
    return presets[name]
