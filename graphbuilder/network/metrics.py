"""The metrics that `network.keras` is compiled with.

It answers in training units, so it gets a head's metric only where Keras's own gives the
report's figure. The MAE of a standardised target, for one, would not.
"""

from math import log

import keras

from graphbuilder.network.heads import AnyTarget, Classes, Labels, Numbers, Reconstruction
from graphbuilder.network.losses import Metric, find_metric
from graphbuilder.project.schema import Head


def network_metrics(head: Head, target: AnyTarget) -> list[keras.Metric]:
    wanted = dict.fromkeys(map(find_metric, [target.main_metric, *head.metrics]))
    return [made for metric in wanted if (made := _in_training_units(metric, target))]


def _in_training_units(metric: Metric, target: AnyTarget) -> keras.Metric | None:
    if isinstance(target, Numbers | Reconstruction):
        facts = target.facts()
        unchanged = (facts["shift"], facts["scale"]) == (0, 1) and not target.logits
        return _made(metric) if unchanged else None
    classes = target.labels[0] if isinstance(target, Labels) else target
    if classes.form == "binary":
        return _binary(metric, classes, target.logits)
    if metric.view != "choices" or (classes.positive is not None and classes.threshold != 0.5):
        return None
    if classes.form == "sparse":
        return keras.metrics.SparseCategoricalAccuracy(name=metric.name)
    return keras.metrics.CategoricalAccuracy(name=metric.name)


def _binary(metric: Metric, classes: Classes, logits: bool) -> keras.Metric | None:
    threshold = classes.threshold
    if metric.view == "chances":
        return _made(metric, from_logits=logits)
    if metric.view == "flags":
        # Keras's Precision and Recall take probabilities only.
        return None if logits else _made(metric, thresholds=threshold)
    if logits:
        threshold = log(threshold / (1 - threshold))
    return keras.metrics.BinaryAccuracy(name=metric.name, threshold=threshold)


def _made(metric: Metric, **options: float) -> keras.Metric:
    return getattr(keras.metrics, metric.keras_class)(name=metric.name, **options)
