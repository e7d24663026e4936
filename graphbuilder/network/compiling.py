"""What a network is compiled with: each head's loss and metrics, and the optimizer."""

from math import log
from typing import Any

from graphbuilder.network.calls import Call
from graphbuilder.network.heads import (
    AnyTarget,
    ClassArray,
    Classes,
    Labels,
    Numbers,
    Reconstruction,
)
from graphbuilder.network.losses import Metric, find_loss, find_metric
from graphbuilder.network.optimizers import PLATEAU, find_optimizer
from graphbuilder.project.schema import Head, Training


def loss_call(head: Head, target: AnyTarget, **options: Any) -> Call:
    loss = find_loss(head.loss)
    logits = {"from_logits": True} if target.logits and not loss.on_scores else {}
    smoothing = {"label_smoothing": head.label_smoothing} if head.label_smoothing else {}
    return Call(f"losses.{loss.keras_class}", (), logits | smoothing | options)


def optimizer_call(training: Training, steps: object) -> Call:
    """`steps` counts those of all epochs."""
    rate: object = training.learning_rate
    if training.schedule == "cosine":
        rate = Call("optimizers.schedules.CosineDecay", (rate, steps))
    options = training.model_dump(include={"momentum", "weight_decay", "clipnorm", "clipvalue"})
    options = {name: value for name, value in options.items() if value is not None}
    if training.ema_momentum:
        options |= {"use_ema": True, "ema_momentum": training.ema_momentum}
    keras_class = find_optimizer(training.optimizer).keras_class
    return Call(f"optimizers.{keras_class}", (), {"learning_rate": rate, **options})


def plateau_call(training: Training) -> Call | None:
    if training.schedule != "plateau":
        return None
    return Call("callbacks.ReduceLROnPlateau", (), PLATEAU)


def metric_calls(head: Head, target: AnyTarget) -> list[Call]:
    """The network answers in training units, so it gets a metric only where Keras's own gives
    the report's figure. The MAE of a standardised target, for one, would not."""
    if head.towers or head.label_smoothing:
        return []
    wanted = dict.fromkeys(map(find_metric, [target.main_metric, *head.metrics]))
    plain = (metric for metric in wanted if not metric.options)
    return [call for metric in plain if (call := _in_training_units(metric, target))]


def _in_training_units(metric: Metric, target: AnyTarget) -> Call | None:
    if isinstance(target, Numbers | Reconstruction):
        facts = target.facts()
        unchanged = (facts["shift"], facts["scale"]) == (0, 1) and not target.logits
        return _call(metric) if unchanged else None
    if isinstance(target, ClassArray):
        return _call(metric, f"{'Sparse' if target.form == 'sparse' else ''}CategoricalAccuracy")
    classes = target.labels[0] if isinstance(target, Labels) else target
    if classes.form == "binary":
        return _binary(metric, classes, target.logits)
    if metric.view != "choices" or (classes.positive is not None and classes.threshold != 0.5):
        return None
    sparse = "Sparse" if classes.form == "sparse" else ""
    return _call(metric, f"{sparse}CategoricalAccuracy")


def _binary(metric: Metric, classes: Classes, logits: bool) -> Call | None:
    threshold = classes.threshold
    if metric.view == "chances":
        return _call(metric, from_logits=logits)
    if metric.view == "flags":
        # Keras's Precision and Recall take probabilities only.
        return None if logits else _call(metric, thresholds=threshold)
    if logits:
        threshold = log(threshold / (1 - threshold))
    return _call(metric, "BinaryAccuracy", threshold=threshold)


def _call(metric: Metric, keras_class: str = "", **options: float) -> Call:
    return Call(
        f"metrics.{keras_class or metric.keras_class}", (), {"name": metric.name, **options}
    )
