"""Finding room for new cards, while the rest stay where they are as far as possible."""

from collections.abc import Collection, Iterable
from statistics import fmean

from graphbuilder.editing.cards import GAP_X, GAP_Y, WIDTH, Box, Cards, spot
from graphbuilder.editing.layout import piece_positions, tidied
from graphbuilder.project.edits import change_nodes, move_nodes
from graphbuilder.project.graph import reached
from graphbuilder.project.schema import Position, Project


def arranged(project: Project, at: Position | None = None) -> Project:
    """Give a position to each node that has none: at `at`, or else beside what it is wired to."""
    loose = {node.id for node in project.nodes if node.position is None}
    if loose and len(loose) == len(project.nodes) and at is None:
        return tidied(project)
    while loose:
        cards = Cards(project)
        card = cards.of[min(loose)]
        if card.box:
            names = set(card.names)
            project = _laid_out(project, names)
            new = _extent(Cards(project), names)
            project = shift(project, names, card.box.x - new.x, card.box.y - new.y)
        else:
            names = _cluster(cards, card.names, loose)
            project = settle(_laid_out(project, names), names, at)
        loose -= names
    return project


def _cluster(cards: Cards, start: list[str], loose: set[str]) -> set[str]:
    def neighbours(name: str) -> list[str]:
        wired = [*cards.graph.sources[name], *cards.graph.consumers[name], *cards.of[name].names]
        return [other for other in wired if other in loose and cards.of[other].box is None]

    return reached(start, neighbours)


def _laid_out(project: Project, names: set[str]) -> Project:
    return move_nodes(project, piece_positions(project, names))


def shift(project: Project, names: Collection[str], x: float, y: float) -> Project:
    moved = ((node.id, node.position) for node in project.nodes if node.id in names)
    return move_nodes(project, {name: spot(at.x + x, at.y + y) for name, at in moved if at})


def settle(project: Project, names: Collection[str], at: Position | None = None) -> Project:
    """Move a piece to `at`, or else to what it is wired to, and keep it clear of the others."""
    cards = Cards(project)
    own = cards.showing(names)
    others = {card: box for card, box in cards.boxes.items() if card not in own}
    above = _placed(others, (source for card in own for source in cards.sources(card)))
    fed = [consumer for card in own for consumer in cards.consumers(card)]
    below = _placed(others, fed)
    box = _extent(cards, names)
    trunk = max((cards.boxes[card] for card in own), key=lambda box: box.y)
    lowest = max((source.bottom + GAP_Y for source in above), default=box.y)
    if at:
        centre, y = at.x + WIDTH / 2, max(at.y, lowest) if above and below else at.y
    elif above:
        # On one of several branches, it stands over the node that it feeds.
        is_branch = len(above) == len(below) == 1 and below[0].y > above[0].y
        is_branch = is_branch and all(len(cards.sources(c)) == 1 for c in fed if c in others)
        centre, y = fmean(b.centre for b in (below if is_branch else above)), lowest
    elif below:
        centre, y = fmean(b.centre for b in below), min(b.y for b in below) - GAP_Y - box.height
    else:
        whole = Box.around(others.values() or [box])
        centre, y = whole.right + GAP_X + trunk.centre - box.x, whole.y
    wanted = box.shifted(centre - trunk.centre, y - box.y)
    if above and below:
        project = shift(project, names, wanted.x - box.x, wanted.y - box.y)
        return _make_room(project, names, since=max(source.y for source in above))
    return shift(project, names, _free_x(wanted, others.values()) - box.x, wanted.y - box.y)


def beside(project: Project, names: Collection[str]) -> Project:
    """Move copies off their originals, to the nearest free place on the right."""
    cards = Cards(project)
    box, own = _extent(cards, names), cards.showing(names)
    others = [other for card, other in cards.boxes.items() if card not in own]
    return shift(project, names, _free_x(box, others, leftward=False) - box.x, 0)


