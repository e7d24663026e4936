"""Showing the core's charts."""

import plotly.graph_objects as go
import streamlit as st

from components.text import aside
from graphbuilder.results.markup import marked_up


def chart(figure: go.Figure, key: str, description: str) -> None:
    st.plotly_chart(figure, key=key, config={"displayModeBar": False}, alt=description)


def titled(title: str, reading: str = "") -> None:
    st.html(f'<div class="heading"><h3>{marked_up(title)}</h3></div>')
    if reading:
        aside(reading)
