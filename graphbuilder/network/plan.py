"""A project that passed its checks, with all that it learned from the data, ready to build."""

from dataclasses import dataclass

import keras

from graphbuilder.data.dataset import Dataset
from graphbuilder.network.encodings import Encoding
from graphbuilder.network.feed import Source
from graphbuilder.network.heads import AnyTarget
from graphbuilder.network.losses import find_loss, find_optimizer
from graphbuilder.network.metrics import network_metrics
from graphbuilder.network.wiring import Arguments, Wiring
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


@dataclass(frozen=True)
class Plan:
    project: Project
    dataset: Dataset
    fitted: Fitted
    arguments: dict[str, Arguments]
    """For each node of the model, in order: its layer's arguments, with the blanks filled."""
    parameters: int

    @property
    def heads(self) -> dict[str, Head]:
        return {head.node: head for head in sorted(self.project.heads, key=lambda h: h.node)}

    def build(self) -> keras.Model:
        """The network, with fresh weights, not yet compiled."""
        return build_network(Graph(self.project), self.arguments, self.project.training.seed)

    def loss(self, head: str, reduction: str | None = "sum_over_batch_size") -> keras.Loss:
        loss = find_loss(self.heads[head].loss)
        logits = {"from_logits": self.fitted.targets[head].logits} if loss.classes else {}
        return getattr(keras.losses, loss.keras_class)(reduction=reduction, **logits)

    def optimizer(self) -> keras.Optimizer:
        training = self.project.training
        kind = getattr(keras.optimizers, find_optimizer(training.optimizer).keras_class)
        return kind(learning_rate=training.learning_rate)

    def compile(self, model: keras.Model, optimizer: keras.Optimizer, metrics: bool = True) -> None:
        targets = self.fitted.targets
        scored = {name: network_metrics(head, targets[name]) for name, head in self.heads.items()}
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
