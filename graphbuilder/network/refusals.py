"""Saying in plain words why a layer cannot take its inputs."""

import re

from graphbuilder.errors import GraphbuilderError
from graphbuilder.network.calls import Arguments
from graphbuilder.network.feed import Tensor
from graphbuilder.network.layer_type import LayerType
from graphbuilder.network.verdict import Shape, per_row

NEEDS = {
    1: "a vector",
    2: "a sequence: steps × values",
    3: "an image: height × width × channels",
}

Inputs = list[tuple[str, Shape]]
"""Each source's id, and the shape of one of its rows."""


def check_axes(name: str, kind: LayerType, arguments: Arguments, inputs: Inputs) -> None:
    """Keras would work across the rows of a batch, or fail only in training."""
    ranks = {len(shape) for _, shape in inputs}
    if kind.axes and (min(ranks) < kind.axes or len(ranks) > 1):
        raise GraphbuilderError(refusal(name, kind, inputs, None, ValueError()))
    if isinstance(axes := arguments.get("axis"), list) and len(axes) > len(
        {axis % (max(ranks) + 1) for axis in axes}
    ):
        raise GraphbuilderError(f"`{name}` has the axes {axes}, which name one axis twice.")
    stated, last = arguments.get("axis", arguments.get("axes", [])), len(inputs[0][1])
    for axis in stated if isinstance(stated, list) else [stated]:
        if isinstance(axis, int) and not 0 < abs(axis) <= max(len(shape) for _, shape in inputs):
            raise GraphbuilderError(
                f"`{name}` has axis {axis}, but axis 0 counts the rows, and the last axis of its "
                f"inputs is {last}. Use -1 for the last axis."
            )


def check_unmasked(name: str, source: Tensor) -> None:
    """Keras's Softmax lays a mask's rows over the steps, and its steps over the values."""
    if getattr(source, "_keras_mask", None) is not None:
        raise GraphbuilderError(
            f"`{name}` reads masked steps, which Keras's Softmax layer cannot skip. Use an "
            "Activation with softmax, or turn the masking off."
        )


def refusal(
    name: str, kind: LayerType, inputs: Inputs, first: tuple[str, Inputs] | None, error: Exception
) -> str:
    """`first` is the layer's earlier call, if it is shared."""
    start = f"`{name}` reads {together(inputs)}"
    if kind.mismatch:
        return f"`{name}` {kind.mismatch.format(*_each(inputs), all=together(inputs))}"
    if kind.axes and (odd := [shape for _, shape in inputs if len(shape) != kind.axes]):
        return f"{start}, but {kind.name} takes {NEEDS[kind.axes]}. {_advice(kind.axes, odd[0])}"
    if first:
        return (
            f"{start}, but it shares its weights with `{first[0]}`, which reads "
            f"{together(first[1])}. Give both inputs the same width, or stop sharing."
        )
    if inputs[0][1][-1] is None:
        return f"{start}, but needs to know how many. Give the Input a fixed shape."
    return f"Keras refuses `{name}` on {together(inputs)}: {keras_words(error)}"


def _advice(axes: int, shape: Shape) -> str:
    if len(shape) > axes:
        return "Put a Flatten or a Reshape before it."
    if axes == 2:
        return "Put an Embedding or a Reshape before it, or let the layer above return sequences."
    return "Put a Reshape before it, with 1 as the channels of a grey image."


def keras_words(error: Exception) -> str:
    plain = re.sub(r"\x1b\[\d+m", "", str(error))
    return " ".join(plain.split("Arguments received")[0].split())


def together(inputs: Inputs) -> str:
    each = _each(inputs)
    return " and ".join(filter(None, [", ".join(each[:-1]), each[-1]]))


def _each(inputs: Inputs) -> list[str]:
    return [f"`{source}` ({per_row(shape)})" for source, shape in inputs]
