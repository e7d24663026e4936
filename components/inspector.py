"""The panel beside the canvas: the selected node's form, or else the project's."""

from contextlib import nullcontext
from functools import partial
from time import sleep

import streamlit as st

from components.desk import Desk
from components.fields import explained, offering, or_none
from components.head_form import head_form
from components.input_form import input_form
from components.project_form import project_form
from components.range_form import ranges_in_inspector
from components.selection_form import selection_form
from components.setting_field import setting_field
from components.text import aside, heading, notices
from components.weights_form import transfer_buttons
from graphbuilder.network import drawing, manual
from graphbuilder.network.flow import layer_type
from graphbuilder.network.layer_type import LayerType
from graphbuilder.network.layers import INPUT
from graphbuilder.network.splicing import reorder
from graphbuilder.project import edits
from graphbuilder.project.graph import Graph
from graphbuilder.project.schema import Node, Project

HEAD_START_SECONDS = 0.03
"""For the canvas. The browser would otherwise build a whole new form before it showed the edit."""


def inspector(desk: Desk) -> None:
    graph = Graph(desk.project)
    selection = [name for name in desk.selection if name in graph.nodes]
    if selection != st.session_state.get("inspected"):
        sleep(HEAD_START_SECONDS)
        st.session_state["inspected"] = selection
    with st.container(key="inspector", border=True, gap="xsmall"):
        if len(selection) > 1:
            selection_form(desk, selection)
        elif selection:
            _node_form(desk, graph, graph.nodes[selection[0]])
        else:
            project_form(desk)


def _node_form(desk: Desk, graph: Graph, node: Node) -> None:
    layer, verdict = layer_type(graph, node.id), desk.verdict.answer
    if layer:
        heading(layer.name, f"{layer.summary}.", manual.layer_page(layer))
    else:
        heading("Unknown layer")
    # A slot of their own, so that the fields below keep their focus as problems come and go.
    with st.container(gap="xsmall"):
        if verdict and node.id in verdict.nodes:
            notices((problem.message for problem in verdict.nodes[node.id].problems), "problem")

    def rename(project: Project, name: str) -> Project:
        return edits.rename_node(project, node.id, name.strip())

    help = "The layer's name in Keras, and in predictions if it is a head."
    desk.field(st.text_input, "Name", f"{node.id}/name", node.id, rename, help=help)
    if layer is INPUT and desk.project.data:
        input_form(desk, node)
    elif layer:
        _settings_form(desk, graph, node, layer)
    if layer and len(layer.ports) == 2 and node.inputs:
        swap = partial(reorder, name=node.id, old=0, new=1)
        desk.button("Swap the inputs", swap, icon=":material/swap_horiz:")
    elif layer and layer.many and len(node.inputs) > 1:
        _input_order(desk, node)
    ranges_in_inspector(desk, node.id)
    if desk.project.weights and layer is not INPUT:
        st.divider()
        transfer_buttons(desk, node.id)
    if layer is not INPUT or desk.project.head(node.id):
        st.divider()
        head_form(desk, node.id)


def _input_order(desk: Desk, node: Node) -> None:
    with st.container(gap=None):
        for at, source in enumerate(node.inputs):
            with st.container(horizontal=True, vertical_alignment="center", wrap=False):
                aside(f"{at + 1}. `{source}`")
                earlier = partial(reorder, name=node.id, old=at, new=at - 1)
                desk.button("Move up", earlier, key=f"up-{at}", type="tertiary", disabled=not at)


def _settings_form(desk: Desk, graph: Graph, node: Node, layer: LayerType) -> None:
    params = graph.owner(node.id).params
    grid = st.grid(2, min_column_width=120, gap="xsmall")
    for setting in layer.settings:
        if not setting.advanced:
            # A checkbox has its name beside it, and needs the whole width.
            with nullcontext() if setting.form == "flag" else grid:
                setting_field(desk, node.id, layer, setting, params.get(setting.name))
    if layer.has_weights:
        _sharing_field(desk, node)
    if advanced := [setting for setting in layer.settings if setting.advanced]:
        with (more := st.expander("More settings", type="compact", key="more", on_change="rerun")):
            for setting in advanced if more.open else ():
                setting_field(desk, node.id, layer, setting, params.get(setting.name))
    for param in params:
        if layer.setting(param) is None:
            drop = partial(edits.set_param, name=node.id, param=param, value=None)
            desk.button("Remove the unknown setting", drop)
            break


def _sharing_field(desk: Desk, node: Node) -> None:
    def save(project: Project, owner: str | None) -> Project:
        return edits.share(project, node.id, owner) if owner else edits.unshare(project, node.id)

    desk.field(
        st.selectbox,
        "Shares the weights of",
        f"{node.id}/shares",
        node.shares,
        save,
        options=offering([None, *drawing.shareable(desk.project, node.id)], [node.shares]),
        format_func=or_none("No other node"),
        help=explained(
            "One layer, called twice: both nodes learn the same weights.", manual.SHARING
        ),
    )
