"""Wires between cards, which for a folded block stand for wires of its nodes."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from graphbuilder.editing.arranging import settle
from graphbuilder.editing.cards import Cards
from graphbuilder.errors import GraphbuilderError
from graphbuilder.network import drawing
from graphbuilder.network.drawing import Place
from graphbuilder.network.flow import layer_type
from graphbuilder.network.splicing import outlets, reorder, splice, take_out
from graphbuilder.project.schema import UNWIRED, Position, Project


@dataclass(frozen=True)
class Port:
    target: str
    """A card."""
    index: int
    source: str | None = None
    """The card that the user saw wired into it, if that matters."""


def resolved(cards: Cards, port: Port) -> tuple[str, list[Place]]:
    """The node that feeds a port, and the places that it feeds there."""
    card = cards.by_id.get(port.target)
    ports = cards.ports(card) if card else []
    source, places = ports[port.index] if port.index < len(ports) else (UNWIRED, [])
    is_as_seen = port.source is None or cards.showing([source]) == [port.source]
    if card is None or not is_as_seen or (card.is_block and not places):
        raise GraphbuilderError("The drawing had changed there, so the wire was left alone.")
    return source, places or [(card.id, port.index)]


def connect(project: Project, names: Collection[str], port: Port) -> Project:
    """Wire the end of these nodes into a port. One that takes many gets all their ends."""
    cards = Cards(project)
    places, ends = resolved(cards, port)[1], outlets(cards.graph, names)
    layer = layer_type(cards.graph, port.target) if port.target in cards.of else None
    if not (layer and layer.many):
        return drawing.plug(project, ends[-1], places) if ends else project
    for end in ends:
        project = drawing.connect(project, end, port.target)
    return project


def move_end(project: Project, wire: Port, to: Port) -> Project:
    """Let a wire arrive elsewhere. On its own node, that changes the order of the inputs."""
    cards = Cards(project)
    source, places = resolved(cards, wire)
    if to.target != wire.target:
        return connect(drawing.erase(project, wires=places), [source], to)
    return reorder(project, to.target, wire.index, to.index) if to.target in cards.of else project


def move_start(project: Project, wire: Port, card: str) -> Project:
    cards = Cards(project)
    ends = outlets(cards.graph, cards.names([card]))
    return drawing.plug(project, ends[-1], resolved(cards, wire)[1]) if ends else project


def insert(project: Project, card: str, wire: Port, at: Position) -> Project:
    """Put an unwired card into a wire."""
    cards = Cards(project)
    (source, places), names = resolved(cards, wire), cards.names([card])
    return settle(splice(project, names, [source], places), names, at) if names else project


def remove(project: Project, names: Collection[str], wires: Sequence[Port] = ()) -> Project:
    cards = Cards(project)
    return take_out(project, names, [at for wire in wires for at in resolved(cards, wire)[1]])
