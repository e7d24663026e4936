"""A run as it trains, and what came of it."""

from functools import partial

import streamlit as st

from components.comparing import comparison
from components.desk import go_to, open_desk
from components.downloads import run_downloads
from components.errors import errors
from components.learned import learned
from components.results import diagnoses, go_on_button, heads, live, overview, pick_run
from components.run_form import run_form
from components.text import heading, notice, reporting_faults

desk = open_desk()

with st.container(key="reading"), reporting_faults():
    with st.container(horizontal=True, vertical_alignment="center"):
        heading(desk.project.name)
        run = pick_run(desk)
        if run and not run.status.active:
            run_form(desk, run)
        st.page_link("pages/build.py", label="Back to the canvas", icon=":material/account_tree:")

    if run is None:
        notice("Nothing has been trained yet. Draw a model, and press Train.", "hint")
    elif (status := run.status).active:
        live(run)
    elif status.state == "failed":
        notice(status.message, "problem")
        diagnoses(desk, run)
        if status.ending is None:
            go_on_button(desk, run, None, "Resume")
        if not run.history.empty:
            heads(run, [], None)
    else:
        with st.container(horizontal=True, vertical_alignment="center"):
            run_downloads(run)
            st.space("stretch")
            if st.button("Predict new rows", icon=":material/online_prediction:"):
                go_to("predict", desk.key)
        views = {
            "Overview": partial(overview, desk, run),
            "Where it is wrong": partial(errors, desk, run),
            "What it learned": partial(learned, run),
            "Compare runs": partial(comparison, desk),
        }
        tabs = st.tabs(list(views), key="results", on_change="rerun")
        for tab, view in zip(tabs, views.values(), strict=True):
            if tab.open:
                with tab:
                    view()
