"""Carrying a drawing to the canvas, and each of its gestures back exactly once."""

import threading
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache, partial
from itertools import count
from pathlib import Path
from secrets import token_hex

import streamlit as st
from starlette.routing import Mount
from starlette.staticfiles import StaticFiles

from components.canvas_format import Drawing, Gesture, Letter
from components.fields import commit_fields

KEY = "canvas"
BUNDLE = Path(__file__).parent / "bundle"
ROUTE = Mount("/canvas", StaticFiles(directory=BUNDLE))
"""Streamlit would send the script again with every drawing."""

OnGesture = Callable[[Gesture, list[str]], list[str]]
"""Takes the selection that the gesture was made with, and returns the one that it leaves."""


@dataclass
class _Client:
    number: int = 0
    """Of the last gesture that was applied."""
    selection: list[str] = field(default_factory=list)


# By project and client. They are kept outside the session because a reload starts a new session,
# to which the browser resends whatever it had not seen acknowledged.
_clients: defaultdict[str, dict[str, _Client]] = defaultdict(dict)
_delivering = threading.Lock()
_SERVER, _replies = token_hex(4), count()


def show_canvas(project: str, draw: Callable[[], Drawing], on_gesture: OnGesture) -> None:
    """Draw the canvas, and pass each gesture to `on_gesture` once, in order, before the next run.

    When a newer run arrives, Streamlit ends the older one at its next `st` call or use of
    `st.session_state`, and a gesture cut short in that way is delivered again. So `on_gesture`
    must use neither once it has begun to change things. A bound method of an object that is kept
    in the session is safe, and also ties the gestures to the project that was drawn.
    """
    with _delivering:
        acknowledged = {name: client.number for name, client in _clients[project].items()}
        stamp = {"server": _SERVER, "number": next(_replies)}
        data = {"drawing": draw(), "acknowledged": acknowledged, "stamp": stamp}
    _component()(key=KEY, data=data, on_outbox_change=partial(_deliver, project, on_gesture))


def _deliver(project: str, on_gesture: OnGesture) -> None:
    # What was typed came first: an undo that arrives with it must take it back.
    commit_fields()
    outbox = st.session_state[KEY].get("outbox")
    letters: list[Letter] = outbox["letters"] if outbox else []
    with _delivering:
        for letter in letters:
            client = _clients[letter["project"]].setdefault(letter["client"], _Client())
            if letter["project"] != project or letter["number"] <= client.number:
                continue
            selection = client.selection if letter["selection"] is None else letter["selection"]
            try:
                client.selection = on_gesture(letter["gesture"], selection)
            except Exception:
                # Sent again, it would fail again and hold up every gesture behind it.
                client.number = letter["number"]
                raise
            client.number = letter["number"]


@cache
def _component() -> Callable[..., object]:
    version = (BUNDLE / "canvas.js").stat().st_mtime_ns
    address = f'new URL("canvas/canvas.js?v={version}", document.baseURI)'
    # Streamlit takes a text of one line for a path, and a minified file is one line.
    return st.components.v2.component(
        "graphbuilder_canvas",
        js=f"const canvas = await import({address});\nexport default canvas.default;",
        css=f"/* canvas */\n{(BUNDLE / 'canvas.css').read_text(encoding='utf-8')}",
    )
