"""Many training steps as one TensorFlow graph.

`model.fit` spends most of a small model's time between steps, in Python. Here a `tf.while_loop`
calls the model's own `train_step` for a whole slice of rows, so losses, regularisers and the
optimizer remain Keras's, and the same weights result. A small epoch is one slice.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from time import perf_counter
from typing import Any

import keras
import numpy as np
import tensorflow as tf

from graphbuilder.data.split import TRAIN
from graphbuilder.data.table import Array
from graphbuilder.network.feed import Tensor
from graphbuilder.network.plan import Plan
from graphbuilder.network.words import Tags
from graphbuilder.training.examples import SLICE_VALUES, examples_of
from graphbuilder.training.fusing import fuse
from graphbuilder.training.scores import Scorer, Scores
from graphbuilder.training.xla import xla_natures

SLICE_SECONDS = 0.3
ROWS = tf.TensorSpec([None], "int64")


class Learner(keras.Model):
    """The network, with steps that hand back its outputs, so that scoring can wait for a slice."""

    def compute_metrics(self, x: Any, y: Any, y_pred: Any, sample_weight: Any = None) -> Any:
        return y_pred


class Loop:
    def __init__(self, plan: Plan, network: keras.Model, xla: bool) -> None:
        """`network` must be compiled: its optimizer is the one that trains."""
        self.examples, natures = examples_of(plan), xla_natures(plan)
        self._seed = plan.project.training.seed
        self._training_rows = self.examples.rows(TRAIN)
        self.rows = len(self._training_rows)
        self._batch = min(plan.project.training.batch_size, self.rows)
        fitting = max(1, SLICE_VALUES // (self._batch * self.examples.values_per_row))
        self._most_steps = min(self.rows // self._batch, fitting)
        self._steps = 1
        self._test_rows = plan.fitted.rows_at_once
        # Rewriting the graph takes longer than it saves, unless the steps are many and plain.
        self._rewrites = not xla and bool(natures & {"convolves", "harms"})

        self._learner = Learner(network.input, network.output)
        plan.compile(self._learner, network.optimizer, metrics=False)
        fuse(network.optimizer)
        self._scorer = Scorer(plan)
        self._step = self._traced_step()
        # XLA cannot differentiate a recurrent layer that was traced for a batch of any size.
        step = self._learner.train_step if xla and "compiles slowly" in natures else self._step
        # Within a loop, it has only its slowest way to differentiate a convolution.
        by_step = xla and "convolves" in natures
        # It widens in one pass, and a batch stays in the cache. But it cannot count tags.
        has_tags = any(isinstance(e, Tags) for e in plan.fitted.encodings.values())
        self._widens_batches = xla and not has_tags

        def full_step(batch: Any) -> Any:
            return step(self.examples.widen(batch)[0] if self._widens_batches else batch)

        self._full_step = _function(full_step, xla=True) if by_step else full_step
        self._full_batches = _function(self._each_batch, xla=xla and not by_step)
        self._train = _traced(self._train_slice, ROWS)
        self._test = _traced(self._test_slice, ROWS)
        self._read = _traced(self._read_and_reset)

    @contextmanager
    def running(self) -> Iterator[None]:
        """TensorFlow's options for these graphs. Changing them costs more than a small epoch."""
        # The arithmetic optimizer rewrites a graph differently from one run to the next.
        ours = {"arithmetic_optimization": False, "disable_meta_optimizer": not self._rewrites}
        before = tf.config.optimizer.get_experimental_options()
        tf.config.optimizer.set_experimental_options(ours)
        try:
            yield
        finally:
            tf.config.optimizer.set_experimental_options({key: before.get(key) for key in ours})

    def order(self, epoch: int) -> Array:
        """The training rows, in the order of this epoch."""
        return np.random.default_rng([self._seed, epoch]).permutation(self._training_rows)

    def train(self, epoch: int, done: int = 0) -> Iterator[int]:
        """Train an epoch from its row `done` on, yielding how many are done after each slice."""
        order = self.order(epoch)
        while done < len(order):
            end = done + self._steps * self._batch
            rows = order[done:] if len(order) - end < self._batch else order[done:end]
            started = perf_counter()
            self._train(tf.constant(rows))
            pace = len(rows) / self._batch / (perf_counter() - started)
            self._steps = max(1, min(self._most_steps, int(pace * SLICE_SECONDS)))
            done += len(rows)
            yield done

    def test(self, part: int) -> Iterator[None]:
        """Score the rows of one part, yielding after each slice."""
        rows = self.examples.rows(part)
        for start in range(0, len(rows), self._test_rows):
            self._test(tf.constant(rows[start : start + self._test_rows]))
            yield

    def scores(self) -> tuple[float, Scores]:
        """The total loss and each head's scores, over the rows since the last call."""
        total, *values = self._read().numpy().tolist()
        return total, tf.nest.pack_sequence_as(self._scorer.tallies, values)

    @property
    def tallied(self) -> list[keras.Variable]:
        """What `scores` will be made of."""
        return [variable for tally in self._tallies() for variable in tally.variables]

    def _traced_step(self) -> Any:
        """`train_step` for a batch of any size, so that one trace serves a short last batch too."""
        data = self.examples.for_fit(self._training_rows[:1])
        # Variables made during a trace would make TensorFlow trace everything twice.
        self._learner.compute_loss(data[0], data[1], self._learner(data[0]))
        self._learner.reset_metrics()
        if not self._learner.optimizer.built:
            self._learner.optimizer.build(self._learner.trainable_variables)
        spec = tf.nest.map_structure(lambda t: tf.TensorSpec((None, *t.shape[1:]), t.dtype), data)
        return _traced(self._learner.train_step, spec)

    def _train_slice(self, places: Tensor) -> None:
        compact, count = self.examples.take(places), tf.size(places)
        data, rows = self.examples.widen(compact)
        steps = count // self._batch
        full, room = steps * self._batch, self._most_steps * self._batch

        def in_batches(tensor: Tensor) -> Tensor:
            # XLA compiles for one shape, so a shorter slice is padded. The padding is never read.
            padding = [[0, room - full]] + [[0, 0]] * (tensor.shape.rank - 1)
            shape = (self._most_steps, self._batch, *tensor.shape[1:])
            return tf.reshape(tf.pad(tensor[:full], padding), shape)

        batches = tf.nest.map_structure(in_batches, compact if self._widens_batches else data)
        stacked = self._full_batches(batches, steps)
        outputs = {n: tf.reshape(t, (room, *t.shape[2:]))[:full] for n, t in stacked.items()}

        def with_short_batch() -> dict[str, Tensor]:
            last = self._step(self.examples.for_fit(places[full:]))
            return {name: tf.concat([outputs[name], last[name]], 0) for name in outputs}

        if self.rows % self._batch:
            outputs = tf.cond(count > full, with_short_batch, lambda: outputs)
        self._scorer.add_outputs(rows, outputs)

    def _each_batch(self, batches: Any, steps: Tensor) -> dict[str, Tensor]:
        def step(index: Tensor, kept: dict[str, tf.TensorArray]) -> tuple[Tensor, Any]:
            outputs = self._full_step(tf.nest.map_structure(lambda tensor: tensor[index], batches))
            return index + 1, {name: kept[name].write(index, outputs[name]) for name in kept}

        empty = {
            name: tf.TensorArray(
                self._step.structured_outputs[name].dtype,
                self._most_steps,
                element_shape=(self._batch, *target.node_shape),
            )
            for name, target in self.examples.fitted.targets.items()
        }
        _, kept = tf.while_loop(lambda index, _: index < steps, step, (0, empty))
        return {name: array.stack() for name, array in kept.items()}

    def _test_slice(self, places: Tensor) -> None:
        data, rows = self.examples.widen(self.examples.take(places))
        self._scorer.add_outputs(rows, self._learner.test_step(data))

    def _tallies(self) -> list[keras.Metric]:
        total = next(metric for metric in self._learner.metrics if metric.name == "loss")
        return [total, *tf.nest.flatten(self._scorer.tallies)]

    def _read_and_reset(self) -> Tensor:
        tallies = self._tallies()
        values = tf.stack([tf.cast(tally.result(), "float64") for tally in tallies])
        for tally in tallies:
            tally.reset_state()
        return values


def _function(function: Callable[..., Any], xla: bool = False) -> Any:
    return tf.function(function, jit_compile=xla, autograph=False)


def _traced(function: Callable[..., Any], *signature: Any) -> Any:
    return _function(function).get_concrete_function(*signature)
