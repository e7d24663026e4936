"""A project that passed its checks, with all that it learned from the data, ready to build."""

from collections.abc import Iterable
from dataclasses import dataclass
from math import ceil
from typing import Any

import keras

from graphbuilder.data.dataset import Dataset
from graphbuilder.network.calls import Arguments
from graphbuilder.network.compiling import loss_call, metric_calls, optimizer_call
from graphbuilder.network.encodings import Encoding
from graphbuilder.network.feed import Feed, Source, Tensor
from graphbuilder.network.heads import AnyTarget
from graphbuilder.network.verdict import Start
from graphbuilder.network.wiring import Wiring
from graphbuilder.project.graph import Graph
from graphbuilder.project.schema import Derived, Head, Project, Value


class Fitted(Value):
    """What stands between the user's columns and the network. A run keeps it."""

    sources: tuple[Source, ...]
    derived: tuple[Derived, ...]
    encodings: dict[str, Encoding]
    targets: dict[str, AnyTarget]
    rows_at_once: int
    """How many rows one forward pass may take, and still be brief and modest in memory."""

    def encoded(self, columns: dict[str, Tensor]) -> dict[str, Tensor]:
        """What each Input gives for these source columns."""
        feed = Feed(self.sources, self.derived, columns)
        return {name: e.widen(e.compact(feed)) for name, e in self.encodings.items()}


@dataclass(frozen=True)
class Plan:
    project: Project
    dataset: Dataset
    fitted: Fitted
    arguments: dict[str, Arguments]
    """For each node of the model, in order: its layer's arguments, with the blanks filled."""
    parameters: int
    starts: dict[str, Start]

    @property
    def kept(self) -> list[str]:
        """The layers that start from earlier weights."""
        return [name for name, start in self.starts.items() if start.kept]

    @property
    def steps(self) -> int:
        """Of all the planned epochs."""
        training = self.project.training
        return training.epochs * ceil(self.dataset.training.sum() / training.batch_size)

    @property
    def heads(self) -> dict[str, Head]:
        return {head.node: head for head in sorted(self.project.heads, key=lambda h: h.node)}

    def build(self) -> keras.Model:
        """The network, with fresh weights, not yet compiled."""
        return build_network(Graph(self.project), self.arguments, self.project.training.seed)

    def probe(self, network: keras.Model, names: Iterable[str]) -> keras.Model:
        """A model on the layers of `network`, whose outputs are these nodes."""
        wiring = Wiring(Graph(self.project))
        wiring.layers = {layer.name: layer for layer in network.layers}
        for name, values in self.arguments.items():
            wiring.add(name, values)
        return wiring.model(list(names))

    def loss(self, head: str, **options: Any) -> keras.Loss:
        return loss_call(self.heads[head], self.fitted.targets[head], **options).made()

    def optimizer(self) -> keras.Optimizer:
        return optimizer_call(self.project.training, self.steps).made()

    def compile(self, model: keras.Model, optimizer: keras.Optimizer, metrics: bool = True) -> None:
        scored = {
            name: [call.made() for call in metric_calls(head, self.fitted.targets[name])]
            for name, head in self.heads.items()
        }
        model.compile(
            optimizer=optimizer,
            loss={name: self.loss(name) for name in self.heads},
            loss_weights={name: head.weight for name, head in self.heads.items()},
            weighted_metrics=scored if metrics else None,
        )


def build_network(graph: Graph, arguments: dict[str, Arguments], seed: int) -> keras.Model:
    keras.utils.set_random_seed(seed)
    wiring = Wiring(graph)
    for name, values in arguments.items():
        wiring.add(name, values)
    return wiring.model(graph.heads)
