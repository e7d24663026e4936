"""What a file leaves open, and only the user can settle."""

from dataclasses import dataclass

from graphbuilder.errors import GraphbuilderError
from graphbuilder.project.schema import CellFormat, Kind


@dataclass(frozen=True)
class Doubt:
    """Why a column's values cannot be trusted (03/04/2025 throughout), and how to settle it."""

    column: str
    sentence: str
    answers: tuple[Kind | CellFormat, ...] = ()
    """The ways to read the column that would settle it."""


class DoubtError(GraphbuilderError):
    def __init__(self, doubt: Doubt) -> None:
        super().__init__(doubt)
        self.doubt = doubt

    def __str__(self) -> str:
        return self.doubt.sentence
