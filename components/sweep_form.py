"""Setting up a sweep."""

import streamlit as st

from components import services
from components.desk import Desk
from components.range_form import range_fields
from components.text import aside, heading, notice
from components.training_form import pin_split
from graphbuilder.errors import GraphbuilderError
from graphbuilder.sweeping.knobs import knobs
from graphbuilder.sweeping.ledger import USUAL_TRIALS
from graphbuilder.sweeping.ranges import stated_ranges, without_ranges, without_strays


def sweep_form(desk: Desk, is_busy: bool) -> None:
    offered = knobs(desk.project).values()
    heading("A new sweep")
    if any(knob.range for knob in offered):
        aside("It searches these, and keeps every other setting as drawn.")
    else:
        aside(
            "With no range given, it searches the learning rate, the batch size, and the hidden "
            "layers’ widths, dropout and activations."
        )
    range_fields(desk, offered)
    verdict = desk.verdict.answer
    obstacles = [problem.message for problem in verdict.problems] if verdict else []
    try:
        stated_ranges(desk.project)
    except GraphbuilderError as error:
        obstacles.append(str(error))
    if obstacles:
        notice(obstacles[0], "problem")
    if without_strays(desk.project) != desk.project:
        desk.button("Remove ranges that no longer apply", without_strays)
    if without_ranges(desk.project) != desk.project:
        desk.button("Remove all ranges", without_ranges, type="tertiary")

    def start() -> None:
        pin_split(desk)
        trials = st.session_state["trials"]
        desk.sweep = services.workers().sweep(services.workspace(), desk.key, desk.project, trials)

    with st.container(horizontal=True, vertical_alignment="bottom", gap="xsmall"):
        st.number_input(
            "Trials", 1, None, USUAL_TRIALS, 10, key="trials", width=130, persist_state="session"
        )
        st.button(
            "Start",
            type="primary",
            icon=":material/play_arrow:",
            on_click=desk.after_typing,
            args=[start],
            disabled=is_busy or bool(obstacles),
        )
