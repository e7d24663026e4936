"""The training settings, and the button that starts a run."""

from collections.abc import Callable
from functools import partial
from typing import Any, get_args

import streamlit as st

from components import services
from components.desk import Desk, go_to
from components.fields import any_number, blank_or, explained, offering, or_none, whole_number
from graphbuilder.errors import GraphbuilderError
from graphbuilder.network import manual
from graphbuilder.network.aiming import pinning_split
from graphbuilder.network.optimizers import OPTIMIZERS
from graphbuilder.project.edits import change_training
from graphbuilder.project.schema import Monitor, Project, Schedule

HELP = {
    "epochs": explained("Passes over the training rows.", manual.FIT),
    "batch_size": explained("Rows in each step.", manual.FIT),
    "optimizer": explained("How a gradient changes the weights.", manual.OPTIMIZERS),
    "learning_rate": explained("The size of each step.", manual.OPTIMIZERS),
    "patience": explained(
        "End when the validation loss has not improved for this many epochs, and keep the best. "
        "Left empty, every epoch runs and the last is kept.",
        manual.EARLY_STOPPING,
    ),
    "schedule": explained(
        "`cosine` lowers the learning rate smoothly to 0 by the last epoch. `plateau` halves it "
        "whenever the validation loss has stalled for three.",
        manual.SCHEDULES,
    ),
    "momentum": explained("For sgd and rmsprop, such as 0.9.", manual.OPTIMIZERS),
    "weight_decay": explained("Shrinks the weights at each step.", manual.OPTIMIZERS),
    "ema_momentum": explained(
        "Keep a moving average of the weights as the model. 0.99 spans about 100 steps.",
        manual.OPTIMIZERS,
    ),
    "clipnorm": explained("The longest that a gradient may be.", manual.OPTIMIZERS),
    "clipvalue": explained("The largest value in a gradient.", manual.OPTIMIZERS),
    "monitor": explained(
        "The best epoch has the least total `loss`, or that of the `heads` without penalties.",
        manual.EARLY_STOPPING,
    ),
    "seed": explained("Fixes the first weights and the order of the rows.", manual.SEEDS),
}


def training_settings(desk: Desk) -> None:
    # Its fields are drawn only while it is open, as every edit draws the page again.
    form = st.popover(
        "Training settings", icon=":material/tune:", key="training", on_change="rerun"
    )
    if form.open:
        with form:
            _settings(desk)


def _settings(desk: Desk) -> None:
    training = desk.project.training

    def draw(
        widget: Callable[..., Any],
        label: str,
        name: str,
        shown: Any,
        read: Callable[[Any], Any],
        **more: Any,
    ) -> None:
        def save(project: Project, value: Any) -> Project:
            return change_training(project, **{name: read(value)})

        desk.field(widget, label, f"training/{name}", shown, save, help=HELP[name], **more)

    def setting(widget: Callable[..., Any], label: str, name: str, **options: Any) -> None:
        draw(widget, label, name, getattr(training, name), lambda value: value, **options)

    def optional(label: str, name: str, read: Callable[[str], Any], blank: str = "Default") -> None:
        draw(st.text_input, label, name, blank_or(getattr(training, name)), read, placeholder=blank)

    number = st.number_input
    with st.grid(2, min_column_width=150, width=360):
        setting(number, "Epochs", "epochs", min_value=1)
        setting(number, "Batch size", "batch_size", min_value=1)
        optimizers = offering(OPTIMIZERS, [training.optimizer])
        setting(st.selectbox, "Optimizer", "optimizer", options=optimizers)
        setting(number, "Learning rate", "learning_rate", step=0.0005, format="%g")
        optional("Patience", "patience", whole_number, "Off")
        schedules = {"options": (None, *get_args(Schedule)), "format_func": or_none("Constant")}
        setting(st.selectbox, "Schedule", "schedule", **schedules)
    with st.expander("More", type="compact"), st.grid(2, min_column_width=150, width=360):
        for name in ("momentum", "weight_decay", "ema_momentum", "clipnorm", "clipvalue"):
            optional(name, name, any_number)
        setting(st.selectbox, "monitor", "monitor", options=get_args(Monitor))
        setting(number, "Seed", "seed", min_value=0)


def train_button(desk: Desk) -> None:
    # The wish outlasts the click, as the checks may still be under way.
    wish = partial(setattr, desk, "wants_training", True)
    icon = "spinner" if desk.wants_training else ":material/play_arrow:"
    st.button(
        "Train", type="primary", icon=icon, key="train", on_click=desk.after_typing, args=[wish]
    )
    if not (desk.wants_training and desk.verdict.current):
        return
    desk.wants_training = False
    if desk.verdict.answer and (problems := desk.verdict.answer.problems):
        desk.refusal = "\n".join(["It cannot train yet.", *(p.message for p in problems[:3])])
        st.rerun()
    start_training(desk)


def pin_split(desk: Desk) -> None:
    pin = pinning_split(desk.project, desk.table())
    desk.change(partial(desk.editor.apply, pin, undoable=False))


def start_training(desk: Desk) -> None:
    try:
        pin_split(desk)
        services.workers().train(services.workspace(), desk.key, desk.project)
        desk.run = None
    except GraphbuilderError as error:
        desk.refusal = str(error)
        st.rerun()
    go_to("results", desk.key)
