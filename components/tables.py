"""A table on the page: its first rows, and its columns at a glance."""

from functools import lru_cache

import pandas as pd
import streamlit as st

from graphbuilder.data.overview import overview
from graphbuilder.data.table import Table

SHOWN_ROWS = 200


def first_rows(table: Table) -> None:
    columns = [column for column in table.columns.values() if column.kind != "array"]
    rows = pd.DataFrame({column.name: column.cells[:SHOWN_ROWS] for column in columns})
    st.dataframe(rows, hide_index=True)


def column_list(table: Table) -> None:
    widths = {"examples": st.column_config.Column(width="large")}
    st.dataframe(_columns(table), hide_index=True, column_config=widths)


@lru_cache(maxsize=2)
def _columns(table: Table) -> pd.DataFrame:
    columns = pd.DataFrame(overview(table)["columns"]).drop(columns="doubt")
    return columns.assign(examples=columns["examples"].str.join(", "))
