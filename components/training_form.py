"""The training settings, and the button that starts a run."""

from collections.abc import Callable
from functools import partial
from typing import Any, get_args

import streamlit as st

from components import services
from components.desk import Desk, go_to
from components.fields import any_number, blank_or, offering, or_none, whole_number
from graphbuilder.errors import GraphbuilderError
from graphbuilder.network.aiming import pinning_split
from graphbuilder.network.optimizers import OPTIMIZERS
from graphbuilder.project.edits import change_training
from graphbuilder.project.schema import Monitor, Project, Schedule

PATIENCE = (
    "End when the validation loss has not improved for this many epochs, and keep the best. "
    "Left empty, every epoch runs and the last is kept."
)
SCHEDULE = (
    "`cosine` lowers the learning rate smoothly to 0 by the last epoch. `plateau` halves it "
    "whenever the validation loss has stalled for three."
)
MONITOR = "The best epoch has the least total `loss`, or that of the `heads` without penalties."
AVERAGING = "Keep a moving average of the weights as the model. 0.99 spans about 100 steps."


def training_settings(desk: Desk) -> None:
    training = desk.project.training

    def setting(widget: Callable[..., Any], label: str, name: str, **options: Any) -> None:
        def save(project: Project, value: Any) -> Project:
            return change_training(project, **{name: value})

        desk.field(widget, label, f"training/{name}", getattr(training, name), save, **options)

    def optional(label: str, name: str, read: Callable[[str], Any], help: str) -> None:
        def save(project: Project, text: str) -> Project:
            return change_training(project, **{name: read(text)})

        shown, blank = blank_or(getattr(training, name)), "Off" if name == "patience" else "Default"
        desk.field(
            st.text_input, label, f"training/{name}", shown, save, placeholder=blank, help=help
        )

    number = st.number_input
    with st.popover("Training settings", icon=":material/tune:"):
        with st.grid(2, min_column_width=150, width=360):
            setting(number, "Epochs", "epochs", min_value=1, help="Passes over the training rows.")
            setting(number, "Batch size", "batch_size", min_value=1, help="Rows in each step.")
            optimizers = offering(OPTIMIZERS, [training.optimizer])
            setting(st.selectbox, "Optimizer", "optimizer", options=optimizers)
            setting(number, "Learning rate", "learning_rate", step=0.0005, format="%g")
            optional("Patience", "patience", whole_number, PATIENCE)
            schedules = {"options": (None, *get_args(Schedule)), "format_func": or_none("Constant")}
            setting(st.selectbox, "Schedule", "schedule", help=SCHEDULE, **schedules)
        with st.expander("More", type="compact"), st.grid(2, min_column_width=150, width=360):
            optional("momentum", "momentum", any_number, "For sgd and rmsprop, such as 0.9.")
            optional(
                "weight_decay", "weight_decay", any_number, "Shrinks the weights at each step."
            )
            optional("ema_momentum", "ema_momentum", any_number, AVERAGING)
            optional("clipnorm", "clipnorm", any_number, "The longest that a gradient may be.")
            optional("clipvalue", "clipvalue", any_number, "The largest value in a gradient.")
            setting(st.selectbox, "monitor", "monitor", options=get_args(Monitor), help=MONITOR)
            setting(number, "Seed", "seed", min_value=0, help="Fixes the first weights and order.")


def train_button(desk: Desk) -> None:
    # The wish outlasts the click, as the checks may still be under way.
    wish = partial(setattr, desk, "wants_training", True)
    icon = "spinner" if desk.wants_training else ":material/play_arrow:"
    st.button("Train", type="primary", icon=icon, key="train", on_click=wish)
    if not (desk.wants_training and desk.verdict.current):
        return
    desk.wants_training = False
    if desk.verdict.answer and (problems := desk.verdict.answer.problems):
        desk.refusal = "\n".join(["It cannot train yet.", *(p.message for p in problems[:3])])
        st.rerun()
    start_training(desk)


def start_training(desk: Desk) -> None:
    try:
        desk.editor.apply(pinning_split(desk.project, desk.table()), undoable=False)
        services.workers().train(services.workspace(), desk.key, desk.project)
    except GraphbuilderError as error:
        desk.refusal = str(error)
        st.rerun()
    go_to("results", desk.key)
