"""Which of the file's columns `model.keras` takes, under which keys, and in which spellings."""

from graphbuilder.data.dataset import Dataset
from graphbuilder.data.derived import lineage
from graphbuilder.network.faults import Faults
from graphbuilder.network.feed import Source, key_of
from graphbuilder.network.flow import live_inputs
from graphbuilder.network.inputs import sharing_vocabulary
from graphbuilder.project.graph import Graph


def find_sources(graph: Graph, dataset: Dataset) -> tuple[Source, ...]:
    """The file's columns that the model needs, directly or through derived columns."""
    made = {column.name for column in dataset.derived}
    read = [
        (graph.nodes[name], c) for name in live_inputs(graph) for c in graph.nodes[name].columns
    ]
    calculated = lineage(
        (column for node, column in read if node.encoding != "ids" or column in made),
        dataset.derived,
    )
    needed = (calculated | {column for _, column in read}) - made
    borrowed = _borrowed_spellings(graph, dataset)
    return tuple(
        Source.of(dataset.table[name], name not in calculated, borrowed.get(name, {}))
        for name in sorted(needed)
    )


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
    """Two columns under one key would silently become one."""
    in_file = dataset.table.columns.keys() - {column.name for column in dataset.derived}
    holders: dict[str, str] = {}
    for name in live_inputs(graph):
        for column in sorted(lineage(graph.nodes[name].columns, dataset.derived) & in_file):
            if (other := holders.setdefault(key_of(column), column)) != column:
                faults.add(
                    name,
                    f"The columns `{other}` and `{column}` would both be `{key_of(column)}` to "
                    "`model.keras`, as Keras allows no `/` in a name. Rename one in the file, "
                    "or leave it out.",
                )
