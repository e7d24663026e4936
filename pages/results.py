"""A run as it trains, and what came of it."""

import streamlit as st

from components.desk import go_to, open_desk
from components.downloads import run_downloads
from components.portrait import diagram
from components.results import heads, live, outcome, pick_run
from components.text import aside, heading, notice

desk = open_desk()

with st.container(key="reading"):
    with st.container(horizontal=True, vertical_alignment="center"):
        heading(desk.project.name)
        run = pick_run(desk)
        st.page_link("pages/build.py", label="Back to the canvas", icon=":material/account_tree:")

    if run is None:
        notice("Nothing has been trained yet. Draw a model, and press Train.", "hint")
    elif (status := run.status).active:
        live(run)
    elif status.state == "failed":
        notice(status.message, "problem")
        if not run.history.empty:
            heads(run, [], None)
    else:
        with st.container(horizontal=True, vertical_alignment="center"):
            run_downloads(run)
            st.space("stretch")
            if st.button("Predict new rows", icon=":material/online_prediction:"):
                go_to("predict", desk.key)
        aside(status.message)
        outcome(run)
        with st.expander("The diagram of this model"):
            diagram(run.diagram_file.read_text(encoding="utf-8"))
