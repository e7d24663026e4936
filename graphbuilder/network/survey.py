"""One pass over a project: it fits the encodings and heads, wires the layers, and notes faults."""

from contextlib import suppress
from functools import partial

import keras
import pandas as pd

from graphbuilder.data.dataset import Dataset, load_dataset
from graphbuilder.errors import GraphbuilderError, listed
from graphbuilder.network import remedies, targets
from graphbuilder.network.arguments import Blanks, WaitingError
from graphbuilder.network.calls import Arguments
from graphbuilder.network.encodings import Encoding, Ids, Raw
from graphbuilder.network.faults import Faults
from graphbuilder.network.flow import activation, embeddings_fed, is_frozen, layer_type, live_inputs
from graphbuilder.network.heads import AnyTarget
from graphbuilder.network.inputs import fit_encodings
from graphbuilder.network.layers import EMBEDDING, NORMALIZATION
from graphbuilder.network.losses import find_loss
from graphbuilder.network.masks import averaged_paddings
from graphbuilder.network.memory import check_memory
from graphbuilder.network.pretrained import Index, read_index
from graphbuilder.network.reconstruction import check_original, fit_reconstruction
from graphbuilder.network.scaling import scale_targets
from graphbuilder.network.shape_remedies import ShapeRemedies
from graphbuilder.network.sources import check_keys
from graphbuilder.network.structure import check_goal, check_nodes
from graphbuilder.network.synthetic import ANY_LENGTH
from graphbuilder.network.verdict import Problem, Start, per_row
from graphbuilder.network.wiring import Wiring
from graphbuilder.project.graph import Graph
from graphbuilder.project.schema import Head, Project

SHRINKING = ("Convolution", "Pooling", "Resize")


