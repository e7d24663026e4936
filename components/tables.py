"""A table on the page: its first rows, and what was done to its file."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import pandas as pd
import streamlit as st

from components.text import aside
from graphbuilder.data.showing import PICTURES, shown_rows
from graphbuilder.data.table import Table
from graphbuilder.errors import counted

SHOWN_ROWS = 200
SHOWN_NOTES = 100


def first_rows(table: Table) -> None:
    show_rows(_first_rows(table))


def show_rows(rows: pd.DataFrame, **options: Any) -> None:
    config = dict.fromkeys(rows.attrs.get(PICTURES, ()), st.column_config.ImageColumn())
    st.dataframe(rows, hide_index=True, column_config=config, **options)


# The page is drawn again after every click.
@lru_cache(maxsize=1)
def _first_rows(table: Table) -> pd.DataFrame:
    return shown_rows(table, SHOWN_ROWS)


def reading_notes(notes: Sequence[str]) -> None:
    if not notes:
        return
    label = f"{counted(len(notes), 'note')} on how the file was read"
    with st.expander(label, expanded=len(notes) <= 6, type="compact"), st.container(gap="xxsmall"):
        for note in notes[:SHOWN_NOTES]:
            aside(note)
