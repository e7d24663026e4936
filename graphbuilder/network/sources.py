"""Which of the file's columns `model.keras` takes, under which keys, and in which spellings."""

from graphbuilder.data.dataset import Dataset
from graphbuilder.data.derived import lineage
from graphbuilder.network.calls import Arguments
from graphbuilder.network.encodings import Encoding, Ids
from graphbuilder.network.faults import Faults
from graphbuilder.network.feed import Source, key_of
from graphbuilder.network.flow import live_inputs
from graphbuilder.network.inputs import sharing_vocabulary
from graphbuilder.network.words import Tags, Words
from graphbuilder.project.graph import Graph


def find_sources(
    graph: Graph, dataset: Dataset, encodings: dict[str, Encoding], arguments: dict[str, Arguments]
) -> tuple[Source, ...]:
    """The file's columns that the model needs, directly or through derived columns."""
    made = {column.name for column in dataset.derived}
    read = [(name, c) for name in live_inputs(graph) for c in graph.nodes[name].columns]
    own: dict[str, Source] = {}
    for name, column in read:
        encoding, shape = encodings[name], arguments[name]["shape"]
        if isinstance(encoding, Tags):
            own[column] = Source(
                column=column, dtype="string", shape=(None,), separator=encoding.separator
            )
        elif None in shape:
            source = Source.of(dataset.table[column], False, {})
            own[column] = source.changed(shape=shape[: len(source.shape)])
    named = [(name, column) for name, column in read if not isinstance(encodings[name], Words)]
    calculated = lineage(
        (c for name, c in named if not isinstance(encodings[name], Ids) or c in made),
        dataset.derived,
    )
    borrowed = _borrowed_spellings(graph, dataset)
    sources = {column: Source(column=column, dtype="string") for _, column in read}
    for name in (calculated | {column for _, column in named}) - made - own.keys():
        sources[name] = Source.of(
            dataset.table[name], name not in calculated, borrowed.get(name, {})
        )
    in_file = (source for name, source in sorted((sources | own).items()) if name not in made)
    return tuple(_measured(source, dataset) for source in in_file)


def _measured(source: Source, dataset: Dataset) -> Source:
    column = dataset.table[source.column]
    gaps = column.missing[dataset.training]
    if column.is_numeric and source.dtype != "string" and not gaps.all():
        values = column.values[dataset.training][~gaps]
        source = source.changed(span=(values.min(), values.max()))
    return source.changed(has_gaps=bool(gaps.any()))


def _borrowed_spellings(graph: Graph, dataset: Dataset) -> dict[str, dict[str, str]]:
    """A team that has only played away must be known when it first plays at home."""
    inputs = [name for name in live_inputs(graph) if graph.nodes[name].encoding == "ids"]
    borrowed: dict[str, dict[str, str]] = {}
    for group in sharing_vocabulary(graph, inputs):
        for columns in zip(*(graph.nodes[name].columns for name in group), strict=True):
            spelt = (dataset.table[column].spellings for column in columns)
            pooled = {cell: name for spellings in spelt for cell, name in spellings.items() if name}
            for column in columns:
                borrowed[column] = borrowed.get(column, {}) | pooled
    return borrowed


def check_keys(graph: Graph, dataset: Dataset, faults: Faults) -> None:
    """`model.keras` takes each column once, under a key of its own."""
    in_file = dataset.table.columns.keys() - {column.name for column in dataset.derived}
    holders: dict[str, str] = {}
    splitting: dict[str, tuple[str, object]] = {}
    for name in live_inputs(graph):
        node = graph.nodes[name]
        way = node.encoding == "tags" and [node.separator]
        for column in sorted(lineage(node.columns, dataset.derived) & in_file):
            if (first := splitting.setdefault(column, (name, way)))[1] != way:
                faults.add(
                    name,
                    f"`{first[0]}` and `{name}` both read `{column}`, but do not split it into the "
                    "same tags. `model.keras` takes a column in one form. Let one Input read it.",
                )
            if (other := holders.setdefault(key_of(column), column)) != column:
                faults.add(
                    name,
                    f"The columns `{other}` and `{column}` would both be `{key_of(column)}` to "
                    "`model.keras`, as Keras allows no `/` in a name. Rename one in the file, "
                    "or leave it out.",
                )
