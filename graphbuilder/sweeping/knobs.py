"""The settings that a sweep can turn. It needs no Keras."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Literal, get_args

from pydantic import JsonValue, ValidationError

from graphbuilder.errors import GraphbuilderError
from graphbuilder.network.encoding_names import BINS, MIN_COUNT
from graphbuilder.network.layers import INPUT, LAYERS
from graphbuilder.network.losses import LOSSES, known_loss
from graphbuilder.network.optimizers import OPTIMIZERS
from graphbuilder.network.setting import LISTS, Setting
from graphbuilder.project import edits
from graphbuilder.project.files import explained
from graphbuilder.project.graph import Graph
from graphbuilder.project.schema import Choice, Head, Node, Project, Range, Schedule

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
        """As it is drawn. That of a penalty is its strength."""
        if isinstance(self.stated, dict):
            return next(iter(self.stated.values()), None)
        return self.setting.default if self.stated is None else self.stated

    def turned(self, project: Project, choice: Choice) -> Project:
        value: JsonValue = choice
        if self.setting.form == "penalty":
            kinds = self.stated if isinstance(self.stated, dict) else [str(self.stated or "l2")]
            value = dict.fromkeys(kinds, choice)
        if refusal := self.setting.refusal(value):
            raise GraphbuilderError(f"`{self.key}` cannot be `{choice}`. {refusal}")
        if self.part == "layer":
            return edits.set_param(project, self.node, self.setting.name, value)
        try:
            return self._changed(project, **{self.setting.name: None if value == NONE else value})
        except ValidationError as error:
            raise GraphbuilderError(explained(error)) from None

    def ranged(self, project: Project, new: Range | None) -> Project:
        ranges = {**_holder(project, self.part, self.node).ranges, self.setting.name: new}
        return self._changed(project, ranges={n: r for n, r in ranges.items() if r is not None})

    def _changed(self, project: Project, **changes: Any) -> Project:
        if self.part == "training":
            return edits.change_training(project, **changes)
        change = edits.change_head if self.part == "head" else edits.change_node
        return change(project, self.node, **changes)


def key_of(part: Part, node: str, name: str) -> str:
    return ".".join(filter(None, (node, "head" * (part == "head"), name)))


def knobs(project: Project, node: str | None = None) -> dict[str, Knob]:
    """Those of the model, or of one node's layer and head. An empty name stands for training."""
    graph, found = Graph(project), []
    if not node:
        found += _knobs("training", "", TRAINING, dict(project.training), project.training.ranges)
    for name in sorted(graph.live) if node is None else filter(None, [node]):
        owner = graph.owner(name)
        if owner.type == INPUT.name:
            found += _knobs("input", name, _of_input(project, owner), dict(owner), owner.ranges)
        else:
            found += _knobs("layer", owner.id, _of_layer(owner), owner.params, owner.ranges)
        if head := project.head(name):
            found += _knobs("head", name, _of_head(head), dict(head), head.ranges)
    return {knob.key: knob for knob in found}


def with_values(project: Project, values: Mapping[str, Choice]) -> Project:
    known = knobs(project)
    for key, value in values.items():
        if key not in known:
            raise GraphbuilderError(f"The model no longer has `{key}`.")
        project = known[key].turned(project, value)
    return project


def _holder(project: Project, part: Part, node: str) -> Any:
    if part == "training":
        return project.training
    return project.head(node) if part == "head" else project.node(node)


def _knobs(
    part: Part, node: str, settings: Any, values: Mapping[str, Any], ranges: Mapping[str, Range]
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
    if loss.smooths:
        yield Setting("label_smoothing", "number", "", below=1)
    if loss.task == "two classes":
        yield Setting("threshold", "number", "", below=1)
    if loss.classes and not isinstance(head.class_weight, dict):
        yield Setting("class_weight", "choice", "", NONE, (NONE, "balanced"))
