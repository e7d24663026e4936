"""Checking a project: every fault at once, each on its node, without allocating a weight."""

from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from math import prod
from typing import TypeVar

import keras
import numpy as np
import pandas as pd
import psutil

from graphbuilder.data.dataset import Dataset, load_dataset
from graphbuilder.errors import GraphbuilderError, listed, suggestion
from graphbuilder.network import targets
from graphbuilder.network.arguments import Blanks, WaitingError
from graphbuilder.network.encodings import Encoding, Features, Raw
from graphbuilder.network.faults import Faults
from graphbuilder.network.feed import stacked
from graphbuilder.network.flow import activation, embeddings_fed, layer_type
from graphbuilder.network.heads import AnyTarget, Reconstruction
from graphbuilder.network.inputs import fit_encodings
from graphbuilder.network.layers import EMBEDDING, INPUT
from graphbuilder.network.losses import OPTIMIZERS, find_loss, find_optimizer
from graphbuilder.network.structure import check_goal, check_nodes
from graphbuilder.network.verdict import NodeFacts, Problem, Verdict, per_row
from graphbuilder.network.wiring import Arguments, Wiring
from graphbuilder.project.graph import Graph
from graphbuilder.project.schema import Head, Project

Answer = TypeVar("Answer")


def check_project(project: Project, frame: pd.DataFrame | None = None) -> Verdict:
    return weightless(lambda: Survey(project, frame).verdict())


def weightless(work: Callable[[], Answer]) -> Answer:
    """Run `work` with layers that know their weights' shapes, but never allocate them.

    Keras lists such weights per thread, and would allocate them all at its next real call.
    So they get a thread that ends here.
    """

    def scoped() -> Answer:
        with keras.StatelessScope(initialize_variables=False):
            return work()

    with ThreadPoolExecutor(1) as thread:
        return thread.submit(scoped).result()


