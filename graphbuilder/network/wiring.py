"""Nodes become Keras layers and tensors. Keras alone answers every question of shape."""

import re
from collections import Counter
from math import prod
from typing import Any

import keras

from graphbuilder.errors import GraphbuilderError
from graphbuilder.network.feed import Tensor
from graphbuilder.network.layers import INPUT, LAYERS, LayerType
from graphbuilder.network.verdict import per_row
from graphbuilder.project.graph import Graph

Arguments = dict[str, Any]


class Wiring:
    def __init__(self, graph: Graph) -> None:
        self.graph = graph
        self.layers: dict[str, keras.Layer] = {}
        self.tensors: dict[str, Tensor] = {}
        self._first_calls: dict[str, str] = {}

    def add(self, name: str, arguments: Arguments) -> None:
        """Call the node's layer on its sources, which must have been added."""
        owner = self.graph.owner(name)
        kind = LAYERS[str(owner.type)]
        if kind is INPUT:
            self.tensors[name] = keras.Input(name=name, **arguments)
            return
        inputs = [self.tensors[source] for source in self.graph.sources[name]]
        axis, rank = arguments.get("axis", -1), len(inputs[0].shape)
        if not 0 < abs(axis) < rank:
            raise GraphbuilderError(
                f"`{name}` has axis {axis}, but axis 0 counts the rows, and the last axis of its "
                f"inputs is {rank - 1}. Use -1 for the last axis."
            )
        try:
            if owner.id not in self.layers:
                self.layers[owner.id] = getattr(keras.layers, kind.name)(name=owner.id, **arguments)
            self.tensors[name] = self.layers[owner.id](inputs if len(inputs) > 1 else inputs[0])
        except (ValueError, TypeError) as error:
            raise GraphbuilderError(self._refusal(name, kind, error)) from None
        self._first_calls.setdefault(owner.id, name)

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

    def values_per_row(self) -> Counter[str]:
        """How many each node of the model gives, as far as it is wired."""
        live = sorted(self.graph.live & self.tensors.keys())
        return Counter({name: prod(n or 1 for n in self.tensors[name].shape) for name in live})

    def _described(self, name: str) -> list[str]:
        sources = self.graph.sources[name]
        return [f"`{source}` ({per_row(self.tensors[source].shape[1:])})" for source in sources]

    def _refusal(self, name: str, kind: LayerType, error: Exception) -> str:
        inputs = self._described(name)
        together = " and ".join(filter(None, [", ".join(inputs[:-1]), inputs[-1]]))
        if kind.mismatch:
            return f"`{name}` {kind.mismatch.format(*inputs, all=together)}"
        if first := self._first_calls.get(self.graph.owner(name).id):
            return (
                f"`{name}` reads {together}, but it shares its weights with `{first}`, which reads "
                f"{' and '.join(self._described(first))}. Give both inputs the same width, "
                "or stop sharing."
            )
        if self.tensors[self.graph.sources[name][0]].shape[-1] is None:
            return (
                f"`{name}` reads {together}, but needs to know how many. "
                "Give the Input a fixed shape."
            )
        said = " ".join(
            re.sub(r"\x1b\[\d+m", "", str(error)).split("Arguments received")[0].split()
        )
        return f"Keras refuses `{name}` on {together}: {said}"
