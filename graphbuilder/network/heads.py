"""What a head has learned about its target, and the way between the column and the network.

A target has three forms. Its *truth* is in the column's own terms: numbers, or class indices.
What the loss *wants* is in training units. An *answer* is the network's output brought back:
numbers in the column's units, or probabilities.
"""

from abc import abstractmethod
from math import prod
from typing import Any, ClassVar, Literal

import numpy as np
from keras import ops

from graphbuilder.data.table import Array, Table
from graphbuilder.network.feed import Tensor, stacked, string_lookup
from graphbuilder.network.losses import View
from graphbuilder.project.schema import Value

LEAST_CHANCE = 1e-4


class Target(Value):
    columns: tuple[str, ...] = ()
    shape: tuple[int, ...]
    """The shape that the node must give for one row, or each of its towers."""
    towers: int = 0
    logits: bool = False
    main_metric: ClassVar[str] = "mae"

    @property
    def views(self) -> set[View]:
        return {"values"}

    @property
    def node_shape(self) -> tuple[int, ...]:
        return (self.towers, *self.shape) if self.towers else self.shape

    def for_towers(self, values: Tensor) -> Tensor:
        """A copy for each tower, if there are any."""
        return ops.stack([values] * self.towers, axis=1) if self.towers else values

    def pooled(self, values: Tensor) -> Tensor:
        """The mean over the towers, if there are any."""
        return ops.mean(values, axis=1) if self.towers else values

    def labelled(self, table: Table) -> Array:
        missing = [np.zeros(table.rows, bool), *(table[name].missing for name in self.columns)]
        return ~np.any(missing, axis=0)

    def truth(self, table: Table) -> Array:
        raise NotImplementedError

    def wanted(self, truth: Tensor) -> Tensor:
        return ops.cast(truth, "float32")

    def answer(self, output: Tensor) -> Tensor:
        return ops.sigmoid(output) if self.logits else output

    def compared(self, view: View, truth: Tensor, answer: Tensor) -> tuple[Tensor, Tensor]:
        """What a metric with this view takes as `y_true` and `y_pred`."""
        width = prod(self.shape)
        return ops.reshape(truth, (-1, width)), ops.reshape(answer, (-1, width))

    def row_weights(self, truth: Tensor) -> Tensor | None:
        """Each row's factor in the loss, if they differ."""
        return None

    def baseline(self, truth: Array) -> Array:
        """The best constant answer for rows with this truth."""
        return np.median(truth, axis=0)

    @abstractmethod
    def outputs(self, answer: Tensor, inputs: dict[str, Tensor]) -> dict[str, Tensor]:
        """What `model.keras` returns, by the word that goes before the head's name."""

    @abstractmethod
    def facts(self) -> dict[str, Any]:
        """What the report says about the head."""


class Numbers(Target):
    task: Literal["numbers"] = "numbers"
    shift: tuple[float, ...] = (0.0,)
    scale: tuple[float, ...] = (1.0,)

    def truth(self, table: Table) -> Array:
        values = stacked([table[name] for name in self.columns]).astype("float64")
        return np.where(np.isfinite(values), values, np.array(self.shift))

    def wanted(self, truth: Tensor) -> Tensor:
        shifted = ops.subtract(truth, np.array(self.shift))
        return ops.cast(ops.divide(shifted, np.array(self.scale)), "float32")

    def answer(self, output: Tensor) -> Tensor:
        values = ops.cast(super().answer(output), "float64")
        return ops.add(ops.multiply(values, np.array(self.scale)), np.array(self.shift))

    def outputs(self, answer: Tensor, inputs: dict[str, Tensor]) -> dict[str, Tensor]:
        return {"predicted": ops.squeeze(answer, axis=1) if self.shape == (1,) else answer}

    def facts(self) -> dict[str, Any]:
        if len(self.scale) == 1:
            return {"shift": self.shift[0], "scale": self.scale[0]}
        return {"shift": self.shift, "scale": self.scale}


