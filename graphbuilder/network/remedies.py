"""Edits that mend a problem. They cross from a worker to a page, so they must pickle."""

from collections.abc import Collection, Sequence
from functools import partial
from typing import Any

from pydantic import JsonValue

from graphbuilder.errors import nearest
from graphbuilder.network import aiming
from graphbuilder.network.drawing import Place, add_layer
from graphbuilder.network.flow import KEEPING, layer_type, origins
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
    graph = Graph(project)
    for origin in origins(graph, name, KEEPING):
        layer = layer_type(graph, origin)
        if layer and layer.setting("activation"):
            project = edits.set_param(project, origin, "activation", wanted)
        elif layer and layer.ending:
            plain = {"type": "Activation", "params": {"activation": wanted}}
            project = edits.change_node(project, graph.owner(origin).id, **plain)
        elif wanted != "linear":
            return _append(project, name, "Activation", {"activation": wanted})
    return project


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
    project = edits.set_head(edits.remove_head(project, name), head.changed(node=new))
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
