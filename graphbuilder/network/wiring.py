"""Nodes become Keras layers and tensors. Keras alone answers every question of shape."""

import warnings
from collections import Counter
from math import prod

import keras
import tensorflow as tf

from graphbuilder.errors import GraphbuilderError
from graphbuilder.network.calls import Arguments, arguments_for, construction, made
from graphbuilder.network.feed import Tensor
from graphbuilder.network.layers import INPUT, LAYERS
from graphbuilder.network.masks import mask_arguments, mask_call
from graphbuilder.network.refusals import Inputs, check_axes, check_unmasked, refusal, together
from graphbuilder.network.verdict import Shape
from graphbuilder.project.graph import Graph

# Keras says so of every LSTM after `mask_zero`. `masks.py` makes up for it.
warnings.filterwarnings("ignore", message=".*does not support masking")


class Wiring:
    def __init__(self, graph: Graph) -> None:
        self.graph = graph
        self.layers: dict[str, keras.Layer] = {}
        self.tensors: dict[str, Tensor] = {}
        self.shapes: dict[str, Shape] = {}
        """Of one row."""
        self._masks: dict[str, Tensor] = {}
        self._first_calls: dict[str, str] = {}

    def add(self, name: str, arguments: Arguments) -> None:
        """Call the node's layer on its sources, which must have been added."""
        owner = self.graph.owner(name)
        kind = LAYERS[str(owner.type)]
        if kind is INPUT:
            self._keep(name, construction(kind, name, arguments).made())
            return
        inputs = [self.tensors[source] for source in self.graph.sources[name]]
        check_axes(name, kind, arguments, self._inputs(name))
        if kind is LAYERS["Softmax"]:
            check_unmasked(name, inputs[0])
        given = inputs if kind.spreads or len(inputs) == 1 else [inputs]
        try:
            if owner.id not in self.layers:
                self.layers[owner.id] = construction(kind, owner.id, arguments).made()
            layer = self.layers[owner.id]
            masks = {k: made(v) for k, v in mask_arguments(self.graph, name, self._mask).items()}
            tensor = layer(*given, **arguments_for("call", kind, arguments), **masks)
            if _takes_on_trust(layer, arguments):
                weightless = {
                    k: v for k, v in arguments.items() if k not in ("use_scale", "score_mode")
                }
                twin = construction(kind, owner.id, weightless).made()
                specs = keras.tree.map_structure(_spec, given)
                tf.function(
                    lambda *x: twin(*x, training=True), autograph=False
                ).get_concrete_function(*specs)
        except Exception as error:  # Odd arguments make Keras raise errors of many types.
            first = self._first_calls.get(owner.id)
            earlier = (first, self._inputs(first)) if first else None
            raise GraphbuilderError(
                refusal(name, kind, self._inputs(name), earlier, error)
            ) from None
        if len(tensor.shape) < 2 or any(size is not None and size < 1 for size in tensor.shape):
            raise GraphbuilderError(
                f"`{name}` leaves nothing of {together(self._inputs(name))}. "
                "Make it cut less, or its input larger."
            )
        self._keep(name, tensor)
        self._first_calls.setdefault(owner.id, name)

    def _keep(self, name: str, tensor: Tensor) -> None:
        self.tensors[name], self.shapes[name] = tensor, tuple(tensor.shape[1:])

    def model(self, outputs: list[str]) -> keras.Model:
        used = sorted(self.graph.upstream(outputs))
        inputs = [name for name in used if self.graph.nodes[name].type == INPUT.name]
        return keras.Model(
            {name: self.tensors[name] for name in inputs},
            {name: self.tensors[name] for name in outputs},
            name="network",
        )

    def parameters(self, name: str) -> int:
        """The weights of the node's own layer. A node that shares has none."""
        layer = self.layers.get(name)
        return layer.count_params() if layer and layer.built else 0

    def weights(self) -> Counter[str]:
        """How many each layer of the model has, as far as it is wired."""
        owners = {self.graph.owner(name).id for name in self.graph.live & self.tensors.keys()}
        return Counter({owner: self.parameters(owner) for owner in sorted(owners)})

    def live_layers(self) -> dict[str, keras.Layer]:
        return {name: self.layers[name] for name in self.weights() if name in self.layers}

    def values_per_row(self) -> Counter[str]:
        """How many each node of the model gives, as far as it is wired."""
        live = sorted(self.graph.live & self.tensors.keys())
        return Counter({name: prod(n or 1 for n in self.tensors[name].shape) for name in live})

    def _mask(self, maker: str) -> Tensor:
        if maker not in self._masks:
            source = self.tensors[self.graph.sources[maker][0]]
            self._masks[maker] = mask_call(self.graph, maker, source).made()
        return self._masks[maker]

    def _inputs(self, name: str) -> Inputs:
        return [(source, self.shapes[source]) for source in self.graph.sources[name]]


def _spec(tensor: Tensor) -> tf.TensorSpec:
    # An open number of rows would fit any size, and this one fits none by chance.
    return tf.TensorSpec((1009, *tensor.shape[1:]), tensor.dtype)


def _takes_on_trust(layer: keras.Layer, arguments: Arguments) -> bool:
    """Whether its shapes are first compared in its arithmetic, which must then be traced."""
    broadcast = ("noise_shape", "scale", "offset", "mask_value")
    has_list = any(isinstance(arguments.get(name), list) for name in broadcast)
    return has_list or isinstance(layer, keras.layers.Attention)