class Reconstruction(Target):
    """Its truth is an Input's encoded tensor, so the table holds none."""

    task: Literal["reconstruction"] = "reconstruction"
    input: str

    def original(self, inputs: dict[str, Tensor]) -> Tensor:
        return ops.reshape(ops.cast(inputs[self.input], "float32"), (-1, *self.shape))

    def outputs(self, answer: Tensor, inputs: dict[str, Tensor]) -> dict[str, Tensor]:
        squares = ops.square(ops.subtract(answer, self.original(inputs)))
        error = ops.mean(squares, axis=tuple(range(1, len(self.shape) + 1)))
        return {"predicted": answer, "error": error}

    def facts(self) -> dict[str, Any]:
        return {"reconstructs": self.input, "shift": 0.0, "scale": 1.0}


class Classes(Target):
    """One class per row. Its answer has a probability for each class."""

    task: Literal["classes"] = "classes"
    classes: tuple[str, ...]
    """In sorted order, as the file spells them."""
    names: tuple[str, ...] = ()
    """The same, as a table's `labels` has them."""
    form: Literal["binary", "one-hot", "sparse"]
    positive: int | None
    threshold: float
    weights: tuple[float, ...] = ()
    """Each class's factor in the loss. Empty if all count alike."""
    smoothing: float = 0
    main_metric = "accuracy"

    @property
    def views(self) -> set[View]:
        return {"choices", "ranks"} if self.positive is None else {"choices", "flags", "chances"}

    def truth(self, table: Table) -> Array:
        """Class indices, with 0 where the target is missing."""
        codes, names = table[self.columns[0]].labels
        index = {name: place for place, name in enumerate(self.names)}
        return np.array([*(index[name] for name in names), 0], "int32")[codes, None]

    def with_classes_of(self, table: Table) -> Classes:
        """With the classes that training never saw, after its own."""
        column = table[self.columns[0]]
        new = sorted(set(column.labels[1]).difference(self.names))
        spelt = (column.usual_spelling[name] for name in new)
        return self.changed(names=(*self.names, *new), classes=(*self.classes, *spelt))

    def row_weights(self, truth: Tensor) -> Tensor | None:
        return ops.take(np.array(self.weights, "float32"), truth[:, 0]) if self.weights else None

    def wanted(self, truth: Tensor) -> Tensor:
        if self.form == "binary":
            return ops.cast(ops.equal(truth, self.positive), "float32")
        if self.form == "one-hot":
            return ops.one_hot(truth[:, 0], len(self.classes), dtype="float32")
        return truth[:, 0]

    def answer(self, output: Tensor) -> Tensor:
        if self.form == "binary":
            one = super().answer(output)
            chances = ops.concatenate([1 - one, one] if self.positive else [one, 1 - one], 1)
        else:
            chances = ops.softmax(output) if self.logits else output
        if not self.smoothing:
            return chances
        # Smoothed labels teach a floor under every class, which is no part of its probability.
        above = ops.maximum(chances - self.smoothing / len(self.classes), LEAST_CHANCE)
        return above / ops.sum(above, axis=1, keepdims=True)

    def choice(self, answer: Tensor) -> Tensor:
        if self.positive is None:
            return ops.cast(ops.argmax(answer, axis=1), "int32")
        sure = ops.greater(answer[:, self.positive], self.threshold)
        return ops.cast(sure if self.positive else ops.logical_not(sure), "int32")

    def compared(self, view: View, truth: Tensor, answer: Tensor) -> tuple[Tensor, Tensor]:
        if view == "choices":
            return truth, self.choice(answer)[:, None]
        if view == "ranks":
            return truth[:, 0], ops.cast(answer, "float32")
        positives = ops.cast(ops.equal(truth, self.positive), "float32")
        if view == "flags":
            flags = ops.cast(ops.equal(self.choice(answer), self.positive), "float32")
            return positives, flags[:, None]
        return positives, answer[:, self.positive, None]

    def baseline(self, truth: Array) -> Array:
        counts = np.bincount(truth[:, 0], minlength=len(self.classes))
        # The others follow by how common they are, for the metrics that rank them.
        ranks = np.argsort(np.argsort(-counts, kind="stable"))
        return np.where(ranks, 1e-9 / (1 + ranks), 1)

    def outputs(self, answer: Tensor, inputs: dict[str, Tensor]) -> dict[str, Tensor]:
        spelling = string_lookup(list(self.classes), invert=True)
        return {"predicted": spelling(self.choice(answer) + 1), "probabilities": answer}

    def facts(self) -> dict[str, Any]:
        if self.positive is None:
            return {"classes": self.classes}
        positive = self.classes[self.positive]
        return {"classes": self.classes, "positive": positive, "threshold": self.threshold}


