"""The choices about a project's data: its file, its columns' kinds, derived columns, the split."""

from functools import partial
from typing import get_args

import streamlit as st

from components.desk import Desk
from components.fields import offering, or_none
from components.services import workspace
from components.text import aside
from graphbuilder.data.derived import derive, formula, right_side
from graphbuilder.data.intake import with_upload
from graphbuilder.data.table import Table
from graphbuilder.project import edits
from graphbuilder.project.schema import (
    CellFormat,
    Data,
    Derived,
    Kind,
    Operator,
    Project,
    Split,
)

SPLITS = {"Shuffled": None, "Stratified": "stratify", "In time order": "time", "In groups": "group"}


def file_chooser(desk: Desk) -> None:
    def save(project: Project, name: str, content: bytes) -> Project:
        return with_upload(project, workspace(), name, content)

    desk.uploader("A CSV, TSV or .npz file", "file", save)


def reading_fields(desk: Desk, data: Data, column: str, place: str) -> None:
    """The kind and the format of one column."""
    choices = {"kinds": ("Kind", Kind), "formats": ("Format", CellFormat)}
    for choice, (label, values) in choices.items():

        def save(project: Project, value: str | None, choice: str = choice) -> Project:
            return edits.set_column(project, choice, column, value)

        key, shown = f"{place}/{choice}/{column}", getattr(data, choice).get(column)
        options = {"options": (None, *get_args(values)), "format_func": or_none("As detected")}
        desk.field(st.selectbox, label, key, shown, save, **options)


def derived_columns(desk: Desk, data: Data, table: Table) -> None:
    for place, column in enumerate(data.derived):
        with st.container(horizontal=True, vertical_alignment="center"):
            aside(f"`{column.name}` = {formula(column)}")
            remove = partial(edits.remove_derived, name=column.name)
            key = f"derived/{place}"
            desk.button("Remove", remove, key=key, type="tertiary")
    with st.form(f"derive/{len(data.derived)}", border=False):
        with st.container(horizontal=True, wrap=False, gap="xsmall"):
            columns = list(table.columns)
            left = st.selectbox("Column", columns, None, placeholder="Choose")
            op = st.selectbox("Operator", get_args(Operator), width=80)
            right = st.selectbox(
                "Column or value", columns, None, placeholder="Type", accept_new_options=True
            )
        with st.container(horizontal=True, vertical_alignment="bottom"):
            name = st.text_input("Name of the new column").strip()
            added = st.form_submit_button("Add")
    if not added:
        return

    def add(project: Project) -> Project:
        column = Derived(
            name=name, left=str(left), op=op, right=right_side(table, str(left), str(right))
        )
        derive(table, column)
        return edits.add_derived(project, column)

    if name and left and right:
        desk.apply(add)
    else:
        desk.refusal = "A derived column needs both of its sides, and a name."
    st.rerun()


def split_fields(desk: Desk, data: Data, table: Table) -> None:
    split = data.split or Split()
    way = next((way for way in SPLITS.values() if way and getattr(split, way) is not None), None)
    column = getattr(split, way) if way else next(iter(table.columns))

    def arrange(project: Project, way: str | None, column: str) -> Project:
        ways = {other: column if other == way else None for other in SPLITS.values() if other}
        return edits.change_split(project, **ways)

    with st.container(horizontal=True, gap="xsmall"):
        desk.field(
            st.selectbox,
            "Rows",
            "split/way",
            next(words for words in SPLITS if SPLITS[words] == way),
            lambda project, words: arrange(project, SPLITS[words], column),
            options=SPLITS,
        )
        if way:
            desk.field(
                st.selectbox,
                "By",
                "split/by",
                column,
                lambda project, column: arrange(project, way, column),
                options=offering(table.columns, [column]),
            )
    with st.container(horizontal=True, gap="xsmall"):
        for part in ("validation", "test"):

            def save(project: Project, percent: float, part: str = part) -> Project:
                return edits.change_split(project, **{part: percent / 100})

            shown, label = round(100 * getattr(split, part), 6), f"{part.capitalize()} %"
            limits = {
                "min_value": 0.0,
                "max_value": 100.0,
                "step": 5.0,
                "format": "%g",
                "width": 100,
            }
            desk.field(st.number_input, label, f"split/{part}", shown, save, **limits)
        desk.field(
            st.number_input,
            "Seed",
            "split/seed",
            split.seed,
            lambda project, seed: edits.change_split(project, seed=seed),
            min_value=0,
            width=100,
        )
