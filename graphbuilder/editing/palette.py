"""What can be added to a drawing: the layers, the ready blocks, and the user's own."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial

from pydantic import JsonValue

from graphbuilder.editing.cards import blocks_of
from graphbuilder.editing.copies import clip, paste
from graphbuilder.network.drawing import add_layer
from graphbuilder.network.layers import INPUT, LAYERS
from graphbuilder.project import edits
from graphbuilder.project.schema import UNWIRED, Project

SAVED = "saved:"
ABOVE, SOURCE = "above", UNWIRED
"""Among a step's inputs: the step before it, and whatever feeds the block."""


@dataclass(frozen=True)
class Entry:
    name: str
    family: str
    summary: str
    starts: bool
    """Whether it brings its own Input, and so starts a branch."""
    add: Callable[[Project], Project]
    """Adds its nodes, not yet wired in or placed."""


@dataclass(frozen=True)
class _Step:
    name: str
    kind: str
    params: dict[str, JsonValue]
    inputs: tuple[str, ...] = (ABOVE,)


def _layer(project: Project, kind: str) -> Project:
    return add_layer(project, edits.free_id(project, LAYERS[kind].stem), kind)


def _ready(name: str, stem: str, summary: str, *steps: _Step) -> Entry:
    starts = steps[0].kind == INPUT.name

    def add(project: Project) -> Project:
        block, names = edits.free_name(stem, blocks_of(project)), {ABOVE: SOURCE, SOURCE: SOURCE}
        for step in steps:
            new = edits.free_id(project, f"{block}_{step.name}")
            project = add_layer(project, new, step.kind, **step.params)
            project = edits.set_inputs(project, new, (names[source] for source in step.inputs))
            # An Input needs its column chosen, so it must be in sight.
            project = edits.change_node(project, new, group=block, folded=not starts)
            if step.kind == INPUT.name:
                project = edits.change_node(project, new, encoding="text")
            names[step.name] = names[ABOVE] = new
        return project

    return Entry(name, "Blocks", summary, starts, add)


READY = (
    _ready(
        "Dense block",
        "dense_block",
        "Dense, batch normalisation, relu and dropout",
        _Step("dense", "Dense", {"units": 64, "activation": None}),
        _Step("norm", "BatchNormalization", {}),
        _Step("relu", "ReLU", {}),
        _Step("dropout", "Dropout", {}),
    ),
    _ready(
        "Residual block",
        "residual",
        "Two Dense layers, added to what went in",
        _Step("hidden", "Dense", {"units": 64}),
        _Step("back", "Dense", {"units": None, "activation": None}),
        _Step("add", "Add", {}, (SOURCE, ABOVE)),
    ),
    _ready(
        "Convolution block",
        "convolution",
        "Two convolutions over an image, then max pooling",
        _Step("first", "Conv2D", {"padding": "same"}),
        _Step("second", "Conv2D", {"padding": "same"}),
        _Step("pool", "MaxPooling2D", {}),
    ),
    _ready(
        "Text branch",
        "text",
        "A column of text becomes one vector: the mean of its words' embeddings",
        _Step("input", "Input", {}),
        _Step("words", "Embedding", {"output_dim": 32, "mask_zero": True}),
        _Step("mean", "GlobalAveragePooling1D", {}),
    ),
    _ready(
        "Transformer encoder",
        "encoder",
        "Self-attention, then two Dense layers, each with a shortcut and normalisation",
        _Step("attention", "MultiHeadAttention", {}, (SOURCE, SOURCE)),
        _Step("attended", "Add", {}, (SOURCE, ABOVE)),
        _Step("norm", "LayerNormalization", {}),
        _Step("hidden", "Dense", {"units": 64}),
        _Step("back", "Dense", {"units": None, "activation": None}),
        _Step("add", "Add", {}, ("norm", ABOVE)),
        _Step("out", "LayerNormalization", {}),
    ),
)


def palette(saved: Mapping[str, Project]) -> dict[str, Entry]:
    """By key, in the order in which they are shown."""
    layers = [
        Entry(name, layer.family, layer.summary, not layer.ports, partial(_layer, kind=name))
        for name, layer in LAYERS.items()
    ]
    basics = [entry for entry in layers if entry.family in ("Input", "Core", "Merge", "Shape")]
    own = {f"{SAVED}{key}": _own(block) for key, block in saved.items()}
    first = {entry.name: entry for entry in (*basics, *READY)}
    return first | own | {entry.name: entry for entry in layers}


def _own(block: Project) -> Entry:
    kinds = [node.type for node in block.nodes if node.type]
    summary = ", ".join(dict.fromkeys(kinds))
    return Entry(
        block.name, "Your blocks", summary, INPUT.name in kinds, partial(paste, clipped=block)
    )


def as_block(project: Project, block: str) -> Project:
    """A block as it is saved: without heads, positions or earlier weights."""
    names = [node.id for node in blocks_of(project)[block]]
    nodes = edits.start_from(clip(project, names), None).nodes
    folded = all(node.type != INPUT.name for node in nodes)
    return Project(name=block, nodes=tuple(n.changed(position=None, folded=folded) for n in nodes))
