"""The inspector while several nodes are selected, be they a block or not."""

from functools import partial

import streamlit as st

from components.desk import Desk
from components.services import workspace
from components.text import heading, notices
from graphbuilder.editing import blocks, copies
from graphbuilder.editing.palette import as_block
from graphbuilder.errors import counted
from graphbuilder.network.drawing import freeze
from graphbuilder.project.edits import unshare
from graphbuilder.project.graph import Graph

SHARED = "A second tower on the same weights, with Inputs of its own: a siamese pair."


def selection_form(desk: Desk, names: list[str]) -> None:
    block, size = blocks.whole_block(desk.project, names), counted(len(names), "node")
    heading("Block" if block else size, size if block else "")
    with st.container(gap="xsmall"):
        facts = desk.verdict.answer.nodes if desk.verdict.answer else {}
        problems = [p.message for name in names if name in facts for p in facts[name].problems]
        notices(problems[:3], "problem")
    if block:
        _block_fields(desk, block, names)
    else:
        desk.button("Group into a block", partial(blocks.group, names=names))

    st.divider()
    with st.container(horizontal=True, vertical_alignment="bottom", gap="xsmall"):
        help = "How many times it is there, one after another, each with weights of its own."
        times = st.number_input("Times", 2, copies.MOST_REPEATS, width=130, help=help)
        desk.button("Repeat", partial(copies.repeat, names=names, times=times))
    with st.container(horizontal=True, gap="xsmall"):
        desk.button("Duplicate", partial(copies.duplicate, names=names))
        desk.button("Duplicate with shared weights", partial(copies.twin, names=names), help=SHARED)
        graph = Graph(desk.project)
        if any(len(graph.calls(name)) > 1 for name in names):
            desk.button("Stop sharing weights", lambda project: unshare(project, *names))

    st.divider()
    with st.container(horizontal=True, gap="xsmall"):
        help = "A frozen layer keeps its weights in training."
        frozen = partial(freeze, names=names, frozen=True)
        desk.button("Freeze", frozen, icon=":material/ac_unit:", help=help)
        desk.button("Unfreeze", partial(freeze, names=names, frozen=False))


def _block_fields(desk: Desk, block: str, names: list[str]) -> None:
    def save() -> None:
        workspace().save_block(as_block(desk.project, desk.project.node(names[0]).group or block))
        desk.news = "Saved. It is in every project's palette, under Your blocks."

    desk.field(
        st.text_input,
        "Block name",
        f"block/{block}",
        block,
        lambda project, name: blocks.rename_block(project, block, name.strip()),
    )
    with st.container(horizontal=True, gap="xsmall"):
        is_folded = all(desk.project.node(name).folded for name in names)
        desk.button("Unfold" if is_folded else "Fold", partial(blocks.toggle_fold, names=names))
        desk.button("Ungroup", partial(blocks.ungroup, names=names))
        st.button("Save to the palette", on_click=desk.after_typing, args=[save])
