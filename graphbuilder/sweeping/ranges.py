"""The values that a sweep may give a setting: as typed, as checked, and the usual ones."""

import re

from pydantic import ValidationError

from graphbuilder.errors import GraphbuilderError, nearest
from graphbuilder.project.graph import Graph
from graphbuilder.project.schema import Choice, Project, Range, Span
from graphbuilder.sweeping.knobs import Knob, Part, key_of, knobs, ranged

WHOLE_FORMS = ("count", "integer", "window", "integers")
DOUBTFUL_COMMA = r",0\d|\d,\d.*[;\s]|[;\s].*\d,\d"
"""As in `1,024` and `0,5; 1,5`, but not in `16,32,64`."""
USUAL_LOSSES = ("squared_error", "absolute_error", "huber", "log_cosh", "crossentropy")
"""The endings of those that suit any target of their task."""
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


def how_to_type(knob: Knob) -> str:
    usual = _usual_range(knob)
    low, *_, high = (usual.low, usual.high) if isinstance(usual, Span) else usual
    span, pair = f"{written(low)} to {written(high)}", written((low, high))
    return f"Type `{span}` for any value between, or `{pair}` for just those."


def typed(knob: Knob, text: str) -> Range | None:
    """A range of numbers, as someone wrote it. Nothing is None."""
    if re.search(DOUBTFUL_COMMA, text.strip()):
        raise GraphbuilderError(
            f"In `{text}`, a comma might be part of a number. Write `0.5` and `1024`, and a space "
            "after each comma between values."
        )
    ends = re.split(r"to|\.\.+|–|(?<=\d)\s*-(?=\s*\.?\d)", text, flags=re.IGNORECASE)
    parts = ends if len(ends) > 1 else re.findall(r"[^\s,;]+", text)
    try:
        numbers = [_number(knob, float(part)) for part in parts]
        if len(ends) == 1:
            return tuple(dict.fromkeys(numbers)) or None
        low, high = sorted(numbers)
        return Span(low=low, high=high)
    except ValueError, ValidationError:
        raise GraphbuilderError(
            f"`{text}` is no range for `{knob.key}`. {how_to_type(knob)}"
        ) from None


def with_range(project: Project, knob: Knob, values: Range | None) -> Project:
    if values is not None:
        checked(project, knob, values)
    return ranged(project, knob.part, knob.node, knob.setting.name, values)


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
    """Those that the project gives."""
    known = knobs(project)
    for key, (_, node, _) in _given(project).items():
        if key not in known:
            near = nearest(key, [knob.key for knob in known.values() if knob.node == node])
            raise GraphbuilderError(
                f"`{key}` has a range, but is no setting that a sweep can change in this model. "
                + (f"Did you mean `{near}`?" if near else "Remove its range.")
            )
    return {key: checked(project, known[key], known[key].range or ()) for key in _given(project)}


def without_strays(project: Project) -> Project:
    """Without the ranges of settings that are not there, such as those that an edit took away."""
    known = knobs(project)
    for key, place in _given(project).items():
        if key not in known:
            project = ranged(project, *place, None)
    return project


def _given(project: Project) -> dict[str, tuple[Part, str, str]]:
    """Where the project has a range. A node that reaches no head has no say."""
    graph = Graph(project)
    nodes = sorted({graph.owner(name).id for name in graph.live} | set(graph.live))
    places: list[tuple[Part, str, str]] = [("training", "", n) for n in project.training.ranges]
    places += [("layer", node, name) for node in nodes for name in graph.nodes[node].ranges]
    places += [("head", head.node, name) for head in project.heads for name in head.ranges]
    return {key_of(*place): place for place in places}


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
    if setting.name == "loss":
        return tuple(name for name in setting.choices if name.endswith(USUAL_LOSSES))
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
