"""The model in Keras's own terms, in the canvas's place: its diagram, summary or code."""

import streamlit as st

from components.desk import Desk
from components.downloads import script_downloads
from components.text import aside, notice
from graphbuilder.network.verdict import View


def portrait(desk: Desk, view: View) -> None:
    inquiry = desk.portraits[view]
    with st.container(key="portrait", border=True, horizontal_alignment="center"):
        inquiry.follow(desk.project)
        if not inquiry.current:
            aside("Asking Keras…")
        elif inquiry.failure:
            notice(inquiry.failure, "problem")
        elif inquiry.answer is None:
            notice("Keras cannot build this graph yet. Its problems are on the canvas.", "hint")
        elif view == "Diagram":
            diagram(inquiry.answer)
        elif view == "Summary":
            st.code(inquiry.answer, language=None, width=820)
        else:
            _code(desk, inquiry.answer)


def diagram(svg: str) -> None:
    st.image(svg, alt="The model's layers and shapes, as drawn by Keras's plot_model")


def _code(desk: Desk, script: str) -> None:
    trains = desk.verdict.answer is not None and not desk.verdict.answer.problems
    with st.container(horizontal=True, vertical_alignment="center"):
        aside(
            "Plain Keras. Save both files in one folder, and run `python model.py`."
            if trains
            else "The code that trains it appears once the graph has no problems."
        )
        script_downloads(script, desk.project if trains else None)
    st.code(script)
