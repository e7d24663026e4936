"""Fitting a head that reconstructs an Input, and refusing those that cannot."""

from math import prod

import numpy as np

from graphbuilder.data.dataset import Dataset
from graphbuilder.errors import GraphbuilderError, suggestion
from graphbuilder.network.encodings import Encoding, Features, Raw
from graphbuilder.network.feed import stacked
from graphbuilder.network.flow import activation, embeddings_fed, live_inputs
from graphbuilder.network.heads import Reconstruction
from graphbuilder.network.losses import find_loss
from graphbuilder.network.targets import check_range
from graphbuilder.network.wiring import Wiring
from graphbuilder.project.graph import Graph
from graphbuilder.project.schema import Head


def check_original(graph: Graph, head: Head, name: str) -> None:
    """Whether the node `name` is something that this head can reconstruct."""
    start = f"`{head.node}` reconstructs `{name}`"
    if head.target:
        raise GraphbuilderError(f"{start}, so it cannot also have a `target`. Remove one.")
    if name not in (used := live_inputs(graph)):
        raise GraphbuilderError(
            f"{start}, which is no Input of the model. {suggestion(name, used)}"
        )
    if embeddings_fed(graph, name):
        raise GraphbuilderError(f"{start}, which holds ids. Make its column a class target.")
    if (loss := find_loss(head.loss)).task == "several classes" or loss.on_scores:
        raise GraphbuilderError(f"{start}, but its loss is for classes. Use mean_squared_error.")


def fit_reconstruction(
    wiring: Wiring, head: Head, name: str, encoding: Encoding | None, dataset: Dataset | None
) -> Reconstruction:
    loss, ending = find_loss(head.loss), activation(wiring.graph, head.node)
    shape, found = wiring.tensors[name].shape[1:], wiring.tensors[head.node].shape[1:]
    if None in shape:
        raise GraphbuilderError(f"`{name}` needs a fixed shape for `{head.node}` to copy it.")
    if dataset and isinstance(encoding, Raw):
        values = stacked([dataset.table[c] for c in encoding.columns]) / encoding.brightest
        check_range(head, loss, ending, f"`{name}`", values)
    elif encoding is not None:
        is_standardised = isinstance(encoding, Features) and encoding.numbers
        values = np.array([-2, 0, 2] if is_standardised else [0, 1])
        check_range(head, loss, ending, f"`{name}`, once encoded, typically", values)
    return Reconstruction(
        input=name,
        shape=found if prod(found) == prod(shape) else shape,
        logits=loss.classes is not None and ending == "linear",
    )
