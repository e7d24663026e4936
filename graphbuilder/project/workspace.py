"""The folder in which the app keeps projects, their runs and their data.

projects/<key>/project.json
projects/<key>/runs/<number>/
files/<fingerprint>/<name>     each uploaded file, once
tables/<fingerprint>           each table as trained, once; runs hold hard links to it
"""

import hashlib
import os
import re
import secrets
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path, PureWindowsPath

from platformdirs import user_data_path

from graphbuilder.errors import GraphbuilderError
from graphbuilder.project.editor import Editor
from graphbuilder.project.edits import change_data
from graphbuilder.project.files import load_project, replacing, save_beside, writing
from graphbuilder.project.schema import Project, Stored

VARIABLE = "GRAPHBUILDER_WORKSPACE"
STARTING_WEIGHTS = "starting_weights.npz"
KEY = r"[0-9a-f]+"


@dataclass(frozen=True)
class Workspace:
    folder: Path

    @classmethod
    def at(cls, folder: Path | None = None) -> "Workspace":
        usual = os.environ.get(VARIABLE) or user_data_path("graphbuilder", appauthor=False)
        return cls(Path(folder or usual).resolve())

    def projects(self) -> list[str]:
        """The projects' keys, the last edited first."""
        files = self.folder.glob("projects/*/project.json")
        return [f.parent.name for f in sorted(files, key=lambda f: -f.stat().st_mtime_ns)]

    def project_file(self, key: str) -> Path:
        if not re.fullmatch(KEY, key):
            raise GraphbuilderError(f"This workspace has no project `{key}`.")
        return self.folder / "projects" / key / "project.json"

    def load(self, key: str) -> Project:
        return load_project(self.project_file(key))

    def save(self, key: str, project: Project) -> None:
        save_beside(project, self.project_file(key))

    def edit(self, key: str) -> Editor:
        return Editor(lambda: self.load(key), lambda project: self.save(key, project))

    def add(self, project: Project) -> str:
        """Keep a project from anywhere, and return its key.

        Its paths are never followed: it gets the files that the workspace holds, or none yet.
        """
        key = secrets.token_hex(4)
        self.save(key, project.relocated(self._held))
        return key

    def _held(self, stored: Stored) -> Path:
        known = re.fullmatch(KEY, stored.fingerprint or "")
        folder = self.folder / "files" / (known[0] if known else "absent")
        named = folder / bare(stored.file)
        return named if named.is_file() else next(folder.glob("[!.]*"), named)

    def keep(self, name: str, content: bytes) -> Stored:
        fingerprint = _fingerprint(content)
        path = self.folder / "files" / fingerprint / bare(name)
        if not path.exists():
            with replacing(path) as draft:
                draft.write_bytes(content)
        return Stored(file=str(path), fingerprint=fingerprint)

    def with_file(self, project: Project, name: str, content: bytes) -> Project:
        """The project, with a copy of this file as its data."""
        return change_data(project, **dict(self.keep(name, content)))

    def add_copy(self, path: Path) -> str:
        """Keep a copy of a project file on this machine, and of the files that it refers to."""
        project = load_project(path)
        for key, stored in project.files.items():
            if (file := Path(stored.file)).is_file():
                kept = self.keep(file.name, file.read_bytes())
                project = project.changed(**{key: stored.changed(**dict(kept))})
        return self.add(project)

    def runs(self, key: str) -> list[Path]:
        """A project's run folders, oldest first."""
        folders = self.project_file(key).parent.glob("runs/*")
        return sorted((f for f in folders if f.name.isdigit()), key=lambda f: int(f.name))

    def new_run(self, key: str) -> Path:
        number = max((int(run.name) for run in self.runs(key)), default=0) + 1
        folder = self.project_file(key).parent / "runs" / str(number)
        with writing(folder):
            folder.mkdir(parents=True)
        return folder

    def keep_once(self, table: Path) -> None:
        """Make a run's table a link to the workspace's one copy of it."""
        kept = self.folder / "tables" / _fingerprint(table.read_bytes())
        # Where the disk has no hard links, the run keeps a copy of its own.
        with suppress(OSError, GraphbuilderError):
            source, link = (kept, table) if kept.exists() else (table, kept)
            with replacing(link) as draft:
                draft.hardlink_to(source)


def portable(project: Project) -> Project:
    """The project as it is handed out: it names its files, but no folder of this machine."""
    return project.relocated(lambda stored: bare(stored.file))


def _fingerprint(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:24]


def bare(path: str) -> str:
    # Windows paths know both kinds of slash.
    return PureWindowsPath(path).name.lstrip(".").replace("\0", "") or "data"
