"""Fitting each Input's encoding to the training rows, with one vocabulary per Embedding."""

from collections import Counter
from collections.abc import Iterable
from functools import partial
from weakref import WeakKeyDictionary

import numpy as np

from graphbuilder.data.dataset import Dataset
from graphbuilder.data.table import Column
from graphbuilder.data.tags import find_separator
from graphbuilder.errors import counted, listed, suggestion
from graphbuilder.network import remedies
from graphbuilder.network.encoding_names import BINS, MIN_COUNT
from graphbuilder.network.encodings import ENCODINGS, Encoding, Features, Ids, Raw
from graphbuilder.network.faults import Faults
from graphbuilder.network.feed import check_magnitude
from graphbuilder.network.flow import embeddings_fed, layer_type
from graphbuilder.network.layers import INPUT
from graphbuilder.network.verdict import MendableError
from graphbuilder.network.words import Tags, Words, word_ids
from graphbuilder.project.graph import Graph, overlapping, reached
from graphbuilder.project.schema import Node

_FITS: WeakKeyDictionary[Dataset, dict[object, Features]] = WeakKeyDictionary()


def fit_encodings(graph: Graph, dataset: Dataset, faults: Faults) -> dict[str, Encoding]:
    """An encoding for every Input whose columns are sound."""
    encodings: dict[str, Encoding] = {}
    looked_up: dict[str, list[Column]] = {}
    for name, node in graph.nodes.items():
        if node.type == INPUT.name and (columns := _columns(node, dataset, faults)):
            if node.encoding in ("ids", "text"):
                looked_up[name] = columns
            else:
                with faults.blaming(name):
                    encodings[name] = _fit_alone(graph, node, columns, dataset)
    for group in sharing_vocabulary(graph, looked_up):
        inputs, (first, *others) = {name: looked_up[name] for name in group}, group
        if odd := [n for n in others if graph.nodes[n].encoding != graph.nodes[first].encoding]:
            faults.add(
                odd[0],
                f"`{first}` and `{odd[0]}` feed one Embedding, but one gives words and the other "
                "names. Give them the same encoding, or separate Embeddings.",
            )
        else:
            fit = _fit_words if graph.nodes[first].encoding == "text" else _fit_ids
            encodings |= fit(graph, inputs, dataset, faults)
    return encodings


def _fit_alone(graph: Graph, node: Node, columns: list[Column], dataset: Dataset) -> Encoding:
    if node.encoding == "raw":
        if embeddings_fed(graph, node.id):
            return Raw.fit(columns, "int32", as_image=False)
        return Raw.fit(columns, "float32", _needs_an_image(graph, node.id))
    if node.encoding == "pixels":
        return Raw.fit_pixels(columns, dataset.training, _needs_an_image(graph, node.id))
    if node.encoding == "tags":
        cells = columns[0].cells[dataset.training & ~columns[0].missing]
        separator = node.separator or find_separator(cells)
        return Tags.fit(columns[0], dataset, separator, node.min_count or MIN_COUNT)
    bins = (node.bins or BINS) if node.encoding == "quantiles" else None
    return _fit_features(tuple(columns), dataset, bins)


def _fit_features(columns: tuple[Column, ...], dataset: Dataset, bins: int | None) -> Features:
    """It sorts every column, and an editor or a sweep asks about the same ones again and again."""
    if (key := (columns, bins)) not in (fits := _FITS.setdefault(dataset, {})):
        fit = Features.fit if bins is None else partial(Features.fit_quantiles, bins=bins)
        fits[key] = fit(list(columns), dataset.training)
    return fits[key]


def _needs_an_image(graph: Graph, name: str) -> bool:
    """Whether a layer for images is reached before any layer changes the number of axes."""

    def onward(node: str) -> list[str]:
        layer = layer_type(graph, node)
        return graph.consumers[node] if layer and not layer.axes and layer.family != "Shape" else []

    layers = (layer_type(graph, node) for node in reached([name], onward))
    return any(layer and layer.axes == 3 for layer in layers)


