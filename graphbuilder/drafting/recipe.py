"""The starter's graph and training settings. `docs/starter.md` has the evidence for them."""

from dataclasses import dataclass, field
from math import ceil, log2, prod, sqrt

import numpy as np
from pydantic import JsonValue

from graphbuilder.data.table import Column
from graphbuilder.drafting.roles import Roles
from graphbuilder.network.aiming import stem_of
from graphbuilder.network.encoding_names import BINS
from graphbuilder.network.losses import Loss
from graphbuilder.project.edits import free_name
from graphbuilder.project.schema import Head, Node, Training

WORK = 6e11
"""Multiply-adds in all forward passes: what two cores train through in about half a minute."""
STEP_WORK = 12
"""The optimizer's work on a weight in one step, in the same units."""
CONVOLUTION_WORK = 1.5
MOST_EPOCHS, FEWEST_EPOCHS, FEWEST_STEPS = 60, 3, 600
MOST_TOWERS, TOWER_EPOCHS = 8, 50
"""There are as many towers as leave the time for so many epochs."""
MOST_RAMPS = 1500
OWN_EMBEDDINGS = 3
"""Up to so many columns of names get a branch each. More share one."""
ID_WIDTH, WORD_WIDTH = 8, 64


@dataclass
class Sketch:
    """A graph in the making, with a tally of what it will cost to train."""

    rows: int
    taken: set[str]
    nodes: list[Node] = field(default_factory=list)
    ends: dict[str, int] = field(default_factory=dict)
    """Each branch's last node, and about how many values it gives."""
    texts: list[str] = field(default_factory=list)
    """The ends that are means of words."""
    work: float = 0
    weights: float = 0

    def add(self, name: str, kind: str, *inputs: str, **params: JsonValue) -> str:
        return self._placed(Node(id=name, type=kind, inputs=inputs, params=params))

    def read(self, name: str, columns: list[Column], encoding: str, **keys: int) -> str:
        node = Node(id=name, type="Input", columns=tuple(c.name for c in columns))
        return self._placed(node.changed(encoding=encoding, **keys))

    def _placed(self, node: Node) -> str:
        self.taken.add(name := free_name(node.id, self.taken))
        self.nodes.append(node.changed(id=name))
        return name

    def count(self, weights: float, uses: float = 1) -> None:
        self.weights += weights
        self.work += weights * uses


def draw(
    roles: Roles, targets: dict[Column, Loss], rows: int
) -> tuple[list[Node], list[Head], Training]:
    """`rows` counts those that train."""
    sketch = Sketch(rows, {"val"})
    names: dict[Column, str] = {}
    for target in targets:
        stem = (stem_of([target.name]) or "target").removeprefix("val_")
        sketch.taken.add(names.setdefault(target, free_name(stem, sketch.taken)))
    _branches(sketch, roles)
    has_classes = all(loss.classes for loss in targets.values())
    if roles["image"] or len(sketch.texts) == len(sketch.ends):
        body, towers = _plain_body(sketch, has_classes), 1
    else:
        body, towers = _towers(sketch, sum(map(len, roles.columns.values())), has_classes)
    heads = []
    for target, loss in targets.items():
        params: dict[str, JsonValue] = {"activation": loss.activation} if loss.classes else {}
        sketch.nodes.append(Node(id=names[target], type="Dense", inputs=(body,), params=params))
        sketch.count(
            256 * (target.distinct if loss.classes and target.kind != "array" else 1), uses=towers
        )
        head = Head(node=names[target], target=(target.name,), loss=loss.name, towers=towers > 1)
        heads.append(_smoothed(head, target) if loss.classes and target.kind != "array" else head)
    return sketch.nodes, heads, _training(sketch, has_images=bool(roles["image"]))


