"""Copies of nodes: beside their originals, in another project, or one after another."""

import re
from collections.abc import Callable, Collection

from graphbuilder.editing.arranging import beside, settle
from graphbuilder.editing.cards import blocks_of
from graphbuilder.errors import GraphbuilderError, counted, listed
from graphbuilder.network.drawing import plug
from graphbuilder.network.flow import layer_type
from graphbuilder.network.layers import INPUT
from graphbuilder.network.splicing import inlets, outlets, places_fed
from graphbuilder.project import edits
from graphbuilder.project.graph import Graph
from graphbuilder.project.schema import UNWIRED, Position, Project

MOST_REPEATS = 50
Copies = dict[str, str]
"""Each copy's id, by that of its original."""


def clip(project: Project, names: Collection[str]) -> Project:
    """These nodes with their heads, as a project of their own."""
    return _copy(Project(weights=project.weights), project, names)[0]


def paste(project: Project, clipped: Project, at: Position | None = None) -> Project:
    project, copies = _copy(project, clipped, [node.id for node in clipped.nodes])
    is_placed = copies and all(node.position for node in clipped.nodes)
    return settle(project, list(copies.values()), at) if is_placed else project


def parted(project: Project, names: Collection[str]) -> list[str]:
    """Those that share weights with other nodes, which their copies will not."""
    graph = Graph(project)
    return [name for name in names if not set(graph.calls(name)) <= set(names)]


def duplicate(project: Project, names: Collection[str]) -> Project:
    """Copies with weights of their own, which read what their originals read."""
    project, copies = _copy(project, project, names, outside=lambda source: source)
    return beside(project, list(copies.values()))


def twin(project: Project, names: Collection[str]) -> Project:
    """A second tower on the same weights. It gets Inputs of its own, and no heads."""
    graph = Graph(project)
    inputs = {s for name in names for s in graph.sources[name] if _is_input(graph, s)}
    headless = project.changed(heads=())
    project, copies = _copy(project, headless, inputs.union(names), shared=True)
    fresh = [copy for name, copy in copies.items() if _is_input(graph, name)]
    return beside(edits.change_nodes(project, fresh, columns=()), list(copies.values()))


def repeat(project: Project, names: Collection[str], times: int) -> Project:
    """A piece so many times in a row, each time with weights of its own."""
    graph, headless = Graph(project), project.changed(heads=())
    sources, ends = inlets(graph, names), outlets(graph, names)
    if not 1 <= times <= MOST_REPEATS:
        raise GraphbuilderError(f"It can be there 1 to {MOST_REPEATS} times, not {times}.")
    if inputs := [name for name in names if _is_input(graph, name)]:
        raise GraphbuilderError(f"An Input cannot follow another node. Leave {listed(inputs)} out.")
    if len(sources) != 1 or len(ends) != 1:
        raise GraphbuilderError(
            "To follow itself, a block must read one node and end in one. This one reads "
            f"{counted(len(sources), 'node')}, and ends in {len(ends)}."
        )
    last = end = ends[0]
    for _ in range(times - 1):
        project, copies = _copy(project, headless, names)
        [places] = sources.values()
        project = plug(project, last, [(copies[name], at) for name, at in places])
        project = edits.move_nodes(project, dict.fromkeys(copies.values()))
        last = copies[end]
    return plug(edits.move_head(project, end, last), last, places_fed(graph, [end]))


def _is_input(graph: Graph, name: str) -> bool:
    return graph.nodes[name].type == INPUT.name


def _copy(
    project: Project,
    origin: Project,
    names: Collection[str],
    outside: Callable[[str], str] = lambda _: UNWIRED,
    shared: bool = False,
) -> tuple[Project, Copies]:
    """Add copies of `origin`'s nodes. `outside` says what feeds them in place of the others."""
    graph, nodes = Graph(origin), [node for node in origin.nodes if node.id in names]
    blocks: dict[str | None, str] = {}
    for block, members in blocks_of(origin).items():
        if all(member.id in names for member in members):
            blocks[block] = _next_name(block, {*blocks_of(project), *blocks.values()})
    copies, taken = Copies(), {node.id for node in project.nodes}
    for node in nodes:
        prefix = f"{node.group}_" if node.group in blocks else None
        is_prefixed = prefix and node.id.startswith(prefix)
        wanted = (
            node.id.replace(str(prefix), f"{blocks[node.group]}_", 1) if is_prefixed else node.id
        )
        taken.add(copies.setdefault(node.id, _next_name(wanted, taken)))

    made = []
    for node in nodes:
        owner, kind = graph.owner(node.id), layer_type(graph, node.id)
        keeper = (
            owner.id if owner.id in copies else next(c for c in graph.calls(node.id) if c in copies)
        )
        shares = None if keeper == node.id else copies[keeper]
        shares = owner.id if shared and kind and kind.has_weights else shares
        # A copy starts from its original's earlier weights only where the project has them.
        earlier = owner.weights_name if project.weights == origin.weights else ""
        inputs = [copies.get(source) or outside(source) for source in node.inputs]
        copy = node.changed(
            id=copies[node.id],
            type=None if shares else owner.type,
            params={} if shares else owner.params,
            ranges={} if shares else owner.ranges,
            shares=shares,
            pretrained=earlier if project.weights and not shares else None,
            inputs=inputs if any(inputs) else (),
            group=blocks.get(node.group),
            folded=node.folded and node.group in blocks,
        )
        made.append(copy)
    heads = [
        head.changed(node=copies[head.node], reconstructs=copies.get(original, original) or None)
        for head in origin.heads
        if head.node in copies
        for original in [head.reconstructs or ""]
    ]
    return project.changed(nodes=[*project.nodes, *made], heads=[*project.heads, *heads]), copies


def _next_name(name: str, taken: Collection[str]) -> str:
    return edits.free_name(re.sub(r"_\d+$", "", name), taken) if name in taken else name
