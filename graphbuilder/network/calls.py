"""Calls into Keras, as values. One can be made, or written out as code, and so the two agree."""

import json
from dataclasses import dataclass, field
from operator import attrgetter
from typing import Any

from graphbuilder.network.layer_type import LayerType
from graphbuilder.network.layers import ABSOLUTE, INPUT

Arguments = dict[str, Any]


@dataclass(frozen=True)
class Call:
    path: str
    """From the `keras` package: `layers.Dense`."""
    args: tuple[Any, ...] | None = ()
    """None stands for the function itself, uncalled."""
    kwargs: Arguments = field(default_factory=dict)

    def made(self) -> Any:
        import keras

        function = attrgetter(self.path)(keras)
        if self.args is None:
            return function
        return function(*map(made, self.args), **{k: made(v) for k, v in self.kwargs.items()})


def made(value: Any) -> Any:
    if isinstance(value, list):
        return list(map(made, value))
    return value.made() if isinstance(value, Call) else value


def written(value: Any) -> str:
    """A call or a plain value, as Python. `layers` is taken to be imported from `keras`."""
    if isinstance(value, Call):
        path = value.path if value.path.startswith("layers.") else f"keras.{value.path}"
        if value.args is None:
            return path
        keywords = (f"{name}={written(part)}" for name, part in value.kwargs.items())
        return f"{path}({', '.join([*map(written, value.args), *keywords])})"
    if isinstance(value, list):
        return f"[{', '.join(map(written, value))}]"
    return json.dumps(value, ensure_ascii=False) if isinstance(value, str) else repr(value)


def construction(kind: LayerType, name: str, arguments: Arguments) -> Call:
    """The call that makes a node's layer."""
    if kind is ABSOLUTE:
        return Call("layers.Activation", (Call("ops.abs", None),), {"name": name})
    keywords = arguments_for("layer", kind, arguments)
    if kind is INPUT:
        return Call("Input", (), keywords | {"name": name})
    args = tuple(keywords.pop(setting.name) for setting in kind.settings if setting.required)
    wrapper = arguments_for("wrapper", kind, arguments)
    if not wrapper.pop("bidirectional", False):
        return Call(f"layers.{kind.name}", args, keywords | {"name": name})
    if "trainable" in keywords:
        wrapper["trainable"] = keywords["trainable"]
    inner = Call(f"layers.{kind.name}", args, keywords)
    return Call("layers.Bidirectional", (inner,), wrapper | {"name": name})


def arguments_for(place: str, kind: LayerType, arguments: Arguments) -> Arguments:
    """Those that go to the layer, its call or its wrapper, and differ from Keras's defaults."""
    return {
        setting.name: _keras_value(arguments[setting.name])
        for setting in kind.settings
        if setting.goes_to == place
        and arguments.get(setting.name, setting.default) != setting.default
    }


def _keras_value(value: Any) -> Any:
    if isinstance(value, dict):
        return Call(f"regularizers.{''.join(sorted(value)).upper()}", (), value)
    return tuple(map(_keras_value, value)) if isinstance(value, list | tuple) else value
