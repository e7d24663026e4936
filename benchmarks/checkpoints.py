"""What a checkpoint costs, as a share of the training time between two of them."""

import os
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from timeit import repeat

import typer

from graphbuilder.network.backend import load_keras
from graphbuilder.project.schema import Project


def table(ids: int) -> Project:
    sizes = {"input_dim": ids, "output_dim": 100}
    nodes = [
        {"id": "id", "type": "Input", "params": {"shape": [1]}},
        {"id": "table", "type": "Embedding", "inputs": ["id"], "params": sizes},
        {"id": "flat", "type": "Flatten", "inputs": ["table"]},
        {"id": "y", "type": "Dense", "params": {"units": 1}, "inputs": ["flat"]},
    ]
    return Project.model_validate({"nodes": nodes, "heads": [{"node": "y", "loss": "mse"}]})


def main(rounds: int = 3) -> None:
    """Time a checkpoint at its largest: within an epoch, with Adam's state and a best epoch."""
    load_keras()
    from graphbuilder.network.planning import make_plan
    from graphbuilder.training.recording import CHECKPOINT_SECONDS
    from graphbuilder.training.trainer import Trainer

    for ids in (100, 10_000, 250_000):
        with TemporaryDirectory(dir=".") as folder:
            trainer, file = Trainer(make_plan(table(ids))), Path(folder, "checkpoint.npz")
            trainer.progress.record({"epoch": 1}, 0)

            def copy(trainer: Trainer = trainer) -> None:
                trainer.progress.record_midway(1, [])

            copying = median(repeat(copy, number=1, repeat=rounds))
            writing = median(repeat(trainer.checkpoint_writer(file), number=1, repeat=rounds))
            # Training waits for the copy. The writing takes one core from it.
            share = (copying + writing / (os.cpu_count() or 1)) / CHECKPOINT_SECONDS
            print(
                f"{100 * ids:,} weights: copied in {copying:.3f} s and written in {writing:.3f} s, "
                f"which is {share:.2%}"
            )


if __name__ == "__main__":
    typer.run(main)
