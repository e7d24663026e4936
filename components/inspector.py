"""The panel beside the canvas: the selected node's form, or else the project at a glance."""

from collections.abc import Callable
from functools import partial
from typing import Any

import streamlit as st

from components.desk import Desk
from components.downloads import project_download
from components.fields import blank_or, offering, or_none, whole_number
from components.head_form import head_form
from components.setting_field import setting_field
from components.text import aside, heading, notices
from graphbuilder.network import drawing
from graphbuilder.network.encoding_names import ENCODING_SUMMARIES
from graphbuilder.network.flow import layer_type
from graphbuilder.network.layer_type import LayerType
from graphbuilder.network.layers import INPUT
from graphbuilder.project import edits
from graphbuilder.project.graph import Graph
from graphbuilder.project.schema import UNWIRED, Node, Project


def inspector(desk: Desk) -> None:
    graph = Graph(desk.project)
    with st.container(key="inspector", border=True, gap="xsmall"):
        if desk.selected in graph.nodes:
            _node_form(desk, graph, graph.nodes[desk.selected])
        else:
            _glance(desk)


def _glance(desk: Desk) -> None:
    project = desk.project
    heading("Project")
    desk.field(
        st.text_input,
        "Project name",
        "name",
        project.name,
        lambda project, name: project.changed(name=name.strip() or project.name),
    )
    if project.description:
        aside(project.description)
    if project.data is None:
        aside("There is no data file, so training makes synthetic data from the graph.")
    project_download(project)
    st.divider()
    if desk.verdict.answer and desk.verdict.answer.problems:
        notices((problem.message for problem in desk.verdict.answer.problems), "problem")
        if absent := drawing.absentees(project):
            desk.button("Remove what leads nowhere", partial(drawing.erase, nodes=absent))
    elif project.nodes:
        aside("Click a node to set it up, or to attach a head: a target for it to learn.")


def _node_form(desk: Desk, graph: Graph, node: Node) -> None:
    layer, verdict = layer_type(graph, node.id), desk.verdict.answer
    heading(layer.name if layer else "Unknown layer", layer.summary if layer else "")
    # A slot of their own, so that the fields below keep their focus as problems come and go.
    with st.container(gap="xsmall"):
        if verdict and node.id in verdict.nodes:
            notices(verdict.nodes[node.id].problems, "problem")

    def rename(project: Project, name: str) -> Project:
        renamed = edits.rename_node(project, node.id, name.strip())
        if desk.selected == node.id:
            desk.selected = name.strip()
        return renamed

    desk.field(st.text_input, "Name", f"{node.id}/name", node.id, rename)
    if layer is INPUT and desk.project.data:
        _columns_form(desk, node)
    elif layer:
        _settings_form(desk, graph, node, layer)
    if layer and len(layer.ports) == 2 and node.inputs:
        swapped = reversed([*node.inputs, UNWIRED][:2])
        swap = partial(edits.set_inputs, name=node.id, inputs=list(swapped))
        desk.button("Swap the inputs", swap, icon=":material/swap_horiz:")
    if layer is not INPUT or desk.project.head(node.id):
        st.divider()
        head_form(desk, node.id)


def _columns_form(desk: Desk, node: Node) -> None:
    def saving(name: str) -> Callable[[Project, Any], Project]:
        return lambda project, value: edits.change_node(project, node.id, **{name: value})

    key, dataset = node.id, desk.dataset()
    desk.field(
        st.multiselect,
        "Columns",
        f"{key}/columns",
        list(node.columns),
        saving("columns"),
        options=offering(dataset.table.columns if dataset else (), node.columns),
        placeholder="Choose what it reads",
        wrap=True,
    )
    desk.field(
        st.selectbox,
        "Encoding",
        f"{key}/encoding",
        node.encoding,
        saving("encoding"),
        options=offering(ENCODING_SUMMARIES, [node.encoding]),
    )
    aside(ENCODING_SUMMARIES.get(node.encoding, ""))
    if node.encoding == "ids":
        desk.field(
            st.text_input,
            "min_count",
            f"{key}/min_count",
            blank_or(node.min_count),
            lambda project, text: saving("min_count")(project, whole_number(text)),
            placeholder="2",
            help="Names in fewer training rows than this count as unknown.",
        )


def _settings_form(desk: Desk, graph: Graph, node: Node, layer: LayerType) -> None:
    params = graph.owner(node.id).params
    with st.container(horizontal=True, gap="xsmall"):
        for setting in layer.settings:
            if not setting.advanced:
                setting_field(desk, node.id, setting, params.get(setting.name))
    if layer.does == "learns":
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
