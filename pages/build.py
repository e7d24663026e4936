"""Drawing the model."""

import streamlit as st

from components.canvas import canvas
from components.desk import open_desk
from components.inspector import inspector
from components.portrait import portrait
from components.standing import standing
from components.training_form import train_button, training_settings

desk = open_desk()
desk.verdict.follow(desk.project)

with st.container(horizontal=True, vertical_alignment="center"):
    views = ("Canvas", "Diagram", "Summary")
    view = st.segmented_control(
        "View", views, default="Canvas", required=True, key="view", label_visibility="collapsed"
    )
    standing(desk)
    training_settings(desk)
    train_button(desk)

with st.container(horizontal=True, wrap=False):
    with st.container():
        canvas(desk) if view == "Canvas" else portrait(desk, str(view))
    with st.container(width=320):
        inspector(desk)
