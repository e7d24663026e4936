"""Choosing what to predict, and getting a model for it without drawing a node."""

from functools import partial

import streamlit as st

from components.desk import Desk, go_to
from components.fields import field
from components.text import aside, notices
from components.training_form import start_training
from graphbuilder.data.table import Table
from graphbuilder.drafting.starter import unread, warnings_for, with_starter
from graphbuilder.project.schema import Data

SHOWN_WARNINGS = 6


def starter_form(desk: Desk, data: Data, table: Table) -> list[str]:
    """Returns the targets that are chosen."""
    aimed = [name for head in desk.project.heads for name in head.target]
    targets = [n for n in (aimed if desk.targets is None else desk.targets) if n in table.columns]
    warnings = warnings_for(data, targets)
    unfit = {name for name, warning in warnings.items() if warning.is_certain}
    others = [name for name in table.columns if name not in targets]
    chosen = (unread(desk.project, table) if set(aimed) == set(targets) else {}) | desk.leaves_out
    left_out = [name for name in others if chosen.get(name, name in unfit)]

    def leave_out(names: list[str]) -> None:
        desk.leaves_out |= {name: name in names for name in set(names) ^ set(left_out)}

    caption = "Choose what to predict. The graph that you get is yours to read and change."
    with st.card("A good first model", icon=":material/auto_awesome:", caption=caption):
        with st.container(horizontal=True, vertical_alignment="bottom"):
            choose = partial(field, st.multiselect, select_all=False, wrap=True)
            aim = partial(setattr, desk, "targets")
            choose("Predict", f"{desk.key}/targets", targets, aim, options=list(table.columns))
            choose("Leave out", f"{desk.key}/left", left_out, leave_out, options=others)
            trains = st.button("Train a first model", type="primary", disabled=not targets)
            draws = st.button("Show its graph", disabled=not targets)
        with st.container(gap="xxsmall"):
            risky = [str(w) for name, w in warnings.items() if name not in left_out]
            notices(risky[:SHOWN_WARNINGS], "warning")
            for name in [name for name in left_out if name in unfit][:SHOWN_WARNINGS]:
                aside(str(warnings[name]))
            if desk.project.nodes:
                aside("A first model replaces the graph on the canvas. Undo brings that back.")
    if trains or draws:
        kept = [name for name in others if name not in left_out and name in unfit]
        ignored = [name for name in left_out if name not in unfit]
        if not desk.apply(partial(with_starter, targets=targets, ignored=ignored, kept=kept)):
            st.rerun()
        start_training(desk) if trains else go_to("build", desk.key)
    return targets
