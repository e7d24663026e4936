"""Fitting a head to its target, and refusing the heads that Keras would train to no purpose."""

from math import inf, prod
from typing import Literal

import numpy as np

from graphbuilder.data.dataset import Dataset
from graphbuilder.data.derived import lineage
from graphbuilder.data.split import PARTS
from graphbuilder.data.table import Array, Column, fold, number_name
from graphbuilder.errors import GraphbuilderError, counted, listed, suggestion
from graphbuilder.network import remedies
from graphbuilder.network.activations import RANGES
from graphbuilder.network.feed import check_magnitude, stacked
from graphbuilder.network.heads import (
    AnyTarget,
    ClassArray,
    Classes,
    Labels,
    Numbers,
    Reconstruction,
)
from graphbuilder.network.losses import METRICS, Loss, find_metric
from graphbuilder.network.verdict import MendableError, Shape, per_row
from graphbuilder.project.schema import Head, Node

POSITIVE_NAMES = ("1", "yes", "true", "y", "t")
OUT_OF_REACH = 0.05
"""The share of a target's values that may lie outside what the head's activation can give."""


def check_activation(head: Head, loss: Loss, activation: str) -> None:
    if loss.classes and activation not in (loss.activation, "linear"):
        if loss.on_scores:
            raise MendableError(
                f"`{head.node}` ends in {activation}, but {loss.name} takes plain scores. "
                "Set its activation to linear.",
                remedies.ending(head.node, "linear"),
            )
        several = ", or sparse_categorical_crossentropy for several classes"
        other = several if activation == "softmax" else ""
        raise MendableError(
            f"`{head.node}` ends in {activation}, but {loss.name} needs {loss.activation}, or no "
            f"activation for logits. Use {loss.activation}{other}.",
            remedies.ending(head.node, loss.activation),
        )
    if loss.takes_log and RANGES[activation][0] < 0:
        raise MendableError(
            f"`{head.node}` can give negative values, which make the {loss.name} loss NaN. "
            f"End it in {loss.activation}.",
            remedies.ending(head.node, loss.activation),
        )


def fit_target(head: Head, loss: Loss, activation: str, dataset: Dataset) -> AnyTarget:
    """The head as its target columns make it, not yet scaled."""
    if not head.target:
        raise GraphbuilderError(f"The head on `{head.node}` has no target yet. Choose a column.")
    columns = [dataset.table[name] for name in head.target]
    labelled = ~np.any([column.missing for column in columns], axis=0)
    for index, part in enumerate(PARTS):
        if (rows := dataset.parts == index).any() and not labelled[rows].any():
            raise GraphbuilderError(
                f"{listed(head.target)} is known in {counted(int(labelled.sum()), 'row')}, none of "
                f"them a {part} row. A head needs labelled rows to train, validate and test on."
            )
    logits = loss.classes is not None and activation == "linear"
    if loss.classes is None or (loss.activation == "sigmoid" and _are_fractions(columns)):
        return _numbers(head, loss, activation, columns, labelled).changed(logits=logits)
    if loss.classes != "binary" and columns[0].kind == "array" and not columns[0].is_one_hot:
        return _class_array(head, loss.classes, columns[0]).changed(logits=logits)
    labels = tuple(_classes(head, loss.classes, column, dataset) for column in columns)
    if len(labels) == 1:
        return labels[0].changed(logits=logits)
    if loss.classes != "binary":
        raise GraphbuilderError(
            f"`{head.node}` has {len(labels)} targets, but {loss.name} takes one. Give each its "
            "own head, or use binary_crossentropy if each has two classes."
        )
    return Labels(columns=head.target, shape=(len(labels),), labels=labels, logits=logits)


def _class_array(head: Head, form: Literal["one-hot", "sparse"], column: Column) -> ClassArray:
    values = column.values[~column.missing]
    if len(head.target) > 1 or values.min() < 0 or (values % 1).any():
        raise GraphbuilderError(
            f"`{column.name}` is an array, which for classes must be a head's only target and hold "
            "their numbers, from 0. For amounts, use mean_squared_error."
        )
    # A mask of images often comes with a last axis of 1.
    places = values.shape[1:-1] if values.ndim > 2 and values.shape[-1] == 1 else values.shape[1:]
    count = column.class_count or int(values.max()) + 1
    return ClassArray(columns=head.target, shape=(*places, max(count, 2)), form=form)


def _are_fractions(columns: list[Column]) -> bool:
    if not all(column.kind in ("number", "array") for column in columns):
        return False
    values = np.concatenate([column.values[~column.missing].ravel() for column in columns])
    between = ((values > 0) & (values < 1)).any() or columns[0].kind == "array"
    return bool(between and values.min() >= 0 and values.max() <= 1)


