"""The `Project` value: everything that the user has drawn and chosen.

The schema refuses only what cannot be drawn. A half-wired graph or a misspelt layer loads, so
that the checks can point at the node and no drawing is lost.
"""

from collections import Counter
from collections.abc import Callable, Mapping
from typing import Annotated, Any, Literal, Self, get_args

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    JsonValue,
    ValidationError,
    WrapValidator,
    model_validator,
)

from graphbuilder.errors import GraphbuilderError, listed, suggestion

FORMAT = 1
NODE_ID = r"[A-Za-z0-9_]+"
MOST_NODES, MOST_NESTING, MOST_DERIVED = 2000, 4, 200
UNWIRED = ""
"""Keeps a place in `Node.inputs`, so that a Subtract's second wire stays second."""

Kind = Literal["number", "category", "text", "date"]
CellFormat = Literal["day first", "month first", "decimal point", "decimal comma"]
FORMATS: dict[str, tuple[CellFormat, ...]] = {
    "number": ("decimal point", "decimal comma"),
    "date": ("day first", "month first"),
}
Monitor = Literal["loss", "heads"]
Schedule = Literal["cosine", "plateau"]
Operator = Literal["+", "-", "*", "/", ">", ">=", "<", "<=", "=="]
Names = Annotated[tuple[str, ...], BeforeValidator(lambda v: [v] if isinstance(v, str) else v)]
Share = Annotated[float, Field(gt=0, lt=1)]
Positive = Annotated[float, Field(gt=0)]
Count = Annotated[int, Field(ge=1, lt=2**31)]
Seed = Annotated[int, Field(ge=0, lt=2**31)]


class Value(BaseModel):
    """Immutable, and strict about keys, so that a misspelt one is an error."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    def changed(self, **changes: Any) -> Self:
        """A validated copy with other values."""
        return self.model_validate({**dict(self), **changes})


class Span(Value):
    low: float
    high: float

    @model_validator(mode="after")
    def _is_in_order(self) -> Self:
        if self.low >= self.high:
            raise ValueError("`low` must be less than `high`")
        return self


def _a_range(value: Any, validate: Callable[[Any], Any]) -> Any:
    try:
        return validate(value)
    except ValidationError:
        raise ValueError(
            'a range must be a list, as in `[16, 32]`, or rise, as in `{"low": 8, "high": 64}`'
        ) from None


Choice = bool | int | float | str
Range = Annotated[
    Span | Annotated[tuple[Choice, ...], Field(min_length=1)], WrapValidator(_a_range)
]
"""The values that a sweep may give a setting: any between two numbers, or just these."""


class Text(Value):
    text: str


Operand = str | float | Text


class Derived(Value):
    name: Annotated[str, Field(min_length=1)]
    left: Operand
    op: Operator
    right: Operand

    @property
    def columns(self) -> list[str]:
        return [side for side in (self.left, self.right) if isinstance(side, str)]


class Split(Value):
    validation: Share = 0.15
    test: Share = 0.15
    seed: Seed = 0
    stratify: str | None = None
    time: str | None = None
    group: str | None = None

    @model_validator(mode="after")
    def _is_possible(self) -> Self:
        if self.validation + self.test >= 1:
            raise ValueError("`validation` and `test` together leave no rows to train on")
        if sum(way is not None for way in (self.stratify, self.time, self.group)) > 1:
            raise ValueError("name only one of `stratify`, `time` and `group`")
        return self


class Stored(Value):
    """A file that a project refers to."""

    file: str = ""
    fingerprint: str | None = None
    """Lets a workspace recognise a file that it already holds."""


class Choices(Value):
    """What the user has settled about the reading of a file."""

    sheet: str | None = None
    image_size: tuple[Count, Count] | None = None
    """The height and width that image files are scaled to."""
    kinds: dict[str, Kind] = {}
    formats: dict[str, CellFormat] = {}

    def reading_as(self, answers: Mapping[str, str]) -> Self:
        """With a kind or a format for each of these columns."""
        kinds, formats = get_args(Kind), get_args(CellFormat)
        if odd := [answer for answer in answers.values() if answer not in kinds + formats]:
            advice = suggestion(odd[0], kinds + formats)
            raise GraphbuilderError(f"A column cannot be read as `{odd[0]}`. {advice}")
        return self.changed(
            kinds=self.kinds | {name: a for name, a in answers.items() if a in kinds},
            formats=self.formats | {name: a for name, a in answers.items() if a in formats},
        )


class Data(Choices, Stored):
    derived: Annotated[tuple[Derived, ...], Field(max_length=MOST_DERIVED)] = ()
    split: Split | None = None
    """None until someone chooses; the default split applies."""


class Position(Value):
    x: Annotated[float, Field(gt=-1e9, lt=1e9)]
    y: Annotated[float, Field(gt=-1e9, lt=1e9)]

    @model_validator(mode="before")
    @classmethod
    def _from_pair(cls, value: Any) -> Any:
        is_pair = isinstance(value, list | tuple) and len(value) == 2
        return {"x": value[0], "y": value[1]} if is_pair else value


def _shallow(params: Any) -> Any:
    level = [params]
    for _ in range(MOST_NESTING + 1):
        holders = (part for part in level if isinstance(part, dict | list | tuple))
        level = [v for h in holders for v in (h.values() if isinstance(h, dict) else h)]
    if level:
        raise ValueError(f"lists are nested more than {MOST_NESTING - 1} deep, the limit")
    return params


class Node(Value):
    id: Annotated[str, Field(min_length=1)]
    type: str | None = None
    shares: str | None = None
    params: Annotated[dict[str, JsonValue], BeforeValidator(_shallow)] = {}
    inputs: Annotated[Names, Field(max_length=MOST_NODES)] = ()
    columns: Names = ()
    encoding: str = "features"
    bins: Annotated[int, Field(ge=1, le=1000)] | None = None
    min_count: Count | None = None
    length: Annotated[int, Field(ge=1, le=100_000)] | None = None
    separator: Annotated[str, Field(min_length=1)] | None = None
    pretrained: str | None = None
    """Its layer's name in the project's `weights`, if that is not its id. Empty for none."""
    ranges: dict[str, Range] = {}
    position: Position | None = None
    group: str | None = None
    folded: bool = False
    """A group is drawn as one card while all its nodes are folded."""

    @property
    def weights_name(self) -> str:
        return self.id if self.pretrained is None else self.pretrained


class Head(Value):
    node: str
    target: Names = ()
    reconstructs: str | None = None
    loss: str
    weight: Annotated[float, Field(ge=0)] = 1.0
    metrics: Names = ()
    positive: str | bool | float | None = None
    threshold: Share = 0.5
    scale: bool = True
    class_weight: Literal["balanced"] | dict[str, Positive] | None = None
    label_smoothing: Annotated[float, Field(ge=0, le=0.5)] = 0
    towers: bool = False
    """Whether its node's first axis holds towers. Each learns, and their mean answers."""
    ranges: dict[str, Range] = {}

    @property
    def aim(self) -> str:
        """What it learns, in a few words."""
        if self.reconstructs:
            return f"a copy of {self.reconstructs}"
        return ", ".join(self.target) or "synthetic"


