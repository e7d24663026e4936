"""Data made from the graph: random inputs, and the answers of a teacher with the same graph."""

from dataclasses import replace
from math import prod

import keras
import numpy as np
import tensorflow as tf
from numpy.random import Generator

from graphbuilder.data.dataset import Dataset
from graphbuilder.data.split import split_rows
from graphbuilder.data.table import Array, Column, Table
from graphbuilder.errors import GraphbuilderError
from graphbuilder.network.activations import RANGES
from graphbuilder.network.calls import Arguments
from graphbuilder.network.flow import activation, embeddings_fed
from graphbuilder.network.losses import Loss, find_loss
from graphbuilder.network.masks import averaged_paddings
from graphbuilder.network.plan import build_network
from graphbuilder.network.refusals import keras_words
from graphbuilder.project.edits import change_head, change_node
from graphbuilder.project.graph import Graph
from graphbuilder.project.schema import Data, Project, Split

ROWS, FEWEST_ROWS, MOST_VALUES = 4000, 200, 2**25
SLICE_VALUES = 2**21
ANY_LENGTH = 32
MOST_IDS = 100
"""With more, an id would be seen too seldom to learn."""
FACTORS = 8
"""Wide inputs vary in only this many directions, as real ones do, so that few rows suffice."""
NOISE = 0.1
TEACHER_SEED = 2**31
"""No project can have this seed, so the student never starts as the teacher."""


def synthesize(project: Project, arguments: dict[str, Arguments]) -> Dataset:
    graph, random = Graph(project), np.random.default_rng(0)
    teacher = build_network(graph, arguments, TEACHER_SEED)
    for layer in teacher.layers:
        if isinstance(layer, keras.layers.Embedding):
            # Keras starts a table so near zero that ids would have no say beside other inputs.
            layer.embeddings.assign(random.standard_normal(layer.embeddings.shape, "float32"))
    inputs = _inputs(project, teacher, random)
    try:
        outputs = _outputs(teacher, inputs)
    except (ValueError, tf.errors.OpError) as error:
        raise GraphbuilderError(
            f"The graph does not run on synthetic rows, in which an open size is {ANY_LENGTH}. "
            f"Give its Inputs fixed shapes. Keras says: {keras_words(error)[:300]}"
        ) from None

    columns = [Column(name, "array", values) for name, values in inputs.items()]
    for name in graph.heads:
        if (head := project.head(name)) and head.reconstructs is None:
            loss = find_loss(head.loss)
            output = outputs[name][:, 0] if head.towers else outputs[name]
            made = _target_columns(name, _answers(output, loss, activation(graph, name), random))
            if loss.task == "several classes":
                made = [replace(made[0], class_count=outputs[name].shape[-1])]
            columns += made
    table = Table({column.name: column for column in columns})
    return Dataset(table, split_rows(table, Split()))


def pointed_at(project: Project, dataset: Dataset) -> Project:
    """The project with its Inputs and heads reading what was made up for them."""
    graph = Graph(project)
    for name in graph.nodes.keys() & dataset.table.columns:
        project = change_node(project, name, columns=[name], encoding="raw")
    for name in graph.heads:
        if target := [c for c in dataset.table.columns if c.startswith(f"{name} target")]:
            project = change_head(project, name, target=target, positive=None)
    return project.changed(data=Data())


def _inputs(project: Project, teacher: keras.Model, random: Generator) -> dict[str, Array]:
    graph = Graph(project)
    shapes = {n: [size or ANY_LENGTH for size in t.shape[1:]] for n, t in teacher.input.items()}
    rows = min(ROWS, max(FEWEST_ROWS, MOST_VALUES // sum(map(prod, shapes.values()))))
    copied = {head.reconstructs for head in project.heads}
    averaged = {name for name, _, _ in averaged_paddings(graph)}
    inputs = {}
    for name, shape in shapes.items():
        tables = [teacher.get_layer(table).input_dim for table in embeddings_fed(graph, name)]
        dtype = teacher.input[name].dtype
        if tables:
            values = random.integers(min(MOST_IDS, *tables), size=(rows, *shape))
            if min(tables) > 1 and name in averaged:
                values[..., 0] = np.maximum(values[..., 0], 1)
        elif name in copied:
            # Any activation and any loss can reconstruct values between 0 and 1.
            values = 1 / (1 + np.exp(-2 * _numbers(rows, prod(shape), random)))
        else:
            values = _numbers(rows, prod(shape), random)
        inputs[name] = values.reshape(rows, *shape).astype(dtype)
    return inputs


def _outputs(teacher: keras.Model, inputs: dict[str, Array]) -> dict[str, Array]:
    rows = len(next(iter(inputs.values())))
    size = max(1, min(FEWEST_ROWS, SLICE_VALUES // sum(v[0].size for v in inputs.values())))
    slices = [
        teacher(
            {name: values[start : start + size] for name, values in inputs.items()}, training=False
        )
        for start in range(0, rows, size)
    ]
    return {head: np.concatenate([part[head] for part in slices]) for head in slices[0]}


def _numbers(rows: int, width: int, random: Generator) -> Array:
    noise = random.standard_normal((rows, width), "float32")
    if width <= FACTORS:
        return noise
    factors = random.standard_normal((rows, FACTORS), "float32")
    mixing = random.standard_normal((FACTORS, width), "float32") / FACTORS**0.5
    return factors @ mixing + NOISE * noise


def _answers(output: Array, loss: Loss, ending: str, random: Generator) -> Array:
    if loss.classes and ending == "softmax":
        output = np.log(np.maximum(output, 1e-30))
    spread = output.std(axis=0) + 1e-6
    noisy = output + NOISE * spread * random.standard_normal(output.shape)
    if loss.classes == "binary":
        return (noisy > np.median(noisy, axis=0)).astype(float)
    if loss.classes:
        scores = (noisy - noisy.mean(axis=0)) / spread
        classes = scores.argmax(axis=-1)
        return classes[:, None].astype(float) if classes.ndim == 1 else classes
    if ending == "softmax":
        return output
    low, high = RANGES[ending]
    if loss.needs:
        noisy, low = noisy - min(noisy.min(), 0), 0.01
    return noisy.clip(low, high)


def _target_columns(head: str, values: Array) -> list[Column]:
    # No node's id has a space, so these names are free.
    if values.ndim > 2 or values.dtype.kind == "i":
        return [Column(f"{head} target", "array", values)]
    if values.shape[1] == 1:
        return [Column(f"{head} target", "number", values[:, 0])]
    return [Column(f"{head} target {n}", "number", v) for n, v in enumerate(values.T, start=1)]
