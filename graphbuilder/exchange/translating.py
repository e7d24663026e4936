"""One Keras layer as an entry of the catalogue, with its arguments."""

import inspect
from typing import Any

import keras
from pydantic import JsonValue

from graphbuilder.errors import GraphbuilderError
from graphbuilder.network.layer_type import LayerType
from graphbuilder.network.layers import ABSOLUTE, DENSE, LAYERS
from graphbuilder.network.setting import PENALTIES, Setting

Params = dict[str, JsonValue]
OPERATIONS = {"Abs": "Absolute"} | {
    name: name for name in ("Absolute", "Add", "Subtract", "Multiply", "Maximum", "Minimum")
}
IMMATERIAL = {"name", "dtype", "trainable", "seed", "zero_output_for_mask", "use_cudnn"}
IMMATERIAL |= {"moving_mean_initializer", "moving_variance_initializer", "flash_attention"}


def translated(operation: Any, notes: list[str]) -> tuple[LayerType, Params]:
    """`notes` gains a sentence for anything that is left out, and matters only to training."""
    name = type(operation).__name__
    if not isinstance(operation, keras.Layer):
        if name == "Concatenate":
            return LAYERS[name], {} if operation.axis == -1 else {"axis": operation.axis}
        if name not in OPERATIONS:
            raise lacking(operation, f"is the operation `{name}`")
        return LAYERS[OPERATIONS[name]], {}
    if isinstance(operation, keras.layers.Bidirectional):
        kind, params = translated(operation.forward_layer, notes)
        if operation.merge_mode is None:
            raise lacking(operation, "gives its two directions separately")
        merging = {} if operation.merge_mode == "concat" else {"merge_mode": operation.merge_mode}
        return kind, params | {"bidirectional": True, **merging}
    if isinstance(operation, keras.layers.TimeDistributed):
        if not isinstance(operation.layer, keras.layers.Dense):
            raise lacking(operation, "is a `TimeDistributed` around more than a Dense")
        return DENSE, translated(operation.layer, notes)[1]
    if isinstance(operation, keras.layers.Activation) and operation.activation is keras.ops.abs:
        return ABSOLUTE, {}
    return LAYERS[name], _params(operation, LAYERS[name], notes)


def as_rescaling(operation: Any, given: list[Any]) -> tuple[LayerType, Params]:
    """Arithmetic with a constant, such as `x / 127.5` or `1 - x`."""
    name, constants = type(operation).__name__, [p for p in given if type(p) in (int, float)]
    if len(given) == 2 and len(constants) == 1 and not isinstance(operation, keras.Layer):
        [constant], is_second = constants, given[1] is constants[0]
        inverse = (1 / constant, 0) if is_second and constant else None
        forms = {
            "Add": (1, constant),
            "Subtract": (1, -constant) if is_second else (-1, constant),
            "Multiply": (constant, 0),
            "Divide": inverse,
            "TrueDivide": inverse,
        }
        if form := forms.get(name):
            return LAYERS["Rescaling"], {"scale": form[0], "offset": form[1]}
    raise lacking(operation, f"is the operation `{name}` with a constant")


def lacking(operation: Any, what: str) -> GraphbuilderError:
    return GraphbuilderError(f"`{operation.name}` {what}, which graphbuilder does not offer.")


def _params(layer: keras.Layer, kind: LayerType, notes: list[str]) -> Params:
    params: Params = {}
    defaults = {name: p.default for name, p in inspect.signature(type(layer)).parameters.items()}
    for name, value in layer.get_config().items():
        if setting := kind.setting(name):
            value = _value(setting, value)
            if value is not None and setting.refusal(value):
                shown = value.get("class_name") if isinstance(value, dict) else value
                raise lacking(layer, f"has `{str(shown)[:60]}` as its `{name}`")
            if value is not None and value != setting.default:
                params[name] = value
        elif name in IMMATERIAL or value in (None, defaults.get(name, False), "channels_last"):
            continue
        elif name.endswith(("_constraint", "_regularizer")):
            notes.append(f"The `{name}` of `{layer.name}` was left out.")
        else:
            raise lacking(layer, f"has `{name}={str(value)[:60]}`")
    return params


def _value(setting: Setting, value: Any) -> JsonValue:
    value = _plain(value)
    if setting.form == "penalty" and isinstance(value, dict):
        return {name: s for name in PENALTIES if (s := value["config"].get(name))} or None
    if setting.name.endswith("_initializer") and isinstance(value, dict):
        # The weights come from the file, so an initializer with no name here can be let go.
        named = (c for c in setting.choices if c.replace("_", "") == value["class_name"].lower())
        name = next(named, None)
        return "uniform" if (name, setting.default) == ("random_uniform", "uniform") else name
    is_same_all_over = isinstance(value, list) and len(set(keras.tree.flatten(value))) == 1
    collapses = setting.name in ("axis", "padding", "cropping") or (
        setting.form == "window" and setting.name != "output_shape"
    )
    return keras.tree.flatten(value)[0] if is_same_all_over and collapses else value


def _plain(value: Any) -> Any:
    """As JSON would hold it."""
    if isinstance(value, dict) and value.get("class_name") in ("__numpy__", "__tensor__"):
        return value["config"]["value"]
    if isinstance(value, dict) and value.get("class_name") == "__tuple__":
        return _plain(value["config"]["value"])
    if isinstance(value, list | tuple):
        return [_plain(part) for part in value]
    return value.tolist() if hasattr(value, "tolist") else value
