"""What a worker tells a page of what a model learned. Plain data, which needs no Keras."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

# A worker must load Keras before pandas.
if TYPE_CHECKING:
    from graphbuilder.data.table import Array


@dataclass(frozen=True)
class Importance:
    head: str
    column: str
    loss: float
    """How much worse the head's main metric gets when the column is shuffled."""
    spread: float
    """Its standard deviation over the shuffles."""


@dataclass(frozen=True)
class Copy:
    row: int
    """From 1."""
    original: Array
    copy: Array
