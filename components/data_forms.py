"""The choices about a project's data: its file, its columns' kinds, derived columns, the split."""

from collections.abc import Callable
from functools import partial
from typing import get_args

import streamlit as st

from components.desk import Desk
from components.fields import offering
from components.services import workspace
from components.text import aside, notice
from graphbuilder.data.derived import derive, formula, right_side
from graphbuilder.data.doubts import Doubt
from graphbuilder.data.intake import with_image_side, with_sheet, with_upload
from graphbuilder.data.split import likely_column
from graphbuilder.data.table import Table
from graphbuilder.project import edits
from graphbuilder.project.schema import (
    Data,
    Derived,
    Operator,
    Project,
    Split,
)

SPLITS = {"Shuffled": None, "Stratified": "stratify", "In time order": "time", "In groups": "group"}
FILES = "A CSV, workbook, Parquet, JSON lines or .npz file, or a zip of images"
SHOWN_DOUBTS = 6


def file_chooser(desk: Desk) -> None:
    def save(project: Project, name: str, content: bytes) -> Project:
        return with_upload(project, workspace(), name, content)

    desk.uploader(FILES, "file", save)


def file_fields(desk: Desk, table: Table) -> None:
    """Which sheet is read, and how large images are, where the file leaves a choice."""
    shape = next((column.shape for column in table.reading.columns.values() if column.shape), None)
    if len(table.sheets) < 2 and shape is None:
        return
    with st.container(horizontal=True, gap="xsmall"):
        if len(table.sheets) > 1:
            options = {"options": table.sheets, "width": 260}
            desk.field(st.selectbox, "Sheet", "sheet", table.sheet, with_sheet, **options)
        for axis, label in enumerate(("Image height", "Image width") if shape else ()):

            def save(project: Project, pixels: int, axis: int = axis) -> Project:
                return with_image_side(project, axis, pixels)

            shown = shape and shape[axis]
            desk.field(st.number_input, label, label, shown, save, min_value=1, width=140)


def doubts(desk: Desk, table: Table) -> None:
    found = [column.doubt for column in table.columns.values() if column.doubt]
    for place, doubt in enumerate(found[:SHOWN_DOUBTS]):

        def settle(answer: str, column: str = doubt.column) -> None:
            desk.apply(partial(edits.read_as, column=column, answer=answer))

        doubt_buttons(doubt, settle, str(place))


def doubt_buttons(doubt: Doubt, settle: Callable[[str], None], key: str) -> None:
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        notice(doubt.sentence, "problem")
        for answer in doubt.answers:
            st.button(answer.capitalize(), f"doubt/{key}/{answer}", on_click=settle, args=(answer,))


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
            lambda project, words: arrange(
                project, SPLITS[words], likely_column(table, SPLITS[words], column)
            ),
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
