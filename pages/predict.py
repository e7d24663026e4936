"""Using a trained model on new rows."""

import streamlit as st

from components.desk import open_desk
from components.predicting import from_file
from components.results import pick_run
from components.row_form import one_row
from components.text import heading, notice

desk = open_desk()

with st.container(key="reading"):
    with st.container(horizontal=True, vertical_alignment="center"):
        heading(desk.project.name)
        run = pick_run(desk, finished=True)
    if run is None:
        notice("There is no trained model yet. Choose what to predict on the Data page.", "hint")
        st.stop()
    file, row = st.tabs(["A file of new rows", "One row, and its code"])
    with file:
        from_file(desk, run)
    with row:
        one_row(run)
