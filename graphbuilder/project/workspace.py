"""The folder in which the app keeps projects, their runs and their data.

projects/<key>/project.json
projects/<key>/runs/<number>/
projects/<key>/sweeps/<number>/
projects/<key>/deleted         marks a project that waits to be restored or purged
blocks/<key>.json              the blocks that the user has saved
files/<fingerprint>/<name>     each uploaded file, once
tables/<fingerprint>           each table as trained, once; runs hold hard links to it
"""

import hashlib
import os
import re
import secrets
import shutil
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path, PureWindowsPath
from typing import Literal

from platformdirs import user_data_path

from graphbuilder.errors import GraphbuilderError
from graphbuilder.project.editor import Editor
from graphbuilder.project.edits import change_data, free_name
from graphbuilder.project.files import load_project, replacing, save_beside, save_project, writing
from graphbuilder.project.schema import Project, Stored

VARIABLE = "GRAPHBUILDER_WORKSPACE"
STARTING_WEIGHTS = "starting_weights.npz"
KEY = r"[0-9a-f]+"
Shelf = Literal["runs", "sweeps"]


@dataclass(frozen=True)
class Workspace:
    folder: Path

    @classmethod
    def at(cls, folder: Path | None = None) -> Workspace:
        usual = os.environ.get(VARIABLE) or user_data_path("graphbuilder", appauthor=False)
        return cls(Path(folder or usual).resolve())

    def projects(self, deleted: bool = False) -> list[str]:
        """The projects' keys, the last edited first."""
        files = self.folder.glob("projects/*/project.json")
        keys = (f.parent.name for f in sorted(files, key=lambda f: -f.stat().st_mtime_ns))
        return [key for key in keys if re.fullmatch(KEY, key) and self.is_deleted(key) == deleted]

    def project_file(self, key: str) -> Path:
        if not re.fullmatch(KEY, key):
            raise GraphbuilderError(f"This workspace has no project `{key}`.")
        return self.folder / "projects" / key / "project.json"

    def load(self, key: str) -> Project:
        return load_project(self.project_file(key))

    def save(self, key: str, project: Project) -> None:
        save_beside(project, self.project_file(key))

    def edit(self, key: str) -> Editor:
        def load() -> Project:
            self.require(key)
            return self.load(key)

        # An editor loads before it saves, so no edit brings a deleted project back.
        return Editor(load, lambda project: self.save(key, project))

    def add(self, project: Project) -> str:
        """Keep a project from anywhere, and return its key.

        Its paths are never followed: it gets the files that the workspace holds, or none yet.
        """
        key = secrets.token_hex(4)
        self.save(key, project.relocated(self._held))
        return key

    def duplicate(self, key: str) -> str:
        """A copy of the drawing, on the same data and with no runs."""
        project = self.load(key)
        return self.add(project.changed(name=f"{project.name} (copy)"))

    def require(self, key: str) -> None:
        if not self.project_file(key).parent.is_dir():
            raise GraphbuilderError(f"This workspace has no project `{key}`.")
        if self.is_deleted(key):
            raise GraphbuilderError("This project has been deleted. The Start page can restore it.")

    def is_deleted(self, key: str) -> bool:
        return self._mark(key).exists()

    def delete(self, key: str) -> None:
        """It stays on disk, with its runs, until it is purged."""
        with writing(self._mark(key)):
            self._mark(key).touch()

    def restore(self, key: str) -> None:
        with writing(self._mark(key)):
            self._mark(key).unlink(missing_ok=True)

    def _mark(self, key: str) -> Path:
        return self.project_file(key).with_name("deleted")

    def purge(self, key: str, versions: Iterable[Project] = ()) -> None:
        """Remove a project for good, with its runs and the rows that no other project uses.

        `versions` are those of other projects that an undo could bring back.
        """
        folder = self.project_file(key).parent
        needed = {stored.fingerprint for version in versions for stored in version.files.values()}
        own = {held for held in self._files_named_in(folder) if held.name not in needed}
        with writing(folder):
            shutil.rmtree(folder)
            for unused in own - self._files_named_in(folder.parent):
                shutil.rmtree(unused)
            self._drop_unused_tables()

    def _files_named_in(self, folder: Path) -> set[Path]:
        """By their text, so that a damaged project keeps its data too."""
        texts = b"".join(file.read_bytes() for file in folder.rglob("project.json"))
        return {held for held in self.folder.glob("files/*") if held.name.encode() in texts}

    def blocks(self) -> dict[str, Project]:
        """The saved blocks by key. A damaged one is left out."""
        found = {}
        for file in self.folder.glob("blocks/*.json"):
            with suppress(GraphbuilderError):
                found[file.stem] = load_project(file)
        return {k: b for k, b in sorted(found.items(), key=lambda pair: pair[1].name) if b.nodes}

    def save_block(self, block: Project) -> str:
        """Return the name that it got. It replaces no other block."""
        name = free_name(block.name, {other.name for other in self.blocks().values()})
        file = self.folder / "blocks" / f"{secrets.token_hex(4)}.json"
        save_project(block.changed(name=name), file)
        return name

    def remove_block(self, key: str) -> None:
        with writing(file := self.folder / "blocks" / f"{bare(key)}.json"):
            file.unlink(missing_ok=True)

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

    def runs(self, key: str, shelf: Shelf = "runs") -> list[Path]:
        """A project's run folders, or those of its sweeps, oldest first."""
        folders = self.project_file(key).parent.glob(f"{shelf}/*")
        return sorted((f for f in folders if f.name.isdigit()), key=lambda f: int(f.name))

    def new_run(self, key: str, shelf: Shelf = "runs") -> Path:
        place = self.project_file(key).parent / shelf
        taken = (int(f.stem) for f in place.glob("*") if f.stem.isdigit())
        folder = place / str(max(taken, default=0) + 1)
        with writing(folder):
            folder.mkdir(parents=True)
        return folder

    def copy_run(self, key: str, run: Path) -> Path:
        copy = self.new_run(key)
        files = (f for f in run.glob("[!.]*") if f.is_file() and f.name != "name.txt")
        try:
            with writing(copy):
                # Until its status is there, nobody takes it for a finished run.
                for file in sorted(files, key=lambda file: file.name == "status.json"):
                    shutil.copy(file, copy)
        except GraphbuilderError:
            shutil.rmtree(copy, ignore_errors=True)
            raise
        return copy

    def delete_run(self, run: Path) -> None:
        """An empty file keeps its number from being used again."""
        with writing(run):
            run.with_suffix(".deleted").touch()
            shutil.rmtree(run)
            self._drop_unused_tables()

    def _drop_unused_tables(self) -> None:
        for table in self.folder.glob("tables/*"):
            if table.stat().st_nlink == 1:
                table.unlink()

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
