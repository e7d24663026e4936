"""Where a node's values come from and go to, seen through the layers that have no weights."""

from collections.abc import Container
from math import inf

from graphbuilder.network.activations import ACTIVATIONS
from graphbuilder.network.layers import DENSE, EMBEDDING, INPUT, LAYERS, LayerType
from graphbuilder.project.graph import Graph, overlapping, reached

MOVING = ("moves",)
LINEAR = ("moves", "sums")


def layer_type(graph: Graph, name: str) -> LayerType | None:
    return LAYERS.get(graph.owner(name).type or "")


def live_inputs(graph: Graph) -> list[str]:
    return [name for name in sorted(graph.live) if graph.nodes[name].type == INPUT.name]


def origins(graph: Graph, name: str, through: Container[str] = MOVING) -> set[str]:
    """The nodes that make the values which `name` gives."""
    return _ends([name], graph.sources, graph, through)


def readers(graph: Graph, name: str) -> set[str]:
    """The nodes that compute with the values of `name`, in the model or out of it as it is."""
    onward = {
        source: [c for c in consumers if (c in graph.live) == (name in graph.live)]
        for source, consumers in graph.consumers.items()
    }
    return _ends(onward[name], onward, graph, MOVING)


def _ends(
    starts: list[str], edges: dict[str, list[str]], graph: Graph, through: Container[str]
) -> set[str]:
    def passes(name: str) -> bool:
        layer = layer_type(graph, name)
        return layer is not None and layer.does in through

    found = reached(starts, lambda name: edges[name] if passes(name) else ())
    return {name for name in found if not passes(name)}


def embeddings_fed(graph: Graph, name: str) -> set[str]:
    """The Embedding layers that look up the values of `name`, by their owners' ids."""
    lookups = (reader for reader in readers(graph, name) if layer_type(graph, reader) is EMBEDDING)
    return {graph.owner(reader).id for reader in lookups}


def activation(graph: Graph, name: str) -> str:
    """The function that a node's values passed through last."""
    found = {_own_activation(graph, origin) for origin in origins(graph, name)}
    return found.pop() if len(found) == 1 else "linear"


def _own_activation(graph: Graph, name: str) -> str:
    stated = graph.owner(name).params.get("activation")
    return stated if isinstance(stated, str) and stated in ACTIVATIONS else "linear"


def has_free_bias(graph: Graph, name: str) -> bool:
    """Whether any shift and scale of this node's values can be made up for by the weights."""

    def is_lone_biased_dense(node: str) -> bool:
        return (
            layer_type(graph, node) is DENSE
            and graph.owner(node).params.get("use_bias") is not False
            and len(graph.live.intersection(graph.calls(node))) == 1
        )

    return (
        is_lone_biased_dense(name)
        and activation(graph, name) == "linear"
        and all(map(is_lone_biased_dense, readers(graph, name)))
    )


def can_rescale(graph: Graph, name: str) -> bool:
    """Whether the weights can make this node's values any number of times larger."""
    return all(
        layer_type(graph, origin) is not INPUT
        and ACTIVATIONS[_own_activation(graph, origin)][1] == inf
        for origin in origins(graph, name, LINEAR)
    )


def tied_heads(graph: Graph) -> list[list[str]]:
    """Heads in groups whose values come from the same weights, and so must keep one scale."""
    return overlapping(
        {
            head: {graph.owner(origin).id for origin in origins(graph, head, LINEAR)}
            for head in graph.heads
        }
    )
