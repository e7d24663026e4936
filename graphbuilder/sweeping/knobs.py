"""The settings that a sweep can turn. It needs no Keras."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Literal, get_args

from pydantic import JsonValue, ValidationError

from graphbuilder.errors import GraphbuilderError
from graphbuilder.network.aiming import change_loss
from graphbuilder.network.encoding_names import BINS, MIN_COUNT
from graphbuilder.network.layers import INPUT, LAYERS
from graphbuilder.network.losses import LOSSES, known_loss
from graphbuilder.network.optimizers import OPTIMIZERS, known_optimizer
from graphbuilder.network.setting import LISTS, Setting
from graphbuilder.project import edits
from graphbuilder.project.files import explained
from graphbuilder.project.graph import Graph
from graphbuilder.project.schema import Choice, Head, Node, Project, Range, Schedule, Training

Part = Literal["training", "layer", "input", "head"]
NONE = "none"
"""The choice that leaves a setting empty."""
TRAINING = (
    Setting("learning_rate", "number", ""),
    Setting("batch_size", "count", ""),
    Setting("epochs", "count", ""),
    Setting("optimizer", "choice", "", choices=tuple(OPTIMIZERS)),
    Setting("schedule", "choice", "", NONE, (NONE, *get_args(Schedule))),
    Setting("patience", "count", ""),
    *(Setting(name, "number", "") for name in ("weight_decay", "clipnorm", "clipvalue")),
    *(Setting(name, "number", "", below=1) for name in ("momentum", "ema_momentum")),
)
INPUTS = {
    Setting("bins", "count", "", BINS): ("quantiles",),
    Setting("length", "count", ""): ("text",),
    Setting("min_count", "count", "", MIN_COUNT): ("ids", "text", "tags"),
}
"""With the encodings that read each."""
DECIDING = {"momentum": "optimizer", "label_smoothing": "loss"}
"""Settings that only some choices of another one take."""
KERAS_STRENGTH = 0.01
"""Of a penalty that is only named."""


@dataclass(frozen=True)
class Knob:
    part: Part
    node: str
    """Empty for training."""
    setting: Setting
    stated: JsonValue
    """What the project has."""
    range: Range | None
    """What the project has given it."""

    @property
    def key(self) -> str:
        """`learning_rate`, `hidden.units` or `price.head.weight`."""
        return key_of(self.part, self.node, self.setting.name)

    @property
    def value(self) -> JsonValue:
        """As it is drawn. That of a penalty is its greatest strength."""
        if self.setting.form == "penalty" and self.stated:
            return max(self._strengths.values(), default=None)
        return self.setting.default if self.stated is None else self.stated

    @property
    def _strengths(self) -> dict[str, float]:
        if not isinstance(self.stated, dict):
            return {str(self.stated or "l2"): KERAS_STRENGTH}
        return {kind: v for kind, v in self.stated.items() if isinstance(v, int | float)}

    def turned(self, project: Project, choice: Choice) -> Project:
        value: JsonValue = choice
        if self.setting.form == "penalty" and isinstance(choice, int | float):
            most = max(self._strengths.values(), default=0)
            shares = {kind: own / most if most else 1 for kind, own in self._strengths.items()}
            value = {kind: float(f"{share * choice:.10g}") for kind, share in shares.items()}
        if refusal := self.setting.refusal(value):
            raise GraphbuilderError(f"`{self.key}` cannot be `{choice}`. {refusal}")
        if self.part == "layer":
            return edits.set_param(project, self.node, self.setting.name, value)
        if self.setting.name == "loss":
            return change_loss(project, self.node, str(value))
        if self.setting.name == "optimizer" and not _takes("momentum", choice):
            project = edits.change_training(project, momentum=None)
        try:
            change = {self.setting.name: None if value == NONE else value}
            return _changed(project, self.part, self.node, **change)
        except ValidationError as error:
            raise GraphbuilderError(explained(error)) from None


def ranged(project: Project, part: Part, node: str, name: str, new: Range | None) -> Project:
    ranges = {**_holder(project, part, node).ranges, name: new}
    return _changed(project, part, node, ranges={n: r for n, r in ranges.items() if r is not None})


def key_of(part: Part, node: str, name: str) -> str:
    return ".".join(filter(None, (node, "head" * (part == "head"), name)))


def knobs(project: Project, node: str | None = None) -> dict[str, Knob]:
    """Those of the model, or of one node's layer and head. An empty name stands for training."""
    graph, found = Graph(project), []
    if not node:
        training = project.training
        found += _knobs(
            "training", "", _usable(TRAINING, training), dict(training), training.ranges
        )
    for name in sorted(graph.live) if node is None else filter(None, [node]):
        owner = graph.owner(name)
        if owner.type == INPUT.name:
            found += _knobs("input", name, _of_input(project, owner), dict(owner), owner.ranges)
        else:
            found += _knobs("layer", owner.id, _of_layer(owner), owner.params, owner.ranges)
        if head := project.head(name):
            found += _knobs("head", name, _usable(_of_head(head), head), dict(head), head.ranges)
    return {knob.key: knob for knob in found}


