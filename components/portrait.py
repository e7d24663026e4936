"""The model as Keras shows it, in the canvas's place."""

import streamlit as st

from components.desk import Desk
from components.text import aside, notice


def portrait(desk: Desk, view: str) -> None:
    with st.container(key="portrait", border=True, horizontal_alignment="center"):
        desk.portrait.follow(desk.project)
        picture = desk.portrait.answer
        if not desk.portrait.current:
            aside("Asking Keras…")
        elif desk.portrait.failure:
            notice(desk.portrait.failure, "problem")
        elif picture is None:
            notice("Keras cannot build this graph yet. Its problems are on the canvas.", "hint")
        elif view == "Diagram":
            diagram(picture.diagram)
        else:
            st.code(picture.summary, language=None, width=820)


def diagram(svg: str) -> None:
    st.image(svg, alt="The model's layers and shapes, as drawn by Keras's plot_model")
