"""The ways in which a project changes. Each takes a project and returns another."""

import re
from collections.abc import Callable, Container, Iterable, Mapping
from itertools import count
from typing import Any

from pydantic import JsonValue

from graphbuilder.errors import GraphbuilderError
from graphbuilder.project.graph import Graph
from graphbuilder.project.schema import (
    NODE_ID,
    UNWIRED,
    Data,
    Derived,
    Head,
    Node,
    Position,
    Project,
    Split,
    Stored,
)

Edit = Callable[[Project], Project]


def free_id(project: Project, stem: str) -> str:
    return free_name(stem, {node.id for node in project.nodes})


def free_name(stem: str, taken: Container[str]) -> str:
    names = (f"{stem}_{number}" if number > 1 else stem for number in count(1))
    return next(name for name in names if name not in taken)


def rename_project(project: Project, name: str) -> Project:
    return project.changed(name=name.strip() or project.name)


def add_node(project: Project, node: Node) -> Project:
    return project.changed(nodes=(*project.nodes, node))


def change_node(project: Project, name: str, **changes: Any) -> Project:
    new = project.node(name).changed(**changes)
    return project.changed(nodes=[new if node.id == name else node for node in project.nodes])


def set_param(project: Project, name: str, param: str, value: JsonValue) -> Project:
    """Set an argument of the layer that `name` calls. None gives it back its default."""
    owner = Graph(project).owner(project.node(name).id)
    params = {key: v for key, v in {**owner.params, param: value}.items() if v is not None}
    return change_node(project, owner.id, params=params)


def rename_node(project: Project, old: str, new: str) -> Project:
    if not re.fullmatch(NODE_ID, new):
        raise GraphbuilderError(
            f"`{new}` cannot be a node's name. Use only ASCII letters, digits and `_`."
        )
    if new != old and free_id(project, new) != new:
        raise GraphbuilderError(f"There is already a node called `{new}`.")

    if project.weights and new != old:
        project = change_node(project, old, pretrained=project.node(old).weights_name)

    def renamed(name: str | None) -> str | None:
        return new if name == old else name

    nodes = [
        n.changed(id=renamed(n.id), shares=renamed(n.shares), inputs=list(map(renamed, n.inputs)))
        if old in (n.id, n.shares, *n.inputs)
        else n
        for n in project.nodes
    ]
    heads = [
        head.changed(node=renamed(head.node), reconstructs=renamed(head.reconstructs))
        for head in project.heads
    ]
    return project.changed(nodes=nodes, heads=heads)


def change_nodes(project: Project, names: Container[str], **changes: Any) -> Project:
    return project.changed(
        nodes=[node.changed(**changes) if node.id in names else node for node in project.nodes]
    )


def move_nodes(project: Project, positions: Mapping[str, Position | None]) -> Project:
    nodes = (
        node.model_copy(update={"position": positions[node.id]}) if node.id in positions else node
        for node in project.nodes
    )
    return project.model_copy(update={"nodes": tuple(nodes)})


def unplaced(project: Project) -> Project:
    """The project without its positions and groups, which mean nothing to the model."""
    plain = {"position": None, "group": None, "folded": False}
    nodes = tuple(node.model_copy(update=plain) for node in project.nodes)
    return project.model_copy(update={"nodes": nodes})


def set_inputs(project: Project, name: str, inputs: Iterable[str]) -> Project:
    wired = list(inputs)
    while wired and wired[-1] == UNWIRED:
        wired.pop()
    return change_node(project, name, inputs=wired)


def remove_node(project: Project, name: str) -> Project:
    """Remove a node and its head. A layer that others share lives on in the first of them."""
    project = remove_head(_hand_over(project, name), name)
    return project.changed(nodes=[node for node in project.nodes if node.id != name])


def share(project: Project, name: str, owner: str) -> Project:
    """Make `name` call the layer of `owner`, with the same weights."""
    graph = Graph(project)
    if graph.owner(owner).id == graph.owner(name).id:
        return project
    project = _hand_over(project, name)
    return change_node(project, name, type=None, params={}, ranges={}, shares=graph.owner(owner).id)


def unshare(project: Project, *names: str) -> Project:
    """Give each of these nodes a layer of its own, with the settings that it had."""
    for name in names:
        graph = Graph(project)
        if graph.calls(name) != [name] or graph.nodes[name].shares:
            layer = _layer_of(graph.owner(name), project)
            project = change_node(_hand_over(project, name), name, **layer)
    return project


def _hand_over(project: Project, name: str) -> Project:
    """Let the nodes that share `name`'s layer keep it without `name`."""
    node = project.node(name)
    sharers = [other.id for other in project.nodes if other.shares == name != other.id]
    for sharer in sharers:
        project = change_node(project, sharer, shares=node.shares or sharers[0])
    if sharers and not node.shares:
        return change_node(project, sharers[0], **_layer_of(node, project))
    return project


def _layer_of(node: Node, project: Project) -> dict[str, Any]:
    pretrained = node.weights_name if project.weights else None
    own = {"type": node.type, "params": node.params, "ranges": node.ranges}
    return own | {"shares": None, "pretrained": pretrained}


def start_from(project: Project, weights: Stored | None) -> Project:
    """Let each layer start from the weights that bear its name, or with None, afresh."""
    nodes = [node.changed(pretrained=None) for node in project.nodes]
    return project.changed(weights=weights, nodes=nodes)


def set_head(project: Project, head: Head) -> Project:
    heads = {other.node: other for other in project.heads} | {head.node: head}
    return project.changed(heads=list(heads.values()))


def change_head(project: Project, name: str, **changes: Any) -> Project:
    head = project.head(name)
    return set_head(project, head.changed(**changes)) if head else project


def move_head(project: Project, old: str, new: str) -> Project:
    heads = [head.changed(node=new) if head.node == old else head for head in project.heads]
    return project.changed(heads=heads)


def remove_head(project: Project, name: str) -> Project:
    return project.changed(heads=[head for head in project.heads if head.node != name])


def change_training(project: Project, **changes: Any) -> Project:
    return project.changed(training=project.training.changed(**changes))


def change_data(project: Project, **changes: Any) -> Project:
    return project.changed(data=(project.data or Data()).changed(**changes))


def change_split(project: Project, **changes: Any) -> Project:
    split = project.data.split if project.data else None
    return change_data(project, split=(split or Split()).changed(**changes))


def set_column(project: Project, choice: str, column: str, value: str | None) -> Project:
    """Set a column's entry in `kinds` or `formats`. None leaves it to detection again."""
    entries = {**getattr(project.data or Data(), choice), column: value}
    return change_data(project, **{choice: {k: v for k, v in entries.items() if v is not None}})


def read_as(project: Project, column: str, answer: str) -> Project:
    return project.changed(data=(project.data or Data()).reading_as({column: answer}))


def add_derived(project: Project, column: Derived) -> Project:
    return change_data(project, derived=[*(project.data or Data()).derived, column])


def remove_derived(project: Project, name: str) -> Project:
    derived = (project.data or Data()).derived
    return change_data(project, derived=[column for column in derived if column.name != name])
