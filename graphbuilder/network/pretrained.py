"""Starting from weights that were learned before: by an imported model, or in an earlier run.

They are kept in an `.npz` file: the arrays `<layer>/<n>`, and an `Index` of them in JSON.
"""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import keras
import numpy as np
from pydantic import Field

from graphbuilder.data.table import Array
from graphbuilder.errors import GraphbuilderError
from graphbuilder.network.encodings import Encoding, Features, Raw
from graphbuilder.network.flow import layer_type, makers
from graphbuilder.network.heads import AnyTarget, Numbers
from graphbuilder.network.layers import EMBEDDING
from graphbuilder.network.meanings import gives, reads
from graphbuilder.network.verdict import Start
from graphbuilder.project.files import replacing
from graphbuilder.project.graph import Graph
from graphbuilder.project.schema import Project, Value

INDEX = "index"


class Entry(Value):
    shapes: list[tuple[int, ...]]
    reads: str | None = None
    gives: str | None = None


class Index(Value):
    layers: dict[str, Entry] = Field(default_factory=dict)
    encodings: tuple[Features | Raw, ...] = ()
    """The weights expect their inputs standardised as they were then."""
    targets: dict[str, Numbers] = Field(default_factory=dict)
    """And they answer in the training units of that time."""

    def inherited(self, encoding: Encoding) -> Encoding:
        """The encoding with the earlier statistics, if it reads the same columns."""
        for earlier in self.encodings:
            if (earlier.encoding, earlier.meaning) == (encoding.encoding, encoding.meaning):
                if isinstance(earlier, Raw):
                    return encoding.changed(brightest=earlier.brightest)
                return earlier
        return encoding

    def starts(
        self,
        graph: Graph,
        layers: Mapping[str, keras.Layer],
        encodings: Mapping[str, Encoding],
        targets: Mapping[str, AnyTarget],
    ) -> dict[str, Start]:
        """How each layer with weights will start."""

        def start(name: str, layer: keras.Layer) -> Start:
            if (entry := self.layers.get(graph.nodes[name].weights_name)) is None:
                return Start(False, "it is new")
            if entry.shapes != [tuple(weight.shape) for weight in layer.weights]:
                return Start(False, "its size has changed")
            # An imported model's columns are unknown. Only a table's rows surely mean other ids.
            is_table, now = layer_type(graph, name) is EMBEDDING, reads(graph, name, encodings)
            if ((entry.reads and now) or is_table) and entry.reads != now:
                return Start(False, "it now reads other names or columns")
            if entry.gives and gives(graph, name, targets) not in (None, entry.gives):
                return Start(False, "its classes have changed")
            return Start(True)

        return {name: start(name, layer) for name, layer in layers.items() if layer.weights}

    def in_earlier_units(
        self, graph: Graph, targets: dict[str, AnyTarget], starts: Mapping[str, Start]
    ) -> dict[str, AnyTarget]:
        """The targets, where a head keeps its weights, with the shift and scale that they had."""
        scaled = dict(targets)
        for name, target in targets.items():
            earlier = self.targets.get(graph.nodes[name].weights_name)
            kept = [starts[layer].kept for layer in makers(graph, name) if layer in starts]
            is_same = earlier and (earlier.columns, earlier.shape) == (target.columns, target.shape)
            if earlier and is_same and isinstance(target, Numbers) and all(kept):
                scaled[name] = target.changed(shift=earlier.shift, scale=earlier.scale)
        return scaled


def save_weights(
    path: Path,
    layers: Mapping[str, keras.Layer],
    graph: Graph,
    encodings: Mapping[str, Encoding],
    targets: Mapping[str, AnyTarget],
) -> None:
    arrays = {name: layer.get_weights() for name, layer in layers.items() if layer.weights}
    entries = {
        name: Entry(
            shapes=[array.shape for array in own],
            reads=reads(graph, name, encodings),
            gives=gives(graph, name, targets),
        )
        for name, own in arrays.items()
    }
    index = Index(
        layers=entries,
        encodings=tuple(e for e in encodings.values() if isinstance(e, Features | Raw)),
        targets={name: target for name, target in targets.items() if isinstance(target, Numbers)},
    )
    named = {f"{name}/{n}": array for name, own in arrays.items() for n, array in enumerate(own)}
    with replacing(path) as draft, draft.open("wb") as file:
        np.savez(file, **{INDEX: index.model_dump_json()}, **named, allow_pickle=False)


def read_index(project: Project) -> Index | None:
    if project.weights is None:
        return None
    with _opened(project.weights.file) as file:
        return Index.model_validate_json(file[INDEX].item())


def load_weights(project: Project, network: keras.Model, kept: list[str]) -> None:
    if project.weights is not None:
        with _opened(project.weights.file) as file:
            for name in kept:
                layer, stored = network.get_layer(name), project.node(name).weights_name
                set_weights(layer, [file[f"{stored}/{n}"] for n in range(len(layer.weights))])


def set_weights(layer: keras.Layer, arrays: list[Array]) -> None:
    layer.set_weights(arrays)
    if isinstance(layer, keras.layers.Normalization):
        # It computes with a copy of its weights.
        layer.finalize_state()


@contextmanager
def _opened(file: str) -> Iterator[Any]:
    advice = "Supply it again, or let the model start afresh."
    try:
        with np.load(file, allow_pickle=False) as arrays:
            yield arrays
    except FileNotFoundError:
        raise GraphbuilderError(
            f"The weights `{Path(file).name}` are not there. {advice}"
        ) from None
    except OSError, ValueError, KeyError, TypeError, AttributeError, EOFError, BadZipFile:
        raise GraphbuilderError(
            f"`{Path(file).name}` is not a weights file as a run or an import writes it. {advice}"
        ) from None