class Training(Value):
    epochs: Count = 50
    batch_size: Count = 32
    optimizer: str = "adam"
    learning_rate: Positive = 0.001
    schedule: Schedule | None = None
    momentum: Annotated[float, Field(ge=0, lt=1)] | None = None
    weight_decay: Annotated[float, Field(ge=0)] | None = None
    ema_momentum: Share | None = None
    """The model that is validated and kept is a moving average of the weights."""
    clipnorm: Positive | None = None
    clipvalue: Positive | None = None
    seed: Seed = 0
    patience: Annotated[int, Field(ge=0)] | None = 10
    monitor: Monitor = "loss"
    """What the best epoch is best by. `heads` leaves out penalties, and judges towers' mean."""
    ranges: dict[str, Range] = {}


class Project(Value):
    format: Literal[1] = 1
    name: str = "Untitled"
    description: str = ""
    data: Data | None = None
    weights: Stored | None = None
    nodes: Annotated[tuple[Node, ...], Field(max_length=MOST_NODES)] = ()
    heads: Annotated[tuple[Head, ...], Field(max_length=MOST_NODES)] = ()
    training: Training = Training()

    @model_validator(mode="after")
    def _ids_are_unique(self) -> Self:
        counts = Counter(node.id for node in self.nodes)
        if repeated := [name for name, count in counts.items() if count > 1]:
            raise ValueError(f"more than one node has the id {listed(repeated)}")
        return self

    @property
    def files(self) -> dict[str, Stored]:
        """The files that it refers to, by the key that names each."""
        named = {"data": self.data, "weights": self.weights}
        return {key: stored for key, stored in named.items() if stored and stored.file}

    def relocated(self, place: Callable[[Stored], object]) -> Self:
        """The project with each file's path as `place` gives it."""
        return self.changed(**{key: s.changed(file=str(place(s))) for key, s in self.files.items()})

    def node(self, name: str) -> Node:
        for node in self.nodes:
            if node.id == name:
                return node
        raise GraphbuilderError(f"There is no node `{name}`.")

    def head(self, node: str) -> Head | None:
        return next((head for head in self.heads if head.node == node), None)
