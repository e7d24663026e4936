"""The file beside an exported script: its rows as the network takes them, and its first weights."""

from collections.abc import Iterator
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

import keras
import numpy as np
import tensorflow as tf

from graphbuilder.data.split import PARTS
from graphbuilder.data.table import Array
from graphbuilder.network.plan import Plan
from graphbuilder.project.files import replacing
from graphbuilder.training.adapting import starting_network
from graphbuilder.training.examples import SLICE_VALUES, Examples, examples_of


def write_script_data(plan: Plan, path: Path) -> None:
    # Array by array, as `numpy.savez` would need them all in memory at once.
    with replacing(path) as draft, ZipFile(draft, "w", ZIP_DEFLATED, compresslevel=1) as file:
        for name, array in _arrays(plan):
            with file.open(f"{name}.npy", "w", force_zip64=True) as entry:
                np.save(entry, array)


def _arrays(plan: Plan) -> Iterator[tuple[str, Array]]:
    examples = examples_of(plan)
    for index, part in enumerate(PARTS):
        data = _widened(examples, examples.rows(index))
        for role, arrays in zip(("x", "y", "weights"), data, strict=False):
            yield from ((f"{part}/{role}/{name}", arrays.pop(name)) for name in list(arrays))
    for layer in starting_network(plan).layers:
        if layer.name in plan.kept or isinstance(layer, keras.layers.Normalization):
            yield from ((f"start/{layer.name}/{n}", a) for n, a in enumerate(layer.get_weights()))


def _widened(examples: Examples, rows: Array) -> tuple[dict[str, Array], ...]:
    """In slices, as the steps on the way hold each number several times over."""
    size = max(1, SLICE_VALUES // examples.values_per_row)
    whole = tf.nest.map_structure(
        lambda row: np.empty((len(rows), *row.shape[1:]), row.dtype.as_numpy_dtype),
        examples.for_fit(rows[:1]),
    )
    for start in range(0, len(rows), size):
        some = tf.nest.flatten(examples.for_fit(rows[start : start + size]))
        for array, tensor in zip(tf.nest.flatten(whole), some, strict=True):
            array[start : start + size] = tensor
    return whole
