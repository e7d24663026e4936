"""The rows as compact arrays, and the way from a slice of them to what Keras trains on."""

from functools import lru_cache
from math import prod
from typing import Any, NamedTuple

import numpy as np
import tensorflow as tf

from graphbuilder.data.dataset import Dataset
from graphbuilder.data.split import TRAIN
from graphbuilder.data.table import Array, Table
from graphbuilder.network.feed import Feed, Tensor, source_tensors
from graphbuilder.network.heads import Reconstruction
from graphbuilder.network.plan import Fitted, Plan

SLICE_VALUES = 2**23
ENCODED_ROWS = 2**17


class Slice(NamedTuple):
    inputs: dict[str, list[Tensor]]
    truths: dict[str, Tensor]
    weights: dict[str, Tensor]
    """Zero where a head's target is missing. Empty if none is."""


class Examples:
    def __init__(self, dataset: Dataset, fitted: Fitted) -> None:
        self.fitted, self.parts = fitted, dataset.parts
        table, targets = dataset.table, fitted.targets
        labelled = {name: target.labelled(table) for name, target in targets.items()}
        whole = all(rows.all() for rows in labelled.values())
        truths = {name: target.truth(table) for name, target in targets.items() if target.columns}
        weights = {} if whole else {name: self._weights(rows) for name, rows in labelled.items()}
        # A GPU is sent a slice at a time.
        with tf.device("CPU"):
            arrays = Slice(_compact(fitted, table), truths, weights)
            self._all: Slice = tf.nest.map_structure(tf.convert_to_tensor, arrays)

    def _weights(self, labelled: Array) -> Array:
        """Keras divides a loss by all rows. With these weights, it is a mean over labelled ones."""
        share = np.bincount(self.parts, labelled) / np.bincount(self.parts)
        return (labelled / share[self.parts]).astype("float32")

    def rows(self, part: int) -> Array:
        return np.flatnonzero(self.parts == part)

    def take(self, places: Array | Tensor) -> Slice:
        with tf.device("CPU"):
            return tf.nest.map_structure(lambda whole: tf.gather(whole, places), self._all)

    def widen(self, rows: Slice) -> tuple[tuple[Any, ...], Slice]:
        """What `fit` would take for these rows, and the rows with every head's truth."""
        targets = self.fitted.targets
        x = {name: self.fitted.encodings[name].widen(parts) for name, parts in rows.inputs.items()}
        truths = {
            name: target.original(x) if isinstance(target, Reconstruction) else rows.truths[name]
            for name, target in targets.items()
        }
        y = {name: t.for_towers(t.wanted(truths[name])) for name, t in targets.items()}
        weights = {name: rows.weights.get(name) for name in targets}
        factors = {name: target.row_weights(truths[name]) for name, target in targets.items()}
        if any(factor is not None for factor in factors.values()):
            ones = tf.ones(tf.shape(tf.nest.flatten(rows)[0])[:1])
            weights = {
                name: rows.weights.get(name, ones) * (1 if factor is None else factor)
                for name, factor in factors.items()
            }
        # A loss has one axis fewer than its head, and Keras does not broadcast weights to it.
        weights = {
            name: tf.reshape(weight, [-1] + [1] * (len(targets[name].node_shape) - 1))
            for name, weight in weights.items()
            if weight is not None
        }
        return (x, y, weights) if weights else (x, y), rows._replace(truths=truths)

    def for_fit(self, rows: Array | Tensor) -> tuple[Any, ...]:
        """These rows' inputs and targets, and their weights if they have any."""
        return self.widen(self.take(rows))[0]

    def known_truth(self, head: str, part: int = TRAIN) -> Array:
        """A head's truth in a part's labelled rows: for a reconstruction, in one slice."""
        rows = self.rows(part)
        if head not in self._all.truths:
            some = rows[: max(1, SLICE_VALUES // self.values_per_row)]
            return self.widen(self.take(some))[1].truths[head].numpy()
        if self._all.weights:
            rows = rows[self._all.weights[head].numpy()[rows] > 0]
        return self._all.truths[head].numpy()[rows]

    @property
    def values_per_row(self) -> int:
        """How many numbers a row's inputs and targets hold once widened."""
        described = [*self.fitted.encodings.values(), *self.fitted.targets.values()]
        return sum(prod(part.shape) for part in described)


def examples_of(plan: Plan) -> Examples:
    """A run that differs from the last one only in its layers or training encodes nothing."""
    return _encoded(plan.dataset, plan.fitted.changed(rows_at_once=1).model_dump_json())


@lru_cache(maxsize=1)
def _encoded(dataset: Dataset, fitted: str) -> Examples:
    return Examples(dataset, Fitted.model_validate_json(fitted))


def _compact(fitted: Fitted, table: Table) -> dict[str, list[Tensor]]:
    """In slices, as the steps on the way hold each number several times over."""
    slices = []
    for start in range(0, table.rows, ENCODED_ROWS):
        part = source_tensors(fitted.sources, table, slice(start, start + ENCODED_ROWS))
        feed = Feed(fitted.sources, fitted.derived, part)
        slices.append({name: e.compact(feed) for name, e in fitted.encodings.items()})
    return tf.nest.map_structure(lambda *parts: tf.concat(parts, 0), *slices)
