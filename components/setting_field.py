"""The field for one argument of a layer. Its catalogue entry says which kind it is."""

import re
from collections.abc import Callable
from typing import Any

import streamlit as st
from pydantic import JsonValue

from components.desk import Desk
from graphbuilder.network.layers import Setting
from graphbuilder.project.edits import set_param
from graphbuilder.project.schema import Project


def setting_field(desk: Desk, node: str, setting: Setting, value: JsonValue) -> None:
    def save(project: Project, new: Any) -> Project:
        new = _shape(new) if setting.form == "shape" else new
        return set_param(project, node, setting.name, None if new == setting.default else new)

    def draw(widget: Callable[..., Any], shown: Any, **options: Any) -> None:
        key = f"{node}/params/{setting.name}"
        desk.field(widget, setting.name, key, shown, save, help=setting.help, **options)

    value = setting.default if value is None else value
    match setting.form:
        case "count" | "integer":
            number = value if type(value) is int and abs(value) < 2**53 else None
            blank = "from data" if desk.project.data else ""
            draw(st.number_input, number, value=None, step=1, placeholder=blank)
        case "flag":
            draw(st.checkbox, value is True)
        case "choice":
            shown = value if value in setting.choices else None
            index = 0 if shown and setting.default else None
            draw(st.selectbox, shown, options=setting.choices, index=index, placeholder="None")
        case "shape":
            draw(st.text_input, ", ".join(map(str, value)) if isinstance(value, list) else "")


def _shape(text: str) -> JsonValue:
    """`28, 28` or `(None, 3)` as a list. Other words stay, for the checks to point at."""
    sizes: list[JsonValue] = [
        int(word) if word.isdecimal() else None if word.lower() in ("none", "null") else word
        for word in re.findall(r"[^\s,x×()\[\]]+", text)
    ]
    return sizes or None
