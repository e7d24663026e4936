"""Time an epoch of default `fit`, tuned `fit` and the epoch loop, side by side."""

import os
import sys
from typing import Annotated

import psutil
import typer

from graphbuilder.errors import GraphbuilderError
from graphbuilder.network.backend import load_keras


def main(
    cases: Annotated[
        list[str] | None, typer.Argument(help="Project files, or names of built-in cases.")
    ] = None,
    rounds: Annotated[int, typer.Option(min=1, help="How many epochs to time of each.")] = 7,
) -> None:
    """Time an epoch, validation included. With no argument, on the built-in cases."""
    load_keras()
    import keras
    import tensorflow as tf

    from benchmarks.cases import CASES, find_plan
    from benchmarks.comparison import compare

    # Many models in one process look to TensorFlow like one that is traced again and again.
    tf.get_logger().setLevel("ERROR")
    print(f"TensorFlow {tf.__version__}, Keras {keras.__version__}, {os.cpu_count()} cores")
    me = psutil.Process()
    for case in cases or CASES:
        psutil.cpu_percent()
        me.cpu_percent()
        print(f"\n{compare(find_plan(case), rounds)}")
        others = psutil.cpu_percent() - me.cpu_percent() / (os.cpu_count() or 1)
        print(f"Other work took {max(others, 0):.0f}% of the machine meanwhile.", flush=True)


if __name__ == "__main__":
    try:
        typer.run(main)
    except GraphbuilderError as error:
        sys.exit(str(error))
