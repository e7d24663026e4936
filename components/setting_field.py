"""The field for one argument of a layer. Its catalogue entry says which kind it is."""

from collections.abc import Callable
from typing import Any

import streamlit as st
from pydantic import JsonValue

from components.desk import Desk
from components.fields import explained, or_none
from graphbuilder.network.layer_type import LayerType
from graphbuilder.network.manual import setting_page
from graphbuilder.network.setting import Setting
from graphbuilder.project.edits import set_param
from graphbuilder.project.schema import Project


def setting_field(
    desk: Desk, node: str, layer: LayerType, setting: Setting, value: JsonValue
) -> None:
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
        help = explained(setting.help, setting_page(layer, setting))
        desk.field(widget, setting.name, key, shown, save, help=help, **options)

    value = setting.default if value is None else value
    if setting.form == "flag":
        draw(st.checkbox, value is True)
    elif setting.form == "choice":
        choices = setting.choices if setting.default else (None, *setting.choices)
        shown = value if value in choices else None
        draw(st.selectbox, shown, options=choices, format_func=or_none("None"))
    else:
        from_data = desk.project.data and setting.name in ("units", "input_dim")
        blank = "to fit" if from_data or setting.name == layer.width else ""
        draw(st.text_input, setting.written(value), setting.read, placeholder=blank)
