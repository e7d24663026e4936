"""What graphbuilder does, for Python and the command line alike.

Each verb imports what it needs when it is called, as TensorFlow takes seconds to load.
"""

# So that `inspect.signature` works, though the types of what is loaded later are not imported.
from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, overload

from graphbuilder.errors import GraphbuilderError
from graphbuilder.network.backend import load_keras
from graphbuilder.network.verdict import Problem, Verdict
from graphbuilder.presets import all_presets, find_preset
from graphbuilder.project.edits import change_data
from graphbuilder.project.files import (
    load_project,
    save_beside,
    save_project,
    validated,
    write_text,
    writing,
)
from graphbuilder.project.schema import Choices, Data, Project
from graphbuilder.project.workspace import Workspace, portable
from graphbuilder.server import serve
from graphbuilder.sweeping.ledger import USUAL_TRIALS

if TYPE_CHECKING:
    import pandas as pd

    from graphbuilder.data.overview import Overview
    from graphbuilder.sweeping.sweep import Sweep
    from graphbuilder.training.run import Run
    from graphbuilder.training.status import Status

File = str | os.PathLike[str]
AnyProject = Project | dict[str, Any] | File
Names = str | Iterable[str]
Answers = Mapping[str, str] | None


def app(
    project: File | None = None,
    *,
    port: int | None = None,
    workspace: File | None = None,
    browser: bool = True,
    host: str | None = None,
) -> None:
    """Serve the app on localhost until it is interrupted. With `project`, open a copy of it.

    `host` opens it to a network, at that address of this machine. There is no login.
    """
    place = Workspace.at(None if workspace is None else Path(workspace))
    serve(place, None if project is None else place.add_copy(Path(project)), port, browser, host)


def inspect(
    data: File | pd.DataFrame, *, sheet: str | None = None, read_as: Answers = None
) -> Overview:
    """A file's rows, and each column's name, kind and missing count.

    `read_as` gives columns a kind or a format: `{"sold": "day first", "shop": "category"}`.
    """
    from graphbuilder.data.overview import overview
    from graphbuilder.data.reading import read_table

    return overview(read_table(_source(data), Choices(sheet=sheet).reading_as(read_as or {})))


def starter(
    data: File | pd.DataFrame,
    target: Names,
    *,
    ignore: Names = (),
    keep: Names = (),
    sheet: str | None = None,
    read_as: Answers = None,
    out: File | None = None,
) -> Project:
    """A good first model for these targets. Its `description` says what it leaves out, and why.

    It reads the `keep` columns even if they look like row numbers or copies of a target.
    """
    from graphbuilder.drafting.starter import with_starter

    if out is not None:
        _require_new(Path(out))
    blank = Project(data=Data(sheet=sheet).reading_as(read_as or {}))
    blank, frame = _with_data(
        blank.changed(name=Path(data).stem) if isinstance(data, str | os.PathLike) else blank, data
    )
    target, ignore, keep = ([n] if isinstance(n, str) else list(n) for n in (target, ignore, keep))
    project = with_starter(blank, target, ignore, keep, frame)
    if out is not None:
        save_beside(project, Path(out))
    return project


def check(project: AnyProject, data: File | pd.DataFrame | None = None) -> Verdict:
    """The project's problems, shapes and parameter count. A faulty file is a problem too."""
    try:
        loaded, frame = _with_data(project, data)
        load_keras()
    except GraphbuilderError as error:
        return Verdict([Problem(None, str(error))])
    from graphbuilder.network.checks import check_project
    from graphbuilder.sweeping.ranges import stated_ranges

    verdict = check_project(loaded, frame)
    try:
        if not verdict.problems:
            stated_ranges(loaded)
    except GraphbuilderError as error:
        return replace(verdict, problems=[Problem(None, str(error))])
    return verdict


def train(
    project: AnyProject,
    data: File | pd.DataFrame | None = None,
    *,
    out: File,
    watch: Callable[[Run, Status], None] | None = None,
) -> Run:
    """Train into the new folder `out`. `watch` is told of progress, and may call `run.stop()`."""
    loaded, frame = _with_data(project, data)
    load_keras()
    from graphbuilder.network.planning import make_plan
    from graphbuilder.training.recording import train_plan
    from graphbuilder.training.run import Run

    Run(Path(out)).require_unused()
    plan = make_plan(loaded, frame)
    run = Run.create(Path(out), loaded)
    train_plan(plan, run, watch)
    return run


def predict(
    run: Run | File,
    data: File | pd.DataFrame,
    *,
    sheet: str | None = None,
    read_as: Answers = None,
    out: File | None = None,
) -> pd.DataFrame:
    """The rows of `data` with each head's prediction. With `out`, they are written as CSV too.

    In the result's `attrs`, `notes` says how the file was read, and `surprises` which of its
    names and values training never saw.
    """
    load_keras()
    from graphbuilder.data.export import write_csv
    from graphbuilder.training.prediction import predict_rows, require_replaceable

    run, source = _run(run), _source(data)
    if out is not None:
        if isinstance(source, Path) and source.resolve() == Path(out).resolve():
            raise GraphbuilderError(
                f"`{out}` is the file to read. Write the predictions elsewhere."
            )
        run.require_spared(Path(out))
        require_replaceable(Path(out))
    rows = predict_rows(run, source, Choices(sheet=sheet).reading_as(read_as or {}))
    if out is not None:
        write_csv(rows, Path(out))
    return rows


def evaluate(
    run: Run | File, data: File | pd.DataFrame, *, sheet: str | None = None, read_as: Answers = None
) -> dict[str, Any]:
    """Under `heads`, each head's figures on these labelled rows. `notes` says what was noticed."""
    load_keras()
    from graphbuilder.results.evaluating import evaluate_rows

    choices = Choices(sheet=sheet).reading_as(read_as or {})
    heads, notes = evaluate_rows(_run(run), _source(data), choices)
    return {"heads": {name: found.flat() for name, found in heads.items()}, "notes": notes}


