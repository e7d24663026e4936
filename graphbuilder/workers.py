"""The app's two TensorFlow processes: one for quick questions, and one for runs and sweeps.

The app's own process never loads TensorFlow. So its first page shows at once, a run outlives
the tab that started it, and a crash in TensorFlow costs no drawing.
"""

from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from functools import partial
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

from loky import BrokenProcessPool

from graphbuilder.errors import GraphbuilderError
from graphbuilder.network.backend import load_keras
from graphbuilder.network.verdict import Verdict, View
from graphbuilder.project.files import writing
from graphbuilder.project.schema import Choices, Project
from graphbuilder.project.workspace import STARTING_WEIGHTS, Workspace, bare
from graphbuilder.training.answers import Predictions, Trial, Upload
from graphbuilder.training.status import Status
from graphbuilder.worker import Worker

if TYPE_CHECKING:
    from graphbuilder.sweeping.sweep import Sweep
    from graphbuilder.training.folder import Folder
    from graphbuilder.training.run import Run

SCRIPT_DATA = "model_data.npz"
SHOWN_ROWS = 1000
STUDIES = {
    "importances": "results.importance",
    "embedding_table": "results.embeddings",
    "values_at": "results.probing",
    "copies": "results.probing",
    "set_threshold": "training.continuing",
}
"""Functions of a run, by name and module, which the app's process could not import."""
CRASHED = "The process that holds TensorFlow ended without a word, perhaps for lack of memory."


def failure(error: BaseException) -> str:
    """Why a worker gave no answer, in a sentence."""
    if isinstance(error, GraphbuilderError):
        return str(error)
    if isinstance(error, BrokenProcessPool):
        return CRASHED
    return f"The work broke off with an unexpected {type(error).__name__}: {error}"


class Workers:
    def __init__(self) -> None:
        self._quick, self._long = Worker(), Worker(trainer=True)
        self._closed = False

    @property
    def deaths(self) -> int:
        """How many have been replaced."""
        return self._quick.deaths + self._long.deaths

    def warm_up(self) -> None:
        self._quick.submit(int)
        self._long.submit(int)

    def check(self, project: Project) -> Future[Verdict]:
        return self._quick.submit(_check, project)

    def portray(self, project: Project, view: View) -> Future[str | None]:
        return self._quick.submit(_portray, project, view)

    def import_model(self, workspace: Workspace, name: str, content: bytes) -> Future[str]:
        """Add a `.keras` file to the workspace as a project. The answer is its key."""
        return self._quick.submit(_import_model, workspace, name, content)

    def script_data(self, project: Project) -> Future[bytes]:
        """The file that the project's script trains on."""
        return self._quick.submit(_script_data, project)

    def predict(self, run: Path, upload: Upload, choices: Choices) -> Future[Predictions]:
        return self._quick.submit(_predict, run, upload, choices)

    def try_row(self, run: Path, example: int, typed: dict[str, str | Upload]) -> Future[Trial]:
        return self._quick.submit(_try_row, run, example, typed)

    def train(self, workspace: Workspace, key: str, project: Project) -> Path:
        """Queue a run of this project, and return its folder."""
        from graphbuilder.training.run import Run

        return self._queue(Run.create(workspace.new_run(key), project), _train, workspace)

    def go_on(self, workspace: Workspace, key: str, run: Run, epochs: int | None) -> Path:
        """Queue the rest, or more epochs. A finished run stays as it is, and its copy goes on."""
        from graphbuilder.training.claiming import claim
        from graphbuilder.training.run import Run

        if run.status.state == "finished":
            earlier, run = run, Run(workspace.copy_run(key, run.folder))
            run.rename(f"run {earlier.folder.name}, continued")
        claim(run, epochs)
        return self._queue(run, _go_on, workspace)

    def sweep(self, workspace: Workspace, key: str, project: Project, trials: int) -> Path:
        """Queue a sweep of this project, and return its folder."""
        from graphbuilder.sweeping.sweep import Sweep

        return self._queue(Sweep.create(workspace.new_run(key, "sweeps"), project), _sweep, trials)

    def sweep_on(self, sweep: Sweep, trials: int) -> Path:
        sweep.claim(sweep.project)
        return self._queue(sweep, _sweep, trials)

    def _queue(self, run: Folder, work: Callable[..., None], *arguments: Any) -> Path:
        def submit(is_retry: bool) -> None:
            job = self._long.submit(work, run.folder, *arguments)
            job.add_done_callback(partial(note_failure, is_retry))

        def note_failure(is_retry: bool, job: Future[None]) -> None:
            if self._closed or job.cancelled() or not (error := job.exception()):
                return
            if not isinstance(error, BrokenProcessPool):
                run.fail(failure(error))
            elif run.status.state == "queued" and not is_retry:
                # It was only waiting behind the run whose worker died.
                submit(is_retry=True)
            else:
                run.fail(f"The {run.noun} was interrupted. {CRASHED}")

        submit(is_retry=False)
        return run.folder

    def study(self, question: str, run: Path, *arguments: Any) -> Future[Any]:
        """Call one of `STUDIES` on a run."""
        return self._quick.submit(_study, question, run, *arguments)

    def close(self) -> None:
        self._closed = True
        self._quick.close()
        self._long.close()


