"""The part of the inspector that says which columns an Input reads, and how."""

from collections.abc import Callable
from typing import Any

import streamlit as st

from components.desk import Desk
from components.fields import blank_or, explained, offering, whole_number
from components.text import aside
from graphbuilder.network.drawing import choose_columns
from graphbuilder.network.encoding_names import BINS, ENCODING_SUMMARIES, MIN_COUNT
from graphbuilder.network.manual import PREPROCESSING
from graphbuilder.project.edits import change_node
from graphbuilder.project.schema import Node, Project


def input_form(desk: Desk, node: Node) -> None:
    def option(name: str, read: Callable[[str], Any], blank: str, help: str) -> None:
        def save(project: Project, text: str) -> Project:
            return change_node(project, node.id, **{name: read(text)})

        key, shown = f"{node.id}/{name}", blank_or(getattr(node, name))
        desk.field(st.text_input, name, key, shown, save, placeholder=blank, help=help)

    table = desk.table()
    desk.field(
        st.multiselect,
        "Columns",
        f"{node.id}/columns",
        list(node.columns),
        lambda project, columns: choose_columns(project, node.id, columns, table),
        options=offering(table.columns if table else (), node.columns),
        placeholder="Choose what it reads",
        wrap=True,
        help="The columns of your file that enter the model here.",
    )
    desk.field(
        st.selectbox,
        "Encoding",
        f"{node.id}/encoding",
        node.encoding,
        lambda project, encoding: change_node(project, node.id, encoding=encoding),
        options=offering(ENCODING_SUMMARIES, [node.encoding]),
        help=explained("How cells become numbers. It is part of `model.keras`.", PREPROCESSING),
    )
    aside(ENCODING_SUMMARIES.get(node.encoding, ""))
    with st.container(horizontal=True, gap="xsmall"):
        if node.encoding == "quantiles":
            option("bins", whole_number, str(BINS), "How many ramps each number gets, at most.")
        if node.encoding == "text":
            option("length", whole_number, "most rows", "How many words of each row are read.")
        if node.encoding == "tags":
            option("separator", lambda text: text or None, "detected", "What stands between tags.")
        if node.encoding in ("ids", "text", "tags"):
            help = "What is seen fewer times than this in the training rows counts as unknown."
            option("min_count", whole_number, str(MIN_COUNT), help)
