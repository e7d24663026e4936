"""The training settings, and the button that starts a run."""

from collections.abc import Callable
from functools import partial
from typing import Any

import streamlit as st

from components import services
from components.desk import Desk, go_to
from components.fields import blank_or, offering, whole_number
from graphbuilder.errors import GraphbuilderError
from graphbuilder.network.optimizers import OPTIMIZERS
from graphbuilder.project.edits import change_training, pinning_split
from graphbuilder.project.schema import Project


def training_settings(desk: Desk) -> None:
    training = desk.project.training

    def setting(widget: Callable[..., Any], label: str, name: str, **options: Any) -> None:
        def save(project: Project, value: Any) -> Project:
            return change_training(project, **{name: value})

        shown = getattr(training, name)
        desk.field(widget, label, f"training/{name}", shown, save, **options)

    panel = st.popover("Training settings", icon=":material/tune:")
    with panel, st.grid(2, min_column_width=150, width=360):
        number = st.number_input
        setting(number, "Epochs", "epochs", min_value=1, help="Passes over the training rows.")
        setting(number, "Batch size", "batch_size", min_value=1, help="Rows in each step.")
        optimizers = offering(OPTIMIZERS, [training.optimizer])
        setting(st.selectbox, "Optimizer", "optimizer", options=optimizers)
        setting(number, "Learning rate", "learning_rate", step=0.0005, format="%g")
        desk.field(
            st.text_input,
            "Patience",
            "training/patience",
            blank_or(training.patience),
            lambda project, text: change_training(project, patience=whole_number(text)),
            placeholder="Off",
            help="End when the validation loss has not improved for this many epochs, and keep "
            "the best. Left empty, every epoch runs and the last is kept.",
        )
        setting(number, "Seed", "seed", min_value=0, help="Fixes the first weights and the order.")


def train_button(desk: Desk) -> None:
    # The wish outlasts the click, as the checks may still be under way.
    wish = partial(setattr, desk, "wants_training", True)
    icon = "spinner" if desk.wants_training else ":material/play_arrow:"
    st.button("Train", type="primary", icon=icon, key="train", on_click=wish)
    if not (desk.wants_training and desk.verdict.current):
        return
    desk.wants_training = False
    try:
        if desk.verdict.answer and (problems := desk.verdict.answer.problems):
            sentences = [problem.message for problem in problems[:3]]
            raise GraphbuilderError("\n".join(["It cannot train yet.", *sentences]))
        desk.editor.apply(pinning_split(desk.project), undoable=False)
        services.workers().train(services.workspace(), desk.key, desk.project)
    except GraphbuilderError as error:
        desk.refusal = str(error)
        st.rerun()
    go_to("results", desk.key)
