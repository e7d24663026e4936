"""Edits that mend a problem. They cross from a worker to a page, so they must pickle."""

from collections.abc import Collection, Sequence
from functools import partial
from typing import Any

from pydantic import JsonValue

from graphbuilder.errors import nearest
from graphbuilder.network import aiming
from graphbuilder.network.drawing import Place, add_layer
from graphbuilder.network.flow import KEEPING, activation, layer_type, origins, serves_only
from graphbuilder.network.layers import LAYERS
from graphbuilder.network.splicing import insert_layer, splice
from graphbuilder.network.verdict import Remedy
from graphbuilder.project import edits
from graphbuilder.project.graph import Graph
from graphbuilder.project.schema import Head, Node, Project


def setting(label: str, name: str, param: str, value: JsonValue) -> Remedy:
    return Remedy(label, partial(edits.set_param, name=name, param=param, value=value))


def changing(label: str, name: str, **changes: Any) -> Remedy:
    return Remedy(label, partial(edits.change_node, name=name, **changes))


def encoding(name: str, wanted: str) -> Remedy:
    return changing(f"Use the `{wanted}` encoding", name, encoding=wanted)


def loss(name: str, wanted: str) -> Remedy:
    return Remedy(f"Use {wanted}", partial(aiming.change_loss, name=name, loss=wanted))


def ending(name: str, wanted: str) -> Remedy:
    label = "Remove the activation" if wanted == "linear" else f"Use {wanted}"
    return Remedy(label, partial(_end_in, name=name, wanted=wanted))


def _end_in(project: Project, name: str, wanted: str) -> Project:
    """Where the activation in place serves other nodes too, the head gets a layer of its own."""
    graph = Graph(project)
    origin, *others = sorted(origins(graph, name, KEEPING)) or [name]
    layer = layer_type(graph, origin)
    is_own = not others and (origin == name or serves_only(graph, origin, name))
    if is_own and layer and (layer.ending or layer.setting("activation")):
        return set_activation(project, origin, wanted)
    if activation(graph, name) == "linear":
        return _append(project, name, "Activation", {"activation": wanted})
    units = None if project.data else aiming.SYNTHETIC_CLASSES if wanted == "softmax" else 1
    return _append(project, name, "Dense", {"units": units, "activation": wanted})


def set_activation(project: Project, name: str, wanted: str) -> Project:
    graph = Graph(project)
    if (layer := layer_type(graph, project.node(name).id)) and layer.ending:
        plain = {"type": "Activation", "params": {"activation": wanted}}
        return edits.change_node(project, graph.owner(name).id, **plain)
    return edits.set_param(project, name, "activation", wanted)


def inserting(kind: str, places: Sequence[Place], **params: JsonValue) -> Remedy:
    edit = partial(insert_layer, kind=kind, places=places, params=params)
    return Remedy(f"Insert {kind}", edit)


def appending(kind: str, head: str, **params: JsonValue) -> Remedy:
    return Remedy(f"Insert {kind}", partial(_append, name=head, kind=kind, params=params))


def _append(project: Project, name: str, kind: str, params: dict[str, JsonValue]) -> Project:
    """A new layer after `name`, which takes over its head."""
    new, head = edits.free_id(project, LAYERS[kind].stem), project.head(name)
    project = splice(add_layer(project, new, kind, **params), [new], [name])
    if head is None:
        return project
    project = edits.move_head(project, name, new)
    return edits.rename_node(project, new, aiming.name_for(project, new, head.target))


def without_column(node: Node, column: str) -> Remedy:
    return Remedy(f"Remove `{column}`", partial(_replace_column, name=node.id, old=column, new=[]))


def meant_column(node: Node, wrong: str, columns: Collection[str]) -> Remedy | None:
    if wrong in columns:
        return None
    if (near := nearest(wrong, columns)) is None:
        return without_column(node, wrong) if len(node.columns) > 1 else None
    return Remedy(f"Use `{near}`", partial(_replace_column, name=node.id, old=wrong, new=[near]))


def _replace_column(project: Project, name: str, old: str, new: list[str]) -> Project:
    columns = (
        c for column in project.node(name).columns for c in (new if column == old else [column])
    )
    return edits.change_node(project, name, columns=list(dict.fromkeys(columns)))


def meant_target(head: Head, columns: Collection[str]) -> Remedy | None:
    wrong = next((name for name in head.target if name not in columns), None)
    if wrong is None or (near := nearest(wrong, columns)) is None:
        return None
    target = [near if name == wrong else name for name in head.target]
    return Remedy(f"Use `{near}`", partial(edits.change_head, name=head.node, target=target))


def meant_type(node: Node) -> Remedy | None:
    near = nearest(node.type or "", LAYERS)
    return changing(f"Use {near}", node.id, type=near) if near else None
