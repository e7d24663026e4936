"""The fields that give settings a range for a sweep."""

from collections.abc import Iterable
from functools import partial

import streamlit as st

from components.desk import Desk
from components.fields import offering
from components.text import aside, literal
from graphbuilder.project.schema import Choice, Project, Span
from graphbuilder.sweeping import ranges
from graphbuilder.sweeping.knobs import Knob, knobs


def ranges_in_inspector(desk: Desk, node: str) -> None:
    """Of a node's layer and head, or with an empty name, of training."""
    if not (own := knobs(desk.project, node).values()):
        return
    label = "Ranges for a sweep" if node else "Training ranges for a sweep"
    form = st.expander(label, type="compact", key="ranges", on_change="rerun")
    if form.open:
        with form:
            range_fields(desk, own)
            st.page_link("pages/sweep.py", label="Go to the sweep", icon=":material/experiment:")
    elif ranged := [f"`{k.setting.name}` {ranges.written(k.range)}" for k in own if k.range]:
        aside("; ".join(ranged))


def range_fields(desk: Desk, offered: Iterable[Knob]) -> None:
    free = {}
    for knob in offered:
        if knob.range is None:
            free[knob.key] = knob
        else:
            _range_field(desk, knob)

    def add(project: Project, key: str | None) -> Project:
        knob = free.get(key or "")
        return ranges.with_range(project, knob, ranges.usual_range(knob)) if knob else project

    hint = "Choose a setting"
    desk.field(st.selectbox, "Give a range to", "ranges", None, add, options=free, placeholder=hint)


def _range_field(desk: Desk, knob: Knob) -> None:
    def choose(project: Project, chosen: list[Choice]) -> Project:
        return ranges.with_range(project, knob, tuple(chosen) or None)

    def read(project: Project, text: str) -> Project:
        return ranges.with_range(project, knob, ranges.typed(knob, text))

    field = partial(desk.field, label=literal(f"`{knob.key}`"), key=f"ranges/{knob.key}")
    given = knob.range or ()
    if (choices := ranges.choices_of(knob)) and not isinstance(given, Span):
        choose_among = partial(field, options=offering(choices, given), format_func=ranges.written)
        choose_among(st.multiselect, shown=list(given), edit=choose, wrap=True, select_all=False)
    else:
        help = f"{ranges.how_to_type(knob)} Empty it to keep the value as drawn."
        field(st.text_input, shown=ranges.written(given), edit=read, help=help)
