"""The project's file, how it is read, and the way to a first model."""

from pathlib import Path

import numpy as np
import streamlit as st

from components import data_forms
from components.columns import column_cards
from components.desk import go_to, open_desk
from components.downloads import file_download
from components.starter_form import starter_form
from components.tables import first_rows, reading_notes
from components.text import aside, heading, notice, notices
from graphbuilder.data.dataset import load_dataset
from graphbuilder.errors import GraphbuilderError, counted

desk = open_desk()
data = desk.project.data

with st.container(key="reading"):
    try:
        dataset = load_dataset(data) if data else None
    except GraphbuilderError as error:
        notice(str(error), "problem")
        dataset = None
    if data is None or dataset is None:
        heading("Give this project a data file")
        if data is None:
            aside("Without one, training makes synthetic data from the graph.")
        data_forms.file_chooser(desk)
        st.stop()

    table = dataset.table
    with st.container(horizontal=True, vertical_alignment="center"):
        sizes = counted(table.rows, "row"), counted(len(table.columns), "column")
        heading(Path(data.file).name, ", ".join(sizes))
        desk.history_buttons()
        file_download("Download", Path(data.file), "The file, as it came.")
        with st.popover("Replace the file", icon=":material/upload:"):
            data_forms.file_chooser(desk)
        if st.button("Draw your own", icon=":material/account_tree:"):
            go_to("build", desk.key)

    with st.container(gap="xsmall"):
        data_forms.file_fields(desk, table)
        reading_notes(table.notes)
        notices(dataset.faults, "problem")
        data_forms.doubts(desk, table)

    targets = starter_form(desk, data, table)

    columns, rows = st.tabs(["Columns", "First rows"])
    with columns:
        column_cards(desk, data, table, targets)
    with rows:
        first_rows(table)

    with st.grid(2, min_column_width=380):
        with st.card("Derived columns", caption="Such as a margin from two scores."):
            data_forms.derived_columns(desk, data, table)
        train, validation, test = np.bincount(dataset.parts, minlength=3)
        parts = f"{train:,} rows train, {validation:,} validate and {test:,} test."
        parts = parts if test else "The rows cannot be split in this way. See the top of the page."
        with st.card("Split", caption=parts):
            data_forms.split_fields(desk, data, table)
