"""The catalogues of losses and metrics, by their Keras names. They need no Keras."""

from dataclasses import dataclass
from typing import Literal

from graphbuilder.errors import GraphbuilderError, suggestion

View = Literal["values", "choices", "flags", "chances", "ranks"]
"""What a metric compares with the truth: numbers in the column's own units, the chosen class,
whether that is the positive class, the probability of it, or every class's probability."""


@dataclass(frozen=True)
class Loss:
    name: str
    keras_class: str
    summary: str
    short: str = ""
    classes: Literal["binary", "one-hot", "sparse"] | None = None
    """How it wants classes. None for a loss that is for numbers."""
    scales: bool = False
    """Whether its target may be shifted and scaled."""
    needs: Literal["non-negative", "non-zero"] | None = None
    """What must hold of the target's values."""
    takes_log: bool = False
    """Whether a negative answer makes it NaN."""
    on_scores: bool = False
    """Whether it is for classes, but takes plain scores and never probabilities."""
    ending: str = ""

    @property
    def task(self) -> Literal["numbers", "two classes", "several classes"]:
        if self.classes is None:
            return "numbers"
        return "two classes" if self.classes == "binary" else "several classes"

    @property
    def smooths(self) -> bool:
        """Whether it takes `label_smoothing`."""
        return self.name in ("binary_crossentropy", "categorical_crossentropy")

    @property
    def activation(self) -> str:
        """The activation that suits it best."""
        if self.ending or self.on_scores:
            return self.ending or "linear"
        if self.classes:
            return "sigmoid" if self.classes == "binary" else "softmax"
        return "softplus" if self.needs == "non-negative" else "linear"

    @property
    def metrics(self) -> list[str]:
        """The metrics that usually suit its targets."""
        views = {None: {"values"}, "binary": {"choices", "flags", "chances"}}
        wanted = views.get(self.classes, {"choices", "ranks"})
        return [metric.name for metric in METRICS.values() if metric.view in wanted]


LOSSES = {
    loss.name: loss
    for loss in (
        Loss("mean_squared_error", "MeanSquaredError", "numbers", "mse", scales=True),
        Loss(
            "mean_absolute_error", "MeanAbsoluteError", "numbers with outliers", "mae", scales=True
        ),
        Loss("huber", "Huber", "numbers, between squared and absolute error", scales=True),
        Loss("log_cosh", "LogCosh", "numbers, like a smooth huber", scales=True),
        Loss("poisson", "Poisson", "counts", needs="non-negative", takes_log=True),
        Loss(
            "mean_squared_logarithmic_error",
            "MeanSquaredLogarithmicError",
            "numbers of very different sizes",
            "msle",
            needs="non-negative",
        ),
        Loss(
            "mean_absolute_percentage_error",
            "MeanAbsolutePercentageError",
            "numbers, by their error in percent",
            "mape",
            needs="non-zero",
        ),
        Loss("binary_crossentropy", "BinaryCrossentropy", "two classes", "bce", classes="binary"),
        Loss(
            "sparse_categorical_crossentropy",
            "SparseCategoricalCrossentropy",
            "several classes",
            "scce",
            classes="sparse",
        ),
        Loss(
            "categorical_crossentropy",
            "CategoricalCrossentropy",
            "several classes, as one-hot rows",
            "cce",
            classes="one-hot",
        ),
        Loss(
            "binary_focal_crossentropy",
            "BinaryFocalCrossentropy",
            "two classes, with more say for the hard rows",
            classes="binary",
        ),
        Loss(
            "categorical_focal_crossentropy",
            "CategoricalFocalCrossentropy",
            "several classes, with more say for the hard rows",
            classes="one-hot",
        ),
        Loss("hinge", "Hinge", "two classes, by a margin", classes="binary", on_scores=True),
        Loss("squared_hinge", "SquaredHinge", "a smooth hinge", classes="binary", on_scores=True),
        Loss(
            "categorical_hinge",
            "CategoricalHinge",
            "several classes, by a margin",
            classes="one-hot",
            on_scores=True,
        ),
        Loss(
            "kl_divergence",
            "KLDivergence",
            "shares that add up to 1",
            "kld",
            needs="non-negative",
            takes_log=True,
            ending="softmax",
        ),
        Loss("cosine_similarity", "CosineSimilarity", "vectors, by their direction alone"),
    )
}


@dataclass(frozen=True)
class Metric:
    name: str
    keras_class: str
    view: View
    label: str
    aliases: tuple[str, ...] = ()
    higher_is_better: bool = False
    options: tuple[tuple[str, object], ...] = ()
    """For its Keras class, once the view has made a table of the answers."""


_ACCURACIES = ("acc", "binary_accuracy", "categorical_accuracy", "sparse_categorical_accuracy")
METRICS = {
    metric.name: metric
    for metric in (
        Metric("mae", "MeanAbsoluteError", "values", "MAE"),
        Metric("mse", "MeanSquaredError", "values", "MSE"),
        Metric("rmse", "RootMeanSquaredError", "values", "RMSE"),
        Metric("mape", "MeanAbsolutePercentageError", "values", "MAPE"),
        Metric("msle", "MeanSquaredLogarithmicError", "values", "MSLE"),
        Metric(
            "r2",
            "R2Score",
            "values",
            "R²",
            (),
            True,
            (("class_aggregation", "variance_weighted_average"),),
        ),
        Metric("accuracy", "Accuracy", "choices", "accuracy", _ACCURACIES, higher_is_better=True),
        Metric("auc", "AUC", "chances", "AUC", higher_is_better=True),
        Metric("precision", "Precision", "flags", "precision", higher_is_better=True),
        Metric("recall", "Recall", "flags", "recall", higher_is_better=True),
        Metric(
            "f1", "F1Score", "flags", "F1", (), True, (("average", "micro"), ("threshold", 0.5))
        ),
        *(
            Metric(
                f"top_{k}_accuracy",
                "SparseTopKCategoricalAccuracy",
                "ranks",
                f"top-{k} accuracy",
                ("top_k_categorical_accuracy",) if k == 5 else (),
                higher_is_better=True,
                options=(("k", k),),
            )
            for k in (5, 3)
        ),
    )
}


def known_loss(name: str) -> Loss | None:
    spelt = (loss for loss in LOSSES.values() if _key(name) in (_key(loss.name), loss.short))
    return next(spelt, None) if name else None


def find_loss(name: str) -> Loss:
    if loss := known_loss(name):
        return loss
    raise GraphbuilderError(f"There is no loss `{name}`. {suggestion(name, LOSSES)}")


def find_metric(name: str) -> Metric:
    for metric in METRICS.values():
        if _key(name) in map(_key, (metric.name, metric.keras_class, *metric.aliases)):
            return metric
    raise GraphbuilderError(f"There is no metric `{name}`. {suggestion(name, METRICS)}")


def _key(name: str) -> str:
    """Keras answers to `mean_squared_error` and `MeanSquaredError` alike."""
    return name.replace("_", "").lower()
