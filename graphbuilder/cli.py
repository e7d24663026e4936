"""The command line. Results go to standard output, and progress to standard error."""

import io
import json
import shlex
import signal
import sys
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer

from graphbuilder import terminal, verbs
from graphbuilder.data.doubts import DoubtError
from graphbuilder.errors import GraphbuilderError, counted
from graphbuilder.network.verdict import ProblemsError, starts_told
from graphbuilder.project.files import load_project
from graphbuilder.sweeping.ledger import USUAL_TRIALS

commands = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)

ProjectFile = Annotated[Path, typer.Argument(metavar="PROJECT", help="A project's JSON file.")]
RunFolder = Annotated[Path, typer.Argument(metavar="RUN", help="A run's folder.")]
DataFile = Annotated[Path, typer.Argument(metavar="FILE", help="A table, or a zip of images.")]
OtherData = Annotated[
    Path | None, typer.Option(metavar="FILE", help="Use this in place of the project's data file.")
]
AsJson = Annotated[bool, typer.Option("--json", help="Answer in JSON.")]
SheetName = Annotated[str | None, typer.Option(metavar="NAME", help="A workbook's sheet to read.")]
ReadAs = Annotated[
    list[str] | None,
    typer.Option(
        metavar="COLUMN=HOW",
        help="Read a column as number, category, text, date, day first, month first, decimal point "
        "or decimal comma. May repeat.",
    ),
]


def _columns(help: str) -> Any:
    return typer.Option(metavar="COLUMN", help=f"{help} May repeat.")


@commands.callback(invoke_without_command=True)
def default(context: typer.Context) -> None:
    """Draw a Keras functional model, train it on your own file, and download it.

    With no command, this serves the app.
    """
    if context.invoked_subcommand is None:
        app()


@commands.command()
def app(
    project: Annotated[Path | None, typer.Argument(help="Open a copy of this project.")] = None,
    port: Annotated[int | None, typer.Option(min=1, max=65535, help="8501 if it is free.")] = None,
    workspace: Annotated[Path | None, typer.Option(help="Where projects are kept.")] = None,
    browser: Annotated[bool, typer.Option(help="Open the app in a browser.")] = True,
    host: Annotated[
        str | None,
        typer.Option(metavar="ADDRESS", help="Open it to a network, here. There is no login."),
    ] = None,
) -> None:
    """Serve the app on localhost."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    verbs.app(project, port=port, workspace=workspace, browser=browser, host=host)


@commands.command()
def inspect(
    file: DataFile, sheet: SheetName = None, read_as: ReadAs = None, as_json: AsJson = False
) -> None:
    """Show how a file is read: its rows, and each column's kind."""
    found = verbs.inspect(file, sheet=sheet, read_as=_answers(read_as))
    if as_json:
        print(json.dumps(found, indent=2))
        return
    columns = found["columns"]
    print(f"{counted(found['rows'], 'row')}, {counted(len(columns), 'column')}\n")
    terminal.print_table(
        ["column", "kind", "missing", "distinct", "examples"],
        (
            [c["name"], c["kind"], c["missing"], c["distinct"], ", ".join(c["examples"])]
            for c in columns
        ),
    )
    for note in [*found["notes"], *filter(None, (c["doubt"] or c["warning"] for c in columns))]:
        print(f"- {note}")


@commands.command()
def starter(
    file: DataFile,
    target: Annotated[list[str], _columns("What to predict.")],
    out: Annotated[Path, typer.Option(metavar="PROJECT", help="A new project file.")],
    ignore: Annotated[list[str] | None, _columns("Leave this out.")] = None,
    keep: Annotated[list[str] | None, _columns("Read this, though it looks unfit.")] = None,
    sheet: SheetName = None,
    read_as: ReadAs = None,
) -> None:
    """Draw a good first model for a file."""
    project = verbs.starter(
        file,
        target,
        ignore=ignore or (),
        keep=keep or (),
        sheet=sheet,
        read_as=_answers(read_as),
        out=out,
    )
    print(project.description)
    print(f"Wrote {out}. Train it with: graphbuilder train {shlex.quote(str(out))} --out run")


@commands.command()
def check(project: ProjectFile, data: OtherData = None, as_json: AsJson = False) -> None:
    """List a project's problems, and each node's shape."""
    verdict = verbs.check(project, data)
    if as_json:
        problems = [
            {"node": p.node, "message": p.message, "remedy": p.remedy and p.remedy.label}
            for p in verdict.problems
        ]
        answer = {"problems": problems, "parameters": verdict.parameters, "shapes": verdict.shapes}
        print(json.dumps(answer, indent=2))
    else:
        terminal.print_table(
            ["node", "shape", "parameters", "state"],
            ([n, f.shape or "", f.parameters or "", f.state] for n, f in verdict.nodes.items()),
        )
        for sentence in starts_told(verdict.starts):
            print(sentence)
        total = counted(verdict.parameters or 0, "parameter")
        print(ProblemsError(verdict.problems) if verdict.problems else f"No problems. {total}.")
    raise typer.Exit(1 if verdict.problems else 0)


