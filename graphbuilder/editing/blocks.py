"""Blocks: named groups of ordinary nodes. The model knows nothing of them."""

from collections.abc import Collection

from graphbuilder.editing.arranging import fold
from graphbuilder.editing.cards import blocks_of
from graphbuilder.errors import GraphbuilderError
from graphbuilder.project.edits import change_nodes, free_name
from graphbuilder.project.graph import Graph
from graphbuilder.project.schema import Project


def whole_block(project: Project, names: Collection[str]) -> str | None:
    """The block that consists of just these nodes."""
    blocks = blocks_of(project).items()
    return next((name for name, nodes in blocks if {n.id for n in nodes} == set(names)), None)


def group(project: Project, names: Collection[str]) -> Project:
    """With the nodes between them. Blocks do not nest, so they leave those that they were in."""
    graph = Graph(project)
    names = graph.downstream(names) & graph.upstream(names)
    if whole_block(project, names):
        return project
    project = fold(project, names, folded=False)
    return change_nodes(project, names, group=free_name("block", blocks_of(project)))


def ungroup(project: Project, names: Collection[str]) -> Project:
    return change_nodes(fold(project, names, folded=False), names, group=None)


def toggle_fold(project: Project, names: Collection[str]) -> Project:
    is_open = any(node.group and not node.folded for node in project.nodes if node.id in names)
    return fold(project, names, folded=is_open)


def rename_block(project: Project, old: str, new: str) -> Project:
    blocks = blocks_of(project)
    if not new:
        raise GraphbuilderError("A block needs a name.")
    if new != old and new in blocks:
        raise GraphbuilderError(f"There is already a block called `{new}`.")
    return change_nodes(project, [node.id for node in blocks.get(old, [])], group=new)
