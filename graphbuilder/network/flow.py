"""Where a node's values come from and go to, seen through the layers that have no weights."""

from collections.abc import Container
from math import inf

from graphbuilder.network.activations import RANGES
from graphbuilder.network.layer_type import LayerType
from graphbuilder.network.layers import DENSE, EMBEDDING, INPUT, LAYERS
from graphbuilder.project.graph import Graph, overlapping, reached

MOVING = ("moves",)
KEEPING = ("moves", "blends")
LINEAR = ("moves", "blends", "sums")


def layer_type(graph: Graph, name: str) -> LayerType | None:
    return LAYERS.get(graph.owner(name).type or "")


def live_inputs(graph: Graph) -> list[str]:
    return [name for name in sorted(graph.live) if graph.nodes[name].type == INPUT.name]


def origins(graph: Graph, name: str, through: Container[str] = MOVING) -> set[str]:
    """The nodes that make the values which `name` gives."""
    return _ends([name], graph.sources, graph, through)


def readers(graph: Graph, name: str, through: Container[str] = MOVING) -> set[str]:
    """The nodes that compute with the values of `name`, in the model or out of it as it is."""
    onward = {
        source: [c for c in consumers if (c in graph.live) == (name in graph.live)]
        for source, consumers in graph.consumers.items()
    }
    return _ends(onward[name], onward, graph, through)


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
    found = {own_activation(graph, origin) for origin in origins(graph, name, KEEPING)}
    return found.pop() if len(found) == 1 else "linear"


def own_activation(graph: Graph, name: str) -> str:
    layer, params = layer_type(graph, name), graph.owner(name).params
    if layer and (setting := layer.setting("activation")):
        stated = params.get("activation") or setting.default
        # Two directions that are summed reach further than their activation.
        is_bounded = params.get("merge_mode") != "sum" and isinstance(stated, str)
        return str(stated) if is_bounded and stated in RANGES else "linear"
    reshaped = any(params.get(n) for n in ("max_value", "negative_slope", "threshold", "alpha"))
    return layer.ending if layer and layer.ending and not reshaped else "linear"


def is_frozen(graph: Graph, name: str) -> bool:
    return graph.owner(name).params.get("trainable") is False


def has_free_bias(graph: Graph, name: str) -> bool:
    """Whether any shift and scale of this node's values can be made up for by the weights."""

    def is_lone_biased_dense(node: str) -> bool:
        return (
            layer_type(graph, node) is DENSE
            and graph.owner(node).params.get("use_bias") is not False
            and not is_frozen(graph, node)
            and len(graph.live.intersection(graph.calls(node))) == 1
        )

    return (
        is_lone_biased_dense(name)
        and activation(graph, name) == "linear"
        and all(map(is_lone_biased_dense, readers(graph, name)))
    )


def can_rescale(graph: Graph, name: str) -> bool:
    """Whether the weights can make this node's values any number of times larger."""

    def is_free(node: str) -> bool:
        layer, ending = layer_type(graph, node), own_activation(graph, node)
        if layer and layer.does == "activates":
            is_open = RANGES[ending][1] == inf and not graph.owner(node).params.get("max_value")
            return is_open and all(can_rescale(graph, source) for source in graph.sources[node])
        learns = layer is not None and layer.does == "learns" and not is_frozen(graph, node)
        has_factor = graph.owner(node).params.get("scale") is not False
        return learns and has_factor and RANGES[ending][1] == inf

    return all(map(is_free, origins(graph, name, LINEAR)))


def tied_heads(graph: Graph) -> list[list[str]]:
    """Heads in groups whose values come from the same weights, and so must keep one scale."""
    return overlapping({head: makers(graph, head) for head in graph.heads})


def makers(graph: Graph, head: str) -> set[str]:
    """The layers whose weights set the size of a head's values."""
    return {graph.owner(name).id for name in origins(graph, head, (*LINEAR, "activates"))}


def serves_only(graph: Graph, maker: str, head: str) -> bool:
    """Whether a node's values go to this head alone, value by value, so it may change to suit."""
    onward = graph.downstream(graph.calls(maker)) & graph.live
    between = [layer_type(graph, name) for name in onward - {maker}]
    passing = ("Activation", "Regularize", "Shape")
    is_plain = all(layer and layer.family in passing for layer in between)
    return (
        is_plain and onward.intersection(graph.heads) == {head} and onward <= graph.upstream([head])
    )
