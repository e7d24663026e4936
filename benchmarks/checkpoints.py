"""What a checkpoint costs, as a share of the training time between two of them."""

from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from timeit import repeat

import typer

from graphbuilder.network.backend import load_keras
from graphbuilder.project.schema import Project


def table(ids: int) -> Project:
    nodes = [
        {"id": "id", "type": "Input", "params": {"shape": [1]}},
        {"id": "table", "type": "Embedding", "inputs": ["id"]},
        {"id": "flat", "type": "Flatten", "inputs": ["table"]},
        {"id": "y", "type": "Dense", "params": {"units": 1}, "inputs": ["flat"]},
    ]
    nodes[1]["params"] = {"input_dim": ids, "output_dim": 100}
    return Project.model_validate({"nodes": nodes, "heads": [{"node": "y", "loss": "mse"}]})


def main(rounds: int = 3) -> None:
    """Time a checkpoint at its largest: within an epoch, with Adam's state and a best epoch."""
    load_keras()
    from graphbuilder.network.planning import make_plan
    from graphbuilder.training.run import Run
    from graphbuilder.training.trainer import CHECKPOINT_SECONDS, Trainer

    for ids in (100, 10_000, 250_000):
        with TemporaryDirectory(dir=".") as folder:
            run = Run.create(Path(folder, "run"), project := table(ids))
            trainer = Trainer(make_plan(project), run, None)
            trainer.progress.record({"epoch": 1}, 0)

            def checkpoint(trainer: Trainer = trainer) -> None:
                trainer.progress.record_midway(1, [])
                trainer.checkpoint()

            seconds = median(repeat(checkpoint, number=1, repeat=rounds))
            share, size = seconds / CHECKPOINT_SECONDS, run.checkpoint_file.stat().st_size / 1e6
            print(f"{100 * ids:,} weights: {size:,.1f} MB in {seconds:.3f} s, {share:.2%}")


if __name__ == "__main__":
    typer.run(main)
