"""Predictions for new rows. They come from the run's own `model.keras`, so the two agree."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import keras
import numpy as np
import pandas as pd
import tensorflow as tf

from graphbuilder.data.derived import derived_column
from graphbuilder.data.reading import Source, read_table
from graphbuilder.data.table import Array, Column, Reading, Table
from graphbuilder.errors import GraphbuilderError, counted, listed, suggestion
from graphbuilder.network.encodings import Raw
from graphbuilder.network.feed import source_tensors
from graphbuilder.network.heads import AnyTarget, Classes, Labels, Reconstruction
from graphbuilder.network.plan import Fitted
from graphbuilder.project.files import writing
from graphbuilder.training.run import Run

MOST_CLASS_COLUMNS = 20


def predict_rows(run: Run, source: Source) -> pd.DataFrame:
    """The rows' own columns, then each head's prediction."""
    run.require_finished()
    try:
        fitted = Fitted.model_validate_json(run.encodings_file.read_bytes())
        reading = Reading.model_validate_json(run.reading_file.read_bytes())
        model = keras.models.load_model(run.model_file)
    except (OSError, ValueError) as error:
        reason = str(error).splitlines()[0]
        raise GraphbuilderError(f"The run `{run.folder}` is damaged. {reason}") from None
    table = read_table(source, like=reading)
    _check_columns(table, fitted)
    outputs = _outputs(model, fitted, table)
    predictions = pd.DataFrame(
        {
            name: values
            for head, target in fitted.targets.items()
            for name, values in _columns(head, target, outputs).items()
        }
    )
    if isinstance(source, pd.DataFrame):
        own, predictions.index = source, source.index
    else:
        own = pd.DataFrame(
            {name: c.cells for name, c in table.columns.items() if c.kind != "array"},
            index=predictions.index,
        )
    own = own.rename(columns={name: f"earlier_{name}" for name in predictions})
    rows = pd.concat([own, predictions], axis=1)
    rows.attrs["notes"] = list(_new_names(table, fitted))
    return rows


def require_replaceable(path: Path) -> None:
    """Earlier predictions may be written over. Any other file may be someone's only copy."""
    with writing(path):
        if path.is_file() and path.stat().st_size:
            with path.open("rb") as file:
                if not re.search(rb'(^|,)"?(predicted|error)_', file.readline(2**20)):
                    raise GraphbuilderError(
                        f"`{path}` exists, and does not hold earlier predictions. Name a new file."
                    )


def _new_names(table: Table, fitted: Fitted) -> Iterator[str]:
    for source in fitted.sources:
        if known := set(source.spellings.values()):
            column = table[source.column]
            codes, names = column.labels
            if new := [code for code, name in enumerate(names) if name not in known]:
                spelt = listed((column.usual_spelling[names[code]] for code in new), most=4)
                rows = counted(int(np.isin(codes, new).sum()), "row")
                yield (
                    f"`{column.name}` has names that the training file did not, in {rows}: "
                    f"{spelt}. They count as unknown."
                )


def _check_columns(table: Table, fitted: Fitted) -> None:
    needed = [source.column for source in fitted.sources]
    if absent := [name for name in needed if name not in table.columns]:
        spare = [name for name in table.columns if name not in needed]
        near = suggestion(absent[0], spare)
        raise GraphbuilderError(
            f"The model needs {listed(absent)}, which the new rows lack. "
            + (near if near.endswith("?") else f"They have {listed(table.columns)}.")
        )
    for source in fitted.sources:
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


def _outputs(model: keras.Model, fitted: Fitted, table: Table) -> dict[str, Array]:
    # A direct call, because `model.predict` would round the float64 columns to float32.
    tensors, size = source_tensors(fitted.sources, table), fitted.rows_at_once
    slices = [
        model({key: tensor[start : start + size] for key, tensor in tensors.items()})
        for start in range(0, table.rows, size)
    ]
    return {key: _array(tf.concat([part[key] for part in slices], 0)) for key in slices[0]}


def _array(tensor: tf.Tensor) -> Array:
    if tensor.dtype != tf.string:
        return tensor.numpy()
    distinct, codes = tf.unique(tf.reshape(tensor, [-1]))
    names = np.array([name.decode() for name in distinct.numpy()], dtype=object)
    return names[codes.numpy()].reshape(tensor.shape)


def _columns(head: str, target: AnyTarget, outputs: dict[str, Array]) -> dict[str, Array]:
    if isinstance(target, Reconstruction):
        return {f"error_{head}": outputs[f"error_{head}"]}
    predicted = outputs[f"predicted_{head}"]
    columns = _spread(f"predicted_{head}", predicted, target.columns)
    if isinstance(target, Labels):
        return columns | _spread(
            f"probability_{head}", outputs[f"probabilities_{head}"], target.columns
        )
    if isinstance(target, Classes):
        chances = outputs[f"probabilities_{head}"]
        positive = target.positive
        columns[f"probability_{head}"] = (
            chances.max(1) if positive is None else chances[:, positive]
        )
        if 2 < len(target.classes) <= MOST_CLASS_COLUMNS:
            columns |= _spread(f"probability_{head}", chances, target.classes)
    return columns


def _spread(name: str, values: Array, labels: tuple[str, ...]) -> dict[str, Array]:
    """A column for each of a row's values. An array's values are numbered."""
    if values.ndim == 1:
        return {name: values}
    flat = values.reshape(len(values), -1).T
    endings = labels if len(labels) == len(flat) else range(1, len(flat) + 1)
    return {f"{name}_{ending}": column for ending, column in zip(endings, flat, strict=True)}
