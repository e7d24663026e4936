"""The project's file, and how it is read."""

from pathlib import Path

import numpy as np
import streamlit as st

from components import data_forms, tables
from components.desk import go_to, open_desk
from components.downloads import file_download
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
        if st.button("Undo", icon=":material/undo:", disabled=not desk.editor.past):
            desk.attempt(desk.editor.undo)
            st.rerun()
        file_download("Download", Path(data.file), "The file, as it came.")
        with st.popover("Replace the file", icon=":material/upload:"):
            data_forms.file_chooser(desk)
        if st.button("Draw the model", type="primary", icon=":material/account_tree:"):
            go_to("build", desk.key)

    with st.container():
        notices(dataset.faults, "problem")
        for column in table.columns.values():
            if column.doubt:
                with st.container(horizontal=True, vertical_alignment="bottom"):
                    notice(column.doubt, "problem")
                    with st.container(horizontal=True, width=340):
                        data_forms.reading_fields(desk, data, column.name, "doubt")

    columns, rows = st.tabs(["Columns", "First rows"])
    with columns:
        tables.column_list(table)
    with rows:
        tables.first_rows(table)
    if table.notes:
        label = f"{counted(len(table.notes), 'note')} on how the file was read"
        with st.expander(label, expanded=len(table.notes) <= 3, type="compact"):
            for note in table.notes:
                aside(note)

    with st.grid(3, min_column_width=330):
        with st.card("Column kinds", caption="Where a column was read as the wrong kind."):
            name = st.selectbox("Column to change", list(table.reading.columns))
            with st.container(horizontal=True, gap="xsmall"):
                data_forms.reading_fields(desk, data, name, "kinds")
        with st.card("Derived columns", caption="Such as a margin from two scores."):
            data_forms.derived_columns(desk, data, table)
        train, validation, test = np.bincount(dataset.parts, minlength=3)
        parts = f"{train:,} rows train, {validation:,} validate and {test:,} test."
        with st.card("Split", caption=parts):
            data_forms.split_fields(desk, data, table)
