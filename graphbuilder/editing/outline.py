"""Finding the blocks of a large model, so that it can be read at a glance."""

import re
from collections import Counter
from itertools import groupby, takewhile

from graphbuilder.network.flow import layer_type
from graphbuilder.project.edits import free_name
from graphbuilder.project.graph import Graph
from graphbuilder.project.schema import Project

READABLE = 40
"""How many nodes a model or a block may have, and still be read unfolded."""
SMALLEST = 3


def outlined(project: Project) -> Project:
    """Fold what branches and joins again, with its neighbours of the same name."""
    if len(project.nodes) <= READABLE:
        return project
    graph, sizes = Graph(project), Counter(node.group for node in project.nodes)
    blocks = {n.id: n.group for n in project.nodes if n.group and sizes[n.group] <= READABLE}
    free = [name for name in graph.order if name not in blocks and graph.sources[name]]
    parts = _parts(graph, free)
    labels = [_label(graph, part) for part in parts]
    for label, run in groupby(zip(labels, parts, strict=True), key=lambda pair: pair[0]):
        members = [part for _, part in run]
        for names in [[name for part in members for name in part]] if label else members:
            if len(names) >= SMALLEST:
                blocks |= dict.fromkeys(names, free_name(label or "block", set(blocks.values())))
    nodes = [n.changed(group=blocks.get(n.id), folded=n.id in blocks) for n in project.nodes]
    return project.changed(nodes=nodes)


def _parts(graph: Graph, names: list[str]) -> list[list[str]]:
    """The nodes in order: alone, or with all that lies between a fork and its join."""
    place, left = {name: at for at, name in enumerate(graph.order)}, set(names)
    parts: list[list[str]] = []
    for name in graph.order:
        if name in left:
            left.remove(name)
            parts.append([name])
        if len(set(graph.consumers[name])) > 1 and (region := _region(graph, name, place, left)):
            left -= set(region)
            parts.append(region)
    return parts


def _region(graph: Graph, fork: str, place: dict[str, int], free: set[str]) -> list[str]:
    region, pending = [fork], set(graph.consumers[fork])
    while len(region) <= READABLE:
        name = min(pending, key=place.__getitem__)
        pending.remove(name)
        if name not in free or not set(graph.sources[name]) <= set(region):
            break
        region.append(name)
        if not pending:
            return region[1:]
        if not graph.consumers[name]:
            break
        pending |= set(graph.consumers[name])
    return []


def _label(graph: Graph, names: list[str]) -> str:
    """What their names have in common, up to its last number: `conv2_block1`."""
    chosen = [
        name.split("_")
        for name in names
        if (layer := layer_type(graph, name)) and re.sub(r"_\d+$", "", name) != layer.stem
    ]
    alike = takewhile(lambda words: len(set(words)) == 1, zip(*chosen, strict=False))
    common = [words[0] for words in alike]
    while common and not re.search(r"\d", common[-1]):
        common.pop()
    return "_".join(common)
