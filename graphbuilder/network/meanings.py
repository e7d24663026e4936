"""What a layer's weights mean: which names it reads, and which classes it answers with.

Weights of the right size are still useless where either has changed.
"""

import hashlib
import json
from collections.abc import Iterable, Mapping

from graphbuilder.network.encodings import Encoding
from graphbuilder.network.flow import LINEAR, makers, origins
from graphbuilder.network.heads import AnyTarget, Classes
from graphbuilder.project.graph import Graph


def reads(graph: Graph, layer: str, encodings: Mapping[str, Encoding]) -> str | None:
    """A digest of what stands at each place of the Inputs that this layer reads."""
    calls = (call for call in graph.calls(layer) if call in graph.live)
    sources = (source for call in calls for source in graph.sources[call])
    read = {origin for source in sources for origin in origins(graph, source, LINEAR)}
    return _digest(encodings[name].meaning for name in read if name in encodings)


def gives(graph: Graph, layer: str, targets: Mapping[str, AnyTarget]) -> str | None:
    """A digest of the classes of the heads whose values this layer makes."""
    own = (target for head, target in targets.items() if layer in makers(graph, head))
    return _digest((t.classes, t.positive) for t in own if isinstance(t, Classes) and t.columns)


def _digest(meanings: Iterable[object]) -> str | None:
    texts = sorted({json.dumps(meaning, sort_keys=True) for meaning in meanings if meaning})
    return hashlib.sha256("".join(texts).encode()).hexdigest()[:16] if texts else None
