"""Wiring a piece of a graph, be it one node or a block, in and out as a whole."""

from collections import defaultdict
from collections.abc import Collection, Sequence

from pydantic import JsonValue

from graphbuilder.network.drawing import Place, add_layer, erase, plug
from graphbuilder.network.flow import layer_type
from graphbuilder.network.layers import LAYERS
from graphbuilder.project import edits
from graphbuilder.project.graph import Graph, reached
from graphbuilder.project.schema import UNWIRED, Project


def inlets(graph: Graph, names: Collection[str]) -> dict[str, list[Place]]:
    """Where each outside node feeds the piece. Under UNWIRED are the places that lack a wire."""
    found = defaultdict(list)
    for name in names:
        inputs, layer = graph.nodes[name].inputs, layer_type(graph, name)
        needed = (2 if layer.many else len(layer.ports) - layer.optional_ports) if layer else 0
        for at, source in enumerate([*inputs, *[UNWIRED] * (needed - len(inputs))]):
            if source not in names:
                found[source if source in graph.nodes else UNWIRED].append((name, at))
    return dict(found)


def outlets(graph: Graph, names: Collection[str]) -> list[str]:
    """The nodes of the piece that feed none of its others."""
    inside = set(names)
    return [name for name in names if inside.isdisjoint(graph.consumers[name])]


def places_fed(graph: Graph, sources: Collection[str]) -> list[Place]:
    nodes = graph.nodes.values()
    return [(n.id, at) for n in nodes for at, source in enumerate(n.inputs) if source in sources]


def splice(
    project: Project, names: Collection[str], sources: Sequence[str], places: Sequence[Place] = ()
) -> Project:
    """Let `sources` feed an unwired piece, and let the piece feed `places`."""
    graph = Graph(project)
    free = inlets(graph, names).get(UNWIRED, [])
    layer = layer_type(graph, free[0][0]) if free and len(names) == 1 else None
    if layer and layer.many:
        free = [(free[0][0], at) for at in range(len(sources))]
    # A block's shortcut, and self-attention, read their one source more than once.
    if len(sources) == 1 and (layer is None or layer.optional_ports):
        sources = [*sources] * len(free)
    for source, place in zip(sources, free, strict=False):
        project = plug(project, source, [place])
    if places and (ends := outlets(graph, names)):
        project = plug(project, ends[-1], places)
    around = [graph.nodes[name] for name in (*sources, *(target for target, _ in places))]
    is_inside = sources and places and len({node.group for node in around}) == 1
    if is_inside and around[0].group and not any(graph.nodes[name].group for name in names):
        return edits.change_nodes(project, names, group=around[0].group, folded=around[0].folded)
    return project


def insert_layer(
    project: Project, kind: str, places: Sequence[Place], params: dict[str, JsonValue]
) -> Project:
    """Put a new layer into the wires that arrive at `places`: one for each node they come from."""
    by_source = defaultdict(list)
    for target, at in places:
        by_source[project.node(target).inputs[at]].append((target, at))
    for source, fed in by_source.items():
        name = edits.free_id(project, LAYERS[kind].stem)
        project = splice(add_layer(project, name, kind, **params), [name], [source], fed)
    return project


def take_out(project: Project, names: Collection[str], wires: Collection[Place] = ()) -> Project:
    """Remove nodes and wires. Where one node fed what is removed, it feeds what that fed."""
    graph = Graph(project)
    for target, at in places_fed(graph, names):
        if target in names or (target, at) in wires:
            continue
        inputs, layer = list(project.node(target).inputs), layer_type(graph, target)
        above = reached([inputs[at]], lambda name: graph.sources[name] if name in names else ())
        heirs = sorted(above.difference(names, [target]))
        # With its branch gone, a merge would only join a shortcut to itself.
        if len(heirs) == 1 and not (layer and layer.many and heirs[0] in inputs):
            inputs[at] = heirs[0]
            project = edits.set_inputs(project, target, inputs)
    return erase(project, names, wires)


def reorder(project: Project, name: str, old: int, new: int) -> Project:
    """Move an input to another place. Among labelled ports, the two change places."""
    layer, inputs = layer_type(Graph(project), name), list(project.node(name).inputs)
    if layer and layer.many:
        inputs.insert(new, inputs.pop(old))
    else:
        inputs += [UNWIRED] * (max(old, new) + 1 - len(inputs))
        inputs[old], inputs[new] = inputs[new], inputs[old]
    return edits.set_inputs(project, name, inputs)
