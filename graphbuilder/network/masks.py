"""Which padding each layer should skip.

Keras hands a mask on by itself, but loses it on the way: a recurrent layer does not pass it on,
and MultiHeadAttention strips it from its own inputs, and so from a residual wire. A layer further
down would then read the padding as words. So wherever that can happen, it is told explicitly.
"""

from collections.abc import Callable, Iterator
from functools import reduce
from typing import Any

from graphbuilder.network.calls import Arguments, Call
from graphbuilder.network.flow import layer_type, origins
from graphbuilder.network.layers import EMBEDDING, MASKING
from graphbuilder.project.graph import Graph, reached

KEEPING_STEPS = ("Core", "Activation", "Regularize", "Normalize", "Sequence", "Merge")


def mask_arguments(graph: Graph, name: str, mask: Callable[[str], Any]) -> Arguments:
    """What the node's call gets. `mask` gives the mask of one node that makes one."""
    layer, sources = layer_type(graph, name), graph.sources[name]
    if layer is None or not layer.masks or graph.owner(name).params.get("restore_mask") is False:
        return {}
    makers = [_makers(graph, source) for source in sources]
    readers = [layer_type(graph, reader) for s in sources for reader in graph.consumers[s]]
    is_direct = makers == [[source] for source in sources]
    if not any(makers) or (is_direct and not any(r and r.spreads for r in readers)):
        return {}

    def either(first: Any, second: Any) -> Call:
        return Call("ops.logical_or", (first, second))

    masks = [reduce(either, map(mask, own)) if own else None for own in makers]
    if len(layer.masks) < len(layer.ports):
        return {layer.masks[0]: masks}
    return {name: m for name, m in zip(layer.masks, masks, strict=False) if m is not None}


def mask_call(graph: Graph, maker: str, source: Any) -> Call:
    """How the mask of `maker` follows from its input."""
    differs = Call("ops.not_equal", (source, _padding(graph, maker)))
    is_of_ids = layer_type(graph, maker) is EMBEDDING
    return differs if is_of_ids else Call("ops.any", (differs,), {"axis": -1})


def averaged_paddings(graph: Graph) -> Iterator[tuple[str, str, float]]:
    """Each Input whose unmasked steps are averaged, with the node that masks and its padding."""
    for name in sorted(graph.live):
        layer = layer_type(graph, name)
        if layer and layer.masks and layer.family == "Pooling" and graph.sources[name]:
            makers = _makers(graph, graph.sources[name][0])
            for maker in makers if len(makers) == 1 else ():
                inputs = (o for source in graph.sources[maker] for o in origins(graph, source))
                if isinstance(padding := _padding(graph, maker), int | float):
                    yield from ((origin, maker, padding) for origin in inputs)


def _padding(graph: Graph, maker: str) -> Any:
    return graph.owner(maker).params.get("mask_value") or 0


def _makers(graph: Graph, name: str) -> list[str]:
    """The nodes whose masks fit this node's steps. A step counts if it does in any of them."""

    def makes(node: str) -> bool:
        layer = layer_type(graph, node)
        return layer is MASKING or bool(
            layer is EMBEDDING and graph.owner(node).params.get("mask_zero")
        )

    def above(node: str) -> list[str]:
        layer, params = layer_type(graph, node), graph.owner(node).params
        if layer is None or layer in (EMBEDDING, MASKING) or layer.family not in KEEPING_STEPS:
            return []
        is_joined_across = layer.does == "moves" and params.get("axis") not in (None, -1, 2)
        ends_steps = layer.setting("return_sequences") and not params.get("return_sequences")
        # Reading backwards gives the steps in reverse, which the mask would not follow.
        if is_joined_across or ends_steps or params.get("go_backwards") or layer.setting("axes"):
            return []
        return graph.sources[node] if layer.family == "Merge" else graph.sources[node][:1]

    return sorted(filter(makes, reached([name], above)))