def sharing_vocabulary(graph: Graph, inputs: Iterable[str]) -> list[list[str]]:
    """These `ids` and `text` Inputs in groups, each of which has one vocabulary."""
    # An unused Input stays apart, so that it cannot change the model's vocabulary.
    tables = {
        name: {f"{table} {name in graph.live}" for table in embeddings_fed(graph, name)}
        for name in inputs
    }
    return overlapping(tables)


def _columns(node: Node, dataset: Dataset, faults: Faults) -> list[Column]:
    """The Input's columns, or none if any of them will not do."""
    if not node.columns:
        faults.add(node.id, f"`{node.id}` reads no columns yet. Choose some.")
    if node.encoding not in ENCODINGS:
        advice = suggestion(node.encoding, ENCODINGS)
        faults.add(node.id, f"`{node.id}` has no encoding called `{node.encoding}`. {advice}")
        return []
    if node.encoding in ("text", "tags") and len(node.columns) > 1:
        advice = "Give each column an Input of its own."
        faults.add(
            node.id, f"`{node.id}` has several columns, but `{node.encoding}` takes one. {advice}"
        )
        return []
    columns = []
    for name in node.columns:
        if name in dataset.unmade:
            continue
        meant = partial(remedies.meant_column, node, name, dataset.table.columns)
        with faults.blaming(node.id, meant):
            column = dataset.table[name]
            if column.missing[dataset.training].all():
                raise MendableError(
                    f"`{name}` is empty in every training row. Leave it out.",
                    remedies.without_column(node, name),
                )
            ENCODINGS[node.encoding].check(column)
            if node.encoding != "ids":
                check_magnitude(column)
            columns.append(column)
    return columns if len(columns) == len(node.columns) else []


def _fit_ids(
    graph: Graph, inputs: dict[str, list[Column]], dataset: Dataset, faults: Faults
) -> dict[str, Encoding]:
    """One vocabulary for these Inputs: their first columns share a range, and so on."""
    first, *others = inputs
    for name in others:
        if len(inputs[name]) != len(inputs[first]):
            faults.add(
                name,
                f"`{name}` has {counted(len(inputs[name]), 'column')} and `{first}` has "
                f"{len(inputs[first])}, but Inputs of one Embedding match their columns in order. "
                "Give them as many columns each, or separate Embeddings.",
            )
            return {}
    min_count = _min_count(graph, inputs)
    ranges: list[dict[str, int]] = []
    for columns in zip(*inputs.values(), strict=True):
        seen = _seen(set(columns), dataset)
        names = sorted((n for n in seen if seen[n] >= min_count), key=lambda n: (-seen[n], n))
        if not names:
            faults.add(
                first,
                f"No name in {listed((column.name for column in columns), 'or')} is in {min_count} "
                "training rows or more, so every id would be unknown. Leave the column out, "
                "or lower `min_count`.",
            )
            return {}
        ranges.append({name: i for i, name in enumerate(names, 1 + sum(map(len, ranges)))})
    return {
        name: Ids(columns=tuple(column.name for column in columns), ranges=tuple(ranges))
        for name, columns in inputs.items()
    }


def _fit_words(
    graph: Graph, inputs: dict[str, list[Column]], dataset: Dataset, faults: Faults
) -> dict[str, Encoding]:
    columns, min_count = [column for [column] in inputs.values()], _min_count(graph, inputs)
    if not (ids := word_ids(columns, dataset, min_count)):
        faults.add(
            min(inputs),
            f"No word of {listed((column.name for column in columns), 'or')} is seen {min_count} "
            "times or more in the training rows. Leave the column out, or lower `min_count`.",
        )
        return {}
    return {
        name: Words.fit(column, dataset, ids, graph.nodes[name].length)
        for name, [column] in inputs.items()
    }


def _min_count(graph: Graph, inputs: Iterable[str]) -> int:
    return max((n for name in inputs if (n := graph.nodes[name].min_count)), default=MIN_COUNT)


def _seen(columns: set[Column], dataset: Dataset) -> Counter[str]:
    seen: Counter[str] = Counter()
    for column in columns:
        codes, names = column.labels
        counts = np.bincount(codes[dataset.training & ~column.missing], minlength=len(names))
        seen.update(dict(zip(names, counts.tolist(), strict=True)))
    return seen