def fold(project: Project, names: Collection[str], folded: bool) -> Project:
    """Fold or unfold the blocks that these nodes are in. What follows each moves up or down."""
    for block in dict.fromkeys(n.group for n in project.nodes if n.id in names and n.group):
        members = [node.id for node in project.nodes if node.group == block]
        before = Cards(project)
        if before.of[members[0]].is_block == folded:
            continue
        project = change_nodes(project, members, folded=folded)
        if all(node.position for node in project.nodes):
            top = _extent(before, members).y
            if folded:
                project = _close_up(_align_top(project, members, top), members)
            else:
                project = _make_room(_align_top(project, members, top), members, since=top)
    return project


def _align_top(project: Project, names: Collection[str], top: float) -> Project:
    return shift(project, names, 0, top - _extent(Cards(project), names).y)


def _extent(cards: Cards, names: Collection[str]) -> Box:
    """The room that a piece takes, with the frame of any whole block in it."""
    boxes = [cards.boxes[card] for card in cards.showing(names)]
    for nodes in cards.blocks.values():
        if all(node.id in names and node.id in cards.boxes for node in nodes):
            boxes.append(Box.around(cards.boxes[node.id] for node in nodes).framed)
    return Box.around(boxes)


def _placed(boxes: dict[str, Box], ids: Iterable[str]) -> list[Box]:
    return [boxes[card] for card in dict.fromkeys(ids) if card in boxes]


def _free_x(wanted: Box, others: Iterable[Box], leftward: bool = True) -> float:
    row = [other for other in others if other.in_row_of(wanted)]
    edges = [wanted.x, *(other.right + GAP_X for other in row if other.right >= wanted.x)]
    edges += [other.x - GAP_X - wanted.width for other in row if leftward]
    return next(
        x
        for x in sorted(edges, key=lambda x: abs(x - wanted.x))
        if not any(other.in_column_of(wanted.shifted(x - wanted.x, 0)) for other in row)
    )


def _following(cards: Cards, own: list[str], since: float) -> set[str]:
    """The cards that hang below a piece. A wire that climbs leads to another column."""

    def onward(card: str) -> list[str]:
        top = since if card in own else cards.boxes[card].y
        return [c for c in cards.consumers(card) if c in cards.boxes and cards.boxes[c].y > top]

    return reached(own, onward).difference(own)


def _make_room(project: Project, names: Collection[str], since: float) -> Project:
    """Push down what follows a piece, and push aside whatever is then in the way."""
    cards = Cards(project)
    own, box = cards.showing(names), _extent(cards, names)
    following = _following(cards, own, since)
    drop = max([0, *(box.bottom + GAP_Y - cards.boxes[card].y for card in following)])
    taken = [box, *(cards.boxes[card].shifted(0, drop) for card in following if drop)]
    project = shift(project, set(cards.names(following)), 0, drop)
    rest = {c: other for c, other in cards.boxes.items() if c not in following and c not in own}
    for side in (1, -1):
        there = {c: b for c, b in rest.items() if (b.centre >= box.centre) == (side > 0)}
        pushes = {
            card: mover.right - other.x if side > 0 else other.right - mover.x
            for card, other in there.items()
            for mover in taken
            if mover.touches(other)
        }
        aside = [c for c, b in there.items() if c in pushes or abs(b.centre - box.centre) > WIDTH]
        if pushes:
            x = side * (max(pushes.values()) + GAP_X)
            project = shift(project, set(cards.names(aside)), x, 0)
    return project


def _close_up(project: Project, names: Collection[str]) -> Project:
    cards = Cards(project)
    following = _following(cards, cards.showing(names), since=_extent(cards, names).y)
    slack = [
        box.y - other.bottom - GAP_Y
        for card in following
        for box, sources in [(cards.boxes[card], cards.sources(card))]
        for above, other in cards.boxes.items()
        if above not in following and other.y < box.y
        if above in sources or other.in_column_of(box)
    ]
    return shift(project, set(cards.names(following)), 0, -max(min(slack, default=0), 0))
