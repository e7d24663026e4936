"""The edits that give a node a head, and suit its loss, layer and name to the target.

They fill in what a person would choose next, and never change what that person has set.
"""

import re
from collections.abc import Iterable
from unicodedata import combining, normalize

import numpy as np
from pydantic import JsonValue

from graphbuilder.data.table import Column, Table
from graphbuilder.network.flow import activation, layer_type
from graphbuilder.network.layers import DENSE
from graphbuilder.network.losses import LOSSES, Loss, find_loss, known_loss
from graphbuilder.project import edits
from graphbuilder.project.graph import Graph
from graphbuilder.project.schema import Head, Project, Split

MOST_CLASS_CODES = 10
AMOUNT_WORDS = {
    "rating",
    "score",
    "star",
    "stars",
    "count",
    "n",
    "num",
    "number",
    "qty",
    "quantity",
}
CLASS_WORDS = {"class", "label", "category", "type", "species", "intent", "segment", "cluster"}
SYNTHETIC_CLASSES = 3


def attach_head(
    project: Project, name: str, target: tuple[str, ...] = (), table: Table | None = None
) -> Project:
    """Let a node learn `target`, with the loss that suits it. With no data, it needs none."""
    earlier = project.head(name)
    if table is None:
        ending = activation(Graph(project), name)
        loss = loss_after(ending)
    else:
        loss = suited_loss(table[target[0]])
    weight, towers = (earlier.weight, earlier.towers) if earlier else (1, False)
    head = Head(node=name, target=target, loss=loss.name, weight=weight, towers=towers)
    if earlier and (chosen := known_loss(earlier.loss)) and chosen.task == loss.task:
        loss, head = (
            chosen,
            earlier.changed(target=target, reconstructs=None, positive=None, class_weight=None),
        )
    return edits.set_head(_suit_layer(project, name, loss), head)


def aim_at(project: Project, name: str, target: tuple[str, ...], table: Table | None) -> Project:
    """Attach a head, and name its node for the target."""
    new = name_for(project, name, target)
    return edits.rename_node(attach_head(project, name, target, table), name, new)


def attach_copy(project: Project, name: str, original: str) -> Project:
    """Let a node learn to reconstruct an Input."""
    loss, earlier = LOSSES["mean_squared_error"], project.head(name)
    weight = earlier.weight if earlier else 1
    head = Head(node=name, reconstructs=original, loss=loss.name, weight=weight)
    return edits.set_head(_suit_layer(project, name, loss), head)


def name_for(project: Project, name: str, target: tuple[str, ...]) -> str:
    """Predictions bear a head's name, so one that nobody chose gives way to its target's."""
    head, layer = project.head(name), layer_type(Graph(project), name)
    unchosen = (layer.stem if layer else "", stem_of(head.target) if head else "")
    stem = stem_of(target)
    if not stem or stem == name or re.sub(r"_\d+$", "", name) not in unchosen:
        return name
    return edits.free_id(project, stem)


def stem_of(columns: Iterable[str]) -> str:
    """What columns' names leave of themselves in a node's name. It may be nothing."""
    letters = (c for c in normalize("NFKD", " ".join(columns).casefold()) if not combining(c))
    return re.sub(r"[^a-z0-9]+", "_", "".join(letters)).strip("_")[:30]


def pinning_split(project: Project, table: Table | None) -> edits.Edit:
    """An edit that fixes the split, so that no later edit or undo moves a row.

    Unless someone has chosen one, it is stratified by the first class target.
    """
    aimed = (head for head in project.heads if head.target)
    stratify = table and stratifier((table[h.target[0]], find_loss(h.loss)) for h in aimed)
    split = (project.data and project.data.split) or Split(stratify=stratify)
    return lambda other: (
        edits.change_data(other, split=split) if other.data and not other.data.split else other
    )


def stratifier(targets: Iterable[tuple[Column, Loss]]) -> str | None:
    return next((c.name for c, loss in targets if loss.classes and c.kind != "array"), None)


def loss_after(ending: str) -> Loss:
    """The loss that an activation suggests."""
    usual = {"sigmoid": "binary_crossentropy", "softmax": "sparse_categorical_crossentropy"}
    return LOSSES[usual.get(ending, "mean_squared_error")]


def suited_loss(column: Column) -> Loss:
    if column.is_one_hot:
        return LOSSES["categorical_crossentropy"]
    if column.kind == "array" and column.values.dtype.kind in "iu" and column.values.min() >= 0:
        is_of_classes = 1 < column.values.max() < MOST_CLASS_CODES
        return LOSSES["sparse_categorical_crossentropy" if is_of_classes else "mean_squared_error"]
    if column.kind in ("array", "date"):
        return LOSSES["mean_squared_error"]
    names = column.labels[1]
    if len(names) == 2:
        return LOSSES["binary_crossentropy"]
    if not column.is_numeric or _are_class_codes(column):
        return LOSSES["sparse_categorical_crossentropy"]
    return LOSSES["mean_squared_error"]


def _are_class_codes(column: Column) -> bool:
    """Whole numbers that count from 0 or 1, as in a column of digits, unless its name says more."""
    values = np.unique(column.values[~column.missing])
    if len(values) <= 2 or (values % 1).any():
        return False
    if _words(column)[-1] in CLASS_WORDS and len(values) < len(column.values) / 5:
        return True
    is_counted = values[0] in (0, 1) and np.ptp(values) < len(values) <= MOST_CLASS_CODES
    return is_counted and AMOUNT_WORDS.isdisjoint(_words(column))


def may_be_ratings(column: Column) -> bool:
    """Whether a user might have given these to an item, though they could be class codes too."""
    if column.kind != "number" or _words(column)[-1] in CLASS_WORDS:
        return False
    return column.distinct > 3 and np.nanmax(column.values) in (5, 10)


def _words(column: Column) -> list[str]:
    words = re.findall(r"[A-Z]?[a-z]+|[A-Z]+", column.name)
    return [word.lower() for word in words if word.lower() != "id"] or [""]


def change_loss(project: Project, name: str, loss: str) -> Project:
    new, head = find_loss(loss), project.head(name)
    metrics = [metric for metric in head.metrics if metric in new.metrics] if head else []
    weights = head.class_weight if head and new.classes else None
    project = _suit_layer(project, name, new)
    smoothing = head.label_smoothing if head and new.smooths else 0
    return edits.change_head(
        project,
        name,
        loss=new.name,
        metrics=metrics,
        class_weight=weights,
        label_smoothing=smoothing,
    )


def detach_head(project: Project, name: str) -> Project:
    project = _suit_layer(project, name, None)
    if project.node(name).type == DENSE.name and "units" not in project.node(name).params:
        project = edits.set_param(project, name, "units", DENSE.start["units"])
    return edits.remove_head(project, name)


def _suit_layer(project: Project, name: str, loss: Loss | None) -> Project:
    """A Dense that only answers gets the size and activation for its loss, unless it was set."""
    graph, params = Graph(project), project.node(name).params
    if project.node(name).type != DENSE.name or graph.consumers[name] or graph.calls(name)[1:]:
        return project

    def suited(loss: Loss | None) -> dict[str, JsonValue]:
        if loss is None:
            return DENSE.start
        units = SYNTHETIC_CLASSES if loss.task == "several classes" else 1
        ending = None if loss.activation == "linear" else loss.activation
        return {"units": None if project.data else units, "activation": ending}

    given = suited(known_loss(head.loss) if (head := project.head(name)) else None)
    for param, value in suited(loss).items():
        if params.get(param) == given[param]:
            project = edits.set_param(project, name, param, value)
    return project
