"""What a worker tells the Predict page. Plain data, which crosses to it without Keras."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

# A worker must load Keras before pandas.
if TYPE_CHECKING:
    import pandas as pd

    from graphbuilder.data.table import Array, ColumnKind

ARRAYS_FILE = "row.npz"
Upload = tuple[str, bytes]
"""A file's name and content."""


@dataclass(frozen=True)
class Predictions:
    first_rows: pd.DataFrame
    """With the `attrs` of the whole."""
    count: int
    csv: bytes


@dataclass(frozen=True)
class Question:
    """A column that the model needs, and what the row at hand has in it."""

    column: str
    kind: ColumnKind
    cell: str
    choices: tuple[str, ...] = ()
    image: Array | None = None
    takes_image: bool = False


@dataclass(frozen=True)
class Answer:
    head: str
    target: str
    value: str
    chances: tuple[tuple[str, float], ...] = ()
    """The likeliest classes."""
    truth: str = ""
    """What the test row really had, while none of its cells is changed."""


@dataclass(frozen=True)
class Trial:
    """One row, and the model's answers for it."""

    questions: list[Question]
    answers: list[Answer]
    surprises: list[str]
    snippet: str
    arrays: bytes | None
    """The file that the snippet reads, if the row has arrays."""
    refusal: str | None = None
