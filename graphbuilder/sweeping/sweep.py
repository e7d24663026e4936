"""The sweep's folder. A sweeper writes it, and everyone else learns of the sweep by reading it."""

from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from graphbuilder.data.export import write_csv
from graphbuilder.errors import GraphbuilderError
from graphbuilder.project.edits import unplaced
from graphbuilder.project.files import write_text, writing
from graphbuilder.project.schema import Project
from graphbuilder.project.workspace import Workspace
from graphbuilder.sweeping.knobs import with_values
from graphbuilder.sweeping.ledger import Ledger
from graphbuilder.sweeping.ranges import without_ranges
from graphbuilder.training.folder import Folder
from graphbuilder.training.run import Run
from graphbuilder.training.status import Status

ERROR = "relative_error"


@dataclass(frozen=True)
class Sweep(Folder):
    noun = "sweep"
    status_name = "sweep_status.json"

    def claim(self, project: Project) -> None:
        """Make the folder, or mark it as one that is to go on."""
        if not self.status_file.exists():
            self.create(self.folder, project)
            return
        if self.status.active:
            raise GraphbuilderError(f"The sweep `{self.folder}` is still under way.")
        with writing(self.folder):
            (self.folder / "stop").unlink(missing_ok=True)
        self.announce(Status(state="queued"))

    @property
    def best(self) -> Run:
        return Run(self.folder / "best")

    @property
    def trials_file(self) -> Path:
        return self.folder / "trials.csv"

    def checkpoint_file(self, trial: int) -> Path:
        """Only the best trial's is kept."""
        return self.folder / f"trial_{trial}.npz"

    @property
    def ledger(self) -> Ledger | None:
        """None until its ranges are settled."""
        if not (file := self.folder / "ledger.json").exists():
            return None
        with self.reading_files():
            return Ledger.model_validate_json(file.read_bytes())

    def record(self, ledger: Ledger) -> None:
        write_text(self.folder / "ledger.json", ledger.model_dump_json())
        write_csv(trials_table(ledger), self.trials_file)

    @property
    def trials(self) -> pd.DataFrame:
        """As in `trials.csv`: those that have ended, the best first."""
        return trials_table(ledger) if (ledger := self.ledger) else pd.DataFrame()

    def is_of(self, project: Project) -> bool:
        """Whether the best values would make of this drawing the very model that won."""
        values = ledger.best.values if (ledger := self.ledger) and ledger.best else {}
        try:
            own, other = (with_values(drawn, values) for drawn in (self.project, project))
        except GraphbuilderError:
            return False
        return essence(without_ranges(own)) == essence(without_ranges(other))

    def best_among_runs(self, workspace: Workspace, key: str) -> Path:
        """A copy of its best run among the project's own, made when it is first asked for."""
        if not (ledger := self.ledger) or ledger.kept is None:
            raise GraphbuilderError("No trial has finished, so there is no best run.")
        name = f"sweep {self.folder.name}, trial {ledger.kept}"
        copy = next((run for run in map(Run, workspace.runs(key)) if run.name == name), None)
        if copy is None:
            (copy := Run(workspace.copy_run(key, self.best.folder))).rename(name)
            workspace.keep_once(copy.table_file)
        return copy.folder


def essence(project: Project) -> Project:
    """Its files may have moved, and are known by their content."""
    return unplaced(project).changed(name="", description="").relocated(lambda _: "")


def trials_table(ledger: Ledger) -> pd.DataFrame:
    scores = [measure.column for measure in ledger.measures]
    rows = [
        {"trial": t.number, "state": t.state, ERROR: t.error, **t.scores, **t.values}
        | {"epochs_trained": t.epochs, "seconds": t.seconds, "message": t.message}
        for t in ledger.ranked
    ]
    columns = ["trial", "state", ERROR, *scores, *ledger.ranges, "epochs_trained", "seconds"]
    return pd.DataFrame(rows, columns=[*columns, "message"]).astype({ERROR: float})
