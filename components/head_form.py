"""The part of the inspector that gives a node something to learn."""

from collections.abc import Callable
from functools import partial
from typing import Any

import streamlit as st

from components.desk import Desk
from components.fields import explained, offering, or_none
from components.text import aside, heading
from graphbuilder.data.table import Table
from graphbuilder.network import aiming, manual
from graphbuilder.network.layers import INPUT
from graphbuilder.network.losses import LOSSES, Loss, known_loss
from graphbuilder.project.edits import change_head
from graphbuilder.project.schema import Head, Project

Aim = tuple[tuple[str, ...], str | None]
"""A head's `target` and `reconstructs`."""


def head_form(desk: Desk, node: str) -> None:
    head, table = desk.project.head(node), desk.table()
    heading("Head", "" if head else "Makes this node an output")
    if head or table:
        _target_field(desk, node, head, table)
    elif desk.project.data is None:
        desk.button(
            "Attach a head", partial(aiming.attach_head, name=node), icon=":material/target:"
        )
    if head:
        loss = known_loss(head.loss)
        _loss_fields(desk, head, loss)
        if loss and not head.reconstructs:
            more = st.expander("More about the head", type="compact", key="head", on_change="rerun")
            if more.open:
                with more:
                    _more_fields(desk, head, loss, table)
        desk.button("Remove the head", partial(aiming.detach_head, name=node), type="tertiary")


def _target_field(desk: Desk, node: str, head: Head | None, table: Table | None) -> None:
    def save(project: Project, aim: Aim | None) -> Project:
        if aim is None:
            return project
        if aim[1]:
            return aiming.attach_copy(project, node, aim[1])
        return aiming.aim_at(project, node, aim[0], table)

    def label(aim: Aim) -> str:
        return Head(node=node, target=aim[0], reconstructs=aim[1], loss="").aim

    aims: list[Aim] = [((name,), None) for name in table.columns] if table else [((), None)]
    aims += [((), other.id) for other in desk.project.nodes if other.type == INPUT.name]
    shown = (head.target, head.reconstructs) if head else None
    if table and shown == ((), None):
        shown = None
    options = {"options": offering(aims, [shown]), "placeholder": "Choose a column to predict"}
    options["help"] = "The column that this node learns to predict."
    desk.field(st.selectbox, "Target", f"{node}/target", shown, save, format_func=label, **options)


def _saving(head: Head, name: str) -> Callable[[Project, Any], Project]:
    return lambda project, value: change_head(project, head.node, **{name: value})


def _loss_fields(desk: Desk, head: Head, loss: Loss | None) -> None:
    key, shown = f"{head.node}/head", loss.name if loss else head.loss
    desk.field(
        st.selectbox,
        "Loss",
        f"{key}/loss",
        shown,
        lambda project, name: aiming.change_loss(project, head.node, name),
        options=offering(LOSSES, [shown]),
        help=explained("What training makes small.", manual.LOSSES)
        + "".join(f"\n- `{loss.name}`: {loss.summary}" for loss in LOSSES.values()),
    )
    with st.container(horizontal=True, gap="xsmall"):
        desk.field(
            st.number_input,
            "Weight",
            f"{key}/weight",
            head.weight,
            _saving(head, "weight"),
            min_value=0.0,
            step=0.1,
            format="%g",
            width=90,
            help=explained("How much this head counts in the total loss.", manual.FIT),
        )
        desk.field(
            st.multiselect,
            "Metrics",
            f"{key}/metrics",
            list(head.metrics),
            _saving(head, "metrics"),
            options=offering(loss.metrics if loss else (), head.metrics),
            placeholder=loss.metrics[0] if loss else "",
            select_all=False,
            wrap=True,
            help=explained("Numbers always get `mae`, and classes `accuracy`.", manual.METRICS),
        )


def _more_fields(desk: Desk, head: Head, loss: Loss, table: Table | None) -> None:
    def option(widget: Callable[..., Any], label: str, name: str, shown: Any, **more: Any) -> None:
        desk.field(widget, label, f"{head.node}/head/{name}", shown, _saving(head, name), **more)

    if table and head.target and loss.task != "several classes":
        first, *others = head.target
        desk.field(
            st.multiselect,
            "More targets",
            f"{head.node}/head/others",
            others,
            lambda project, names: change_head(project, head.node, target=[first, *names]),
            options=offering((name for name in table.columns if name != first), others),
            wrap=True,
            help="One head can learn several numbers, or several two-class labels, at once.",
        )
    help = "The node's first axis holds towers. Each learns the target, and their mean answers."
    option(st.checkbox, "Average towers", "towers", head.towers, help=help)
    if loss.task == "numbers":
        help = "Lets heads start level. Scores and predictions stay in the column's own units."
        option(st.checkbox, "Standardise the target", "scale", head.scale, help=help)
    elif isinstance(head.class_weight, dict):
        aside(", ".join(f"`{name}` counts × {w:g}" for name, w in head.class_weight.items()))
        even = partial(change_head, name=head.node, class_weight=None)
        desk.button("Let all classes count alike", even)
    if loss.classes and not isinstance(head.class_weight, dict):
        help = explained("`balanced` lets a rare class count as much as a common one.", manual.FIT)
        choices = {"options": [None, "balanced"], "format_func": or_none("Even"), "help": help}
        option(st.selectbox, "Class weights", "class_weight", head.class_weight, **choices)
    if loss.smooths or head.label_smoothing:
        help = explained("Softens the labels in training, against overconfidence.", manual.LOSSES)
        shares = {"min_value": 0.0, "max_value": 0.5, "step": 0.05, "format": "%g", "help": help}
        option(
            st.number_input,
            "Label smoothing",
            "label_smoothing",
            float(head.label_smoothing),
            **shares,
        )
    if loss.task == "two classes":
        limits = {"min_value": 0.0, "max_value": 1.0, "step": 0.05, "format": "%g"}
        help = "The probability above which the positive class is predicted."
        option(st.number_input, "Threshold", "threshold", head.threshold, help=help, **limits)
