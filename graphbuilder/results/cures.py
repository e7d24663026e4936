"""The edits that a diagnosis offers."""

from collections.abc import Collection
from functools import partial
from typing import Any

from graphbuilder.network import remedies
from graphbuilder.network.drawing import erase
from graphbuilder.network.flow import layer_type, own_activation
from graphbuilder.network.layers import DENSE, INPUT
from graphbuilder.network.verdict import Remedy
from graphbuilder.project import edits
from graphbuilder.project.graph import Graph, reached
from graphbuilder.project.schema import Head, Project, Training

USUAL = Training()
SLOW, FAST = 1e-4, 0.05
DROPOUT, MOST_DROPOUT = 0.3, 0.6


def _training(label: str, **changes: Any) -> Remedy:
    return Remedy(label, partial(edits.change_training, **changes))


def usual_rate() -> Remedy:
    rate = USUAL.learning_rate
    return _training(f"Set the learning rate to {rate:g}", learning_rate=rate)


def calmer(project: Project) -> Remedy:
    rate = float(f"{min(project.training.learning_rate / 10, 0.01):.3g}")
    label = f"Set the learning rate to {rate:g}, and clip the gradients"
    return _training(label, learning_rate=rate, clipnorm=1.0, clipvalue=None)


def steadier(project: Project, head: Head) -> Remedy | None:
    """Against overfitting."""
    graph, training = Graph(project), project.training
    if training.patience is None:
        return _training("Keep the best epoch, with a patience of 10", patience=USUAL.patience)
    source = graph.sources[head.node][0] if layer_type(graph, head.node) is DENSE else None
    if source and graph.owner(source).type == "Dropout":
        rate = graph.owner(source).params.get("rate")
        if isinstance(rate, int | float) and (rate := round(rate + 0.2, 2)) <= MOST_DROPOUT:
            return remedies.setting(
                f"Raise the rate of `{source}` to {rate:g}", source, "rate", rate
            )
    elif source and layer_type(graph, source) is not INPUT:
        return remedies.inserting("Dropout", [(head.node, 0)], rate=DROPOUT)
    decay = max(10 * (training.weight_decay or 0), 0.1)
    return _training(f"Set a weight decay of {decay:g}", weight_decay=decay) if decay <= 1 else None


def stronger(project: Project, head: Head) -> tuple[str, Remedy | None]:
    """For a head that has learned nothing: the likeliest cause, and its remedy."""
    graph, rate = Graph(project), project.training.learning_rate
    if not SLOW <= rate <= FAST:
        cause = f"The learning rate of {rate:g} is very {'low' if rate < SLOW else 'high'}."
        return cause, usual_rate()
    body = graph.upstream([head.node]) - {head.node}
    is_linear = all(own_activation(graph, name) == "linear" for name in body)
    if is_linear and layer_type(graph, head.node) is DENSE:
        cause = "With no hidden layer, it can only draw straight lines."
        return cause, remedies.inserting(DENSE.name, [(head.node, 0)], units=64)
    return "Its columns may say little about the target. Try others, or more rows.", None


def leaky(names: list[str]) -> Remedy:
    return Remedy("Use leaky_relu there", partial(_leaky, names=names))


def _leaky(project: Project, names: list[str]) -> Project:
    for name in names:
        project = remedies.set_activation(project, name, "leaky_relu")
    return project


def without(column: str, read: Collection[str]) -> Remedy:
    """`read` are the columns of Inputs that are this one, or are derived from it."""
    return Remedy(f"Leave `{column}` out", partial(_without, columns=read))


def _without(project: Project, columns: Collection[str]) -> Project:
    emptied = []
    for node in project.nodes:
        if (kept := tuple(c for c in node.columns if c not in columns)) != node.columns:
            project = edits.change_node(project, node.id, columns=kept)
            emptied += [] if kept else [node.id]
    graph = Graph(project)

    def fed_by_it_alone(name: str) -> list[str]:
        only = (c for c in graph.consumers[name] if set(graph.sources[c]) == {name})
        return [consumer for consumer in only if consumer not in graph.heads]

    return erase(project, reached(emptied, fed_by_it_alone))