def _smoothed(head: Head, target: Column) -> Head:
    codes = target.labels[0]
    shares = np.bincount(codes[codes >= 0]) / np.count_nonzero(codes >= 0)
    # The floor that it teaches must stay well below the chance of anything but the commonest class.
    smoothing = round(min(0.05, (1 - shares.max()) / 2), 3)
    loss = head.loss if len(shares) == 2 else "categorical_crossentropy"
    return head.changed(loss=loss, label_smoothing=smoothing)


def _branches(sketch: Sketch, roles: Roles) -> None:
    if roles["features"]:
        _features(sketch, roles["features"])
    if len(ids := roles["ids"]) > OWN_EMBEDDINGS:
        _ids(sketch, "names", ids)
    for column in ids if len(ids) <= OWN_EMBEDDINGS else ():
        _ids(sketch, _name(column), [column])
    for column in roles["tags"]:
        sketch.ends[sketch.read(_name(column), [column], "tags")] = min(column.distinct, 100)
    for column in roles["text"]:
        _text(sketch, column)
    for column in roles["image"]:
        _image(sketch, column)
    for column in roles["array"]:
        name = sketch.read(_name(column), [column], "raw")
        end = sketch.add(f"{name}_scaled", "Normalization", name)
        end = sketch.add(f"{name}_flat", "Flatten", end) if column.values.ndim > 2 else end
        sketch.ends[end] = prod(column.values.shape[1:])


def _name(column: Column) -> str:
    return stem_of([column.name]) or "column"


