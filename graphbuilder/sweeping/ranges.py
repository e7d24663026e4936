"""The values that a sweep may give a setting: as typed, as checked, and the usual ones."""

import re

from pydantic import ValidationError

from graphbuilder.errors import GraphbuilderError, suggestion
from graphbuilder.project.graph import Graph
from graphbuilder.project.schema import Choice, Project, Range, Span
from graphbuilder.sweeping.knobs import Knob, Part, key_of, knobs

WHOLE_FORMS = ("count", "integer", "window", "integers")
HOW = "Type `8 to 128` for any value between, or `16, 32, 64` for just those."
USUAL: dict[str, Range] = {
    "activation": ("relu", "gelu", "silu", "tanh"),
    "optimizer": ("adam", "adamw", "rmsprop", "nadam"),
    "weight_decay": Span(low=1e-5, high=0.1),
    "momentum": Span(low=0.5, high=0.99),
    "ema_momentum": (0.9, 0.99, 0.999),
    "threshold": Span(low=0.1, high=0.9),
    "label_smoothing": Span(low=0, high=0.2),
    "kernel_size": (3, 5, 7),
    "length": Span(low=8, high=128),
}
WIDE = 256
"""A width is tried up to four times its own, but past this only up to twice."""


def is_whole(knob: Knob) -> bool:
    return knob.setting.form in WHOLE_FORMS


def choices_of(knob: Knob) -> tuple[Choice, ...]:
    """Empty for a number."""
    return (False, True) if knob.setting.form == "flag" else knob.setting.choices


def holds(values: Range, value: object) -> bool:
    if isinstance(values, Span):
        return isinstance(value, int | float) and values.low <= value <= values.high
    return value in values


def written(values: Range | Choice) -> str:
    if isinstance(values, Span):
        return f"{written(values.low)} to {written(values.high)}"
    if isinstance(values, tuple):
        return ", ".join(map(written, values))
    return f"{values:.10g}" if isinstance(values, float) else str(values).lower()


def typed(knob: Knob, text: str) -> Range | None:
    """A range of numbers, as someone wrote it. Nothing is None."""
    ends = re.split(r"to|\.\.+|–|(?<=\d)\s*-(?=\s*\.?\d)", text, flags=re.IGNORECASE)
    parts = ends if len(ends) > 1 else re.findall(r"[^\s,;]+", text)
    try:
        numbers = [_number(knob, float(part)) for part in parts]
        if len(ends) == 1:
            return tuple(dict.fromkeys(numbers)) or None
        low, high = sorted(numbers)
        return Span(low=low, high=high)
    except (ValueError, ValidationError):
        raise GraphbuilderError(f"`{text}` is no range for `{knob.key}`. {HOW}") from None


def with_range(project: Project, knob: Knob, values: Range | None) -> Project:
    if values is not None:
        checked(project, knob, values)
    return knob.ranged(project, values)


def without_ranges(project: Project) -> Project:
    return project.changed(
        nodes=[node.changed(ranges={}) for node in project.nodes],
        heads=[head.changed(ranges={}) for head in project.heads],
        training=project.training.changed(ranges={}),
    )


def checked(project: Project, knob: Knob, values: Range) -> Range:
    if isinstance(values, Span) and choices_of(knob):
        raise GraphbuilderError(f"`{knob.key}` is a choice, so its range must be a list.")
    ends = (values.low, values.high) if isinstance(values, Span) else values
    for value in ends:
        knob.turned(project, _number(knob, value) if isinstance(values, Span) else value)
    return values if isinstance(values, Span) else tuple(dict.fromkeys(values))


def stated_ranges(project: Project) -> dict[str, Range]:
    """Those that the project gives. A node that reaches no head has no say."""
    graph, known = Graph(project), knobs(project)
    owners = {graph.owner(name).id for name in graph.live}
    holders: list[tuple[Part, str, dict[str, Range]]] = [("training", "", project.training.ranges)]
    holders += [("layer", name, graph.nodes[name].ranges) for name in sorted(owners)]
    holders += [("head", head.node, head.ranges) for head in project.heads]
    stated = {}
    for part, node, ranges in holders:
        for name, values in ranges.items():
            if (key := key_of(part, node, name)) not in known:
                own = (knob.key for knob in known.values() if knob.node == node)
                raise GraphbuilderError(
                    f"`{key}` has a range, but a sweep cannot change it. {suggestion(key, own)}"
                )
            stated[key] = checked(project, known[key], values)
    return stated


def usual_range(knob: Knob) -> Range:
    """Around the value as drawn, which it holds if there is one."""
    value, usual = knob.value, _usual_range(knob)
    if holds(usual, value) or not isinstance(value, Choice) or knob.setting.refusal(knob.stated):
        return usual
    if isinstance(usual, tuple):
        return (*usual, value)
    return Span(low=min(usual.low, float(value)), high=max(usual.high, float(value)))


def _usual_range(knob: Knob) -> Range:
    setting, value = knob.setting, knob.value
    if usual := USUAL.get(setting.name) or choices_of(knob):
        return usual
    if setting.form == "penalty":
        return Span(low=1e-6, high=0.01)
    if setting.below == 1:
        return Span(low=0, high=0.5)
    size = abs(value) if isinstance(value, int | float) and value else 1
    if setting.name == "batch_size":
        return tuple(dict.fromkeys(max(1, int(size * factor)) for factor in (0.5, 1, 2, 4)))
    if is_whole(knob):
        return Span(low=max(1, size // 4), high=min(4 * size, max(2 * size, WIDE)))
    return Span(low=float(f"{size / 10:.10g}"), high=float(f"{size * 10:.10g}"))


def _number(knob: Knob, number: Choice) -> int | float:
    return int(number) if is_whole(knob) and float(number).is_integer() else float(number)