def with_values(project: Project, values: Mapping[str, Choice]) -> Project:
    """A value that the others leave no use for is passed over, as momentum is with adam."""
    known = knobs(project)
    if gone := [key for key in values if key not in known]:
        raise GraphbuilderError(f"The model no longer has `{gone[0]}`.")
    for knob in sorted(map(known.__getitem__, values), key=lambda k: k.setting.name in DECIDING):
        name, holder = knob.setting.name, _holder(project, knob.part, knob.node)
        if (
            knob.part == "layer"
            or name not in DECIDING
            or _takes(name, getattr(holder, DECIDING[name]))
        ):
            project = knob.turned(project, values[knob.key])
    return project


def _takes(name: str, choice: Choice) -> bool:
    if name == "momentum":
        return bool((optimizer := known_optimizer(str(choice))) and optimizer.has_momentum)
    return bool((loss := known_loss(str(choice))) and loss.smooths)


def _usable(settings: Iterable[Setting], holder: Training | Head) -> Iterator[Setting]:
    """Without those that no trial could take."""
    for setting in settings:
        if deciding := DECIDING.get(setting.name):
            given = holder.ranges.get(deciding)
            choices = given if isinstance(given, tuple) else [getattr(holder, deciding)]
            if not any(_takes(setting.name, choice) for choice in choices):
                continue
        yield setting


def _changed(project: Project, part: Part, node: str, **changes: Any) -> Project:
    if part == "training":
        return edits.change_training(project, **changes)
    return (edits.change_head if part == "head" else edits.change_node)(project, node, **changes)


def _holder(project: Project, part: Part, node: str) -> Any:
    if part == "training":
        return project.training
    return project.head(node) if part == "head" else project.node(node)


def _knobs(
    part: Part,
    node: str,
    settings: Iterable[Setting],
    values: Mapping[str, Any],
    ranges: Mapping[str, Range],
) -> list[Knob]:
    return [Knob(part, node, s, values.get(s.name), ranges.get(s.name)) for s in settings]


def _of_layer(node: Node) -> Iterator[Setting]:
    layer = LAYERS.get(node.type or "")
    for setting in layer.settings if layer else ():
        is_left_to_fit = node.params.get(setting.name) is None and setting.required
        if setting.form != "shape" and setting.name not in LISTS and not is_left_to_fit:
            yield setting


def _of_input(project: Project, node: Node) -> Iterator[Setting]:
    # Another encoding would be another target, and its error would not compare.
    if all(head.reconstructs != node.id for head in project.heads):
        yield from (s for s, encodings in INPUTS.items() if node.encoding in encodings)


def _of_head(head: Head) -> Iterator[Setting]:
    yield Setting("weight", "number", "")
    if not (loss := known_loss(head.loss)):
        return
    alike = (name for name, other in LOSSES.items() if other.task == loss.task)
    yield Setting("loss", "choice", "", choices=tuple(alike))
    yield Setting("label_smoothing", "number", "", below=1)
    if loss.task == "two classes":
        yield Setting("threshold", "number", "", below=1)
    if loss.classes and not isinstance(head.class_weight, dict):
        yield Setting("class_weight", "choice", "", NONE, (NONE, "balanced"))