# What follows runs in the workers. Its imports wait until then, and until Keras has loaded.


def _check(project: Project) -> Verdict:
    load_keras()
    from graphbuilder.network.checks import check_project

    return check_project(project)


def _portray(project: Project, view: View) -> str | None:
    load_keras()
    from graphbuilder.exchange.viewing import portray

    return portray(project, view, SCRIPT_DATA)


def _import_model(workspace: Workspace, name: str, content: bytes) -> str:
    load_keras()
    from graphbuilder.exchange.importing import import_keras

    with _on_disk((name, content)) as model:
        weights = model.parent / "weights" / STARTING_WEIGHTS
        project = import_keras(model, weights)
        kept = workspace.keep(STARTING_WEIGHTS, weights.read_bytes())
    return workspace.add(project.changed(weights=kept))


def _script_data(project: Project) -> bytes:
    load_keras()
    from graphbuilder.exchange.script_data import write_script_data
    from graphbuilder.network.planning import make_plan

    with TemporaryDirectory() as folder:
        write_script_data(make_plan(project), file := Path(folder, "data.npz"))
        return file.read_bytes()


def _predict(run: Path, upload: Upload, choices: Choices) -> Predictions:
    load_keras()
    from graphbuilder.data.export import write_csv
    from graphbuilder.training.prediction import predict_rows
    from graphbuilder.training.run import Run

    with _on_disk(upload) as file:
        rows = predict_rows(Run(run), file, choices)
        write_csv(rows, file, like=rows.attrs["separator"])
        return Predictions(rows.head(SHOWN_ROWS), len(rows), file.read_bytes())


def _try_row(run: Path, example: int, typed: dict[str, str | Upload]) -> Trial:
    load_keras()
    from graphbuilder.exchange.trying import try_row
    from graphbuilder.training.run import Run

    return try_row(Run(run), example, typed)


@contextmanager
def _on_disk(upload: Upload) -> Iterator[Path]:
    with TemporaryDirectory() as folder:
        with writing(file := Path(folder, bare(upload[0]))):
            file.write_bytes(upload[1])
        yield file


def _study(question: str, folder: Path, *arguments: Any) -> Any:
    load_keras()
    from graphbuilder.training.run import Run

    module = import_module(f"graphbuilder.{STUDIES[question]}")
    return getattr(module, question)(Run(folder), *arguments)


def _go_on(folder: Path, workspace: Workspace) -> None:
    load_keras()
    from graphbuilder.training.continuing import prepared
    from graphbuilder.training.run import Run

    prepared(run := Run(folder))()
    workspace.keep_once(run.table_file)


def _train(folder: Path, workspace: Workspace) -> None:
    load_keras()
    from graphbuilder.network.planning import make_plan
    from graphbuilder.training.recording import train_plan
    from graphbuilder.training.run import Run

    run = Run(folder)
    if run.stopping:
        raise GraphbuilderError("The run was stopped before its turn came.")
    run.announce(Status(state="preparing"))
    train_plan(make_plan(run.project), run)
    workspace.keep_once(run.table_file)


def _sweep(folder: Path, trials: int) -> None:
    load_keras()
    from graphbuilder.network.planning import make_plan
    from graphbuilder.sweeping.machine import Machine
    from graphbuilder.sweeping.opening import ledger_for
    from graphbuilder.sweeping.sweep import Sweep
    from graphbuilder.sweeping.sweeper import Sweeper

    (sweep := Sweep(folder)).announce(Status(state="preparing"))
    with Machine(plan := make_plan(sweep.project)) as place:
        Sweeper(plan, sweep, ledger_for(plan, sweep), trials).search(place)
