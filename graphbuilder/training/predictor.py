"""A finished run, loaded to answer. It answers by its own `model.keras`, so the two agree."""

from functools import lru_cache
from pathlib import Path
from typing import Any

import keras
import numpy as np
import tensorflow as tf

from graphbuilder.data.derived import derived_column
from graphbuilder.data.table import Array, Column, Table
from graphbuilder.errors import GraphbuilderError, listed, suggestion
from graphbuilder.judging.examiner import Examiner
from graphbuilder.network.encodings import Raw
from graphbuilder.network.feed import check_magnitude, source_tensors
from graphbuilder.network.plan import Fitted
from graphbuilder.training.keeping import fitted_of
from graphbuilder.training.run import Run


class Predictor:
    def __init__(self, run: Run) -> None:
        self.reading, self.fitted = run.reading, fitted_of(run)
        with run.reading_files():
            self.examiner = Examiner(keras.models.load_model(run.model_file), self.fitted)

    def outputs(self, table: Table) -> dict[str, Array]:
        check_columns(table, self.fitted)
        outputs = self.examiner.outputs(source_tensors(self.fitted.sources, table))
        return {key: array_of(tensor) for key, tensor in outputs.items()}


def predictor_of(run: Run) -> Predictor:
    run.require_finished()
    is_whole = run.model_file.exists()
    return _loaded(run.folder.resolve(), is_whole and run.model_file.stat().st_mtime_ns)


# A form asks the same run again after every change.
@lru_cache(maxsize=1)
def _loaded(folder: Path, version: object) -> Predictor:
    return Predictor(Run(folder))


def check_columns(table: Table, fitted: Fitted) -> None:
    needed = [source.column for source in fitted.sources]
    if absent := [name for name in needed if name not in table.columns]:
        spare = [name for name in table.columns if name not in needed]
        near = suggestion(absent[0], spare)
        raise GraphbuilderError(
            f"The model needs {listed(absent)}, which the new rows lack. "
            + (near if near.endswith("?") else f"They have {listed(table.columns)}.")
        )
    for source in fitted.sources:
        if source.dtype != "string":
            check_magnitude(table[source.column])
        shape = table[source.column].values.shape[1:]
        if not source.separator and not tf.TensorShape(source.shape).is_compatible_with(shape):
            raise GraphbuilderError(
                f"Each row of `{source.column}` has shape {shape}, "
                f"but had {source.shape} in training."
            )
    raw = [encoding for encoding in fitted.encodings.values() if isinstance(encoding, Raw)]
    for column in fitted.derived if raw else ():
        table = table.with_column(derived_column(table, column))
    for encoding in raw:
        for name in encoding.columns:
            encoding.check(table[name])
            encoding.check_ids(table[name])
        encoding.check_steps(table)
    for source in fitted.sources:
        if source.shape and not source.separator and np.dtype(source.dtype).kind != "f":
            _check_whole(table[source.column], np.dtype(source.dtype))


def _check_whole(column: Column, dtype: np.dtype[Any]) -> None:
    """The model takes an array in the type it had in training, where 300.5 might become 44."""
    with np.errstate(invalid="ignore"):
        changed = column.values[column.values.astype(dtype) != column.values]
    if changed.size:
        raise GraphbuilderError(
            f"`{column.name}` holds {changed[0]:g}, which does not fit {dtype.name}, its type in "
            "training. Store the new rows as the training rows were."
        )


def array_of(tensor: tf.Tensor) -> Array:
    if tensor.dtype != tf.string:
        return tensor.numpy()
    distinct, codes = tf.unique(tf.reshape(tensor, [-1]))
    names = np.array([name.decode() for name in distinct.numpy()], dtype=object)
    return names[codes.numpy()].reshape(tensor.shape)
