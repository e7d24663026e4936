"""Demo projects. Each is a project file here, and a seeded recipe that makes up its data."""

from dataclasses import dataclass
from importlib import import_module
from io import BytesIO
from pathlib import Path

from graphbuilder.errors import GraphbuilderError, suggestion
from graphbuilder.project.edits import change_data
from graphbuilder.project.files import load_project, replacing, save_project, writing
from graphbuilder.project.schema import Project
from graphbuilder.project.workspace import Workspace

FOLDER = Path(__file__).parent
FORMATS = {
    "concrete": "csv",
    "passengers": "csv",
    "teams": "csv",
    "league": "csv",
    "deliveries": "csv",
    "harvest": "csv",
    "laptops": "csv",
    "flights": "csv",
    "digits": "npz",
    "films": "csv",
    "rents": "csv",
    "meters": "npz",
    "doodles": "npz",
    "journeys": "csv",
    "tiles": "npz",
    "melons": "npz",
    "signatures": "npz",
    "tickets": "csv",
}
"""Every preset, simplest first. A recipe has `make_rows` for csv, and `make_arrays` for npz."""


@dataclass(frozen=True)
class Preset:
    name: str
    project: Project

    @property
    def file(self) -> str:
        return f"synthetic_{self.name}.{FORMATS[self.name]}"

    def data(self) -> bytes:
        recipe = import_module(f"{__name__}.{self.name}")
        if FORMATS[self.name] == "csv":
            return recipe.make_rows().to_csv(index=False, lineterminator="\n").encode()
        # Here, so that listing the presets need not wait for NumPy.
        import numpy as np

        archive = BytesIO()
        np.savez_compressed(archive, **recipe.make_arrays())
        return archive.getvalue()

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
    return {name: Preset(name, load_project(FOLDER / f"{name}.json")) for name in FORMATS}


def find_preset(name: str) -> Preset:
    if name not in (presets := all_presets()):
        raise GraphbuilderError(f"There is no preset `{name}`. {suggestion(name, presets)}")
    return presets[name]
