"""A table on the page: its first rows, and what was done to its file."""

import base64
import io
from collections.abc import Sequence
from functools import lru_cache

import numpy as np
import pandas as pd
import streamlit as st
from PIL import Image

from components.text import aside
from graphbuilder.data.images import is_picture
from graphbuilder.data.table import Array, Table
from graphbuilder.errors import counted

SHOWN_ROWS = 200
SHOWN_NOTES = 100
THUMBNAIL = 96


def first_rows(table: Table) -> None:
    rows, pictures = _first_rows(table)
    config = dict.fromkeys(pictures, st.column_config.ImageColumn())
    st.dataframe(rows, hide_index=True, column_config=config)


# The page is drawn again after every click.
@lru_cache(maxsize=1)
def _first_rows(table: Table) -> tuple[pd.DataFrame, list[str]]:
    """The rows, and which of their columns hold pictures."""
    cells, pictures = {}, []
    for name, column in table.columns.items():
        if column.kind != "array":
            cells[name] = column.cells_at(np.arange(min(SHOWN_ROWS, table.rows)))
        elif is_picture(column.values[0]):
            cells[name] = list(map(picture_url, column.values[:SHOWN_ROWS]))
            pictures.append(name)
    return pd.DataFrame(cells), pictures


def picture_url(pixels: Array) -> str:
    image = Image.fromarray(pixels[..., 0] if pixels.shape[2:] == (1,) else pixels)
    image.thumbnail((THUMBNAIL, THUMBNAIL))
    image.save(file := io.BytesIO(), "PNG")
    return f"data:image/png;base64,{base64.b64encode(file.getvalue()).decode()}"


def reading_notes(notes: Sequence[str]) -> None:
    if not notes:
        return
    label = f"{counted(len(notes), 'note')} on how the file was read"
    with st.expander(label, expanded=len(notes) <= 6, type="compact"), st.container(gap="xxsmall"):
        for note in notes[:SHOWN_NOTES]:
            aside(note)
