"""What Python and the canvas say to each other. `frontend/src/wire.ts` mirrors it.

Both sides name cards: a node by its id, and a block by `block:` and its name.
"""

from typing import Literal, TypedDict

from graphbuilder.editing.stepping import Direction


class Point(TypedDict):
    x: float
    y: float


class PaletteEntry(TypedDict):
    key: str
    name: str
    family: str
    summary: str
    starts: bool  # Whether it takes no input, and so starts a branch.


class DrawnHead(TypedDict):
    target: str
    loss: str
    weight: str


class DrawnProblem(TypedDict):
    node: str | None
    message: str  # A plain sentence, with names in `backticks`.
    remedy: str | None


class DrawnFrame(TypedDict):
    id: str
    name: str


class DrawnCard(TypedDict):
    id: str
    name: str
    type: str  # Empty where the name says it already.
    family: str
    detail: str
    position: Point
    ports: list[str]  # The label of each input handle, left to right.
    many: bool  # Whether it takes any number of wires, in place of `ports`.
    inputs: list[str]  # Source cards in order, with "" for an empty place.
    flows: list[str]  # The shape that arrives by each of them.
    shape: str
    parameters: str
    state: Literal["ok", "problem", "waiting", "unused"]
    problems: list[DrawnProblem]
    marks: list[str]  # A few words each, on how its weights start and whether they are frozen.
    frame: DrawnFrame | None  # The unfolded block that it is in.
    folded: bool  # Whether it is a folded block.
    shared: list[str]  # The owner of each shared layer that it calls, on the owner too.
    heads: list[DrawnHead]


class Drawing(TypedDict):
    project: str
    revision: int
    palette: list[PaletteEntry]
    cards: list[DrawnCard]
    selection: list[str]
    problems: list[DrawnProblem]  # Those that hold back training.
    targets: list[str] | None  # The columns, or None with no data.
    can_undo: bool
    can_redo: bool


class Port(TypedDict):
    target: str
    index: int
    source: str | None  # Set when the wire in the port is meant.


class Add(TypedDict):
    kind: Literal["add"]
    entry: str
    words: str
    position: Point | None
    sources: list[str] | None  # None stands for the selection.
    port: Port | None  # What the new card feeds.
    between: bool  # Whether it feeds all that its sources fed.


class Connect(TypedDict):
    kind: Literal["connect"]
    source: str | None  # None stands for the selection.
    port: Port


class MoveEnd(TypedDict):
    kind: Literal["moveEnd"]
    wire: Port
    port: Port


class MoveStart(TypedDict):
    kind: Literal["moveStart"]
    wire: Port
    source: str


class Insert(TypedDict):
    kind: Literal["insert"]
    card: str
    wire: Port
    position: Point


class Remove(TypedDict):
    kind: Literal["remove"]
    cards: list[str] | None  # None stands for the selection.
    wires: list[Port]


class Move(TypedDict):
    kind: Literal["move"]
    cards: list[str] | None  # None stands for the selection.
    by: Point


class Select(TypedDict):
    kind: Literal["select"]
    cards: list[str]


class Step(TypedDict):
    kind: Literal["step"]
    direction: Direction
    extend: bool


class Typed(TypedDict):
    """For the selection: its new name, its head's target, or how often it is there."""

    kind: Literal["rename", "head", "repeat"]
    text: str


class Paste(TypedDict):
    kind: Literal["paste"]
    position: Point


class OnProblem(TypedDict):
    kind: Literal["visit", "mend"]
    problem: DrawnProblem | None  # None stands for the next one, or to mend, the selection's.


class OnSelection(TypedDict):
    kind: Literal["duplicate", "twin", "unshare", "group", "ungroup", "fold", "copy", "cut"]


class OnProject(TypedDict):
    kind: Literal["undo", "redo", "tidy", "train", "dismiss", "look"]


Gesture = (Add | Connect | MoveEnd | MoveStart | Insert | Remove | Move) | (
    Select | Step | Typed | Paste | OnProblem | OnSelection | OnProject
)


class Letter(TypedDict):
    project: str
    client: str
    number: int
    gesture: Gesture
    selection: list[str] | None
    """As it was when the gesture was made. None: as this client's last gesture left it."""
