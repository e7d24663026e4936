"""The panel beside the canvas: the selected node's form, or else the project's."""

from functools import partial

import streamlit as st

from components.desk import Desk
from components.fields import offering, or_none
from components.head_form import head_form
from components.input_form import input_form
from components.project_form import project_form
from components.setting_field import setting_field
from components.text import heading, notices
from components.weights_form import selection_form, transfer_buttons
from graphbuilder.network import drawing
from graphbuilder.network.flow import layer_type
from graphbuilder.network.layer_type import LayerType
from graphbuilder.network.layers import INPUT
from graphbuilder.project import edits
from graphbuilder.project.graph import Graph
from graphbuilder.project.schema import UNWIRED, Node, Project


def inspector(desk: Desk) -> None:
    graph = Graph(desk.project)
    selection = graph.nodes.keys() & desk.selection
    with st.container(key="inspector", border=True, gap="xsmall"):
        if len(selection) > 1:
            selection_form(desk, selection)
        elif desk.selected in graph.nodes:
            _node_form(desk, graph, graph.nodes[desk.selected])
        else:
            project_form(desk)


def _node_form(desk: Desk, graph: Graph, node: Node) -> None:
    layer, verdict = layer_type(graph, node.id), desk.verdict.answer
    heading(layer.name if layer else "Unknown layer", layer.summary if layer else "")
    # A slot of their own, so that the fields below keep their focus as problems come and go.
    with st.container(gap="xsmall"):
        if verdict and node.id in verdict.nodes:
            notices(verdict.nodes[node.id].problems, "problem")

    def rename(project: Project, name: str) -> Project:
        renamed = edits.rename_node(project, node.id, name.strip())
        desk.renamed(node.id, name.strip())
        return renamed

    desk.field(st.text_input, "Name", f"{node.id}/name", node.id, rename)
    if layer is INPUT and desk.project.data:
        input_form(desk, node)
    elif layer:
        _settings_form(desk, graph, node, layer)
    if layer and len(layer.ports) == 2 and node.inputs:
        swapped = reversed([*node.inputs, UNWIRED][:2])
        swap = partial(edits.set_inputs, name=node.id, inputs=list(swapped))
        desk.button("Swap the inputs", swap, icon=":material/swap_horiz:")
    if desk.project.weights and layer is not INPUT:
        st.divider()
        transfer_buttons(desk, node.id)
    if layer is not INPUT or desk.project.head(node.id):
        st.divider()
        head_form(desk, node.id)


def _settings_form(desk: Desk, graph: Graph, node: Node, layer: LayerType) -> None:
    params = graph.owner(node.id).params
    with st.grid(2, min_column_width=120, gap="xsmall"):
        for setting in layer.settings:
            if not setting.advanced:
                setting_field(desk, node.id, setting, params.get(setting.name))
    if layer.has_weights:
        _sharing_field(desk, node)
    if advanced := [setting for setting in layer.settings if setting.advanced]:
        with st.expander("More settings", type="compact"):
            for setting in advanced:
                setting_field(desk, node.id, setting, params.get(setting.name))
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
        help="A shared layer is one layer called twice, so both nodes learn the same weights.",
    )
