"""The run folder. A trainer writes it, and everyone else learns of the run by reading it."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd
import psutil
from pydantic import ValidationError

from graphbuilder.errors import GraphbuilderError
from graphbuilder.network.verdict import Start
from graphbuilder.project.files import load_project, save_project, write_text, writing
from graphbuilder.project.schema import Project
from graphbuilder.training.status import Status


@dataclass(frozen=True)
class Run:
    folder: Path

    @classmethod
    def create(cls, folder: Path, project: Project) -> "Run":
        run = cls(folder)
        run.require_unused()
        with writing(folder):
            folder.mkdir(parents=True, exist_ok=True)
            # Fails if another process got here first, so two runs never share a folder.
            (folder / "project.json").touch(exist_ok=False)
        save_project(project, folder / "project.json")
        run.announce(Status(state="queued"))
        return run

    def require_unused(self) -> None:
        with writing(self.folder):
            used = self.folder.exists() and (self.folder.is_file() or any(self.folder.iterdir()))
        if used:
            raise GraphbuilderError(
                f"`{self.folder}` already exists, and a run overwrites nothing. Name a new folder."
            )

    def require_spared(self, path: Path) -> None:
        with writing(path):
            inside = path.exists() and path.resolve().parent == self.folder.resolve()
        if inside:
            raise GraphbuilderError(f"`{path}` is in the run, and nothing overwrites a run.")

    def require_finished(self) -> None:
        try:
            (self.folder / "status.json").stat()
        except PermissionError as error:
            raise GraphbuilderError(f"Cannot read `{self.folder}`: {error.strerror}.") from None
        except OSError:
            raise GraphbuilderError(
                f"`{self.folder}` is not a run folder, such as `train` writes."
            ) from None
        if (status := self.status).state != "finished":
            reason = status.message or "It is still under way."
            raise GraphbuilderError(f"The run `{self.folder}` has no model. {reason}")

    @property
    def model_file(self) -> Path:
        return self.folder / "model.keras"

    @property
    def network_file(self) -> Path:
        return self.folder / "network.keras"

    @property
    def weights_file(self) -> Path:
        return self.folder / "weights.npz"

    @property
    def diagram_file(self) -> Path:
        return self.folder / "diagram.svg"

    @property
    def history_file(self) -> Path:
        return self.folder / "history.csv"

    @property
    def report_file(self) -> Path:
        return self.folder / "report.json"

    @property
    def table_file(self) -> Path:
        return self.folder / "table.parquet"

    @property
    def split_file(self) -> Path:
        return self.folder / "split.npy"

    @property
    def reading_file(self) -> Path:
        return self.folder / "reading.json"

    @property
    def encodings_file(self) -> Path:
        return self.folder / "encodings.json"

    @property
    def checkpoint_file(self) -> Path:
        return self.folder / "checkpoint.npz"

    @cached_property
    def project(self) -> Project:
        return load_project(self.folder / "project.json")

    @property
    def history(self) -> pd.DataFrame:
        """A row for each epoch so far."""
        return pd.read_csv(self.history_file) if self.history_file.exists() else pd.DataFrame()

    @property
    def report(self) -> dict[str, Any]:
        return json.loads(self.report_file.read_bytes())

    @property
    def starts(self) -> dict[str, Start]:
        return {name: Start(**start) for name, start in self.report["starts"].items()}

    @property
    def status(self) -> Status:
        status = self._stated_status()
        if status.active and status.owner and _process(status.owner[0]) != status.owner:
            # The owner may have finished the run, and then exited, since the first look.
            status = self._stated_status()
            if status.active:
                message = "The run was interrupted: the process that trained it has ended."
                return status.changed(state="failed", message=message)
        return status

    def _stated_status(self) -> Status:
        try:
            return Status.model_validate_json((self.folder / "status.json").read_bytes())
        except (OSError, ValidationError):
            return Status(state="failed", message="The run's `status.json` cannot be read.")

    def announce(self, status: Status) -> None:
        status = status.changed(owner=_process() if status.active else None)
        write_text(self.folder / "status.json", status.model_dump_json(indent=2))
        if not status.active:
            (self.folder / "stop").unlink(missing_ok=True)

    def fail(self, message: str) -> None:
        self.announce(self._stated_status().changed(state="failed", message=message))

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
        """Ask the trainer to end, and to keep its best epoch so far."""
        with writing(self.folder):
            (self.folder / "stop").touch()

    @property
    def stopping(self) -> bool:
        return (self.folder / "stop").exists()


def _process(number: int | None = None) -> tuple[int, float] | None:
    try:
        process = psutil.Process(number)
        return None if process.status() == "zombie" else (process.pid, process.create_time())
    except psutil.Error:
        return None
