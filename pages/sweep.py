"""Searching the model's settings."""

import streamlit as st

from components.desk import open_desk
from components.services import workspace
from components.sweep_form import sweep_form
from components.sweeping import ended_sweep, live_sweep, pick_sweep
from components.text import heading, notice, reporting_faults
from graphbuilder.sweeping.sweep import Sweep

desk = open_desk()
desk.verdict.follow(desk.project)
sweeps = [Sweep(folder) for folder in workspace().runs(desk.key, "sweeps")]

with st.container(horizontal=True, vertical_alignment="center"):
    heading(desk.project.name)
    sweep = pick_sweep(desk, sweeps) if sweeps else None
    st.page_link("pages/build.py", label="Back to the canvas", icon=":material/account_tree:")

with st.container(horizontal=True, wrap=False):
    with st.container(), reporting_faults():
        if sweep is None:
            notice(
                "A sweep trains this model many times with other settings, and finds the best by "
                "the validation rows. Press Start.",
                "hint",
            )
        elif sweep.status.active:
            live_sweep(desk, sweep)
        else:
            ended_sweep(desk, sweep)
    with st.container(width=320), st.container(key="inspector", border=True, gap="xsmall"):
        sweep_form(desk, is_busy=any(sweep.status.active for sweep in sweeps))
