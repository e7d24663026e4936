"""The layer catalogue. The palette, the forms and the checks all follow from its entries.

It loads without Keras. It is also the guard that keeps code out of a project: a class or an
argument that is not listed here never reaches Keras.
"""

import json
from dataclasses import dataclass, field
from typing import Literal

from pydantic import JsonValue

from graphbuilder.errors import listed, suggestion
from graphbuilder.network.activations import ACTIVATIONS

LARGEST = 2**31 - 1


@dataclass(frozen=True)
class Setting:
    """One argument of a Keras layer."""

    name: str
    form: Literal["count", "integer", "flag", "choice", "shape"]
    help: str
    default: JsonValue = None
    choices: tuple[str, ...] = ()
    required: bool = False
    advanced: bool = False

    def refusal(self, value: JsonValue) -> str | None:
        """What the value should have been, if it will not do."""
        match self.form:
            case "count" if not _is_count(value):
                return f"It must be a whole number from 1 to {LARGEST:,}."
            case "integer" if type(value) is not int:
                return "It must be a whole number."
            case "flag" if type(value) is not bool:
                return "It must be true or false."
            case "choice" if value not in self.choices:
                return suggestion(str(value), self.choices)
            case "shape" if not _is_shape(value):
                return "It must list one row's sizes, such as [4] or [28, 28]."
        return None


def _is_count(value: JsonValue) -> bool:
    return type(value) is int and 1 <= value <= LARGEST


def _is_shape(value: JsonValue) -> bool:
    return isinstance(value, list) and bool(value) and all(n is None or _is_count(n) for n in value)


@dataclass(frozen=True)
class LayerType:
    name: str
    """The Keras class."""
    family: str
    summary: str
    does: Literal["supplies", "learns", "moves", "sums"]
    """What becomes of values: "moves" rearranges them unchanged, and "sums" adds or subtracts."""
    ports: tuple[str, ...] = ("",)
    """A label for each wire that it takes."""
    many: bool = False
    """Whether its one port takes two wires or more."""
    settings: tuple[Setting, ...] = ()
    start: dict[str, JsonValue] = field(default_factory=dict)
    """The arguments of a node fresh from the palette."""
    start_without_data: dict[str, JsonValue] = field(default_factory=dict)
    """More of them, for the blanks that data would fill."""
    caption: tuple[str, ...] = ()
    """What a node shows of its arguments. A part is left out unless its argument is set."""
    mismatch: str = ""
    """What to say when Keras refuses the shapes: {0}, {1} or {all} stand for the inputs."""

    def setting(self, name: str) -> Setting | None:
        return next((setting for setting in self.settings if setting.name == name), None)

    def faults(self, node: str, params: dict[str, JsonValue]) -> list[str]:
        faults = []
        for name, value in params.items():
            if (setting := self.setting(name)) is None:
                known = [setting.name for setting in self.settings]
                advice = suggestion(name, known) if known else "Remove it."
                faults.append(f"`{node}` sets `{name}`, which {self.name} does not take. {advice}")
            elif value is not None and (refusal := setting.refusal(value)):
                shown = json.dumps(value, ensure_ascii=False)[:40]
                faults.append(f"`{node}` has {shown} as its `{name}`. {refusal}")
        return faults

    def described(self, params: dict[str, JsonValue]) -> str:
        parts = []
        for part in self.caption:
            try:
                parts.append(part.format_map({k: v for k, v in params.items() if v is not None}))
            except KeyError:
                continue
        return " · ".join(parts)


def _initializer(name: str, default: str) -> Setting:
    choices: tuple[str, ...]
    choices = ("glorot_uniform", "glorot_normal", "he_uniform", "he_normal", "lecun_uniform")
    choices += ("lecun_normal", "uniform", "random_uniform", "random_normal", "zeros", "ones")
    help = "How the weights are drawn before training."
    return Setting(name, "choice", help, default, choices, advanced=True)


