"""Python's side of the canvas: a drawing goes out, and gestures come back.

This module owns the wire format, which `frontend/src/wire.ts` mirrors.
"""

import threading
from collections import defaultdict
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import Literal, TypedDict

import streamlit as st

KEY = "canvas"
BUNDLE = Path(__file__).parent / "bundle"


class Position(TypedDict):
    x: float
    y: float


class PaletteEntry(TypedDict):
    type: str
    family: str
    summary: str
    starts: bool  # Whether it takes no input, and so starts a branch.


class DrawnHead(TypedDict):
    target: str
    loss: str


class DrawnNode(TypedDict):
    id: str
    type: str
    family: str
    detail: str
    position: Position | None  # None asks the canvas to place the node.
    ports: list[str]  # The label of each input handle, left to right.
    many: bool  # Whether the one port takes any number of wires.
    inputs: list[str]  # Source ids in order, with "" for an empty place.
    shape: str
    parameters: str
    state: Literal["ok", "problem", "waiting", "unused"]
    problems: list[str]  # Plain sentences, with names in `backticks`.
    marks: list[str]  # A few words each, on how its weights start and whether they are frozen.
    group: str | None
    shared: str | None  # The id of the layer's owner, on the owner too.
    head: DrawnHead | None


class Drawing(TypedDict):
    project: str
    palette: list[PaletteEntry]
    nodes: list[DrawnNode]
    selected: str | None
    can_undo: bool
    can_redo: bool


class Wire(TypedDict):
    target: str
    index: int


class Add(TypedDict):
    kind: Literal["add"]
    type: str
    position: Position


class Connect(TypedDict):
    kind: Literal["connect"]
    source: str
    target: str
    port: int


class Remove(TypedDict):
    """Every wire's index counts in its target's inputs as they were before this gesture."""

    kind: Literal["remove"]
    nodes: list[str]
    wires: list[Wire]


class Move(TypedDict):
    kind: Literal["move"]
    positions: dict[str, Position]


class Place(TypedDict):
    """The canvas's own layout of nodes that had no position. It is not the user's edit."""

    kind: Literal["place"]
    positions: dict[str, Position]


class Select(TypedDict):
    kind: Literal["select"]
    node: str | None  # The one that was chosen last.
    nodes: list[str]


class Undo(TypedDict):
    kind: Literal["undo"]


class Redo(TypedDict):
    kind: Literal["redo"]


Gesture = Add | Connect | Remove | Move | Place | Select | Undo | Redo


class _Letter(TypedDict):
    project: str
    client: str
    number: int
    gesture: Gesture


# The last number applied, by project and client. It is kept outside the session because a reload
# starts a new session, to which the browser resends whatever it had not seen acknowledged.
_acknowledged: defaultdict[str, dict[str, int]] = defaultdict(dict)
_delivering = threading.Lock()


def show_canvas(drawing: Drawing, on_gesture: Callable[[Gesture], None]) -> None:
    """Draw the canvas, and pass each gesture to `on_gesture` once, in order, before the next run.

    When a newer run arrives, Streamlit ends the older one at its next `st` call or use of
    `st.session_state`, and a gesture cut short in that way is delivered again. So `on_gesture`
    must use neither once it has begun to change things. A bound method of an object that is kept
    in the session is safe, and also ties the gestures to the project that was drawn.
    """
    project = drawing["project"]
    _component()(
        key=KEY,
        data={"drawing": drawing, "acknowledged": dict(_acknowledged[project])},
        on_outbox_change=partial(_deliver, project, on_gesture),
    )


def _deliver(project: str, on_gesture: Callable[[Gesture], None]) -> None:
    outbox = st.session_state[KEY].get("outbox")
    letters: list[_Letter] = outbox["letters"] if outbox else []
    with _delivering:
        acknowledged = _acknowledged[project]
        for letter in letters:
            client, number = letter["client"], letter["number"]
            if letter["project"] != project or number <= acknowledged.get(client, 0):
                continue
            try:
                on_gesture(letter["gesture"])
            except Exception:
                # Sent again, it would fail again and hold up every gesture behind it.
                acknowledged[client] = number
                raise
            acknowledged[client] = number


@cache
def _component() -> Callable[..., object]:
    return st.components.v2.component(
        "graphbuilder_canvas", js=_inline("canvas.js"), css=_inline("canvas.css")
    )


def _inline(name: str) -> str:
    # Streamlit takes a text of one line for a path, and a minified file is one line.
    return f"/* {name} */\n{(BUNDLE / name).read_text(encoding='utf-8')}"
