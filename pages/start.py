"""Choosing what to work on."""

import streamlit as st

from components import starting
from components.data_forms import FILES
from components.project_list import project_list

with st.container(key="reading"):
    st.title("Draw a Keras model", anchor=False)
    st.markdown(
        "Wire layers on a canvas, train them on your own file, and leave with a `.keras` file "
        "that predicts in plain Keras. Everything stays on this computer."
    )
    with st.grid(3, min_column_width=260):
        with st.card("Your own data", icon=":material/table:", caption=f"{FILES}."):
            starting.from_data_file()
        blank = "Training makes up data that the graph can learn."
        with st.card("A blank canvas", icon=":material/account_tree:", caption=blank):
            starting.from_nothing()
        saved = "A project.json, or a .keras file to import."
        with st.card("A saved project or model", icon=":material/folder_open:", caption=saved):
            starting.from_saved_file()
    project_list()
    st.subheader("Presets", anchor=False)
    starting.from_presets()
