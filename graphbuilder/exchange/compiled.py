"""What a model was compiled with, as heads and training settings."""

from contextlib import suppress
from typing import Any

import keras
from pydantic import ValidationError

from graphbuilder.exchange.tracing import Trace
from graphbuilder.network.aiming import loss_after
from graphbuilder.network.calls import Call
from graphbuilder.network.flow import activation
from graphbuilder.network.losses import known_loss
from graphbuilder.network.optimizers import known_optimizer
from graphbuilder.project.graph import Graph
from graphbuilder.project.schema import Head, Training

OPTIONS = ("learning_rate", "momentum", "weight_decay", "clipnorm", "clipvalue")


def heads_of(
    graph: Graph, model: keras.Model, trace: Trace, compiled: dict[str, Any]
) -> list[Head]:
    heads = {}
    for place, name in enumerate(trace.outputs):
        stated = _own(compiled.get("loss"), model, place)
        if loss := known_loss(_name(stated)):
            trace.notes += _left_out(stated, f"losses.{loss.keras_class}", ("from_logits",))
        else:
            loss = loss_after(activation(graph, name))
            why = f"`{_name(stated)}` is not on offer" if stated else "the model has no loss for it"
            trace.notes.append(f"The head on `{name}` got {loss.name}, as {why}.")
        weight = _own(compiled.get("loss_weights"), model, place)
        weight = weight if isinstance(weight, int | float) and 0 <= weight < 1e30 else 1
        # Its weights already answer in the target's own units.
        heads[name] = Head(node=name, loss=loss.name, weight=weight, scale=bool(loss.classes))
    return list(heads.values())


def training_of(compiled: dict[str, Any], notes: list[str]) -> Training:
    stated = compiled.get("optimizer")
    if optimizer := known_optimizer(_name(stated)):
        config = _config(stated)
        # Keras keeps the rate as a float32, which prints 0.001 as 0.0010000000474974513.
        numbers = {n: float(f"{v:.6g}") for n, v in config.items() if type(v) in (int, float) and v}
        options = {name: numbers[name] for name in OPTIONS if name in numbers}
        notes += _left_out(stated, f"optimizers.{optimizer.keras_class}", tuple(options))
        with suppress(ValidationError):
            return Training.model_validate({"optimizer": optimizer.keras_class.lower(), **options})
    notes += [f"The optimizer `{_name(stated)}` became adam."] if stated else []
    return Training()


def _own(stated: Any, model: keras.Model, place: int) -> Any:
    """One output's part of what `compile` was given: one for all, a list, or a dict by name."""
    if isinstance(stated, dict) and stated.get("class_name") == "__tuple__":
        stated = _config(stated).get("value")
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


def _config(stated: Any) -> dict[str, Any]:
    config = stated.get("config") if isinstance(stated, dict) else None
    return config if isinstance(config, dict) else {}


def _left_out(stated: Any, path: str, carried: tuple[str, ...]) -> list[str]:
    usual = Call(path).made().get_config()
    return [
        f"The `{name}` of {_name(stated)} was left out."
        for name, value in _config(stated).items()
        if name not in ("name", "dtype", *carried) and value != usual.get(name, value)
    ]
