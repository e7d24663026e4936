"""Which padding each layer should skip.

Keras hands a mask on by itself, but loses it on the way: a recurrent layer does not pass it on,
and MultiHeadAttention strips it from its own inputs, and so from a residual wire. A layer further
down would then read the padding as words. So wherever that can happen, it is told explicitly.
"""

from collections.abc import Callable
from typing import Any

from graphbuilder.network.calls import Arguments, Call
from graphbuilder.network.flow import layer_type
from graphbuilder.network.layers import EMBEDDING, MASKING
from graphbuilder.project.graph import Graph

KEEPING_STEPS = ("Core", "Activation", "Regularize", "Normalize", "Sequence", "Merge")


def mask_arguments(graph: Graph, name: str, mask: Callable[[str], Any]) -> Arguments:
    """What the node's call gets. `mask` gives the mask of the node that made it."""
    layer, sources = layer_type(graph, name), graph.sources[name]
    if layer is None or not layer.masks or graph.owner(name).params.get("restore_mask") is False:
        return {}
    makers = [_maker(graph, source) for source in sources]
    readers = [layer_type(graph, reader) for s in sources for reader in graph.consumers[s]]
    is_safe = makers == sources and not any(reader and reader.spreads for reader in readers)
    if is_safe or not any(makers):
        return {}
    masks = [maker and mask(maker) for maker in makers]
    if len(layer.masks) < len(layer.ports):
        return {layer.masks[0]: masks}
    return {name: m for name, m in zip(layer.masks, masks, strict=False) if m is not None}


def mask_call(graph: Graph, maker: str, source: Any) -> Call:
    """How the mask of `maker` follows from its input."""
    if layer_type(graph, maker) is EMBEDDING:
        return Call("ops.not_equal", (source, 0))
    padding = graph.owner(maker).params.get("mask_value") or 0
    return Call("ops.any", (Call("ops.not_equal", (source, padding)),), {"axis": -1})


def _maker(graph: Graph, name: str) -> str | None:
    """The node whose mask fits this node's steps."""
    pending, seen, makers = [name], {name}, set()
    while pending:
        node = pending.pop()
        layer, params = layer_type(graph, node), graph.owner(node).params
        if layer is MASKING or (layer is EMBEDDING and params.get("mask_zero")):
            makers.add(node)
            continue
        if layer is None or layer is EMBEDDING or layer.family not in KEEPING_STEPS:
            return None
        is_joined_across = layer.does == "moves" and params.get("axis") not in (None, -1, 2)
        # Reading backwards gives the steps in reverse, which the mask would not follow.
        ends_steps = layer.setting("return_sequences") and not params.get("return_sequences")
        if is_joined_across or ends_steps or params.get("go_backwards") or layer.setting("axes"):
            return None
        sources = set(graph.sources[node] if layer.family == "Merge" else graph.sources[node][:1])
        pending += sources - seen
        seen |= sources
    return makers.pop() if len(makers) == 1 else None
