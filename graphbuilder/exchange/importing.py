"""A saved Keras model becomes a project that starts from its weights."""

import json
import warnings
from functools import partial
from math import prod
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from zipfile import ZipFile

import keras
import numpy as np
import tensorflow as tf
from pydantic import ValidationError

from graphbuilder.editing.layout import tidied
from graphbuilder.editing.outline import outlined
from graphbuilder.errors import GraphbuilderError
from graphbuilder.exchange.compiled import heads_of, training_of
from graphbuilder.exchange.screening import CONFIG, WEIGHTS, screen
from graphbuilder.exchange.tracing import Trace
from graphbuilder.network.flow import embeddings_fed
from graphbuilder.network.masks import mask_arguments
from graphbuilder.network.plan import build_network
from graphbuilder.network.pretrained import save_weights, set_weights
from graphbuilder.network.refusals import keras_words
from graphbuilder.network.weightless import weightless
from graphbuilder.project.edits import set_param
from graphbuilder.project.files import explained
from graphbuilder.project.graph import Graph
from graphbuilder.project.schema import Project, Stored

MOST_NOTES, MOST_VALUES = 12, 10**8
TRIAL_LENGTHS = (96, 240, 960)
"""To try in turn for a size that the model leaves open."""


def import_keras(path: Path, weights: Path) -> Project:
    """The project of the model in `path`. Its weights are written to `weights`.

    Its description says what was chosen or left out on the way.
    """
    with TemporaryDirectory() as folder:
        compiled = screen(path, copy := Path(folder, "model.keras"))
        model = _loaded(copy, path.name)
    try:
        trace = Trace(model)
        project = Project(name=path.stem, nodes=tuple(trace.nodes.values()))
        project = _without_idle_settings(project)
        heads = heads_of(Graph(project), model, trace, compiled)
        project = project.changed(heads=heads, training=training_of(compiled, trace.notes))
        _require_same_answers(project, model, trace)
    except GraphbuilderError as error:
        raise GraphbuilderError(f"`{path.name}` cannot be drawn. {error}") from None
    except ValidationError as error:
        raise GraphbuilderError(f"`{path.name}` cannot be drawn. {explained(error)}") from None
    save_weights(weights, trace.layers, Graph(project), {}, {})
    told = " ".join(
        [f"Imported from `{path.name}`.", *list(dict.fromkeys(trace.notes))[:MOST_NOTES]]
    )
    return tidied(outlined(project)).changed(weights=Stored(file=str(weights)), description=told)


def _loaded(path: Path, name: str) -> keras.Model:
    try:
        with warnings.catch_warnings(action="ignore"):
            weightless(partial(_require_modest, path))
            return keras.models.load_model(path, compile=False, safe_mode=True)
    except Exception as error:  # A damaged file makes Keras raise errors of many types.
        reason = keras_words(error).split("Exception encountered:")[-1].strip()[:300]
        raise GraphbuilderError(f"Keras cannot load `{name}`: {reason}") from None


def _require_modest(path: Path) -> None:
    """A few bytes can describe a model that would fill the memory as it is built or tried."""
    with ZipFile(path) as file:
        model = keras.saving.deserialize_keras_object(json.loads(file.read(CONFIG)), safe_mode=True)
        stored = file.getinfo(WEIGHTS).file_size
    if model.built and model.count_params() > stored:
        raise ValueError(
            f"it has {model.count_params():,} weights, but holds only {stored:,} bytes."
        )
    for layer in model._flatten_layers():
        for call in layer._inbound_nodes:
            for tensor in keras.tree.flatten(call.outputs):
                if (size := prod(n or 1 for n in tensor.shape)) > MOST_VALUES:
                    raise ValueError(
                        f"`{layer.name}` gives {size:,} values for each row, and the limit is "
                        f"{MOST_VALUES:,}."
                    )


def _without_idle_settings(project: Project) -> Project:
    """Where there is no mask to restore, a layer need not be told to go without."""
    for node in project.nodes:
        if "restore_mask" in node.params:
            graph = Graph(usual := set_param(project, node.id, "restore_mask", None))
            if not any(mask_arguments(graph, call, str) for call in graph.calls(node.id)):
                project = usual
    return project


def _require_same_answers(project: Project, model: keras.Model, trace: Trace) -> None:
    """Whatever the tracing has overlooked shows here, and not in someone's results."""
    graph = Graph(project)
    arguments = {name: graph.owner(name).params for name in graph.order if name in graph.live}
    network = build_network(graph, arguments, seed=0)
    for layer in network.layers:
        if layer.weights:
            try:
                set_weights(layer, trace.layers[layer.name].get_weights())
            except ValueError:
                raise GraphbuilderError(f"The weights of `{layer.name}` do not fit.") from None
    rows, expected = _trial(model, trace, graph, network)
    found = network({name: rows[name] for name in network.input}, training=False)
    is_exact = all(layer.compute_dtype == "float32" for layer in trace.layers.values())
    for name, wanted in zip(trace.outputs, map(np.asarray, expected), strict=True):
        slack = (1e-4 if is_exact else 5e-2) * np.nanmax(np.abs(wanted), initial=1e-30)
        if not np.allclose(found[name], wanted, rtol=0, atol=slack, equal_nan=True):
            raise GraphbuilderError(
                f"Built again from its layers, `{name}` gives other answers. The model may pass "
                "a mask of its own, or call a layer in a way that the canvas cannot show."
            )


def _trial(
    model: keras.Model, trace: Trace, graph: Graph, network: keras.Model
) -> tuple[dict[str, Any], list[Any]]:
    """Random rows by Input, and what the original answers for them."""
    random = np.random.default_rng(0)
    structure = model.inputs[0] if isinstance(model, keras.Sequential) else model.input
    for length in TRIAL_LENGTHS:
        rows = {}
        for name, tensor in zip(trace.inputs, model.inputs, strict=True):
            shape = (tensor.shape[0] or 2, *(size or length for size in tensor.shape[1:]))
            tables = [
                network.get_layer(t).input_dim for t in embeddings_fed(graph, name) & graph.live
            ]
            values = (
                random.integers(min(3, *tables), size=shape) if tables else random.random(shape)
            )
            rows[name] = keras.ops.cast(values, tensor.dtype)
        given = keras.tree.pack_sequence_as(structure, list(rows.values()))
        try:
            return rows, keras.tree.flatten(model(given, training=False))
        except (ValueError, tf.errors.OpError) as error:
            reason = keras_words(error)[:300]
    raise GraphbuilderError(f"It does not run on random rows, so it cannot be checked: {reason}")