def embedding(
    run: Run | File, node: str, *, flip: bool = False, out: File | None = None
) -> pd.DataFrame:
    """What an Embedding learned for each name. With `out`, it is written as CSV too.

    One dimension is ranked from the highest value down, or with `flip` from the lowest.
    """
    if out is not None:
        _require_new(Path(out))
    load_keras()
    from graphbuilder.data.export import write_csv
    from graphbuilder.results.embeddings import embedding_table
    from graphbuilder.results.neighbours import ranked

    table = ranked(embedding_table(_run(run), node), flip)
    if out is not None:
        write_csv(table, Path(out))
    return table


def resume(
    run: Run | File,
    *,
    epochs: int | None = None,
    watch: Callable[[Run, Status], None] | None = None,
) -> Run:
    """Go on from a run's last checkpoint, in place, up to `epochs` in all."""
    load_keras()
    from graphbuilder.training.continuing import resume_run

    resume_run(run := _run(run), epochs, watch)
    return run


def sweep(
    project: AnyProject,
    data: File | pd.DataFrame | None = None,
    *,
    out: File,
    trials: int = USUAL_TRIALS,
    ray: str | None = None,
    watch: Callable[[Sweep, Status], None] | None = None,
) -> Sweep:
    """Search the project's ranges, or sensible ones. The result has `trials`, and a run, `best`.

    If `out` holds a sweep of this project, it goes on, up to `trials` in all. With `ray`, the
    trials run on the cluster at that address.
    """
    if not isinstance(trials, int) or trials < 1:
        raise GraphbuilderError(f"`trials` is `{trials}`, but must be a whole number from 1 up.")
    loaded, frame = _with_data(project, data)
    load_keras()
    from graphbuilder.network.planning import make_plan
    from graphbuilder.sweeping.cluster import Cluster
    from graphbuilder.sweeping.machine import Machine
    from graphbuilder.sweeping.opening import ledger_for
    from graphbuilder.sweeping.sweep import Sweep
    from graphbuilder.sweeping.sweeper import Sweeper

    plan, swept = make_plan(loaded, frame), Sweep(Path(out))
    ledger = ledger_for(plan, swept)
    with Machine(plan) if ray is None else Cluster(plan, ray) as place:
        swept.claim(loaded)
        Sweeper(plan, swept, ledger, trials, watch).search(place)
    return swept


def report(run: Run | File, *, out: File, rows: bool = False) -> Path:
    """Write a run as one HTML file. Only with `rows` does it show any of the user's rows."""
    from graphbuilder.results.report import report_html

    _require_new(Path(out))
    write_text(Path(out), report_html(_run(run), rows))
    return Path(out)


def _run(run: Run | File) -> Run:
    from graphbuilder.training.run import Run

    return run if isinstance(run, Run) else Run(Path(run))


def code(project: AnyProject, data: File | pd.DataFrame | None = None, *, out: File) -> Path:
    """Write a plain Keras script, and beside it the encoded rows that it trains on."""
    loaded, frame = _with_data(project, data)
    file, rows = _with_companion(out, "_data.npz")
    load_keras()
    from graphbuilder.exchange.code import script
    from graphbuilder.exchange.script_data import write_script_data
    from graphbuilder.network.planning import make_plan
    from graphbuilder.network.survey import Survey
    from graphbuilder.network.weightless import weightless

    write_script_data(make_plan(loaded, frame), rows)
    write_text(file, weightless(lambda: script(Survey(loaded, frame), rows.name)) or "")
    return file


def import_model(model: File, *, out: File) -> Path:
    """Write the project of a saved Keras model, and beside it the weights that it starts from."""
    file, weights = _with_companion(out, "_weights.npz")
    load_keras()
    from graphbuilder.exchange.importing import import_keras

    save_project(portable(import_keras(Path(model), weights)), file)
    return file


def _with_companion(out: File, ending: str) -> tuple[Path, Path]:
    files = Path(out), Path(out).parent / f"{Path(out).stem}{ending}"
    for file in files:
        _require_new(file)
    return files


def _require_new(file: Path) -> None:
    with writing(file):
        if file.exists():
            raise GraphbuilderError(f"`{file}` already exists. Delete it, or name a new file.")


@overload
def presets() -> dict[str, str]: ...
@overload
def presets(name: str, *, out: File) -> Path: ...
def presets(name: str | None = None, *, out: File | None = None) -> dict[str, str] | Path:
    """The presets' descriptions by name. With a name, write it into `out`, and return its file."""
    if name is None:
        return {name: preset.project.description for name, preset in all_presets().items()}
    return find_preset(name).write(Path(out or name))


def _source(data: File | pd.DataFrame) -> Path | pd.DataFrame:
    if isinstance(data, str | os.PathLike):
        return Path(data)
    import pandas as pd

    if not isinstance(data, pd.DataFrame):
        found = type(data).__name__
        raise GraphbuilderError(f"The data must be a file's path or a DataFrame, not `{found}`.")
    return data


def _with_data(
    project: AnyProject, data: File | pd.DataFrame | None
) -> tuple[Project, pd.DataFrame | None]:
    if isinstance(project, dict):
        project = validated(project, "The dict")
    elif not isinstance(project, Project):
        project = load_project(Path(project))
    project = project.relocated(lambda stored: Path(stored.file).absolute())
    if data is None:
        return project, None
    if isinstance(source := _source(data), Path):
        return change_data(project, file=str(source.absolute()), fingerprint=None), None
    return change_data(project, file="", fingerprint=None), source