class Labels(Target):
    """Several two-class targets at once. Its answer is each one's chance of being positive."""

    task: Literal["labels"] = "labels"
    labels: tuple[Classes, ...]
    main_metric = "accuracy"

    @property
    def views(self) -> set[View]:
        return {"choices", "flags", "chances"}

    def truth(self, table: Table) -> Array:
        return np.hstack([label.with_classes_of(table).truth(table) for label in self.labels])

    def wanted(self, truth: Tensor) -> Tensor:
        positives = np.array([label.positive for label in self.labels], "int32")
        return ops.cast(ops.equal(truth, positives), "float32")

    def compared(self, view: View, truth: Tensor, answer: Tensor) -> tuple[Tensor, Tensor]:
        flags = ops.cast(ops.greater(answer, self.labels[0].threshold), "float32")
        return self.wanted(truth), answer if view == "chances" else flags

    def baseline(self, truth: Array) -> Array:
        return np.asarray(self.wanted(truth)).mean(axis=0).round()

    def outputs(self, answer: Tensor, inputs: dict[str, Tensor]) -> dict[str, Tensor]:
        predicted = [
            label.outputs(label.answer(answer[:, place : place + 1]), inputs)["predicted"]
            for place, label in enumerate(self.labels)
        ]
        return {"predicted": ops.stack(predicted, axis=1), "probabilities": answer}

    def facts(self) -> dict[str, Any]:
        return {"labels": {label.columns[0]: label.facts() for label in self.labels}}


class ClassArray(Target):
    """A class for each step or pixel of a row, by its number. The last axis counts the classes."""

    task: Literal["class array"] = "class array"
    form: Literal["one-hot", "sparse"]
    main_metric = "accuracy"

    @property
    def views(self) -> set[View]:
        return {"choices"}

    def truth(self, table: Table) -> Array:
        values = table[self.columns[0]].values.reshape(-1, *self.shape[:-1])
        return np.nan_to_num(values, posinf=0, neginf=0).astype("int32")

    def wanted(self, truth: Tensor) -> Tensor:
        return (
            truth if self.form == "sparse" else ops.one_hot(truth, self.shape[-1], dtype="float32")
        )

    def answer(self, output: Tensor) -> Tensor:
        return ops.softmax(output) if self.logits else output

    def compared(self, view: View, truth: Tensor, answer: Tensor) -> tuple[Tensor, Tensor]:
        return ops.reshape(truth, (-1, 1)), ops.reshape(ops.argmax(answer, axis=-1), (-1, 1))

    def baseline(self, truth: Array) -> Array:
        counts = np.stack([(truth == n).sum(axis=0) for n in range(self.shape[-1])], axis=-1)
        return np.eye(self.shape[-1])[counts.argmax(axis=-1)]

    def outputs(self, answer: Tensor, inputs: dict[str, Tensor]) -> dict[str, Tensor]:
        return {"predicted": ops.argmax(answer, axis=-1), "probabilities": answer}

    def facts(self) -> dict[str, Any]:
        return {"classes": list(range(self.shape[-1]))}


AnyTarget = Numbers | Reconstruction | Classes | Labels | ClassArray
