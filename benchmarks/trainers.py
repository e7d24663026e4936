"""The ways to train a plan. Each gives the seconds of one more epoch whenever it is asked."""

from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import tensorflow as tf
from loky import ProcessPoolExecutor

from benchmarks import fitting
from graphbuilder.data.split import TRAIN, VALIDATION
from graphbuilder.network.plan import Plan
from graphbuilder.project.edits import change_training
from graphbuilder.training.examples import examples_of
from graphbuilder.training.trainer import Trainer

Epochs = Iterator[float]


def trained(plan: Plan) -> Epochs:
    """In a run that is long enough for XLA, where that is any help."""
    endless = change_training(plan.project, epochs=10**6, patience=None)
    trainer = Trainer(replace(plan, project=endless))
    with closing(trainer.train()) as pauses:
        while True:
            # Like `fit`, it is timed on the second of two epochs.
            epoch = trainer.progress.epoch + 2
            while trainer.progress.epoch < epoch:
                next(pauses)
            yield trainer.progress.history[-1]["seconds"]


def hand_over(plan: Plan, peer: ProcessPoolExecutor, name: str, **compiling: Any) -> None:
    """Give a peer the same network and encoded rows, with each head's main metric."""
    network, examples = plan.build(), examples_of(plan)
    network.compile(
        optimizer=plan.optimizer(),
        loss={name: plan.loss(name) for name in plan.heads},
        loss_weights={name: head.weight for name, head in plan.heads.items()},
        weighted_metrics={name: [t.main_metric] for name, t in plan.fitted.targets.items()},
    )
    network.optimizer.build(network.trainable_variables)
    data = [
        tf.nest.map_structure(lambda tensor: tensor.numpy(), examples.for_fit(examples.rows(part)))
        for part in (TRAIN, VALIDATION)
    ]
    with TemporaryDirectory() as folder:
        network.save(file := Path(folder, "network.keras"))
        peer.submit(fitting.prepare, name, file, *data, **compiling).result()


def fitted(plan: Plan, peer: ProcessPoolExecutor, name: str, **tuning: Any) -> Epochs:
    """With any `tuning`, it also validates in large batches, as the loop does."""
    hand_over(plan, peer, name, **tuning or {"jit_compile": "auto"})
    sizes = {"batch_size": plan.project.training.batch_size}
    sizes |= {"validation_batch_size": plan.fitted.rows_at_once} if tuning else {}
    while True:
        yield peer.submit(fitting.fit, name, 2, **sizes).result()[1]


def whole_fit(plan: Plan, peer: ProcessPoolExecutor, epochs: int) -> float:
    """The seconds of one call to default `fit`, on a network that is built and compiled."""
    hand_over(plan, peer, "whole", jit_compile="auto")
    batch = plan.project.training.batch_size
    return sum(peer.submit(fitting.fit, "whole", epochs, batch_size=batch).result())
