"""What the checks found. Plain data, which crosses from a worker to a page without Keras."""

from dataclasses import dataclass, field
from typing import Literal

from graphbuilder.errors import GraphbuilderError, counted, listed
from graphbuilder.project.edits import Edit

View = Literal["Diagram", "Summary", "Code"]
Shape = tuple[int | None, ...]


@dataclass(frozen=True)
class Remedy:
    label: str
    """What it does, as an order: "Insert a Flatten"."""
    apply: Edit = field(compare=False, repr=False)


@dataclass(frozen=True)
class Problem:
    node: str | None
    """Where the user would mend it. None for a fault of the data or of the whole project."""
    message: str
    remedy: Remedy | None = None
    """Only where it is obvious."""


class MendableError(GraphbuilderError):
    def __init__(self, message: str, remedy: Remedy | None = None) -> None:
        super().__init__(message)
        self.remedy = remedy


@dataclass(frozen=True)
class Start:
    """Whether a layer keeps the earlier weights that the project has, and if not, why."""

    kept: bool
    reason: str = ""


@dataclass(frozen=True)
class NodeFacts:
    state: Literal["ok", "problem", "waiting", "unused"]
    shape: Shape | None = None
    parameters: int | None = None
    problems: tuple[Problem, ...] = ()
    """Includes the faults of an unused node, which do not block training."""


@dataclass(frozen=True)
class Verdict:
    problems: list[Problem]
    parameters: int | None = None
    """The model's `count_params()`, once every output can be built."""
    nodes: dict[str, NodeFacts] = field(default_factory=dict)
    starts: dict[str, Start] = field(default_factory=dict)

    @property
    def shapes(self) -> dict[str, Shape]:
        return {name: facts.shape for name, facts in self.nodes.items() if facts.shape}


class ProblemsError(GraphbuilderError):
    """A project that cannot be trained as it stands."""

    def __init__(self, problems: list[Problem]) -> None:
        super().__init__(problems)
        self.problems = problems

    def __str__(self) -> str:
        lines = (f"- {problem.message}" for problem in self.problems)
        return "\n".join([f"The project has {counted(len(self.problems), 'problem')}:", *lines])


def starts_told(starts: dict[str, Start]) -> list[str]:
    """Which layers keep their earlier weights and which start afresh, in a few sentences."""
    kept = [name for name, start in starts.items() if start.kept]
    told = [f"Earlier weights are kept in {listed(kept, most=6) or 'no layer'}."] if starts else []
    for reason in sorted({start.reason for start in starts.values() if not start.kept}):
        names = (name for name, start in starts.items() if start.reason == reason)
        told.append(f"Starting afresh ({reason}): {listed(names)}.")
    return told


def per_row(shape: Shape) -> str:
    """One row's shape in words: `3 values`, or `1 × 8 values`."""
    if len(shape) == 1 and shape[0] is not None:
        return counted(shape[0], "value")
    return f"{sizes(shape)} values"


def sizes(shape: Shape) -> str:
    return " × ".join("any" if size is None else f"{size:,}" for size in shape)
