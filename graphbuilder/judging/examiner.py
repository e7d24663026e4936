"""Putting a table's rows to a `model.keras`."""

from collections.abc import Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from math import prod

import keras
import numpy as np
import tensorflow as tf

from graphbuilder.data.table import Array, Table
from graphbuilder.errors import GraphbuilderError, listed
from graphbuilder.judging.evaluation import Evaluation
from graphbuilder.judging.judge import Answers, judge, unknown_told
from graphbuilder.network.feed import Tensor, source_tensors
from graphbuilder.network.heads import Classes, Labels, Reconstruction
from graphbuilder.network.plan import Fitted
from graphbuilder.project.schema import Head

MOST_VALUES = 2**25
"""Of the heads' answers. Past this, a random sample of the rows is scored."""
EAGER_SLICES = 8
"""Past this, tracing the model saves more than it takes."""

Columns = dict[str, Tensor]


class Examiner:
    def __init__(self, model: keras.Model, fitted: Fitted) -> None:
        self.model, self.fitted = model, fitted

    def outputs(self, columns: Columns, keys: Iterable[str] | None = None) -> Columns:
        # A direct call, because `model.predict` would round the float64 columns to float32.
        size, count = self.fitted.rows_at_once, len(next(iter(columns.values())))
        keys, model, threads = None if keys is None else list(keys), self.model, 1
        if count > EAGER_SLICES * size:
            specs = {k: tf.TensorSpec((None, *c.shape[1:]), c.dtype) for k, c in columns.items()}
            # A second thread fills the cores while the first is at a step that uses only one.
            model, threads = tf.function(model, autograph=False).get_concrete_function(specs), 2

        def answer(start: int) -> Columns:
            found = model({key: cells[start : start + size] for key, cells in columns.items()})
            return {key: found[key] for key in keys or found}

        with ThreadPoolExecutor(threads) as pool:
            slices = list(pool.map(answer, range(0, count, size)))
        return {key: tf.concat([part[key] for part in slices], 0) for key in slices[0]}

    def answers(self, columns: Columns) -> dict[str, Array]:
        """Each head's numbers or probabilities."""
        targets = self.fitted.targets
        word = {
            h: "predicted" if t.main_metric == "mae" else "probabilities"
            for h, t in targets.items()
        }
        outputs = self.outputs(columns, (f"{word[head]}_{head}" for head in targets))
        found = {head: outputs[f"{word[head]}_{head}"].numpy() for head in targets}
        return {head: given[:, None] if given.ndim == 1 else given for head, given in found.items()}

    def against_truth(
        self, head: str, table: Table, rows: Array, columns: Columns, given: Array
    ) -> tuple[Answers, Array]:
        """A head's answers for those of `rows` that are labelled, and which rows those are."""
        target = self.fitted.targets[head]
        labelled = target.labelled(table)[rows]
        if isinstance(target, Classes):
            target = target.with_classes_of(table)
            given = _padded(given, len(target.classes))
        if isinstance(target, Reconstruction):
            truth = target.original(self.fitted.encoded(columns)).numpy()
        else:
            truth = target.truth(table)[rows]
        return Answers(target, truth[labelled], given[labelled]), labelled

    def evaluate(
        self, table: Table, rows: Array, heads: Iterable[Head], baselines: Mapping[str, Array]
    ) -> dict[str, Evaluation]:
        most = max(1, MOST_VALUES // sum(prod(t.shape) for t in self.fitted.targets.values()))
        notes = [f"The figures are of {most:,} rows, drawn from {len(rows):,}."] * (
            len(rows) > most
        )
        rows = sampled(rows, most)
        columns = source_tensors(self.fitted.sources, table, rows)
        given, found = self.answers(columns), {}
        for head in heads:
            answers, labelled = self.against_truth(
                head.node, table, rows, columns, given[head.node]
            )
            if not labelled.any():
                raise GraphbuilderError(f"{listed(answers.target.columns)} is empty in every row.")
            baseline, known, told = baselines[head.node], self.fitted.targets[head.node], notes
            if isinstance(known, Classes) and isinstance(answers.target, Classes):
                baseline = _padded(baseline, len(answers.target.classes))
                told = notes + unknown_told(known, answers.target)
            for label in known.labels if isinstance(known, Labels) else ():
                _require_known(label, table)
            evaluation = judge(answers, baseline, rows[labelled], head.metrics)
            found[head.node] = evaluation.changed(notes=[*evaluation.notes, *told])
        return found


def sampled(rows: Array, most: int) -> Array:
    return np.sort(np.random.default_rng(0).permutation(rows)[:most]) if len(rows) > most else rows


def _require_known(label: Classes, table: Table) -> None:
    if new := label.with_classes_of(table).classes[len(label.classes) :]:
        raise GraphbuilderError(
            f"`{label.columns[0]}` holds {listed(new)}, where the model knows only "
            f"{listed(label.classes)}."
        )


def _padded(chances: Array, classes: int) -> Array:
    """A class that training never saw has no chance."""
    room = [(0, 0)] * (chances.ndim - 1) + [(0, classes - chances.shape[-1])]
    return np.pad(chances, room)