def _regularizer(name: str) -> Setting:
    help = "A penalty on large weights, at Keras's default strength."
    return Setting(name, "choice", help, None, ("l1", "l2"), advanced=True)


SHAPE = Setting("shape", "shape", "One row's sizes, such as 4 or 28, 28.", required=True)
DTYPE = Setting(
    "dtype",
    "choice",
    "Whole numbers are for ids.",
    "float32",
    ("float32", "int32", "int64"),
    advanced=True,
)
INPUT = LayerType(
    "Input",
    family="Input",
    summary="Where columns enter the model",
    does="supplies",
    ports=(),
    settings=(SHAPE, DTYPE),
    start_without_data={"shape": [4]},
    caption=("shape {shape}", "{dtype}"),
)
ENCODING_SUMMARIES = {
    "features": "One vector: numbers standardised, categories one-hot, dates as trend and cycles.",
    "ids": "One whole number for each column, for an Embedding to look up.",
    "raw": "Numbers or an array, unchanged.",
}
DENSE = LayerType(
    "Dense",
    family="Core",
    summary="Each unit is a weighted sum of all its inputs",
    does="learns",
    settings=(
        Setting(
            "units",
            "count",
            "How many values it gives. Left empty, a head takes this from its target.",
            required=True,
        ),
        Setting(
            "activation",
            "choice",
            "The function applied to each unit. Hidden layers usually have relu.",
            "linear",
            tuple(ACTIVATIONS),
        ),
        Setting("use_bias", "flag", "Whether each unit adds a constant.", True, advanced=True),
        _initializer("kernel_initializer", "glorot_uniform"),
        _initializer("bias_initializer", "zeros"),
        _regularizer("kernel_regularizer"),
    ),
    start={"units": 32, "activation": "relu"},
    caption=("units {units}", "{activation}"),
)
EMBEDDING = LayerType(
    "Embedding",
    family="Core",
    summary="A table that learns a row of numbers for each id",
    does="learns",
    settings=(
        Setting("output_dim", "count", "How many numbers each id gets.", required=True),
        Setting(
            "input_dim",
            "count",
            "How many ids the table holds. Left empty, it fits the data.",
            required=True,
        ),
        _initializer("embeddings_initializer", "uniform"),
        _regularizer("embeddings_regularizer"),
    ),
    start={"output_dim": 8},
    start_without_data={"input_dim": 50},
    caption=("{input_dim} ids", "{output_dim} per id"),
)
_SAME_SHAPE = "Give them the same number of units, or use Concatenate."

LAYERS = {
    layer.name: layer
    for layer in (
        INPUT,
        DENSE,
        EMBEDDING,
        LayerType("Flatten", "Shape", "Lays each row's values out in one line", does="moves"),
        LayerType(
            "Concatenate",
            family="Merge",
            summary="Puts its inputs side by side",
            does="moves",
            many=True,
            settings=(Setting("axis", "integer", "The axis to join along; -1 is the last.", -1),),
            caption=("axis {axis}",),
            mismatch="joins {all}, but their shapes must agree on every axis except the one it "
            "joins along. Put a Flatten after each input that has several axes.",
        ),
        LayerType(
            "Subtract",
            family="Merge",
            summary="The first input minus the second",
            does="sums",
            ports=("first +", "second −"),
            mismatch="subtracts {1} from {0}, but both must have the same shape. " + _SAME_SHAPE,
        ),
        LayerType(
            "Add",
            family="Merge",
            summary="The sum of its inputs",
            does="sums",
            many=True,
            mismatch="adds {all}, but they must have the same shape. " + _SAME_SHAPE,
        ),
    )
}


def unknown_type(node: str, name: str | None) -> str:
    if name is None:
        return f"`{node}` has no `type`. Choose {listed(LAYERS, 'or')}, or let it share a layer."
    return f"`{node}` is a `{name}`, which is not a layer on offer. {suggestion(name, LAYERS)}"
