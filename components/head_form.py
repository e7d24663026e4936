"""The part of the inspector that gives a node something to learn."""

from collections.abc import Callable
from functools import partial
from typing import Any

import streamlit as st

from components.desk import Desk
from components.fields import offering
from components.text import aside, heading
from graphbuilder.data.table import Table
from graphbuilder.network.drawing import attach_head, change_loss, detach_head
from graphbuilder.network.losses import LOSSES, known_loss
from graphbuilder.project.edits import change_head
from graphbuilder.project.schema import Head, Project


def head_form(desk: Desk, node: str) -> None:
    head, dataset = desk.project.head(node), desk.dataset()
    heading("Head", "" if head else "Makes this node an output")
    if head and head.reconstructs:
        aside(f"It reconstructs `{head.reconstructs}`.")
    elif dataset:
        _target_field(desk, node, head, dataset.table)
    elif head is None and desk.project.data is None:
        attach = partial(attach_head, name=node)
        desk.button("Attach a head", attach, icon=":material/target:")
    if head:
        _loss_fields(desk, head)
        detach = partial(detach_head, name=node)
        desk.button("Remove the head", detach, type="tertiary")


def _target_field(desk: Desk, node: str, head: Head | None, table: Table) -> None:
    def save(project: Project, target: tuple[str, ...] | None) -> Project:
        return attach_head(project, node, target, table) if target else project

    target = head.target if head and head.target else None
    desk.field(
        st.selectbox,
        "Target",
        f"{node}/target",
        target,
        save,
        options=offering(((name,) for name in table.columns), [target]),
        format_func=", ".join,
        placeholder="Choose a column to predict",
    )


def _loss_fields(desk: Desk, head: Head) -> None:
    def saving(name: str) -> Callable[[Project, Any], Project]:
        return lambda project, value: change_head(project, head.node, **{name: value})

    key, loss = f"{head.node}/head", known_loss(head.loss)
    shown = loss.name if loss else head.loss
    desk.field(
        st.selectbox,
        "Loss",
        f"{key}/loss",
        shown,
        lambda project, name: change_loss(project, head.node, name),
        options=offering(LOSSES, [shown]),
        help="\n".join(f"- `{loss.name}`: {loss.summary}" for loss in LOSSES.values()),
    )
    with st.container(horizontal=True, gap="xsmall"):
        desk.field(
            st.number_input,
            "Weight",
            f"{key}/weight",
            head.weight,
            saving("weight"),
            min_value=0.0,
            step=0.1,
            format="%g",
            width=90,
            help="How much this head counts in the total loss.",
        )
        desk.field(
            st.multiselect,
            "Metrics",
            f"{key}/metrics",
            list(head.metrics),
            saving("metrics"),
            options=offering(loss.metrics if loss else (), head.metrics),
            placeholder=loss.metrics[0] if loss else "",
            select_all=False,
            wrap=True,
            help="Numbers always get `mae`, and classes `accuracy`.",
        )
