"""What the folders of a run and of a sweep have in common: a project, a status, and Stop."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar, Self
from zipfile import BadZipFile

from pydantic import ValidationError

from graphbuilder.errors import GraphbuilderError
from graphbuilder.processes import identity
from graphbuilder.project.files import load_project, save_project, write_text, writing
from graphbuilder.project.schema import Project
from graphbuilder.training.status import Ending, Status


@dataclass(frozen=True)
class Folder:
    folder: Path
    noun: ClassVar[str]
    status_name: ClassVar[str]

    @property
    def status_file(self) -> Path:
        return self.folder / self.status_name

    @classmethod
    def create(cls, folder: Path, project: Project) -> Self:
        made = cls(folder)
        made.require_unused()
        with writing(folder):
            folder.mkdir(parents=True, exist_ok=True)
            # Fails if another process got here first, so two never share a folder.
            (folder / "project.json").touch(exist_ok=False)
        try:
            made.replace_project(project)
            made.announce(Status(state="queued"))
        except GraphbuilderError:
            (folder / "project.json").unlink()
            raise
        return made

    def require_unused(self) -> None:
        with writing(self.folder):
            used = self.folder.exists() and (self.folder.is_file() or any(self.folder.iterdir()))
        if used:
            raise GraphbuilderError(
                f"`{self.folder}` already exists, and a {self.noun} overwrites nothing. "
                "Name a new folder."
            )

    @property
    def project(self) -> Project:
        return load_project(self.folder / "project.json")

    def replace_project(self, project: Project) -> None:
        save_project(project, self.folder / "project.json")

    @contextmanager
    def reading_files(self) -> Iterator[None]:
        try:
            yield
        except (OSError, ValueError, KeyError, EOFError, BadZipFile) as error:
            reason = str(error).partition("\n")[0].rstrip(".")
            raise GraphbuilderError(
                f"The {self.noun} `{self.folder}` is damaged: {reason}. Restore it from a copy, or "
                "train its `project.json` again."
            ) from None

    @property
    def status(self) -> Status:
        status = self._stated_status()
        if status.active and status.owner and identity(status.owner[0]) != status.owner:
            # The owner may have finished, and then exited, since the first look.
            status = self._stated_status()
            if status.active:
                message = f"The {self.noun} was interrupted: the process that trained it has ended."
                return status.changed(state="failed", message=message)
        return status

    def _stated_status(self) -> Status:
        try:
            return Status.model_validate_json(self.status_file.read_bytes())
        except OSError, ValidationError:
            message = f"The {self.noun}'s `{self.status_name}` cannot be read."
            return Status(state="failed", message=message)

    def announce(self, status: Status) -> None:
        status = status.changed(owner=identity() if status.active else None)
        write_text(self.status_file, status.model_dump_json(indent=2))
        if not status.active:
            (self.folder / "stop").unlink(missing_ok=True)

    def fail(self, message: str, ending: Ending | None = None) -> None:
        if (status := self._stated_status()).state == "finished":
            return
        status = status.changed(state="failed", message=message, ending=ending or status.ending)
        try:
            self.announce(status)
        except GraphbuilderError:
            # A full disk has no room for a second file, but this one fits where it is.
            with suppress(OSError):
                self.status_file.write_text(status.model_dump_json(), encoding="utf-8")

    @contextmanager
    def recording_failure(self) -> Iterator[None]:
        try:
            yield
        except GraphbuilderError as error:
            self.fail(str(error))
            raise
        except BaseException as error:
            self.fail(f"Training broke off with an unexpected {type(error).__name__}: {error}")
            raise

    def stop(self) -> None:
        """Ask it to end, and to keep the best that it has so far."""
        with writing(self.folder):
            (self.folder / "stop").touch()

    @property
    def stopping(self) -> bool:
        return (self.folder / "stop").exists()
