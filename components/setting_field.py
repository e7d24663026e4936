"""The field for one argument of a layer. Its catalogue entry says which kind it is."""

import re
from collections.abc import Callable
from typing import Any

import streamlit as st
from pydantic import JsonValue

from components.desk import Desk
from components.fields import blank_or, or_none, whole_number
from graphbuilder.network.setting import Setting
from graphbuilder.project.edits import set_param
from graphbuilder.project.schema import Project


def setting_field(desk: Desk, node: str, setting: Setting, value: JsonValue) -> None:
    def draw(
        widget: Callable[..., Any],
        shown: Any,
        read: Callable[[Any], JsonValue] = lambda new: new,
        **options: Any,
    ) -> None:
        def save(project: Project, entered: Any) -> Project:
            new = read(entered)
            return set_param(project, node, setting.name, None if new == setting.default else new)

        key = f"{node}/params/{setting.name}"
        desk.field(widget, setting.name, key, shown, save, help=setting.help, **options)

    value = setting.default if value is None else value
    match setting.form:
        case "count" | "integer":
            blank = "from the data" if desk.project.data else ""
            draw(st.text_input, blank_or(value), whole_number, placeholder=blank)
        case "flag":
            draw(st.checkbox, value is True)
        case "choice":
            choices = setting.choices if setting.default else (None, *setting.choices)
            shown = value if value in choices else None
            draw(st.selectbox, shown, options=choices, format_func=or_none("None"))
        case "shape":
            sizes = ", ".join(map(str, value)) if isinstance(value, list) else ""
            draw(st.text_input, sizes, _shape)


def _shape(text: str) -> JsonValue:
    """`28, 28` or `(None, 3)` as a list. Other words stay, for the checks to point at."""
    sizes: list[JsonValue] = [
        int(word) if word.isdecimal() else None if word.lower() in ("none", "null") else word
        for word in re.findall(r"[^\s,x×()\[\]]+", text)
    ]
    return sizes or None