def _numbers(
    head: Head, loss: Loss, activation: str, columns: list[Column], labelled: Array
) -> Numbers:
    for column in columns:
        if column.kind in ("category", "text"):
            count = len(column.labels[1])
            better = "binary_crossentropy" if count == 2 else "sparse_categorical_crossentropy"
            raise MendableError(
                f"`{column.name}` holds {counted(count, 'name')}, but {loss.name} is for numbers. "
                f"Use {better}.",
                remedies.loss(head.node, better),
            )
        if column.kind == "array" and len(columns) > 1:
            raise GraphbuilderError(f"`{column.name}` is an array, and needs a head of its own.")
        check_magnitude(column)
        check_range(head, loss, activation, f"`{column.name}`", column.values[labelled])
    return Numbers(columns=head.target, shape=stacked(columns).shape[1:])


def check_range(head: Head, loss: Loss, activation: str, what: str, values: Array) -> None:
    spans = f"{what} runs from {values.min():.4g} to {values.max():.4g}"
    advice = "Use mean_absolute_error or mean_squared_error."
    if loss.classes and (values.min() < 0 or values.max() > 1):
        raise GraphbuilderError(f"{spans}, but {loss.name} needs values from 0 to 1. {advice}")
    if loss.needs == "non-negative" and values.min() < 0:
        raise GraphbuilderError(f"{spans}, but {loss.name} takes no negative values. {advice}")
    if loss.needs == "non-zero" and not values.all():
        raise GraphbuilderError(f"{what} has zeros, which {loss.name} divides by. {advice}")
    low, high = RANGES[activation]
    if ((values < low) | (values > high)).mean() > OUT_OF_REACH:
        gives = f"nothing below {low:g}" if high == inf else f"only {low:g} to {high:g}"
        raise MendableError(
            f"{spans}, but `{head.node}` ends in {activation}, which gives {gives}. "
            "Set its activation to linear.",
            remedies.ending(head.node, "linear"),
        )


def _classes(
    head: Head, form: Literal["binary", "one-hot", "sparse"], column: Column, dataset: Dataset
) -> Classes:
    if column.kind == "array" and not column.is_one_hot:
        raise GraphbuilderError(
            f"`{column.name}` is an array, but not of one-hot rows, and a row has one class."
        )
    _, names = column.labels
    if len(names) < 2:
        raise GraphbuilderError(f"`{column.name}` is the same in every row: choose another target.")
    if len(names) > 2 and column.is_numeric and (column.values % 1 > 0).any():
        raise MendableError(
            f"`{column.name}` has {len(names):,} different numbers, some of them fractions, so it "
            "does not hold classes. Use mean_squared_error.",
            remedies.loss(head.node, "mean_squared_error"),
        )
    if len(names) > 2 and form == "binary":
        raise MendableError(
            f"`{column.name}` has {len(names):,} classes, but binary_crossentropy is for two. "
            "Use sparse_categorical_crossentropy with softmax.",
            remedies.loss(head.node, "sparse_categorical_crossentropy"),
        )
    return Classes(
        columns=(column.name,),
        shape=(1 if form == "binary" else len(names),),
        classes=tuple(column.usual_spelling[name] for name in names),
        names=tuple(names),
        form=form,
        positive=_positive(head, column, dataset) if len(names) == 2 else None,
        threshold=head.threshold,
        weights=_class_weights(head, column, dataset),
        smoothing=head.label_smoothing,
    )


def _class_weights(head: Head, column: Column, dataset: Dataset) -> tuple[float, ...]:
    codes, names = column.labels
    if head.class_weight == "balanced":
        counts = np.bincount(codes[dataset.training & ~column.missing], minlength=len(names))
        share = counts.sum() / np.count_nonzero(counts) / np.maximum(counts, 1)
        return tuple(np.where(counts, share, 1).tolist())
    if not head.class_weight:
        return ()
    what = f"`{head.node}` has a weight for the class"
    stated = {_class_index(column, name, what): w for name, w in head.class_weight.items()}
    return tuple(stated.get(index, 1) for index in range(len(names)))


def check_class_options(head: Head, loss: Loss, target: AnyTarget) -> None:
    if head.label_smoothing and not (loss.smooths and isinstance(target, Classes)):
        raise GraphbuilderError(
            f"`{head.node}` has `label_smoothing`, which needs one class in each row, and "
            "binary_crossentropy or categorical_crossentropy. Set it to 0."
        )
    if head.class_weight and not isinstance(target, Classes):
        raise GraphbuilderError(
            f"`{head.node}` has `class_weight`, which needs a target of one class in each row. "
            "Remove it."
        )


def _positive(head: Head, column: Column, dataset: Dataset) -> int:
    codes, names = column.labels
    if head.positive is None:
        usual = [index for index, name in enumerate(names) if name in POSITIVE_NAMES]
        counts = np.bincount(codes[dataset.training & ~column.missing], minlength=2)
        return usual[0] if len(usual) == 1 else int(counts[1] <= counts[0])
    return _class_index(column, head.positive, f"The positive class of `{head.node}` is")


def _class_index(column: Column, stated: str | float, what: str) -> int:
    names = column.labels[1]
    spellings = [str(stated), fold(str(stated))]
    spellings += [] if isinstance(stated, str) else [number_name(stated)]
    for spelling in spellings:
        if (name := column.spellings.get(spelling, spelling)) in names:
            return names.index(name)
    raise GraphbuilderError(
        f"{what} `{stated}`, which `{column.name}` never says. "
        + suggestion(str(stated), (column.usual_spelling[name] for name in names))
    )


