"""The catalogue of optimizers, by their Keras names. It needs no Keras."""

from dataclasses import dataclass

from graphbuilder.errors import GraphbuilderError, listed, suggestion
from graphbuilder.project.schema import Training

PLATEAU = {"factor": 0.5, "patience": 3, "min_delta": 0}
"""When the validation loss has stalled for so many epochs, the learning rate shrinks so much."""


@dataclass(frozen=True)
class Optimizer:
    keras_class: str
    slots: int
    """How many numbers it keeps for each weight, without momentum."""
    has_momentum: bool = False


OPTIMIZERS = {
    optimizer.keras_class.lower(): optimizer
    for optimizer in (
        Optimizer("Adam", 2),
        Optimizer("AdamW", 2),
        Optimizer("RMSprop", 1, has_momentum=True),
        Optimizer("SGD", 0, has_momentum=True),
        Optimizer("Nadam", 2),
        Optimizer("Adamax", 2),
        Optimizer("Adagrad", 1),
        Optimizer("Adadelta", 2),
        Optimizer("Adafactor", 1),
        Optimizer("Lion", 1),
        Optimizer("Lamb", 2),
        Optimizer("Ftrl", 2),
    )
}


def known_optimizer(name: str) -> Optimizer | None:
    return OPTIMIZERS.get(name.replace("_", "").lower())


def find_optimizer(name: str) -> Optimizer:
    if optimizer := known_optimizer(name):
        return optimizer
    raise GraphbuilderError(f"There is no optimizer `{name}`. {suggestion(name, OPTIMIZERS)}")


def check_optimizer(training: Training) -> None:
    if not find_optimizer(training.optimizer).has_momentum and training.momentum is not None:
        others = listed((name for name, o in OPTIMIZERS.items() if o.has_momentum), "or")
        raise GraphbuilderError(
            f"`{training.optimizer}` takes no `momentum`. Leave it empty, or use {others}."
        )
    if training.clipnorm is not None and training.clipvalue is not None:
        raise GraphbuilderError("Keras clips by `clipnorm` or by `clipvalue`. Leave one empty.")
