"""Laying a whole drawing out, with Graphviz."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from math import sqrt

from graphbuilder.editing.cards import GAP_X, GAP_Y, WIDTH, Box, Cards, spot
from graphbuilder.network.graphviz import POINTS_PER_INCH, new_graph, using_graphviz
from graphbuilder.project.edits import change_nodes, move_nodes
from graphbuilder.project.graph import reached
from graphbuilder.project.schema import UNWIRED, Node, Position, Project

TALL = 1000
"""A drawing that is higher goes on in further columns, so that it can be read whole."""
ASPECT, GUTTER, EARLY = 1.3, 72, 0.9
STRAIGHT = 20
"""The weight of a shortcut. Drawn straight, it passes beside the nodes that it skips."""


@dataclass(frozen=True)
class _Part:
    """A node or a block, with its nodes' positions around the box that they fill."""

    positions: dict[str, Position]
    box: Box


def tidied(project: Project, columns: bool = True) -> Project:
    """A block is laid out by itself and then placed whole, so no node falls into its frame."""
    cards = Cards(project)
    parts = [_block(project, cards, name) for name in cards.blocks]
    parts += [
        _Part({card.id: spot(0, 0)}, Box(0, 0, WIDTH, card.height))
        for card in cards.by_id.values()
        if card.nodes[0].group is None
    ]
    holder = {name: index for index, part in enumerate(parts) for name in part.positions}
    wires = ((holder[s], holder[n.id]) for n in project.nodes for s in cards.graph.sources[n.id])
    between = [wire for wire in dict.fromkeys(wires) if wire[0] != wire[1]]
    boxes = _by_graphviz([part.box for part in parts], between)
    boxes = _in_columns(boxes, between) if columns and boxes else boxes
    return move_nodes(
        project,
        {
            name: spot(at.x + box.x - part.box.x, at.y + box.y - part.box.y)
            for part, box in zip(parts, boxes, strict=True)
            for name, at in part.positions.items()
        },
    )


def piece_positions(project: Project, names: Collection[str]) -> dict[str, Position]:
    """A layout of some nodes by themselves, which leaves a way free for a shortcut from outside."""
    own = [node for node in project.nodes if node.id in names]
    outside = {source for node in own for source in node.inputs}.difference(names, [UNWIRED])
    nodes = (*(Node(id=name) for name in sorted(outside)), *own)
    laid = tidied(project.model_copy(update={"nodes": nodes}), columns=False).nodes
    return {node.id: node.position for node in laid if node.position and node.id in names}


def _block(project: Project, cards: Cards, block: str) -> _Part:
    names = {node.id for node in cards.blocks[block]}
    loose = change_nodes(project, names, group=None)
    positions = piece_positions(loose, names)
    boxes = [Box(at.x, at.y, WIDTH, cards.height([name])) for name, at in positions.items()]
    box, trunk = Box.around(boxes), max(boxes, key=lambda box: box.y)
    if (card := cards.of[min(names)]).is_block:
        return _Part(positions, Box(trunk.x, box.y, WIDTH, card.height))
    # As wide on both sides of its last node, so that a row of blocks has a straight trunk.
    mirrored = box.shifted(2 * (trunk.centre - box.centre), 0)
    return _Part(positions, Box.around([box, mirrored]).framed)


def _by_graphviz(sizes: list[Box], wires: list[tuple[int, int]]) -> list[Box]:
    if len(sizes) < 2:
        return sizes
    shortcuts = _shortcuts(wires)
    with using_graphviz():
        gaps = {"nodesep": GAP_X / POINTS_PER_INCH, "ranksep": GAP_Y / POINTS_PER_INCH}
        # With `ordering`, a first input lies to the left of a second, and their wires do not cross.
        dot = new_graph(ordering="in", splines="none", **gaps)
        dot.node_attr.update(shape="box", fixedsize=True, label="")
        for index, size in enumerate(sizes):
            inches = size.width / POINTS_PER_INCH, size.height / POINTS_PER_INCH
            dot.add_node(index, width=inches[0], height=inches[1])
        for wire in wires:
            dot.add_edge(*wire, weight=STRAIGHT if wire in shortcuts else 1)
        dot.layout("dot")
        centres = [dot.get_node(index).attr["pos"].split(",") for index in range(len(sizes))]
    highest: dict[str, float] = defaultdict(float)
    for size, (_, y) in zip(sizes, centres, strict=True):
        highest[y] = max(highest[y], size.height)
    return [
        Box(float(x) - size.width / 2, round(-float(y) - highest[y] / 2), size.width, size.height)
        for size, (x, y) in zip(sizes, centres, strict=True)
    ]


def _shortcuts(wires: list[tuple[int, int]]) -> set[tuple[int, int]]:
    """The wires beside which a longer way leads to the same node."""
    sources = defaultdict(list)
    for source, target in wires:
        sources[target].append(source)
    return {
        (source, target)
        for source, target in wires
        if (others := [other for other in sources[target] if other != source])
        and source in reached(others, sources.__getitem__)
    }


def _in_columns(boxes: list[Box], wires: list[tuple[int, int]]) -> list[Box]:
    """Break a long drawing where all its values pass through one node."""
    whole = Box.around(boxes)
    if whole.height < TALL:
        return boxes
    length = whole.height / max(round(sqrt(ASPECT * whole.height / (whole.width + GUTTER))), 1)
    tops = [whole.y]
    for y in sorted({box.y for box in boxes}):
        crossing = [source for source, target in wires if boxes[source].y < y <= boxes[target].y]
        # A break through one wire is the clearest, and may come a little early.
        due = length * (EARLY if len(crossing) == 1 else 1 / EARLY)
        if y - tops[-1] >= due and len(set(crossing)) == 1 and whole.bottom - y > length / 3:
            tops.append(y)
    placed, x = list(boxes), whole.x
    for top, end in zip(tops, [*tops[1:], whole.bottom], strict=True):
        column = {index: box for index, box in enumerate(boxes) if top <= box.y < end}
        around = Box.around(column.values())
        for index, box in column.items():
            placed[index] = box.shifted(x - around.x, whole.y - top)
        x += around.width + GUTTER
    return placed
