"""Fitting each Input's encoding to the training rows, with one vocabulary per Embedding."""

from collections import Counter
from collections.abc import Iterable

import numpy as np

from graphbuilder.data.dataset import Dataset
from graphbuilder.data.table import Column
from graphbuilder.errors import GraphbuilderError, counted, listed, suggestion
from graphbuilder.network.encodings import ENCODINGS, Encoding, Features, Ids, Raw
from graphbuilder.network.faults import Faults
from graphbuilder.network.feed import check_magnitude
from graphbuilder.network.flow import embeddings_fed
from graphbuilder.network.layers import INPUT
from graphbuilder.project.graph import Graph, overlapping
from graphbuilder.project.schema import Node

MIN_COUNT = 2


def fit_encodings(graph: Graph, dataset: Dataset, faults: Faults) -> dict[str, Encoding]:
    """An encoding for every Input whose columns are sound."""
    encodings: dict[str, Encoding] = {}
    ids: dict[str, list[Column]] = {}
    for name, node in graph.nodes.items():
        if node.type != INPUT.name or not (columns := _columns(node, dataset, faults)):
            continue
        with faults.blaming(name):
            if node.encoding == "ids":
                ids[name] = columns
            elif node.encoding == "raw":
                dtype = "int32" if embeddings_fed(graph, name) else "float32"
                encodings[name] = Raw.fit(columns, dtype)
            else:
                encodings[name] = Features.fit(columns, dataset.training)
    for group in sharing_vocabulary(graph, ids):
        encodings |= _fit_ids(graph, {name: ids[name] for name in group}, dataset, faults)
    return encodings


def sharing_vocabulary(graph: Graph, inputs: Iterable[str]) -> list[list[str]]:
    """These `ids` Inputs in groups, each of which has one vocabulary."""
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
    columns = []
    for name in node.columns:
        if name in dataset.unmade:
            continue
        with faults.blaming(node.id):
            column = dataset.table[name]
            if column.missing[dataset.training].all():
                raise GraphbuilderError(f"`{name}` is empty in every training row. Leave it out.")
            ENCODINGS[node.encoding].check(column)
            if node.encoding != "ids":
                check_magnitude(column)
            columns.append(column)
    return columns if len(columns) == len(node.columns) else []


def _fit_ids(
    graph: Graph, inputs: dict[str, list[Column]], dataset: Dataset, faults: Faults
) -> dict[str, Ids]:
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
    stated = [count for name in inputs if (count := graph.nodes[name].min_count)]
    min_count = max(stated, default=MIN_COUNT)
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


def _seen(columns: set[Column], dataset: Dataset) -> Counter[str]:
    seen: Counter[str] = Counter()
    for column in columns:
        codes, names = column.labels
        counts = np.bincount(codes[dataset.training & ~column.missing], minlength=len(names))
        seen.update(dict(zip(names, counts.tolist(), strict=True)))
    return seen
