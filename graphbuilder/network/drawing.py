"""The edits that know the catalogues: placing layers, wiring them and freezing them.

They fill in what a person would choose next, and never change what that person has set.
"""

from collections.abc import Collection, Iterable

import numpy as np
from pydantic import JsonValue

from graphbuilder.data.table import Table
from graphbuilder.errors import GraphbuilderError
from graphbuilder.network.flow import layer_type
from graphbuilder.network.layers import EMBEDDING, INPUT, LAYERS, unknown_type
from graphbuilder.project import edits
from graphbuilder.project.graph import Graph
from graphbuilder.project.schema import UNWIRED, Node, Project

Place = tuple[str, int]
"""Where a wire arrives: a node, and an index into its inputs."""


def add_layer(project: Project, name: str, kind: str, **params: JsonValue) -> Project:
    """A fresh, unwired node. None among `params` leaves an argument blank."""
    if kind not in LAYERS:
        raise GraphbuilderError(unknown_type(name, kind))
    layer = LAYERS[kind]
    params = (layer.start if project.data else layer.start | layer.start_without_data) | params
    params = {param: value for param, value in params.items() if value is not None}
    # A new layer must not pick up the weights of a deleted one that had its name.
    pretrained = "" if project.weights else None
    return edits.add_node(project, Node(id=name, type=kind, params=params, pretrained=pretrained))


def connect(project: Project, source: str, target: str, port: int = 0) -> Project:
    """Wire `source` into a port, in place of its wire. A port that takes many gains one more."""
    inputs, layer = project.node(target).inputs, layer_type(Graph(project), target)
    if layer and layer.many:
        port = [*inputs, UNWIRED].index(UNWIRED)
    return plug(project, source, [(target, port)])


def plug(project: Project, source: str, places: Iterable[Place]) -> Project:
    """Let `source` feed these places, whatever fed them before."""
    graph, origin = Graph(project), project.node(source)
    above = graph.upstream([source])
    is_fresh_input = origin.type == INPUT.name and not graph.consumers[source]
    for target, at in places:
        inputs = list(project.node(target).inputs)
        if target in above:
            raise GraphbuilderError(
                f"A wire from `{source}` to `{target}` would make a cycle, and values can only "
                "flow forward."
            )
        is_lookup = layer_type(graph, target) is EMBEDDING
        if is_lookup and project.data and is_fresh_input and origin.encoding == "features":
            project = edits.change_node(project, source, encoding="ids")
        inputs += [UNWIRED] * (at + 1 - len(inputs))
        inputs[at] = source
        project = edits.set_inputs(project, target, inputs)
    return project


def erase(project: Project, nodes: Collection[str] = (), wires: Collection[Place] = ()) -> Project:
    """Remove nodes with their wires, and the wires that arrive at these places."""
    graph = Graph(project)
    for name, node in graph.nodes.items():
        cut = [source in nodes or (name, at) in wires for at, source in enumerate(node.inputs)]
        if any(cut):
            layer = layer_type(graph, name)
            # Among labelled ports a place has a meaning, so the other wires keep theirs.
            hole = [UNWIRED] if layer and not layer.many and len(cut) <= len(layer.ports) else []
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


def cut_below(project: Project, name: str) -> Project:
    """Remove all that is computed from a node, as when a trained model gets a new top."""
    return erase(project, Graph(project).downstream([name]) - {name})


def start_afresh(project: Project) -> Project:
    """Drop the earlier weights. What was frozen to keep them must now learn."""
    return freeze(edits.start_from(project, None), (node.id for node in project.nodes), False)


def freeze(project: Project, names: Iterable[str], frozen: bool) -> Project:
    graph = Graph(project)
    owners = {
        graph.owner(n).id for n in names if (kind := layer_type(graph, n)) and kind.has_weights
    }

    def changed(node: Node) -> Node:
        params = {name: value for name, value in node.params.items() if name != "trainable"}
        return node.changed(params={**params, "trainable": False} if frozen else params)

    return project.changed(nodes=[changed(n) if n.id in owners else n for n in project.nodes])


def shareable(project: Project, name: str) -> list[str]:
    """The other nodes whose layer `name` could call."""
    layer = layer_type(Graph(project), name)
    if layer is None or not layer.has_weights:
        return []
    return sorted(node.id for node in project.nodes if node.type == layer.name and node.id != name)


def choose_columns(project: Project, name: str, columns: list[str], table: Table | None) -> Project:
    """An Input's first column also chooses its encoding, if the one it has cannot take it."""
    node, encoding = project.node(name), project.node(name).encoding
    if table and len(columns) == 1 and not node.columns and encoding in ("features", "ids", "raw"):
        column = table.columns[columns[0]]
        if column.kind == "text":
            encoding = "text"
        elif column.kind == "array" and encoding != "raw":
            is_image = column.values.dtype == np.uint8 and column.values.ndim > 2
            encoding = "pixels" if is_image else "raw"
    return edits.change_node(project, name, columns=columns, encoding=encoding)
