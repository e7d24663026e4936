"""The waits of trying an idea on a small table, and `predict` beside plain Keras."""

import sys
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from time import sleep

import typer

import graphbuilder
from benchmarks.inputs import write_rows
from benchmarks.running import ADDRESS, GRAPHBUILDER, open_app, seconds, shown, whole
from graphbuilder.network.backend import load_keras
from graphbuilder.presets import find_preset
from graphbuilder.project.edits import change_training
from graphbuilder.project.workspace import Workspace
from graphbuilder.verbs import AnyProject

PRESETS = ("passengers", "league", "concrete", "rents")
ROWS = 1_000_000


def in_the_app(folder: Path) -> None:
    with open_app(folder) as (page, _):
        for name in PRESETS:
            page.goto(f"{ADDRESS}/build?project={find_preset(name).add_to(Workspace(folder))}")
            shown(page, ".heading", "ready to train")
            sleep(2)
            page.locator(".st-key-train button").click()
            first = seconds(shown, page, ".scatterlayer .trace path")
            results = first + seconds(shown, page, ".score")
            print(f"`{name}`: the first point after {first:.1f} s, results after {results:.1f} s")


def on_the_command_line(folder: Path, rounds: int) -> None:
    project = graphbuilder.presets(PRESETS[0], out=folder)
    for command in (["--help"], ["presets"], ["inspect", *folder.glob("*.csv")]):
        taken = median(whole(*GRAPHBUILDER, *command)[0] for _ in range(rounds))
        print(f"`{command[0]}`: {taken:.1f} s")
    training, loading = zip(
        *(
            (
                whole(*GRAPHBUILDER, "train", project, "--out", folder / str(turn))[0],
                whole(sys.executable, "-c", "import tensorflow")[0],
            )
            for turn in range(rounds)
        ),
        strict=True,
    )
    print(f"`train`: {median(training):.1f} s, and `import tensorflow` {median(loading):.1f} s")


def predicting(folder: Path) -> None:
    load_keras()
    import keras
    import pandas as pd

    from graphbuilder.data.reading import read_table
    from graphbuilder.network.feed import source_tensors
    from graphbuilder.training.keeping import fitted_of

    write_rows(10_000, table := folder / "rows.csv")
    projects: dict[str, AnyProject] = {
        PRESETS[0]: graphbuilder.presets(PRESETS[0], out=folder / "preset"),
        "starter": change_training(graphbuilder.starter(table, "y"), epochs=1),
    }
    for name, project in projects.items():
        run = graphbuilder.train(project, out=folder / name)
        rows = pd.read_csv(run.project.files["data"].file)
        rows = rows.sample(ROWS, replace=True, ignore_index=True, random_state=0)
        columns = source_tensors(fitted_of(run).sources, read_table(rows, like=run.reading))
        model = keras.models.load_model(run.model_file)
        theirs = seconds(model.predict, columns, batch_size=1024, verbose=0)
        ours = seconds(graphbuilder.predict, run, rows)
        print(f"`predict`, {name}: {ours:.1f} s, {theirs / ours:.1f}× as fast as Keras's")


def main(rounds: int = 5) -> None:
    """Keras's `predict` is handed a loaded model and ready tensors, and ours a DataFrame."""
    with TemporaryDirectory() as folder:
        in_the_app(Path(folder, "app"))
        on_the_command_line(Path(folder, "command"), rounds)
        predicting(Path(folder))


if __name__ == "__main__":
    typer.run(main)
