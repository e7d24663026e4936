"""Widgets that show a value of the project, and edit it.

The project stays the only truth, so an undo or another tab changes what a field shows. Two of
Streamlit's usual ways would lose work here:

- A value written to the session state reaches the browser only once. A widget that is still
  loading misses it, and reports its default as if the user had chosen that. So the shown value
  is always the widget's default too, and a change from elsewhere makes a new widget.
- `on_change` is dropped when a newer run cuts its run short, as when someone types a number and
  clicks the canvas. So changes are found by comparing.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from secrets import token_hex
from typing import Any

import streamlit as st

from graphbuilder.errors import GraphbuilderError


@dataclass(frozen=True)
class _Field:
    key: str
    shown: Any
    save: Callable[[Any], object]


def field(
    widget: Callable[..., Any],
    label: str,
    name: str,
    shown: Any,
    save: Callable[[Any], object],
    **options: Any,
) -> None:
    """Draw `widget` holding `shown`. A new value goes to `save` at the start of the next run."""
    known = _fields().get(name)
    agrees = known and known.key in st.session_state and st.session_state[known.key] == shown
    # Not a count, as a page that outlives the server would hand its values to other fields.
    key = known.key if known and agrees else f"field-{token_hex(8)}"
    _fields()[name] = _Field(key, shown, save)
    if widget == st.selectbox:
        choices = list(options["options"])
        options["index"] = choices.index(shown) if shown in choices else None
    else:
        options["default" if widget == st.multiselect else "value"] = shown
    widget(label, key=key, **options)


def commit_fields() -> None:
    fields = _fields()
    for name, known in list(fields.items()):
        if known.key not in st.session_state:
            fields.pop(name, None)
        elif (value := st.session_state[known.key]) != known.shown:
            fields[name] = _Field(known.key, value, known.save)
            known.save(value)


def offering(choices: Iterable[Any], current: Iterable[Any]) -> list[Any]:
    """The choices, and the current values too if a project file holds others."""
    return list(dict.fromkeys([*choices, *(value for value in current if value is not None)]))


def explained(help: str, page: str) -> str:
    """A line of help, with the way to Keras's own."""
    return f"{help} [More at keras.io]({page})"


def or_none(word: str) -> Callable[[Any], str]:
    """Labels for a selectbox that has None among its choices."""
    return lambda choice: word if choice is None else str(choice)


def blank_or(number: object) -> str:
    """A number that may be absent, for a text field: a filled number field cannot be emptied."""
    return "" if number is None else str(number)


def whole_number(text: str) -> int | None:
    try:
        return int(text) if text.strip() else None
    except ValueError:
        raise GraphbuilderError(f"`{text}` is not a whole number.") from None


def any_number(text: str) -> float | None:
    try:
        return float(text) if text.strip() else None
    except ValueError:
        raise GraphbuilderError(f"`{text}` is not a number.") from None


def _fields() -> dict[str, _Field]:
    return st.session_state.setdefault("fields", {})
