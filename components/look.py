"""The frame around every page."""

from pathlib import Path

import streamlit as st

from graphbuilder.results.markup import STYLE

ASSETS = Path(__file__).parent / "assets"


def dress() -> None:
    st.set_page_config("graphbuilder", ASSETS / "icon.svg", layout="wide")
    st.logo(ASSETS / "icon.svg")
    st.html(ASSETS / "app.css")
    st.html(STYLE)
