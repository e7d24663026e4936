"""Drawing the model."""

from typing import cast, get_args

import streamlit as st

from components.canvas import canvas
from components.desk import open_desk
from components.inspector import inspector
from components.portrait import portrait
from components.standing import standing
from components.training_form import train_button, training_settings
from graphbuilder.network.verdict import View

desk = open_desk()
desk.verdict.follow(desk.project)

with st.container(horizontal=True, vertical_alignment="center"):
    views = ("Canvas", *get_args(View))
    view = st.segmented_control(
        "View", views, default="Canvas", required=True, key="view", label_visibility="collapsed"
    )
    standing(desk)
    with st.container(horizontal=True, width="content"):
        if view != "Canvas":
            desk.history_buttons()
    training_settings(desk)
    train_button(desk)

with st.container(horizontal=True, wrap=False):
    with st.container():
        portrait(desk, cast(View, view)) if view in get_args(View) else canvas(desk)
    with st.container(width=320):
        inspector(desk)