class Survey:
    """One pass over a project, which must run `weightless`. It keeps all that it works out."""

    def __init__(self, project: Project, data: pd.DataFrame | Dataset | None = None) -> None:
        self.project = project
        self.graph = Graph(project)
        self.heads = {head.node: head for head in project.heads if head.node in self.graph.nodes}
        self.faults = Faults()
        self.wiring = Wiring(self.graph)
        self.arguments: dict[str, Arguments] = {}
        self.encodings: dict[str, Encoding] = {}
        self.targets: dict[str, AnyTarget] = {}
        self.dataset = data if isinstance(data, Dataset) else self._load(data)

        check_nodes(self.graph, self.faults)
        unsound = {name for name in self.graph.nodes if self.faults.on(name)}
        check_goal(project, self.graph, self.faults)
        if self.dataset:
            self.encodings = fit_encodings(self.graph, self.dataset, self.faults)
        for head in self.heads.values():
            self._fit_head(head)
        self._wire(unsound)
        for head in self.heads.values():
            if head.node in self.wiring.tensors and not self.faults.on(head.node):
                with self.faults.blaming(head.node), suppress(WaitingError):
                    self._check_output(head)
        self._check_weights()

    def _load(self, frame: pd.DataFrame | None) -> Dataset | None:
        if self.project.data is not None:
            with self.faults.blaming(None):
                dataset = load_dataset(self.project.data, frame)
                self.faults.add(None, *dataset.faults)
                return dataset
        return None

    def _inputs(self) -> list[str]:
        return [name for name, node in self.graph.nodes.items() if node.type == INPUT.name]

    def _fit_head(self, head: Head) -> None:
        with self.faults.blaming(head.node):
            loss, ending = find_loss(head.loss), activation(self.graph, head.node)
            if head.reconstructs is not None:
                self._check_reconstructed(head, head.reconstructs)
            elif self.dataset and self.dataset.unmade.isdisjoint(head.target):
                self.targets[head.node] = targets.fit_target(head, loss, ending, self.dataset)
                targets.check_metrics(head, self.targets[head.node])
            targets.check_activation(head, loss, ending)
        for name in self._inputs():
            if self.dataset and name in self.graph.live:
                with self.faults.blaming(name):
                    targets.check_leak(self.graph.nodes[name], head, self.dataset)

    def _check_reconstructed(self, head: Head, name: str) -> None:
        start = f"`{head.node}` reconstructs `{name}`"
        used = [name for name in self._inputs() if name in self.graph.live]
        if head.target:
            raise GraphbuilderError(f"{start}, so it cannot also have a `target`. Remove one.")
        if name not in used:
            raise GraphbuilderError(
                f"{start}, which is no Input of the model. {suggestion(name, used)}"
            )
        if embeddings_fed(self.graph, name):
            raise GraphbuilderError(f"{start}, which holds ids. Make its column a class target.")
        if find_loss(head.loss).classes in ("one-hot", "sparse"):
            raise GraphbuilderError(
                f"{start}, but its loss is for classes. Use mean_squared_error."
            )

    def _wire(self, unsound: set[str]) -> None:
        has_data = self.project.data is not None
        blanks = Blanks(
            self.graph, self.heads, has_data, self.dataset, self.encodings, self.targets
        )
        for name in self.graph.order:
            owner, kind = self.graph.owner(name).id, layer_type(self.graph, name)
            if kind is None or owner in unsound - {name}:
                continue
            ready = all(source in self.wiring.tensors for source in self.graph.sources[name])
            with suppress(WaitingError), self.faults.blaming(name):
                blanks.check_ids_are_looked_up(name)
                if kind is EMBEDDING and ready:
                    blanks.check_ids_reach(name)
                with self.faults.blaming(owner):
                    self.arguments[name] = blanks.filled(name)
                if name in self.arguments and ready and name not in unsound:
                    self.wiring.add(name, self.arguments[name])
        for name, encoding in self.encodings.items():
            if isinstance(encoding, Raw):
                with self.faults.blaming(name):
                    self._bound_ids(name, encoding)

    def _bound_ids(self, name: str, encoding: Raw) -> None:
        tables = [self.wiring.layers.get(table) for table in embeddings_fed(self.graph, name)]
        if self.dataset and tables and all(tables):
            size = min(table.input_dim for table in tables if table)
            self.encodings[name] = encoding = encoding.changed(ids_below=size)
            for column in encoding.columns:
                encoding.check_ids(self.dataset.table[column])

    def _check_output(self, head: Head) -> None:
        found = self.wiring.tensors[head.node].shape[1:]
        loss, ending = find_loss(head.loss), activation(self.graph, head.node)
        if None in found:
            raise GraphbuilderError(
                f"`{head.node}` gives {per_row(found)} for each row, but a head needs a fixed "
                "number. Give its Input a fixed shape."
            )
        if head.reconstructs is not None:
            self.targets[head.node] = self._reconstruction(head, head.reconstructs, found)
        elif self.project.data is None:
            self.targets[head.node] = targets.imagine_target(head, loss, found)
        if target := self.targets.get(head.node):
            targets.check_shape(head, target, found, ending)
            targets.check_metrics(head, target)

    def _reconstruction(self, head: Head, name: str, found: tuple[int, ...]) -> Reconstruction:
        if name not in self.wiring.tensors:
            raise WaitingError
        loss, ending = find_loss(head.loss), activation(self.graph, head.node)
        shape, encoding = self.wiring.tensors[name].shape[1:], self.encodings.get(name)
        if None in shape:
            raise GraphbuilderError(f"`{name}` needs a fixed shape for `{head.node}` to copy it.")
        if self.dataset and isinstance(encoding, Raw):
            values = stacked([self.dataset.table[column] for column in encoding.columns])
            targets.check_range(head, loss, ending, f"`{name}`", values)
        elif isinstance(encoding, Features):
            what = f"`{name}`, once encoded, typically"
            values = np.array([-2, 0, 2] if encoding.numbers else [0, 1])
            targets.check_range(head, loss, ending, what, values)
        logits = loss.classes is not None and ending == "linear"
        shape = found if prod(found) == prod(shape) else shape
        return Reconstruction(input=name, shape=shape, logits=logits)

    def _check_weights(self) -> None:
        owners = {
            self.graph.owner(name).id for name in self.graph.live & self.wiring.tensors.keys()
        }
        counts = Counter({owner: self.parameters(owner) for owner in sorted(owners)})
        slots = max(optimizer.slots for optimizer in OPTIMIZERS.values())
        with suppress(GraphbuilderError):
            slots = find_optimizer(self.project.training.optimizer).slots
        # The weights and the optimizer's slots: live, at the last epoch and at the best. And gradients.
        needed, held = 4 * counts.total() * (3 * (1 + slots) + 1), psutil.virtual_memory().total
        if needed > held:
            name, count = counts.most_common(1)[0]
            self.faults.add(
                next(call for call in [name, *self.graph.calls(name)] if call in self.graph.live),
                f"`{name}` has {count:,} weights. Training needs about {needed / 1e9:,.0f} GB, "
                f"and this machine has {held / 1e9:,.0f} GB of memory. Make it or its input smaller.",
            )
        if self.heads and not counts.total() and not self.problems():
            self.faults.add(
                self.graph.heads[0],
                f"Nothing that feeds {listed(self.graph.heads, 'or')} has weights to learn. "
                "Add a Dense or an Embedding.",
            )

    def parameters(self, name: str) -> int:
        layer = self.wiring.layers.get(name)
        return layer.count_params() if layer and layer.built else 0

    def problems(self) -> list[Problem]:
        needed = self.graph.live | {self.graph.owner(name).id for name in self.graph.live}
        places = [None, *self.graph.order, *sorted(self.graph.nodes.keys() - set(self.graph.order))]
        return [
            Problem(place, message)
            for place in places
            if place is None or place in needed
            for message in self.faults.on(place)
        ]

    def model(self) -> keras.Model | None:
        """The network, if its heads can be built. With no head, as much of it as can be."""
        built = self.wiring.tensors.keys()
        ends = [name for name in built if built.isdisjoint(self.graph.consumers[name])]
        outputs = self.graph.heads or sorted(ends)
        return self.wiring.model(outputs) if outputs and built >= set(outputs) else None

    def verdict(self) -> Verdict:
        problems, model = self.problems(), self.model()
        blamed = {problem.node for problem in problems}

        def facts(name: str) -> NodeFacts:
            tensor = self.wiring.tensors.get(name)
            shape = None if tensor is None else tuple(tensor.shape)
            count = None if tensor is None else self.parameters(name)
            faults = tuple(self.faults.on(name))
            if name in blamed:
                return NodeFacts("problem", shape, count, faults)
            if name not in self.graph.live:
                return NodeFacts("unused", shape, count, faults)
            return NodeFacts("waiting" if tensor is None else "ok", shape, count)

        nodes = {name: facts(name) for name in self.graph.nodes}
        return Verdict(problems, model.count_params() if model else None, nodes)
