"""Which card an arrow key leads to."""

from typing import Literal

from graphbuilder.editing.cards import Cards

Direction = Literal["up", "down", "left", "right"]


def neighbour(cards: Cards, start: str | None, direction: Direction) -> str | None:
    """Up and down follow a wire where there is one. From nowhere, all lead to the top card."""
    boxes = cards.boxes
    if start not in boxes:
        return min(boxes, key=lambda card: (boxes[card].y, boxes[card].x), default=None)
    here, sign = boxes[start], 1 if direction in ("down", "right") else -1

    def ahead_and_aside(card: str) -> tuple[float, float]:
        x, y = boxes[card].x - here.x, boxes[card].y - here.y
        return (sign * x, abs(y)) if direction in ("left", "right") else (sign * y, abs(x))

    wired = {"up": cards.sources, "down": cards.consumers}.get(direction, lambda _: [])(start)
    ahead = wired or [card for card in boxes if ahead_and_aside(card)[0] > 0]
    distance = {c: abs(ahead_and_aside(c)[0]) + 3 * ahead_and_aside(c)[1] for c in ahead}
    return min(distance, key=distance.__getitem__, default=start)
