"""What a trained network and its table show about why it did as it did."""

import keras
import numpy as np

from graphbuilder.data.spoilers import likeness_of
from graphbuilder.data.table import Array, Table
from graphbuilder.judging.evaluation import Evaluation, Suspect
from graphbuilder.judging.examiner import sampled
from graphbuilder.network.feed import source_tensors
from graphbuilder.network.flow import own_activation
from graphbuilder.network.plan import Fitted, Plan
from graphbuilder.project.graph import Graph

PROBED_ROWS, PROBED_SLICES = 2000, 4
REMARKABLE_SKILL = 0.8


def dead_units(plan: Plan, network: keras.Model) -> dict[str, tuple[int, int]]:
    """By layer, as a unit that one call of a shared layer never wakes may serve another."""
    graph, size = Graph(plan.project), plan.fitted.rows_at_once
    relus = [name for name in plan.arguments if own_activation(graph, name) in ("relu", "relu6")]
    if not relus:
        return {}
    probe = plan.probe(network, relus)
    awake: dict[str, Array] = {}
    rows = sampled(np.flatnonzero(plan.dataset.training), min(PROBED_ROWS, PROBED_SLICES * size))
    for start in range(0, len(rows), size):
        columns = source_tensors(
            plan.fitted.sources, plan.dataset.table, rows[start : start + size]
        )
        inputs = plan.fitted.encoded(columns)
        for name, values in probe({n: inputs[n] for n in probe.input}, training=False).items():
            fires = (np.reshape(values, (-1, values.shape[-1])) > 0).any(axis=0)
            # A shared ReLU layer has no weights, and its calls may differ in width.
            layer = (
                graph.owner(name).id if network.get_layer(graph.owner(name).id).weights else name
            )
            awake[layer] = np.asarray(fires | awake.get(layer, False))
    return {name: (int((~fires).sum()), len(fires)) for name, fires in awake.items()}


def suspects(table: Table, fitted: Fitted, found: dict[str, Evaluation]) -> dict[str, Suspect]:
    read = [table[source.column] for source in fitted.sources]
    read = [column for column in read if column.kind not in ("array", "text")]
    alike = {}
    for head, evaluation in found.items():
        targets = [table[name] for name in fitted.targets[head].columns]
        pairs = [(c, t) for c in read for t in targets if t.kind != "array"]
        if pairs and (evaluation.skill or 0) >= REMARKABLE_SKILL:
            likeness, column = max((likeness_of(c, target), c.name) for c, target in pairs)
            alike[head] = Suspect(column=column, likeness=likeness)
    return alike
