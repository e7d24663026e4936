"""Transfer learning: where the weights start from, and which of them are frozen."""

from functools import partial
from pathlib import Path

import streamlit as st

from components.desk import Desk
from components.services import workspace
from components.text import aside, heading
from graphbuilder.network import drawing
from graphbuilder.network.verdict import starts_told
from graphbuilder.project.edits import start_from
from graphbuilder.project.graph import Graph
from graphbuilder.project.schema import Project
from graphbuilder.project.workspace import STARTING_WEIGHTS
from graphbuilder.training.run import Run


def weights_form(desk: Desk) -> None:
    heading("Starting weights", "" if desk.project.weights else "Random")
    with st.container(gap="xsmall"):
        for sentence in starts_told(desk.verdict.answer.starts if desk.verdict.answer else {}):
            aside(sentence)
    with st.container(horizontal=True, gap="xsmall"):
        with st.popover("Start from…"):
            _sources(desk)
        if desk.project.weights:
            desk.button("Start afresh", drawing.start_afresh)


def _sources(desk: Desk) -> None:
    def from_run(project: Project, file: Path) -> Project:
        return start_from(project, workspace().keep(STARTING_WEIGHTS, file.read_bytes()))

    for folder in workspace().runs(desk.key)[::-1]:
        if (file := Run(folder).weights_file).exists():
            desk.button(f"Run {folder.name}", partial(from_run, file=file), width="stretch")

    def from_upload(project: Project, name: str, content: bytes) -> Project:
        stored = workspace().keep(STARTING_WEIGHTS, content)
        if project.weights and project.weights.fingerprint == stored.fingerprint:
            return project.changed(weights=stored)
        return start_from(project, stored)

    desk.uploader("A weights.npz from the Results page of any project", "weights", from_upload)


def transfer_buttons(desk: Desk, name: str) -> None:
    """For a node of a model that has learned before."""
    graph, verdict = Graph(desk.project), desk.verdict.answer
    heading("Earlier weights")
    with st.container():
        if verdict and (start := verdict.starts.get(graph.owner(name).id)):
            aside("It keeps them." if start.kept else f"It starts afresh: {start.reason}.")
    above = partial(drawing.freeze, names=graph.upstream([name]), frozen=True)
    with st.container(horizontal=True, gap="xsmall"):
        desk.button("Freeze down to here", above, icon=":material/ac_unit:")
        below = partial(drawing.freeze, names=graph.downstream([name]), frozen=False)
        desk.button("Unfreeze from here down", below)
        if graph.consumers[name]:
            cut = partial(drawing.cut_below, name=name)
            desk.button("Cut off all below", cut, icon=":material/content_cut:")
