"""Each head's loss and metrics, as means over its labelled rows.

Losses are in training units, and metrics in the column's own. They make the history, and so are
tallied within the training graph.
"""

import keras
import tensorflow as tf

from graphbuilder.network.feed import Tensor
from graphbuilder.network.losses import find_metric
from graphbuilder.network.plan import Plan
from graphbuilder.training.examples import Slice

Scores = dict[str, dict[str, float]]
"""By head, then by `loss` or the metric's name."""
LOG_ODDS, THRESHOLDS = 16, 4097


class FineAUC(keras.metrics.AUC):
    """With thresholds even in log odds. Keras's first is 0.005, which a rare class never passes."""

    def __init__(self, dtype: str | None) -> None:
        super().__init__(THRESHOLDS, dtype=dtype)

    def update_state(self, truth: Tensor, chances: Tensor) -> None:
        odds = tf.math.log(chances) - tf.math.log1p(-chances)
        super().update_state(truth, tf.clip_by_value(odds / LOG_ODDS / 2 + 0.5, 0, 1))


class Scorer:
    def __init__(self, plan: Plan) -> None:
        self._targets = plan.fitted.targets
        self._losses = {name: plan.loss(name, reduction=None) for name in plan.heads}
        self.tallies: dict[str, dict[str, keras.Metric]] = {}
        for name, head in plan.heads.items():
            self.tallies[name] = {"loss": keras.metrics.Mean(dtype="float64")}
            for metric in dict.fromkeys([self._targets[name].main_metric, *head.metrics]):
                found = find_metric(metric)
                # The threshold metrics keep float32 constants, and count whole rows anyway.
                dtype = "float64" if found.view in ("values", "choices") else None
                make = FineAUC if found.name == "auc" else getattr(keras.metrics, found.keras_class)
                self.tallies[name][metric] = make(dtype=dtype, **dict(found.options))

    def add_outputs(self, rows: Slice, outputs: dict[str, Tensor]) -> None:
        for name, target in self._targets.items():
            output = target.pooled(outputs[name])
            losses = self._losses[name](target.wanted(rows.truths[name]), output)
            if (factors := target.row_weights(rows.truths[name])) is not None:
                losses *= factors
            self.tallies[name]["loss"].update_state(*_labelled(rows, name, losses))
            self._add_answers(rows, name, target.answer(output))

    def _add_answers(self, rows: Slice, head: str, answers: Tensor) -> None:
        truth, answers = _labelled(rows, head, rows.truths[head], answers)
        for name, tally in self.tallies[head].items():
            if name != "loss":
                view = find_metric(name).view
                tally.update_state(*self._targets[head].compared(view, truth, answers))


def _labelled(rows: Slice, head: str, *tensors: Tensor) -> list[Tensor]:
    if not rows.weights:
        return list(tensors)
    labelled = tf.where(rows.weights[head] > 0)[:, 0]
    return [tf.gather(tensor, labelled) for tensor in tensors]