def imagine_target(head: Head, loss: Loss, shape: tuple[int, ...], activation: str) -> AnyTarget:
    """With no data: the target that synthetic data will give a node of this shape."""
    if loss.classes is None:
        return Numbers(shape=shape)
    if shape[-1] == 1 and loss.classes != "binary":
        raise GraphbuilderError(
            f"`{head.node}` gives 1 value, but {loss.name} needs one per class. Give it more "
            "units, or use binary_crossentropy with sigmoid."
        )
    two = loss.classes == "binary" or shape[-1] == 2
    logits = activation == "linear"
    if loss.classes == "binary" and len(shape) > 1:
        return Numbers(shape=shape, logits=logits)
    if loss.classes != "binary" and len(shape) > 1:
        return ClassArray(shape=shape, logits=logits, form=loss.classes)
    classes = Classes(
        shape=shape[-1:],
        logits=logits,
        classes=(),
        form=loss.classes,
        positive=1 if two else None,
        threshold=head.threshold,
    )
    if loss.classes == "binary" and shape[0] > 1:
        return Labels(shape=shape, logits=logits, labels=(classes,))
    return classes


def split_towers(head: Head, found: tuple[int, ...]) -> tuple[int, tuple[int, ...]]:
    """How many towers the node has, and the shape of each."""
    if not head.towers:
        return 0, found
    if head.reconstructs is not None:
        raise GraphbuilderError(f"`{head.node}` reconstructs, so it cannot have `towers`.")
    if len(found) < 2:
        raise GraphbuilderError(
            f"`{head.node}` averages towers, but gives only {per_row(found)} for each row. Put a "
            "Reshape to (towers, units) before it, or turn `towers` off."
        )
    return found[0], found[1:]


def check_shape(head: Head, target: AnyTarget, found: Shape, activation: str) -> None:
    """Keras lets an output broadcast against its target, and the loss then means nothing."""
    gives = f"`{head.node}` gives {per_row(found)} for each row"
    if isinstance(target, Reconstruction):
        if found != target.shape:
            raise GraphbuilderError(
                f"{gives}, but `{target.input}`, which it reconstructs, has "
                f"{per_row(target.shape)}. Give it {counted(prod(target.shape), 'unit')}."
            )
    elif found != target.shape:
        if len(found) > len(target.shape):
            advice = (
                "Put a Flatten or a global pooling in front of the Dense layers that lead here, "
                "or after a recurrent layer, turn `return_sequences` off."
            )
        elif found[:-1] != target.shape[:-1]:
            advice = "Keep its steps or pixels, with `return_sequences` or `same` padding."
        else:
            advice = (
                f"End in a Dense with {counted(target.shape[-1], 'unit')}, or with none stated."
            )
        what = f"its target {listed(target.columns)}".strip()
        reason = ", one per class" if isinstance(target, Classes) and target.shape[0] > 1 else ""
        raise GraphbuilderError(
            f"{gives}, but {what} needs {per_row(target.shape)}{reason}. {advice}"
        )
    if activation == "softmax" and found[-1] == 1:
        raise MendableError(
            f"`{head.node}` takes a softmax over one unit, which always gives 1. Use sigmoid.",
            remedies.ending(head.node, "sigmoid"),
        )


def check_metrics(head: Head, target: AnyTarget) -> None:
    for name in head.metrics:
        if find_metric(name).view not in target.views:
            fitting = [metric.name for metric in METRICS.values() if metric.view in target.views]
            raise GraphbuilderError(
                f"The metric `{name}` does not suit the target of `{head.node}`. "
                f"Choose {listed(fitting, 'or')}."
            )


def check_name(name: str, targets: dict[str, AnyTarget]) -> None:
    """Predictions join a head's name to its targets and classes, which may spell another head."""
    for other, target in targets.items():
        endings = target.columns if len(target.columns) > 1 else ()
        if isinstance(target, Classes) and isinstance(targets[name], Classes):
            endings = target.classes if len(target.classes) > 2 else ()
        for ending in endings:
            if name == f"{other}_{ending}":
                raise GraphbuilderError(
                    f"The predictions of `{name}`, and those of `{other}` for `{ending}`, would "
                    "be in columns of the same name. Rename the node."
                )


def check_leak(node: Node, head: Head, dataset: Dataset) -> None:
    """A target that an Input reads, directly or through derived columns, gives itself away."""
    for target in head.target:
        answer = lineage([target], dataset.derived)
        for column in node.columns:
            if common := answer & lineage([column], dataset.derived):
                if column == target:
                    link = "is"
                elif target in common:
                    link = f"is derived from `{target}`,"
                elif column in common:
                    link = f"goes into `{target}`,"
                else:
                    link = f"is derived from {listed(sorted(common))}, and so is `{target}`,"
                raise MendableError(
                    f"`{node.id}` reads `{column}`, which {link} the target of `{head.node}`. The "
                    f"model would be handed its answer. Remove `{column}` from `{node.id}`.",
                    remedies.without_column(node, column),
                )
