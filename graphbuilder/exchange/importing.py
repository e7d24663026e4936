"""A saved Keras model becomes a project that starts from its weights."""

import warnings
from pathlib import Path
from typing import Any

import keras
import numpy as np

from graphbuilder.errors import GraphbuilderError
from graphbuilder.exchange.screening import screened_config
from graphbuilder.exchange.tracing import Trace
from graphbuilder.network.aiming import loss_after
from graphbuilder.network.flow import activation, embeddings_fed
from graphbuilder.network.losses import known_loss
from graphbuilder.network.masks import mask_arguments
from graphbuilder.network.optimizers import known_optimizer
from graphbuilder.network.plan import build_network
from graphbuilder.network.pretrained import save_weights, set_weights
from graphbuilder.network.refusals import keras_words
from graphbuilder.network.sketch import laid_out
from graphbuilder.project.edits import set_param
from graphbuilder.project.graph import Graph
from graphbuilder.project.schema import Head, Project, Stored, Training

MOST_NOTES = 12
TRIAL_LENGTH = 96
"""For a size that the model leaves open. Image models need about this much."""


def import_keras(path: Path, weights: Path) -> Project:
    """The project of the model in `path`. Its weights are written to `weights`.

    Its description says what was chosen or left out on the way.
    """
    compiled = screened_config(path).get("compile_config") or {}
    model = _loaded(path)
    try:
        trace = Trace(model)
        project = Project(name=path.stem, nodes=tuple(trace.nodes.values()))
        project = _without_idle_settings(project)
        heads = _heads(Graph(project), model, trace, compiled)
        project = project.changed(heads=heads, training=_training(compiled, trace.notes))
        _require_same_answers(project, model, trace)
    except GraphbuilderError as error:
        raise GraphbuilderError(f"`{path.name}` cannot be drawn. {error}") from None
    save_weights(weights, trace.layers, {})
    told = " ".join(
        [f"Imported from `{path.name}`.", *list(dict.fromkeys(trace.notes))[:MOST_NOTES]]
    )
    return laid_out(project).changed(weights=Stored(file=str(weights)), description=told)


def _loaded(path: Path) -> keras.Model:
    try:
        with warnings.catch_warnings(action="ignore"):
            # Given a path, Keras would choose its reader by the name, and not by what was screened.
            if path.suffix != ".keras":
                raise ValueError("its name must end in `.keras`.")
            return keras.models.load_model(path, compile=False, safe_mode=True)
    except Exception as error:  # A damaged file makes Keras raise errors of many types.
        reason = keras_words(error).split("Exception encountered:")[-1].strip()[:300]
        raise GraphbuilderError(f"Keras cannot load `{path.name}`: {reason}") from None


def _without_idle_settings(project: Project) -> Project:
    """Where there is no mask to restore, a layer need not be told to go without."""
    for node in project.nodes:
        if "restore_mask" in node.params:
            graph = Graph(usual := set_param(project, node.id, "restore_mask", None))
            if not any(mask_arguments(graph, call, str) for call in graph.calls(node.id)):
                project = usual
    return project


def _heads(graph: Graph, model: keras.Model, trace: Trace, compiled: dict[str, Any]) -> list[Head]:
    heads = {}
    for place, name in enumerate(trace.outputs):
        stated = _name(_own(compiled.get("loss"), model, place))
        if not (loss := known_loss(stated)):
            loss = loss_after(activation(graph, name))
            why = f"`{stated}` is not on offer" if stated else "the model has no loss for it"
            trace.notes.append(f"The head on `{name}` got {loss.name}, as {why}.")
        weight = _own(compiled.get("loss_weights"), model, place)
        weight = weight if isinstance(weight, int | float) and weight >= 0 else 1
        # Its weights already answer in the target's own units.
        heads[name] = Head(node=name, loss=loss.name, weight=weight, scale=bool(loss.classes))
    return list(heads.values())


def _own(stated: Any, model: keras.Model, place: int) -> Any:
    """One output's part of what `compile` was given: one for all, a list, or a dict by name."""
    if isinstance(stated, dict) and stated.get("class_name") == "__tuple__":
        stated = stated["config"]["value"]
    if isinstance(stated, list):
        return stated[place] if place < len(stated) else None
    if not isinstance(stated, dict) or "class_name" in stated:
        return stated
    if isinstance(model, keras.Sequential):
        return next(iter(stated.values()), None)
    named = model.output if isinstance(model.output, dict) else {}
    keys = [key for key, tensor in named.items() if tensor is model.outputs[place]]
    return next((stated[key] for key in [*keys, model.output_names[place]] if key in stated), None)


def _name(stated: Any) -> str:
    if isinstance(stated, dict):
        is_function = stated.get("class_name") == "function"
        stated = stated.get("config" if is_function else "class_name")
    return stated if isinstance(stated, str) else ""


def _training(compiled: dict[str, Any], notes: list[str]) -> Training:
    stated = compiled.get("optimizer")
    if not (optimizer := known_optimizer(_name(stated))):
        notes.extend([f"The optimizer `{_name(stated)}` became adam."] if stated else [])
        return Training()
    config = stated.get("config", {}) if isinstance(stated, dict) else {}
    names = ("learning_rate", "momentum", "weight_decay", "clipnorm", "clipvalue")
    if isinstance(config.get("learning_rate"), dict):
        notes.append("The learning rate's schedule was left out.")
    # Keras keeps the rate as a float32, which prints 0.001 as 0.0010000000474974513.
    options = {
        n: float(f"{v:.6g}") for n in names if isinstance(v := config.get(n), int | float) and v > 0
    }
    return Training.model_validate({"optimizer": optimizer.keras_class.lower(), **options})


def _require_same_answers(project: Project, model: keras.Model, trace: Trace) -> None:
    """Whatever the tracing has overlooked shows here, and not in someone's results."""
    graph, random = Graph(project), np.random.default_rng(0)
    arguments = {name: graph.owner(name).params for name in graph.order if name in graph.live}
    network = build_network(graph, arguments, seed=0)
    for layer in network.layers:
        if layer.weights:
            try:
                set_weights(layer, trace.layers[layer.name].get_weights())
            except ValueError:
                raise GraphbuilderError(f"The weights of `{layer.name}` do not fit.") from None
    rows = {}
    for name, tensor in zip(trace.inputs, model.inputs, strict=True):
        shape = (tensor.shape[0] or 2, *(size or TRIAL_LENGTH for size in tensor.shape[1:]))
        tables = [
            network.get_layer(table).input_dim for table in embeddings_fed(graph, name) & graph.live
        ]
        values = random.integers(min(3, *tables), size=shape) if tables else random.random(shape)
        rows[name] = keras.ops.cast(values, tensor.dtype)
    given = keras.tree.pack_sequence_as(_structure(model), list(rows.values()))
    expected = keras.tree.flatten(model(given, training=False))
    found = network({name: rows[name] for name in network.input}, training=False)
    is_exact = all(layer.compute_dtype == "float32" for layer in trace.layers.values())
    for name, wanted in zip(trace.outputs, map(np.asarray, expected), strict=True):
        slack = (1e-4 if is_exact else 5e-2) * np.nanmax(np.abs(wanted), initial=1e-30)
        if not np.allclose(found[name], wanted, rtol=0, atol=slack, equal_nan=True):
            raise GraphbuilderError(
                f"Built again from its layers, `{name}` gives other answers. The model may pass "
                "a mask of its own, or call a layer in a way that the canvas cannot show."
            )


def _structure(model: keras.Model) -> Any:
    return model.inputs[0] if isinstance(model, keras.Sequential) else model.input
