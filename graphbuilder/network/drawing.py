"""The edits that know the catalogues: placing layers, wiring them, and giving them heads.

They fill in what a person would choose next, and never change what that person has set.
"""

from collections.abc import Collection

import numpy as np
from pydantic import JsonValue

from graphbuilder.data.table import Column, Table
from graphbuilder.errors import GraphbuilderError
from graphbuilder.network.flow import activation, layer_type
from graphbuilder.network.layers import DENSE, EMBEDDING, INPUT, LAYERS, unknown_type
from graphbuilder.network.losses import LOSSES, Loss, find_loss, known_loss
from graphbuilder.project import edits
from graphbuilder.project.graph import Graph
from graphbuilder.project.schema import UNWIRED, Head, Node, Position, Project

MOST_CLASS_CODES = 10
SYNTHETIC_CLASSES = 3


def add_layer(project: Project, name: str, kind: str, position: Position | None = None) -> Project:
    if kind not in LAYERS:
        raise GraphbuilderError(unknown_type(name, kind))
    layer = LAYERS[kind]
    params = layer.start if project.data else layer.start | layer.start_without_data
    # A new layer must not pick up the weights of a deleted one that had its name.
    pretrained = "" if project.weights else None
    node = Node(id=name, type=kind, params=params, position=position, pretrained=pretrained)
    return edits.add_node(project, node)


def connect(project: Project, source: str, target: str, port: int = 0) -> Project:
    """Wire `source` into a port, in place of its wire. A port that takes many gains one more."""
    graph, origin, inputs = Graph(project), project.node(source), list(project.node(target).inputs)
    layer = layer_type(graph, target)
    if layer and layer.many:
        inputs.append(source)
    else:
        inputs += [UNWIRED] * (port + 1 - len(inputs))
        inputs[port] = source
    is_fresh_input = origin.type == INPUT.name and not graph.consumers[source]
    if layer is EMBEDDING and project.data and is_fresh_input and origin.encoding == "features":
        project = edits.change_node(project, source, encoding="ids")
    return edits.set_inputs(project, target, inputs)


def erase(
    project: Project, nodes: Collection[str] = (), wires: Collection[tuple[str, int]] = ()
) -> Project:
    """Remove nodes with their wires, and other wires by their target and their place in it."""
    graph = Graph(project)
    for name, node in graph.nodes.items():
        cut = [source in nodes or (name, at) in wires for at, source in enumerate(node.inputs)]
        if any(cut):
            layer = layer_type(graph, name)
            # Among labelled ports a place has a meaning, so the other wires keep theirs.
            hole = [UNWIRED] if layer and len(node.inputs) == len(layer.ports) else []
            kept = (hole if gone else [s] for s, gone in zip(node.inputs, cut, strict=True))
            project = edits.set_inputs(project, name, (s for part in kept for s in part))
    for name in nodes:
        remove = edits.remove_node if name in graph.nodes else edits.remove_head
        project = remove(project, name)
    return project


def absentees(project: Project) -> set[str]:
    """The names that wires or heads refer to, but that no node has. `erase` clears them."""
    named = {source for node in project.nodes for source in node.inputs}
    named |= {head.node for head in project.heads}
    return named - {UNWIRED, *(node.id for node in project.nodes)}


def shareable(project: Project, name: str) -> list[str]:
    """The other nodes whose layer `name` could call."""
    layer = layer_type(Graph(project), name)
    if layer is None or not layer.has_weights:
        return []
    return sorted(node.id for node in project.nodes if node.type == layer.name and node.id != name)


def attach_head(
    project: Project, name: str, target: tuple[str, ...] = (), table: Table | None = None
) -> Project:
    """Let a node learn `target`, with the loss that suits it. With no data, it needs none."""
    earlier = project.head(name)
    if table is None:
        ending = activation(Graph(project), name)
        loss = loss_after(ending)
    else:
        loss = suited_loss(table[target[0]])
        if loss.classes:
            project = edits.settle_split(project, stratify=target[0])
    head = Head(node=name, target=target, loss=loss.name, weight=earlier.weight if earlier else 1)
    if earlier and (chosen := known_loss(earlier.loss)) and chosen.task == loss.task:
        loss, head = chosen, earlier.changed(target=target, reconstructs=None, positive=None)
    return edits.set_head(_suit_layer(project, name, loss), head)


def loss_after(ending: str) -> Loss:
    """The loss that an activation suggests."""
    usual = {"sigmoid": "binary_crossentropy", "softmax": "sparse_categorical_crossentropy"}
    return LOSSES[usual.get(ending, "mean_squared_error")]


def suited_loss(column: Column) -> Loss:
    if column.is_one_hot:
        return LOSSES["categorical_crossentropy"]
    if column.kind in ("array", "date"):
        return LOSSES["mean_squared_error"]
    names = column.labels[1]
    if len(names) == 2:
        return LOSSES["binary_crossentropy"]
    if not column.is_numeric or _are_class_codes(column):
        return LOSSES["sparse_categorical_crossentropy"]
    return LOSSES["mean_squared_error"]


def _are_class_codes(column: Column) -> bool:
    """A few whole numbers that count from 0 or 1, as in a column of digits or ticket classes."""
    values = np.unique(column.values[~column.missing])
    if not 2 < len(values) <= MOST_CLASS_CODES:
        return False
    return values[0] in (0, 1) and bool((np.diff(values) == 1).all())


def change_loss(project: Project, name: str, loss: str) -> Project:
    new, head = find_loss(loss), project.head(name)
    metrics = [metric for metric in head.metrics if metric in new.metrics] if head else []
    return edits.change_head(_suit_layer(project, name, new), name, loss=new.name, metrics=metrics)


def detach_head(project: Project, name: str) -> Project:
    project = _suit_layer(project, name, None)
    if project.node(name).type == DENSE.name and "units" not in project.node(name).params:
        project = edits.set_param(project, name, "units", DENSE.start["units"])
    return edits.remove_head(project, name)


def _suit_layer(project: Project, name: str, loss: Loss | None) -> Project:
    """A Dense that only answers gets the size and activation for its loss, unless it was set."""
    graph, params = Graph(project), project.node(name).params
    if project.node(name).type != DENSE.name or graph.consumers[name] or graph.calls(name)[1:]:
        return project

    def suited(loss: Loss | None) -> dict[str, JsonValue]:
        if loss is None:
            return DENSE.start
        units = SYNTHETIC_CLASSES if loss.task == "several classes" else 1
        ending = None if loss.activation == "linear" else loss.activation
        return {"units": None if project.data else units, "activation": ending}

    given = suited(known_loss(head.loss) if (head := project.head(name)) else None)
    for param, value in suited(loss).items():
        if params.get(param) == given[param]:
            project = edits.set_param(project, name, param, value)
    return project
