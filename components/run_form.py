"""What can be done with a run: name it, take it up again, or delete it."""

from functools import partial

import streamlit as st

from components.desk import Desk, go_to
from components.fields import field
from components.results import go_on_button
from components.services import workspace
from components.text import aside
from graphbuilder.results.comparing import restored
from graphbuilder.training.claiming import fewest_epochs
from graphbuilder.training.run import Run


def run_form(desk: Desk, run: Run) -> None:
    form = st.popover(
        "This run", icon=":material/edit:", key=f"form/{run.folder}", on_change="rerun"
    )
    if not form.open:
        return
    with form, st.container(width=320):

        def rename(name: str) -> None:
            desk.attempt(partial(run.rename, name))

        field(st.text_input, "Run name", f"{run.folder}/name", run.name, rename)
        help = "The canvas becomes what this run trained. Undo takes that back."
        if st.button("Put its graph on the canvas", icon=":material/account_tree:", help=help):
            desk.apply(lambda project: restored(project, run.project))
            go_to("build", desk.key)
        if (status := run.status).state == "finished":
            with st.container(horizontal=True, vertical_alignment="bottom", gap="xsmall"):
                help = (
                    "A new run goes on from this one's last epoch. A cosine schedule is stretched "
                    "to the new end, so a few more epochs get a low learning rate."
                )
                fewest = fewest_epochs(run)
                usual = max(fewest, status.epoch + max(status.epoch, 10))
                epochs = st.number_input("Up to epoch", fewest, None, usual, help=help)
                go_on_button(desk, run, epochs, "Train on")
        with st.expander("Delete", type="compact"):
            aside("Its models and figures are then gone for good.")
            delete = partial(workspace().delete_run, run.folder)
            st.button(
                "Delete this run", icon=":material/delete:", on_click=desk.attempt, args=[delete]
            )
