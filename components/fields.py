"""Widgets that show a value of the project, and edit it.

The project stays the only truth, so an undo or another tab changes what a field shows. Changes are
found by comparing, not through `on_change`, because Streamlit drops a callback when a newer run
cuts its own run short, as when someone types a number and clicks the canvas.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import streamlit as st


@dataclass
class _Field:
    shown: Any
    save: Callable[[Any], object]


def field(
    widget: Callable[..., Any],
    label: str,
    key: str,
    shown: Any,
    save: Callable[[Any], object],
    **options: Any,
) -> None:
    """Draw `widget` holding `shown`. A new value goes to `save` at the start of the next run."""
    # Only a value that differs is written, or text that is being typed would be replaced.
    if key not in st.session_state or st.session_state[key] != shown:
        _fields().pop(key, None)
        st.session_state[key] = shown
    _fields()[key] = _Field(shown, save)
    widget(label, key=key, **options)


def commit_fields() -> None:
    fields = _fields()
    for key, known in list(fields.items()):
        if key not in st.session_state:
            fields.pop(key, None)
        elif (value := st.session_state[key]) != known.shown:
            known.shown = value
            known.save(value)


def offering(choices: Any, current: Any) -> list[Any]:
    """The choices, and the current value too if a project file holds one that is not among them."""
    return list(dict.fromkeys([*choices, *(value for value in current if value is not None)]))


def _fields() -> dict[str, _Field]:
    return st.session_state.setdefault("fields", {})
