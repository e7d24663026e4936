"""Why a loss stopped being a number."""

import numpy as np

from graphbuilder.network.encodings import Raw
from graphbuilder.network.flow import own_activation
from graphbuilder.network.heads import Numbers
from graphbuilder.network.plan import Plan
from graphbuilder.project.graph import Graph

LARGE = 300


def likely_cause(plan: Plan) -> str:
    """With what to do about it."""

    def largest(name: str) -> float:
        column = plan.dataset.table[name]
        return float(np.abs(column.values[~column.missing]).max(initial=0))

    for name, encoding in plan.fitted.encodings.items():
        if isinstance(encoding, Raw) and encoding.encoding == "raw" and encoding.dtype != "int32":
            size, column = max((largest(column), column) for column in encoding.columns)
            if size > LARGE:
                return (
                    f"`{name}` passes `{column}` on unscaled, with values up to {size:,.3g}. "
                    "Use the `features` encoding, or put a Normalization after it."
                )
    for name, target in plan.fitted.targets.items():
        is_unscaled = isinstance(target, Numbers) and set(target.scale) == {1}
        if is_unscaled and max(map(largest, target.columns)) > LARGE:
            return f"The target of `{name}` is large and unscaled. Standardise it, or divide it."
    graph = Graph(plan.project)
    if steep := [name for name in plan.arguments if own_activation(graph, name) == "exponential"]:
        return f"The exponential of `{steep[0]}` overflows easily. Use softplus."
    return f"Lower the learning rate of {plan.project.training.learning_rate:g}, or set `clipnorm`."
