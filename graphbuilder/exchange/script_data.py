"""The file beside an exported script: its rows as the network takes them, and its first weights."""

from collections.abc import Iterator
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

import keras
import numpy as np

from graphbuilder.data.split import PARTS
from graphbuilder.data.table import Array
from graphbuilder.network.plan import Plan
from graphbuilder.project.files import replacing
from graphbuilder.training.adapting import starting_network
from graphbuilder.training.examples import examples_of


def write_script_data(plan: Plan, path: Path) -> None:
    # Array by array, as `numpy.savez` would need them all in memory at once.
    with replacing(path) as draft, ZipFile(draft, "w", ZIP_DEFLATED, compresslevel=1) as file:
        for name, array in _arrays(plan):
            with file.open(f"{name}.npy", "w", force_zip64=True) as entry:
                np.save(entry, array)


def _arrays(plan: Plan) -> Iterator[tuple[str, Array]]:
    examples = examples_of(plan)
    for index, part in enumerate(PARTS):
        data = examples.for_fit(examples.rows(index))
        for role, tensors in zip(("x", "y", "weights"), data, strict=False):
            yield from ((f"{part}/{role}/{name}", t.numpy()) for name, t in tensors.items())
    for layer in starting_network(plan).layers:
        if layer.name in plan.kept or isinstance(layer, keras.layers.Normalization):
            yield from ((f"start/{layer.name}/{n}", a) for n, a in enumerate(layer.get_weights()))
