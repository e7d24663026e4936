"""A sweep on the command line, beside the same trials through default `fit`."""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import typer

import graphbuilder
from benchmarks.fitting import peer
from benchmarks.running import GRAPHBUILDER, whole
from graphbuilder.network.backend import load_keras


def main(project: Path | None = None, trials: int = 30) -> None:
    """`fit` gets each trial's settings, for only as many epochs as the trial had."""
    with TemporaryDirectory() as folder:
        project = project or graphbuilder.presets("passengers", out=folder)
        out = Path(folder, "sweep")
        ours = whole(*GRAPHBUILDER, "sweep", project, "--trials", trials, "--out", out)[0]
        theirs = whole(sys.executable, "-c", "import keras")[0]
        with peer("tensorflow") as plain:
            load_keras()
            from benchmarks.trainers import whole_fit
            from graphbuilder.network.planning import make_plan
            from graphbuilder.sweeping.knobs import with_values
            from graphbuilder.sweeping.sweep import Sweep

            sweep = Sweep(out)
            dataset, ledger = make_plan(sweep.project).dataset, sweep.ledger
            for trial in ledger.trials if ledger else ():
                if trial.epochs:
                    plan = make_plan(with_values(sweep.project, trial.values), dataset)
                    theirs += whole_fit(plan, plain, trial.epochs)
    print(f"{trials} trials: {ours:.0f} s, and through `fit` {theirs:.0f} s ({theirs / ours:.1f}×)")


if __name__ == "__main__":
    typer.run(main)
