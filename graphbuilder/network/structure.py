"""The checks that need neither data nor Keras: names, types, arguments, wires and heads."""

import re
from collections import Counter

from graphbuilder.errors import counted, listed, suggestion
from graphbuilder.network.faults import Faults
from graphbuilder.network.flow import layer_type
from graphbuilder.network.layer_type import LayerType
from graphbuilder.network.layers import INPUT, LAYERS, unknown_type
from graphbuilder.network.optimizers import check_optimizer
from graphbuilder.network.remedies import meant_type
from graphbuilder.project.graph import Graph
from graphbuilder.project.schema import NODE_ID, UNWIRED, Node, Project


def check_nodes(graph: Graph, faults: Faults) -> None:
    for name, node in graph.nodes.items():
        if not re.fullmatch(NODE_ID, name):
            advice = "Use only ASCII letters, digits and `_`."
            faults.add(name, f"`{name}` cannot be a layer's name in Keras. {advice}")
        if node.shares is not None:
            faults.add(name, *_sharing_faults(graph, node))
        elif node.type not in LAYERS:
            faults.add(name, unknown_type(name, node.type), remedy=meant_type(node))
        else:
            faults.add(name, *LAYERS[node.type].faults(name, node.params))
        if layer := layer_type(graph, name):
            faults.add(name, *_wiring_faults(graph, node, layer))
    for loop in graph.cycles():
        # Blame the node where values enter the loop, whose wire from within is the one to cut.
        entry = next((name for name in loop if set(graph.sources[name]) - set(loop)), loop[0])
        within = [source for source in graph.sources[entry] if source in loop]
        faults.add(
            entry,
            f"`{entry}` is in a loop: its input {listed(within)} depends on its own output. "
            "Remove that wire, as values can only flow forward.",
        )


def _sharing_faults(graph: Graph, node: Node) -> list[str]:
    owner, start = graph.owner(node.id), f"`{node.id}` shares `{node.shares}`"
    if node.shares not in graph.nodes:
        others = graph.nodes.keys() - {node.id}
        return [
            f"{start}, but there is no such node. {suggestion(str(node.shares), sorted(others))}"
        ]
    if owner.shares in graph.nodes:
        return [f"{start}, and the sharing goes in a circle. Give one of them a type of its own."]
    if owner.type == INPUT.name:
        return [f"{start}, but an Input has no weights to share. Wire it to several nodes instead."]
    if node.params or node.type not in (None, owner.type):
        return [f"{start}, so it cannot have a `type` or `params` of its own. Remove them."]
    return []


def _wiring_faults(graph: Graph, node: Node, layer: LayerType) -> list[str]:
    wired = [source for source in node.inputs if source != UNWIRED]
    faults = [
        f"`{node.id}` reads `{source}`, but there is no such node. "
        + suggestion(source, sorted(graph.nodes.keys() - {node.id}))
        for source in wired
        if source not in graph.nodes
    ]
    if layer is not INPUT and node.columns:
        faults.append(f"`{node.id}` has `columns`, which only an Input reads. Remove them.")
    wanted = 2 if layer.many else len(layer.ports)
    if layer.optional_ports and len(node.inputs) <= wanted:
        needed = layer.ports[: -layer.optional_ports]
        filled = {port for port, s in zip(layer.ports, node.inputs, strict=False) if s != UNWIRED}
        if empty := [port for port in needed if port not in filled]:
            advice = "For self-attention, wire the same node into both."
            faults.append(f"`{node.id}` has no {' and no '.join(empty)} yet. {advice}")
        return faults
    if len(wired) == wanted or (layer.many and len(wired) > wanted):
        return faults
    if not wired and wanted == 1:
        return [*faults, f"`{node.id}` has no input yet. Wire a node into it."]
    takes = f"{wanted} or more" if layer.many else f"exactly {wanted}" if wanted else "none"
    if len(wired) < wanted:
        advice = "Wire another node into it." if wired else "Wire two nodes into it."
    elif wanted == 1:
        advice = "Join them with a Concatenate first."
    else:
        advice = f"Remove {counted(len(wired) - wanted, 'wire')}."
    found = counted(len(wired), "input")
    return [*faults, f"`{node.id}` has {found}, but {layer.name} takes {takes}. {advice}"]


def check_goal(project: Project, graph: Graph, faults: Faults) -> None:
    """Whether the project says what to learn, and how."""
    with faults.blaming(None):
        check_optimizer(project.training)
    if not project.nodes:
        faults.add(None, "The graph is empty. Start with an Input.")
    elif not project.heads:
        faults.add(None, "There is nothing to learn yet. Attach a head to the node that answers.")
    elif not any(head.weight for head in project.heads):
        faults.add(None, "Every head has weight 0, so nothing would be learned. Raise one.")
    for name, count in Counter(head.node for head in project.heads).items():
        if name not in graph.nodes:
            advice = suggestion(name, graph.nodes)
            faults.add(None, f"A head is attached to `{name}`, but there is no such node. {advice}")
        elif count > 1:
            faults.add(
                name, f"`{name}` has {count} heads, but a node takes one. Remove the others."
            )
        elif name == "val" or (name.startswith("val_") and name[4:] in graph.heads):
            faults.add(
                name,
                f"The history would confuse the head `{name}` with a validation loss, "
                f"as both are called `{name}_loss`. Rename the node.",
            )