@commands.command()
def train(
    project: ProjectFile,
    out: Annotated[Path, typer.Option(metavar="RUN", help="A new folder for the run.")],
    data: OtherData = None,
) -> None:
    """Train a project. Ctrl+C stops it, and keeps the best epoch so far."""
    terminal.print_outcome(terminal.watched(partial(verbs.train, project, data, out=out)))


@commands.command()
def resume(
    run: RunFolder,
    epochs: Annotated[int | None, typer.Option(metavar="N", min=1, help="How many in all.")] = None,
) -> None:
    """Go on with a run from its last checkpoint, in place."""
    terminal.print_outcome(terminal.watched(partial(verbs.resume, run, epochs=epochs)))


@commands.command()
def sweep(
    project: ProjectFile,
    out: Annotated[Path, typer.Option(metavar="DIR", help="A new folder, or a sweep to go on.")],
    trials: Annotated[
        int, typer.Option(metavar="N", min=1, help="How many in all.")
    ] = USUAL_TRIALS,
    data: OtherData = None,
    ray: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Run the trials on this Ray cluster.")
    ] = None,
) -> None:
    """Search a project's settings. Ctrl+C stops it, and the same command goes on."""
    search = partial(verbs.sweep, project, data, trials=trials, out=out, ray=ray)
    terminal.print_sweep(terminal.watched(search))


@commands.command()
def evaluate(
    run: RunFolder,
    file: DataFile,
    sheet: SheetName = None,
    read_as: ReadAs = None,
    as_json: AsJson = False,
) -> None:
    """Score a run on a labelled file."""
    found = verbs.evaluate(run, file, sheet=sheet, read_as=_answers(read_as))
    if as_json:
        print(json.dumps(found, indent=2))
    else:
        terminal.print_evaluation(found)


@commands.command()
def embedding(
    run: RunFolder,
    node: Annotated[str, typer.Argument(metavar="NODE", help="An Embedding's name.")],
    out: Annotated[Path, typer.Option(metavar="CSV", help="A new file.")],
    flip: Annotated[bool, typer.Option("--flip", help="Rank from the lowest value.")] = False,
) -> None:
    """Write what an Embedding learned for each name."""
    print(f"Wrote {counted(len(verbs.embedding(run, node, flip=flip, out=out)), 'name')} to {out}")


@commands.command()
def report(
    run: RunFolder,
    out: Annotated[Path, typer.Option(metavar="HTML", help="A new file.")],
    rows: Annotated[bool, typer.Option("--rows", help="Show the rows it got most wrong.")] = False,
) -> None:
    """Write a run's diagram, settings, curves and scores as one HTML file."""
    print(f"Wrote {verbs.report(run, out=out, rows=rows)}")


@commands.command()
def predict(
    run: RunFolder,
    file: DataFile,
    out: Annotated[Path, typer.Option(metavar="CSV", help="Where to write the predictions.")],
    sheet: SheetName = None,
    read_as: ReadAs = None,
) -> None:
    """Write a file's rows with each head's prediction."""
    rows = verbs.predict(run, file, sheet=sheet, read_as=_answers(read_as), out=out)
    for note in rows.attrs["notes"] + rows.attrs["surprises"] + rows.attrs["legend"]:
        print(note, file=sys.stderr)
    print(f"Wrote {counted(len(rows), 'row')} to {out}")


@commands.command()
def code(
    project: ProjectFile,
    out: Annotated[Path, typer.Option(metavar="SCRIPT", help="A new Python file.")],
    data: OtherData = None,
) -> None:
    """Write a plain Keras script that builds and trains the model, and its data beside it."""
    print(f"Wrote {verbs.code(project, data, out=out)}, and beside it the rows that it trains on.")


@commands.command("import")
def import_model(
    model: Annotated[Path, typer.Argument(metavar="MODEL", help="A .keras file.")],
    out: Annotated[Path, typer.Option(metavar="PROJECT", help="A new project file.")],
) -> None:
    """Turn a saved Keras model into a project that starts from its weights."""
    print(load_project(verbs.import_model(model, out=out)).description)
    print(f"Wrote {out}, and beside it its weights.")


@commands.command()
def presets(
    name: Annotated[str | None, typer.Argument(help="The preset to write.")] = None,
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="Where to write it.")] = None,
) -> None:
    """List the presets, or write one with its synthetic data."""
    if name is None and out is None:
        for listed, description in verbs.presets().items():
            print(f"{listed:<14}{description}")
    elif name is None or out is None:
        raise typer.BadParameter("give a preset's name and --out together")
    else:
        print(f"Wrote {verbs.presets(name, out=out)}, with synthetic data.")


def _answers(pairs: list[str] | None) -> dict[str, str]:
    if not all("=" in pair for pair in pairs or ()):
        raise typer.BadParameter(
            "give COLUMN=HOW, such as 'sold=day first'", param_hint="--read-as"
        )
    return dict(pair.rpartition("=")[::2] for pair in pairs or ())


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        commands(prog_name="graphbuilder")
    except GraphbuilderError as error:
        print(error, file=sys.stderr)
        if isinstance(error, DoubtError) and (doubt := error.doubt).answers:
            option = shlex.quote(f"{doubt.column}={doubt.answers[0]}")
            print(f"For example, add --read-as {option}", file=sys.stderr)
        sys.exit(1)
