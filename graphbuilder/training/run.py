"""The run folder. A trainer writes it, and everyone else learns of the run by reading it."""

import json
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from graphbuilder.data.storage import read_stored
from graphbuilder.data.table import Array, Reading, Table
from graphbuilder.errors import GraphbuilderError
from graphbuilder.judging.evaluation import Findings
from graphbuilder.network.verdict import Start
from graphbuilder.project.files import load_project, write_text, writing
from graphbuilder.training.folder import Folder

REPORT_KEYS = {"rows", "best_epoch", "synthetic", "starts", "heads", "versions"}


@dataclass(frozen=True)
class Run(Folder):
    noun = "run"
    status_name = "status.json"

    def require_spared(self, path: Path) -> None:
        with writing(path):
            inside = path.exists() and path.resolve().parent == self.folder.resolve()
        if inside:
            raise GraphbuilderError(f"`{path}` is in the run, and nothing overwrites a run.")

    def require_run(self) -> None:
        try:
            self.status_file.stat()
        except PermissionError as error:
            raise GraphbuilderError(f"Cannot read `{self.folder}`: {error.strerror}.") from None
        except OSError:
            told = f"`{self.folder}` is not a run folder, such as `train` writes."
            with suppress(OSError):
                (best := Run(self.folder / "best")).status_file.stat()
                told += f" Did you mean `{best.folder}`?"
            raise GraphbuilderError(told) from None
        # A run of a newer format says so in its project.
        load_project(self.folder / "project.json")

    def require_finished(self) -> None:
        self.require_run()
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

    @property
    def patience_file(self) -> Path:
        """There while a run that had ended by itself waits to get its patience anew."""
        return self.folder / "patience"

    @property
    def plan_file(self) -> Path:
        return self.folder / "plan.json"

    @property
    def baselines_file(self) -> Path:
        return self.folder / "baselines.npz"

    @property
    def findings_file(self) -> Path:
        return self.folder / "findings.json"

    @property
    def name(self) -> str:
        file = self.folder / "name.txt"
        return file.read_text(encoding="utf-8", errors="replace") if file.is_file() else ""

    def rename(self, name: str) -> None:
        write_text(self.folder / "name.txt", " ".join(name.split()))

    @property
    def title(self) -> str:
        return " · ".join(filter(None, [f"Run {self.folder.name}", self.name]))

    @property
    def findings(self) -> Findings:
        with self.reading_files():
            return _parsed_findings(self.findings_file.read_bytes())

    @property
    def reading(self) -> Reading:
        with self.reading_files():
            return Reading.model_validate_json(self.reading_file.read_bytes())

    def table(self, rows: Array | None = None, names: Collection[str] | None = None) -> Table:
        """The table as trained, or these rows and columns of it."""
        with self.reading_files():
            return read_stored(self.table_file, self.reading, rows, names)

    @property
    def parts(self) -> Array:
        with self.reading_files():
            return np.load(self.split_file)

    @property
    def history(self) -> pd.DataFrame:
        """A row for each epoch so far."""
        if not self.history_file.exists():
            return pd.DataFrame()
        with self.reading_files():
            history = pd.read_csv(self.history_file)
            if "val_loss" not in history:
                raise ValueError("`history.csv` is not a history.")
            return history

    @property
    def report(self) -> dict[str, Any]:
        with self.reading_files():
            report = json.loads(self.report_file.read_bytes())
            if not isinstance(report, dict) or not report.keys() >= REPORT_KEYS:
                raise ValueError("`report.json` is not a report.")
            return report

    @property
    def starts(self) -> dict[str, Start]:
        return {name: Start(**start) for name, start in self.report["starts"].items()}


# A page asks again after every click.
@lru_cache(maxsize=8)
def _parsed_findings(content: bytes) -> Findings:
    return Findings.model_validate_json(content)
