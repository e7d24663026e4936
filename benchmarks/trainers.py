"""The ways to train a plan. Each gives the seconds of one more epoch whenever it is asked."""

from collections.abc import Iterator
from itertools import count
from time import perf_counter
from typing import Any

import keras
import tensorflow as tf

from graphbuilder.data.split import TRAIN, VALIDATION
from graphbuilder.network.plan import Plan
from graphbuilder.training.examples import Examples
from graphbuilder.training.loop import Loop, in_fixed_order

Epochs = Iterator[float]


def looping(plan: Plan, xla: bool) -> Epochs:
    """All that a run does for a row of its history."""
    network = plan.build()
    plan.compile(network, plan.optimizer())
    loop = Loop(plan, network, xla)
    for epoch in count(1):
        # A run enters this once, but here `fit` takes turns with it.
        with in_fixed_order():
            started = perf_counter()
            list(loop.train(epoch))
            loop.scores()
            list(loop.test(VALIDATION))
            loop.scores()
            seconds = perf_counter() - started
        yield seconds


class Stopwatch(keras.callbacks.Callback):
    """It has no hooks for batches, so it does not slow them."""

    def __init__(self) -> None:
        super().__init__()
        self.ends: list[float] = []

    def on_epoch_end(self, epoch: int, logs: Any = None) -> None:
        self.ends.append(perf_counter())


def fitting(plan: Plan, whole_validation: bool = False, **compiling: Any) -> Epochs:
    """`model.fit` on the same network and encoded rows, with each head's main metric."""
    network, examples = plan.build(), Examples(plan)
    network.compile(
        optimizer=plan.optimizer(),
        loss={name: plan.loss(name) for name in plan.heads},
        loss_weights={name: head.weight for name, head in plan.heads.items()},
        weighted_metrics={name: [t.main_metric] for name, t in plan.fitted.targets.items()},
        **compiling,
    )
    (x, y, *weights), validation = (_arrays(examples, part) for part in (TRAIN, VALIDATION))
    while True:
        watch = Stopwatch()
        network.fit(
            x,
            y,
            sample_weight=weights[0] if weights else None,
            validation_data=validation,
            batch_size=plan.project.training.batch_size,
            validation_batch_size=plan.fitted.rows_at_once if whole_validation else None,
            epochs=2,
            callbacks=[watch],
            verbose=0,
        )
        # The second epoch only, as the first also pays for setting up this call to `fit`.
        yield watch.ends[1] - watch.ends[0]


def _arrays(examples: Examples, part: int) -> Any:
    data, _ = examples.widen([tf.constant(array) for array in examples.take(examples.rows(part))])
    return tf.nest.map_structure(lambda tensor: tensor.numpy(), data)
