"""Starting from weights that were learned before: by an imported model, or in an earlier run.

They are kept in an `.npz` file: the arrays `<layer>/<n>`, and an index of them in JSON.
"""

import hashlib
import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import keras
import numpy as np

from graphbuilder.data.table import Array
from graphbuilder.errors import GraphbuilderError
from graphbuilder.network.encodings import Encoding
from graphbuilder.network.flow import LINEAR, layer_type, origins
from graphbuilder.network.layers import EMBEDDING
from graphbuilder.network.verdict import Start
from graphbuilder.project.files import replacing
from graphbuilder.project.graph import Graph
from graphbuilder.project.schema import Project

INDEX = "index"


def save_weights(
    path: Path, layers: Mapping[str, keras.Layer], meanings: Mapping[str, str | None]
) -> None:
    arrays = {name: layer.get_weights() for name, layer in layers.items() if layer.weights}
    index = {
        name: {"shapes": [array.shape for array in own], "reads": meanings.get(name)}
        for name, own in arrays.items()
    }
    named = {f"{name}/{n}": array for name, own in arrays.items() for n, array in enumerate(own)}
    with replacing(path) as draft, draft.open("wb") as file:
        np.savez(file, **{INDEX: json.dumps(index)}, **named, allow_pickle=False)


def meanings(graph: Graph, encodings: Mapping[str, Encoding]) -> dict[str, str | None]:
    """For each layer that reads Inputs, a digest of which name stands at which of their places."""
    found = {}
    for name in graph.live:
        calls = (call for call in graph.calls(name) if call in graph.live)
        sources = (source for call in calls for source in graph.sources[call])
        read = sorted({origin for source in sources for origin in origins(graph, source, LINEAR)})
        known = [encodings[n].meaning for n in read if n in encodings and encodings[n].meaning]
        if known and (kind := layer_type(graph, name)) and kind.has_weights:
            texts = sorted({json.dumps(meaning, sort_keys=True) for meaning in known})
            found[graph.owner(name).id] = hashlib.sha256("".join(texts).encode()).hexdigest()[:16]
    return dict(found)


def starts(
    project: Project, layers: Mapping[str, keras.Layer], encodings: Mapping[str, Encoding]
) -> dict[str, Start]:
    """How each layer with weights will start. Empty for a project with no earlier weights."""
    if project.weights is None:
        return {}
    graph = Graph(project)
    reading = meanings(graph, encodings)
    with _opened(project.weights.file) as file:
        index = json.loads(file[INDEX].item())

        def start(name: str, layer: keras.Layer) -> Start:
            if (stored := index.get(graph.nodes[name].weights_name)) is None:
                return Start(False, "it is new")
            if stored["shapes"] != [list(weight.shape) for weight in layer.weights]:
                return Start(False, "its size has changed")
            # An imported model's columns are unknown. Only a table's rows surely mean other ids.
            is_table = layer_type(graph, name) is EMBEDDING
            if (stored["reads"] or is_table) and stored["reads"] != reading.get(name):
                return Start(False, "it now reads other names or columns")
            return Start(True)

        return {name: start(name, layer) for name, layer in layers.items() if layer.weights}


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
    except (OSError, ValueError, KeyError, TypeError, AttributeError, EOFError, BadZipFile):
        raise GraphbuilderError(
            f"`{Path(file).name}` is not a weights file as a run or an import writes it. {advice}"
        ) from None
