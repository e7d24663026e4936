"""Time an epoch of graphbuilder, default `fit`, tuned `fit` and tuned `fit` on JAX."""

import os
import sys
from contextlib import ExitStack
from importlib.util import find_spec
from typing import Annotated

import typer

from benchmarks.fitting import peer
from graphbuilder.errors import GraphbuilderError
from graphbuilder.network.backend import load_keras


def main(
    cases: Annotated[
        list[str] | None, typer.Argument(help="Project files, or names of built-in cases.")
    ] = None,
    rounds: Annotated[int, typer.Option(min=1, help="How many epochs to time of each.")] = 7,
) -> None:
    """Time an epoch, validation included. With no argument, on the built-in cases."""
    with ExitStack() as stack:
        backends = ["tensorflow", "jax"] if find_spec("jax") else ["tensorflow"]
        peers = {backend: stack.enter_context(peer(backend)) for backend in backends}
        load_keras()
        import keras
        import tensorflow as tf

        from benchmarks.cases import CASES, find_plan
        from benchmarks.comparison import HEADING, compare
        from benchmarks.throughput import machine_throughput

        throughput = machine_throughput()
        print(
            f"TensorFlow {tf.__version__}, Keras {keras.__version__}, {os.cpu_count()} cores, "
            f"{throughput / 1e9:.0f} GFLOP/s\n\n{HEADING}"
        )
        for case in cases or CASES:
            print(
                f"| `{case}` | {compare(find_plan(case), peers, rounds, throughput)} |", flush=True
            )


if __name__ == "__main__":
    try:
        typer.run(main)
    except GraphbuilderError as error:
        sys.exit(str(error))