def _features(sketch: Sketch, columns: list[Column]) -> None:
    graded = [column for column in columns if column.is_numeric and column.distinct > 2]
    bins = max(1, min(BINS, sketch.rows // 100, MOST_RAMPS // max(len(graded), 1)))
    keys = {"bins": bins} if graded and bins != BINS else {}
    name = sketch.read("table", columns, "quantiles" if graded else "features", **keys)
    plain = sum(1 if column.is_numeric else column.distinct for column in columns)
    sketch.ends[name] = plain + sum(min(bins, column.distinct - 1) for column in graded)


def _embedding(sketch: Sketch, name: str, **params: JsonValue) -> str:
    # Like a prior, the penalty counts for less as rows are added, and shrinks rare names most.
    params["embeddings_regularizer"] = _penalty("l2", 3 / sketch.rows)
    return sketch.add(f"{name}_embedding", "Embedding", name, **params)


def _ids(sketch: Sketch, stem: str, columns: list[Column]) -> None:
    name = sketch.read(stem, columns, "ids")
    table = _embedding(sketch, name, output_dim=ID_WIDTH)
    sketch.ends[sketch.add(f"{name}_flat", "Flatten", table)] = ID_WIDTH * len(columns)
    sketch.count(ID_WIDTH * sum(column.distinct for column in columns), uses=0)


def _text(sketch: Sketch, column: Column) -> None:
    name = sketch.read(_name(column), [column], "text")
    table = _embedding(sketch, name, output_dim=WORD_WIDTH, mask_zero=True)
    sketch.texts.append(sketch.add(f"{name}_mean", "GlobalAveragePooling1D", table))
    sketch.ends[sketch.texts[-1]] = WORD_WIDTH
    length = np.quantile([cell.count(" ") + 1 for cell in column.values[:2000]], 0.95)
    sketch.count(WORD_WIDTH * min(20_000, 10 * sqrt(sketch.rows * length)), uses=0)
    sketch.work += 60 * WORD_WIDTH * length


def _image(sketch: Sketch, column: Column) -> None:
    end = name = sketch.read(_name(column), [column], "pixels")
    height, width, channels = (*column.values.shape[1:], 1)[:3]
    for filters in (16, 32, 64, 64, 64, 64):
        stride = 2 if min(height, width) > 64 else 1
        params: dict[str, JsonValue] = {"filters": filters, "kernel_size": 3, "padding": "same"}
        params |= {"activation": "relu"} | ({"strides": stride} if stride > 1 else {})
        end = sketch.add(
            f"{name}_pool",
            "MaxPooling2D",
            sketch.add(f"{name}_conv", "Conv2D", end, **params),
            pool_size=2,
        )
        height, width = ceil(height / stride), ceil(width / stride)
        sketch.count(9 * max(channels, 16) * filters, uses=height * width * CONVOLUTION_WORK)
        height, width, channels = height // 2, width // 2, filters
        if min(height, width) < 8:
            break
    sketch.ends[sketch.add(f"{name}_flat", "Flatten", end)] = height * width * channels


def _joined(sketch: Sketch, ends: list[str]) -> str:
    return sketch.add("joined", "Concatenate", *ends) if len(ends) > 1 else ends[0]


def _plain_body(sketch: Sketch, has_classes: bool) -> str:
    sketch.count(256 * sum(sketch.ends.values()))
    return _hidden(sketch, _joined(sketch, list(sketch.ends)), 256, 0.3 if has_classes else 0)


def _towers(sketch: Sketch, columns: int, has_classes: bool) -> tuple[str, int]:
    """Three layers. Each tower has its own part of the first, and all share the others."""
    width, rows = sum(sketch.ends.values()), sketch.rows
    units = 64 if rows < 1000 or rows > 300_000 else 256 if has_classes else 128
    affordable = WORK / (TOWER_EPOCHS * rows * units * (width + 2 * units))
    towers = max(1, min(MOST_TOWERS, int(affordable)))
    # Dropout changes the size of what follows, which blurs a number but not a class.
    rate = 0.15 if has_classes else 0
    # L1 lets the network ignore useless columns, as a tree does. Few columns have few such.
    penalty = _penalty(
        "l1", (0.03 if has_classes else 0.05) * min(1, columns / 20) / sqrt(rows) / towers
    )
    wide, end = towers * units, _joined(sketch, [n for n in sketch.ends if n not in sketch.texts])
    if sketch.texts:
        # The penalty would silence a mean of many words before it has learned.
        words, mild = _joined(sketch, sketch.texts), _penalty("l2", 0.5 / rows)
        parts = (
            sketch.add("from_table", "Dense", end, units=wide, kernel_regularizer=penalty),
            sketch.add("from_text", "Dense", words, units=wide, kernel_regularizer=mild),
        )
        end = sketch.add("hidden", "ReLU", sketch.add("summed", "Add", *parts))
    else:
        first: dict[str, JsonValue] = {"units": wide, "activation": "relu"}
        end = sketch.add("hidden", "Dense", end, **first, kernel_regularizer=penalty)
    if towers > 1:
        end = sketch.add("towers", "Reshape", end, target_shape=[towers, units])
    end = sketch.add("dropout", "Dropout", end, rate=rate) if rate else end
    sketch.count(width * towers * units)
    sketch.count(2 * units * units, uses=towers)
    return _hidden(sketch, _hidden(sketch, end, units, rate), units, rate), towers


def _hidden(sketch: Sketch, end: str, units: int, rate: float) -> str:
    end = sketch.add("hidden", "Dense", end, units=units, activation="relu")
    return sketch.add("dropout", "Dropout", end, rate=rate) if rate else end


def _penalty(kind: str, strength: float) -> JsonValue:
    return {kind: float(f"{strength:.1g}")}


def _training(sketch: Sketch, has_images: bool) -> Training:
    rows = sketch.rows
    batch = 32 if rows < 1000 else 128 * 2 ** min(4, max(0, ceil(log2(rows / 15_000) / 1.75)))
    batch = min(batch, 64) if has_images else batch
    steps = ceil(rows / batch)
    affordable = WORK / (rows * sketch.work + steps * sketch.weights * STEP_WORK)
    epochs = max(FEWEST_EPOCHS, int(min(affordable, max(MOST_EPOCHS, FEWEST_STEPS / steps))))
    return Training(
        epochs=epochs,
        batch_size=batch,
        learning_rate=0.002 if has_images else 0.005,
        schedule="cosine",
        ema_momentum=0.99 if epochs * steps >= 1000 else 0.9,
        patience=max(8, epochs // 3),
        monitor="heads",
    )