class Survey:
    """It must be made `weightless`. It keeps all that it works out."""

    def __init__(self, project: Project, data: pd.DataFrame | Dataset | None = None) -> None:
        self.project = project
        self.graph = Graph(project)
        self.heads = {head.node: head for head in project.heads if head.node in self.graph.nodes}
        self.faults = Faults()
        self.wiring = Wiring(self.graph)
        self._mending = ShapeRemedies(self.graph, self.wiring.shapes)
        self.arguments: dict[str, Arguments] = {}
        self.encodings: dict[str, Encoding] = {}
        self.targets: dict[str, AnyTarget] = {}
        self.dataset = data if isinstance(data, Dataset) else self._load(data)

        check_nodes(self.graph, self.faults)
        unsound = {name for name in self.graph.nodes if self.faults.on(name)}
        check_goal(project, self.graph, self.faults)
        if self.dataset:
            self.encodings = fit_encodings(self.graph, self.dataset, self.faults)
        self._earlier: Index | None = None
        with self.faults.blaming(None):
            self._earlier = read_index(project)
        if self._earlier:
            self.encodings = {n: self._earlier.inherited(e) for n, e in self.encodings.items()}
        for head in self.heads.values():
            self._fit_head(head)
        self._wire(unsound)
        for head in self.heads.values():
            if head.node in self.wiring.tensors and not self.faults.on(head.node):
                with self.faults.blaming(head.node):
                    self._check_output(head)
        if self.dataset:
            check_keys(self.graph, self.dataset, self.faults)
        check_memory(self.wiring, project.training, self.dataset, self.faults)
        self.starts: dict[str, Start] = {}
        if self._earlier:
            layers = self.wiring.live_layers()
            self.starts = self._earlier.starts(self.graph, layers, self.encodings, self.targets)
        self._check_frozen_layers_have_learned()
        self._check_means_have_steps()
        self._check_something_learns()
        if project.data is None and not self.problems():
            self._check_open_sizes()

    def _load(self, frame: pd.DataFrame | None) -> Dataset | None:
        if self.project.data is not None:
            with self.faults.blaming(None):
                dataset = load_dataset(self.project.data, frame)
                self.faults.add(None, *dataset.faults)
                return dataset
        return None

    def _fit_head(self, head: Head) -> None:
        columns = self.dataset.table.columns if self.dataset else ()
        with self.faults.blaming(head.node, lambda: remedies.meant_target(head, columns)):
            loss, ending = find_loss(head.loss), activation(self.graph, head.node)
            if head.reconstructs is not None:
                check_original(self.graph, head, head.reconstructs)
            elif self.dataset and self.dataset.unmade.isdisjoint(head.target):
                self.targets[head.node] = targets.fit_target(head, loss, ending, self.dataset)
                targets.check_metrics(head, self.targets[head.node])
            targets.check_activation(head, loss, ending)
        for name in live_inputs(self.graph):
            if self.dataset:
                with self.faults.blaming(name):
                    targets.check_leak(self.graph.nodes[name], head, self.dataset)

    def _wire(self, unsound: set[str]) -> None:
        has_data = self.project.data is not None
        blanks = Blanks(
            self.graph,
            self.heads,
            has_data,
            self.dataset,
            self.encodings,
            self.targets,
            self.wiring.shapes,
        )
        for name in self.graph.order:
            owner, kind = self.graph.owner(name).id, layer_type(self.graph, name)
            if kind is None or owner in unsound - {name}:
                continue
            ready = all(source in self.wiring.tensors for source in self.graph.sources[name])
            with suppress(WaitingError), self.faults.blaming(name):
                blanks.check_ids_are_looked_up(name)
                blanks.check_pixels_are_scaled_once(name)
                if kind is EMBEDDING and ready:
                    blanks.check_ids_reach(name)
                with self.faults.blaming(owner):
                    self.arguments[name] = blanks.filled(name)
                if name in self.arguments and ready and name not in unsound:
                    with self.faults.blaming(name, partial(self._mending.for_layer, name)):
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
        if loss.classes is None and head.reconstructs is None:
            # Only an Input with no data leaves a size open, and synthetic data settles it.
            found = tuple(size or ANY_LENGTH for size in found)
        if None in found:
            raise GraphbuilderError(
                f"`{head.node}` gives {per_row(found)} for each row, but its head needs a fixed "
                "number. Give its Input a fixed shape."
            )
        towers, found = targets.split_towers(head, found)
        if (name := head.reconstructs) is not None:
            if name in self.wiring.tensors:
                self.targets[head.node] = fit_reconstruction(
                    self.wiring, head, name, self.encodings.get(name), self.dataset
                )
        elif self.project.data is None:
            self.targets[head.node] = targets.imagine_target(head, loss, found, ending)
        if target := self.targets.get(head.node):
            self.targets[head.node] = towered = target.changed(towers=towers)
            mend = partial(self._mending.for_head, head.node, towered.node_shape)
            with self.faults.blaming(head.node, mend):
                targets.check_shape(head, target, found, ending)
            targets.check_metrics(head, target)
            targets.check_class_options(head, loss, target)
            targets.check_name(head.node, self.targets)

    def _check_frozen_layers_have_learned(self) -> None:
        for name, start in self.starts.items():
            is_measured = layer_type(self.graph, name) is NORMALIZATION
            if not start.kept and is_frozen(self.graph, name) and not is_measured:
                self.faults.add(
                    name,
                    f"`{name}` is frozen, but starts afresh, as {start.reason}. Its weights would "
                    "stay random. Turn `trainable` on, under More settings.",
                    remedy=remedies.setting("Unfreeze it", name, "trainable", None),
                )

    def _check_means_have_steps(self) -> None:
        for name, maker, padding in averaged_paddings(self.graph):
            if isinstance(encoding := self.encodings.get(name), Ids):
                self.faults.add(
                    maker,
                    f"`{maker}` masks id 0, which `{name}` gives for every unknown name, so a row "
                    "may have nothing to average. Turn `mask_zero` off.",
                    remedy=remedies.setting("Turn `mask_zero` off", maker, "mask_zero", None),
                )
            elif isinstance(encoding, Raw) and self.dataset:
                self.encodings[name] = encoding = encoding.changed(padding=padding)
                with self.faults.blaming(name):
                    encoding.check_steps(self.dataset.table)

    def _check_open_sizes(self) -> None:
        """Keras lets an open size fit any other, but synthetic rows give it one."""
        inputs = live_inputs(self.graph)
        if not any(None in self.wiring.shapes.get(name, ()) for name in inputs):
            return
        settled = Wiring(self.graph)
        for name in (n for n in self.graph.order if n in self.graph.live & self.arguments.keys()):
            arguments = self.arguments[name]
            if name in inputs:
                arguments = arguments | {"shape": [n or ANY_LENGTH for n in arguments["shape"]]}
            try:
                settled.add(name, arguments)
            except GraphbuilderError as error:
                # A network for larger images is sound, though the synthetic ones are too small.
                if not (kind := layer_type(self.graph, name)) or kind.family not in SHRINKING:
                    self.faults.add(name, f"{error} With no data, an open size is {ANY_LENGTH}.")
                break

    def _check_something_learns(self) -> None:
        layers = self.wiring.live_layers().values()
        if (
            self.heads
            and not any(layer.trainable_weights for layer in layers)
            and not self.problems()
        ):
            self.faults.add(
                self.graph.heads[0],
                f"Nothing that feeds {listed(self.graph.heads, 'or')} has weights to learn. "
                "Add a Dense or an Embedding, or unfreeze a layer.",
            )

    def scaled_targets(self) -> dict[str, AnyTarget]:
        """Each head's target, with its training units."""
        targets = dict(sorted(self.targets.items()))
        if self.dataset:
            targets = scale_targets(self.graph, self.heads, targets, self.dataset)
        if self._earlier:
            targets = self._earlier.in_earlier_units(self.graph, targets, self.starts)
        return targets

    def problems(self) -> list[Problem]:
        needed = self.graph.live | {self.graph.owner(name).id for name in self.graph.live}
        places = [None, *self.graph.order, *sorted(self.graph.nodes.keys() - set(self.graph.order))]
        return [
            problem
            for place in places
            if place is None or place in needed
            for problem in self.faults.on(place)
        ]

    def outputs(self) -> list[str]:
        """The heads, if they can be built. With no head, the ends of as much as can be."""
        built = self.wiring.tensors.keys()
        ends = [name for name in built if built.isdisjoint(self.graph.consumers[name])]
        outputs = self.graph.heads or sorted(ends)
        return outputs if built >= set(outputs) else []

    def model(self) -> keras.Model | None:
        return self.wiring.model(outputs) if (outputs := self.outputs()) else None
