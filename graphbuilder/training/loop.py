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
from graphbuilder.network.flow import layer_type
from graphbuilder.network.plan import Plan
from graphbuilder.project.graph import Graph
from graphbuilder.training.examples import SLICE_VALUES, Examples
from graphbuilder.training.scores import Scorer, Scores

SLICE_SECONDS = 0.3
XLA_STEPS = 4000
"""From about this many steps of a small network on, XLA saves more than it takes to compile."""
XLA_WEIGHTS = 50_000
"""With each so many weights, XLA saves that much again on a step. See `docs/speed.md`."""
XLA_RECURRENT_STEPS = 400


class Learner(keras.Model):
    """The network, with steps that hand back its outputs, so that scoring can wait for a slice."""

    def compute_metrics(self, x: Any, y: Any, y_pred: Any, sample_weight: Any = None) -> Any:
        return y_pred


def xla_natures(plan: Plan) -> set[str]:
    graph = Graph(plan.project)
    return {layer.xla for name in graph.live if (layer := layer_type(graph, name))}


def xla_pays(plan: Plan) -> bool:
    natures = xla_natures(plan)
    if "harms" in natures:
        return False
    if "compiles slowly" in natures:
        return plan.steps >= XLA_RECURRENT_STEPS
    return plan.steps * (1 + plan.parameters / XLA_WEIGHTS) >= XLA_STEPS


class Loop:
    def __init__(
        self, plan: Plan, network: keras.Model, xla: bool, examples: Examples | None = None
    ) -> None:
        """`network` must be compiled: its optimizer is the one that trains."""
        self.examples = examples or Examples(plan)
        self.xla = xla
        self._seed = plan.project.training.seed
        self._training_rows = self.examples.rows(TRAIN)
        self._batch = min(plan.project.training.batch_size, len(self._training_rows))
        fitting = max(1, SLICE_VALUES // (self._batch * self.examples.values_per_row))
        self._most_steps = min(len(self._training_rows) // self._batch, fitting)
        self._steps = 1
        self._test_rows = plan.fitted.rows_at_once

        self._learner = Learner(network.input, network.output)
        plan.compile(self._learner, network.optimizer, metrics=False)
        self._scorer = Scorer(plan)
        self._step = self._traced_step()
        # XLA cannot differentiate a recurrent layer that was traced for a batch of any size.
        is_fixed = xla and "compiles slowly" in xla_natures(plan)
        self._full_step = self._learner.train_step if is_fixed else self._step
        self._full_batches = tf.function(self._each_batch, jit_compile=xla, autograph=False)
        self._train = _traced(self._train_slice, *self.examples.signature)
        self._test = _traced(self._test_slice, *self.examples.signature)
        self._read = _traced(self._read_and_reset)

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
            self._train(*self.examples.take(rows))
            pace = len(rows) / self._batch / (perf_counter() - started)
            self._steps = max(1, min(self._most_steps, int(pace * SLICE_SECONDS)))
            done += len(rows)
            yield done

    def test(self, part: int) -> Iterator[None]:
        """Score the rows of one part, yielding after each slice."""
        for arrays in self._slices(part):
            self._test(*arrays)
            yield

    def scores(self) -> tuple[float, Scores]:
        """The total loss and each head's scores, over the rows since the last call."""
        total, *values = self._read().numpy().tolist()
        return total, tf.nest.pack_sequence_as(self._scorer.tallies, values)

    @property
    def tallied(self) -> list[keras.Variable]:
        """What `scores` will be made of."""
        return [variable for tally in self._tallies() for variable in tally.variables]

    def _slices(self, part: int) -> Iterator[list[Array]]:
        rows = self.examples.rows(part)
        for start in range(0, len(rows), self._test_rows):
            yield self.examples.take(rows[start : start + self._test_rows])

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

    def _train_slice(self, *arrays: Tensor) -> None:
        data, rows = self.examples.widen(list(arrays))
        count = tf.shape(arrays[0])[0]
        steps = count // self._batch
        full, room = steps * self._batch, self._most_steps * self._batch

        def in_batches(tensor: Tensor) -> Tensor:
            # XLA compiles for one shape, so a shorter slice is padded. The padding is never read.
            padding = [[0, room - full]] + [[0, 0]] * (tensor.shape.rank - 1)
            shape = (self._most_steps, self._batch, *tensor.shape[1:])
            return tf.reshape(tf.pad(tensor[:full], padding), shape)

        stacked = self._full_batches(tf.nest.map_structure(in_batches, data), steps)
        outputs = {n: tf.reshape(t, (room, *t.shape[2:]))[:full] for n, t in stacked.items()}

        def with_short_batch() -> dict[str, Tensor]:
            last = self._step(tf.nest.map_structure(lambda tensor: tensor[full:], data))
            return {name: tf.concat([outputs[name], last[name]], 0) for name in outputs}

        if len(self._training_rows) % self._batch:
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

    def _test_slice(self, *arrays: Tensor) -> None:
        data, rows = self.examples.widen(list(arrays))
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


@contextmanager
def in_fixed_order() -> Iterator[None]:
    """TensorFlow's arithmetic optimizer rewrites a graph differently from one run to the next."""
    before = tf.config.optimizer.get_experimental_options().get("arithmetic_optimization")
    tf.config.optimizer.set_experimental_options({"arithmetic_optimization": False})
    try:
        yield
    finally:
        tf.config.optimizer.set_experimental_options({"arithmetic_optimization": before})


def _traced(function: Callable[..., Any], *signature: Any) -> Any:
    return tf.function(function, autograph=False).get_concrete_function(*signature)
