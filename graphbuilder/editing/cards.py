"""The drawing as it is seen: a card for each node, or for each folded block."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from graphbuilder.network.drawing import Place
from graphbuilder.network.splicing import inlets
from graphbuilder.project.graph import Graph
from graphbuilder.project.schema import UNWIRED, Node, Position, Project

BLOCK = "block:"
"""Begins the id of a block, which no node's id can."""
WIDTH, HEIGHT = 212, 62
HEAD_HEIGHT, MARKS_HEIGHT = 23, 16
GAP_X, GAP_Y = 32, 48
FRAME, FRAME_TITLE = 12, 24
"""The frame around an unfolded block, and how much higher it is at the top."""


@dataclass(frozen=True)
class Box:
    x: float
    y: float
    width: float
    height: float

    @classmethod
    def around(cls, boxes: Iterable[Box]) -> Box:
        edges = [(box.x, box.y, box.right, box.bottom) for box in boxes]
        lefts, tops, rights, bottoms = zip(*edges, strict=True)
        return cls(min(lefts), min(tops), max(rights) - min(lefts), max(bottoms) - min(tops))

    @property
    def right(self) -> float:
        return self.x + self.width

    @property
    def bottom(self) -> float:
        return self.y + self.height

    @property
    def centre(self) -> float:
        return self.x + self.width / 2

    @property
    def framed(self) -> Box:
        top = FRAME + FRAME_TITLE
        return Box(self.x - FRAME, self.y - top, self.width + 2 * FRAME, self.height + top + FRAME)

    def shifted(self, x: float, y: float) -> Box:
        return Box(self.x + x, self.y + y, self.width, self.height)

    def in_column_of(self, other: Box) -> bool:
        return self.x < other.right + GAP_X / 2 and other.x < self.right + GAP_X / 2

    def in_row_of(self, other: Box) -> bool:
        return self.y < other.bottom + GAP_Y / 4 and other.y < self.bottom + GAP_Y / 4

    def touches(self, other: Box) -> bool:
        return self.in_column_of(other) and self.in_row_of(other)


@dataclass(frozen=True)
class Card:
    id: str
    nodes: tuple[Node, ...]
    height: int

    @property
    def is_block(self) -> bool:
        return self.id != self.nodes[0].id

    @property
    def names(self) -> list[str]:
        return [node.id for node in self.nodes]

    @cached_property
    def box(self) -> Box | None:
        """A folded block stands as high as its first node, and straight above its last."""
        if not (spots := [node.position for node in self.nodes if node.position]):
            return None
        x = max(spots, key=lambda spot: spot.y).x
        return Box(x, min(spot.y for spot in spots), WIDTH, self.height)


class Cards:
    def __init__(self, project: Project) -> None:
        self.graph = Graph(project)
        self.blocks = blocks_of(project)
        folded = {name for name, nodes in self.blocks.items() if all(n.folded for n in nodes)}
        held = defaultdict(list)
        for node in project.nodes:
            held[f"{BLOCK}{node.group}" if node.group in folded else node.id].append(node)
        self._plain_height = HEIGHT + MARKS_HEIGHT * bool(project.weights)
        self.by_id = {
            card: Card(card, tuple(nodes), self.height(node.id for node in nodes))
            for card, nodes in held.items()
        }
        self.of = {name: card for card in self.by_id.values() for name in card.names}
        """The card that shows each node."""

    @cached_property
    def boxes(self) -> dict[str, Box]:
        return {card.id: card.box for card in self.by_id.values() if card.box}

    def height(self, names: Iterable[str]) -> int:
        return self._plain_height + HEAD_HEIGHT * sum(name in self.graph.heads for name in names)

    def showing(self, names: Iterable[str]) -> list[str]:
        return list(dict.fromkeys(self.of[name].id for name in names if name in self.of))

    def names(self, ids: Iterable[str]) -> list[str]:
        """The nodes of these cards and blocks. Those that are gone are left out."""
        found: list[str] = []
        for card in ids:
            if card in self.of:
                found.append(card)
            elif card.startswith(BLOCK):
                found += [node.id for node in self.blocks.get(card.removeprefix(BLOCK), [])]
        return list(dict.fromkeys(found))

    def sources(self, card: str) -> list[str]:
        return self._across(card, self.graph.sources)

    def consumers(self, card: str) -> list[str]:
        return self._across(card, self.graph.consumers)

    def _across(self, card: str, wires: dict[str, list[str]]) -> list[str]:
        ends = self.showing(end for name in self.by_id[card].names for end in wires[name])
        return [end for end in ends if end != card]

    def ports(self, card: Card) -> list[tuple[str, list[Place]]]:
        """The node that feeds each port, and the places that the port stands for."""
        if not card.is_block:
            return [(source, [(card.id, at)]) for at, source in enumerate(card.nodes[0].inputs)]
        fed = inlets(self.graph, card.names)
        return sorted(fed.items(), key=lambda port: port[0] == UNWIRED)


def blocks_of(project: Project) -> dict[str, list[Node]]:
    blocks = defaultdict(list)
    for node in project.nodes:
        if node.group is not None:
            blocks[node.group].append(node)
    return dict(blocks)


def spot(x: float, y: float) -> Position:
    return Position(x=round(x), y=round(y))
