"""`model.fit`, in a process that holds plain Keras on either backend, and none of our settings."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import pairwise
from pathlib import Path
from time import perf_counter
from typing import Any

from loky import ProcessPoolExecutor

Data = tuple[Any, ...]
"""Inputs and targets, and their weights if they have any."""

_models: dict[str, tuple[Any, Data, Data]] = {}


@contextmanager
def peer(backend: str) -> Iterator[ProcessPoolExecutor]:
    """Enter this before `load_keras`, whose variables a later process would inherit."""
    variables = {"KERAS_BACKEND": backend, "TF_CPP_MIN_LOG_LEVEL": "3"}
    variables["LOKY_MAX_MEMORY_LEAK_SIZE"] = str(2**40)
    with ProcessPoolExecutor(1, env=variables) as process:
        process.submit(_load).result()
        yield process


def _load() -> None:
    os.dup2(os.open(os.devnull, os.O_WRONLY), 2)
    import keras  # noqa: F401


def prepare(name: str, file: Path, training: Data, validation: Data, **compiling: Any) -> None:
    """The network in `file`, with its own optimizer, losses and metrics."""
    import keras

    model = keras.models.load_model(file)
    model.compile_from_config(model.get_compile_config() | compiling)
    _models[name] = model, training, validation


def fit(name: str, epochs: int, **options: Any) -> list[float]:
    """The seconds that each epoch took. The first pays for setting up the call."""
    import keras

    model, (x, y, *weights), validation = _models[name]
    ends = [perf_counter()]
    # With no hook for batches, it does not slow them.
    watch = keras.callbacks.LambdaCallback(on_epoch_end=lambda *_: ends.append(perf_counter()))
    options |= {"sample_weight": weights[0]} if weights else {}
    model.fit(
        x, y, validation_data=validation, epochs=epochs, callbacks=[watch], verbose=0, **options
    )
    return [end - start for start, end in pairwise(ends)]


def forget() -> None:
    _models.clear()
