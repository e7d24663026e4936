"""What a sweep searches when the project gives no range."""

from collections.abc import Iterator
from itertools import islice

from graphbuilder.errors import GraphbuilderError
from graphbuilder.network.flow import layer_type, makers
from graphbuilder.network.plan import Plan
from graphbuilder.network.planning import make_plan
from graphbuilder.project.graph import Graph
from graphbuilder.project.schema import Range, Span
from graphbuilder.sweeping.knobs import Knob, knobs
from graphbuilder.sweeping.ranges import usual_range

MOST_WIDTHS, MOST_DROPOUTS, MOST_ACTIVATIONS = 4, 2, 2
"""A few dozen trials can search about ten settings."""
NARROW = 4
"""A layer with fewer units was made so for a reason, such as to rank teams."""
PLAIN_ACTIVATIONS = ("relu", "leaky_relu", "elu", "gelu", "silu", "swish")


def sensible_ranges(plan: Plan) -> dict[str, Range]:
    graph, known = Graph(plan.project), knobs(plan.project)
    settled = {maker for head in graph.heads for maker in makers(graph, head)} | set(plan.kept)

    def named(name: str | None = None) -> Iterator[Knob]:
        """That setting of each hidden layer, or else its width."""
        for node in plan.arguments:
            layer = None if node in settled else layer_type(graph, node)
            if layer and (knob := known.get(f"{node}.{name or layer.width}")):
                yield knob

    # A copy only gets better as its bottleneck widens.
    copying = graph.upstream(head.node for head in plan.heads.values() if head.reconstructs)
    widths = (k for k in named() if k.node not in copying and int(str(k.value)) >= NARROW)
    activations = (knob for knob in named("activation") if knob.value in PLAIN_ACTIVATIONS)
    chosen = [
        known["learning_rate"],
        known["batch_size"],
        *islice((k for k in islice(widths, 3 * MOST_WIDTHS) if _is_free(plan, k)), MOST_WIDTHS),
        *islice(named("rate"), MOST_DROPOUTS),
        *islice(activations, MOST_ACTIVATIONS),
    ]
    return {knob.key: usual_range(knob) for knob in chosen}


def _is_free(plan: Plan, width: Knob) -> bool:
    """Whether it can change alone, and cost no layer its earlier weights. An Add's side cannot."""
    span = usual_range(width)
    assert isinstance(span, Span)
    try:
        wider = make_plan(width.turned(plan.project, int(span.high) - 1), plan.dataset)
    except GraphbuilderError:
        return False
    return wider.kept == plan.kept
