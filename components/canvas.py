"""The canvas: the project and its verdict become a drawing."""

from collections import Counter
from functools import partial
from typing import Literal

from components.canvas_bridge import show_canvas
from components.canvas_format import Drawing, DrawnCard, DrawnHead, DrawnProblem
from components.desk import Desk
from components.gestures import act
from components.services import workspace
from graphbuilder.editing.arranging import arranged
from graphbuilder.editing.cards import BLOCK, Card, Cards
from graphbuilder.editing.palette import palette
from graphbuilder.errors import counted
from graphbuilder.network.flow import is_frozen, layer_type
from graphbuilder.network.losses import known_loss
from graphbuilder.network.splicing import outlets
from graphbuilder.network.verdict import NodeFacts, Problem, Verdict, sizes
from graphbuilder.project.graph import Graph
from graphbuilder.project.schema import Head, Project

UNCHECKED = NodeFacts("ok")
STATES: tuple[Literal["problem", "waiting", "ok", "unused"], ...]
STATES = ("problem", "waiting", "ok", "unused")
"""A folded block takes the first of these that any of its nodes has."""


def canvas(desk: Desk) -> None:
    if not all(node.position for node in desk.project.nodes):
        desk.change(partial(desk.editor.apply, arranged, undoable=False))
    table = desk.table()
    targets = list(table.columns) if table else None
    show_canvas(desk.key, partial(_drawing, desk, targets), partial(act, desk))


def _drawing(desk: Desk, targets: list[str] | None) -> Drawing:
    # A workspace that cannot be written to has kept no positions.
    project, verdict = arranged(desk.project), desk.verdict.answer or Verdict([])
    cards = Cards(project)
    return {
        "project": desk.key,
        "revision": desk.editor.revision,
        "palette": [
            {
                "key": key,
                "name": e.name,
                "family": e.family,
                "summary": e.summary,
                "starts": e.starts,
            }
            for key, e in palette(workspace().blocks()).items()
        ],
        "cards": [_card(project, cards, card, verdict) for card in cards.by_id.values()],
        "selection": cards.showing(desk.selection),
        "problems": list(map(_problem, verdict.problems)),
        "targets": targets,
        "can_undo": bool(desk.editor.past),
        "can_redo": bool(desk.editor.future),
    }


def _card(project: Project, cards: Cards, card: Card, verdict: Verdict) -> DrawnCard:
    graph, node, box = cards.graph, card.nodes[0], cards.boxes[card.id]
    layer = None if card.is_block else layer_type(graph, node.id)
    sources = [source for source, _ in cards.ports(card)]
    facts = [verdict.nodes.get(name, UNCHECKED) for name in card.names]
    last = (outlets(graph, card.names) or card.names)[-1]
    parameters = sum(known.parameters or 0 for known in facts)
    owners = (graph.owner(name).id for name in card.names if len(graph.calls(name)) > 1)
    settings = (layer.described(graph.owner(node.id).params) or layer.summary) if layer else ""
    drawn: DrawnCard = {
        "id": card.id,
        "name": node.id,
        "type": "" if layer and node.id.startswith(layer.stem) else graph.owner(node.id).type or "",
        "family": layer.family if layer else "",
        "detail": ", ".join(node.columns) or settings,
        "position": {"x": box.x, "y": box.y},
        "ports": list(layer.ports) if layer else [""] * len(sources),
        "many": layer.many if layer else not card.is_block,
        "inputs": [cards.of[source].id if source in cards.of else source for source in sources],
        "flows": [sizes((verdict.nodes.get(s, UNCHECKED).shape or ())[1:]) for s in sources],
        "shape": str(verdict.nodes.get(last, UNCHECKED).shape or ""),
        "parameters": counted(parameters, "param") if parameters else "",
        "state": min((known.state for known in facts), key=STATES.index),
        "problems": [_problem(problem) for known in facts for problem in known.problems],
        "marks": list(
            dict.fromkeys(m for name in card.names for m in _marks(graph, name, verdict))
        ),
        "frame": None,
        "folded": card.is_block,
        "shared": list(dict.fromkeys(owners)),
        "heads": [_head(head) for head in project.heads if head.node in card.names],
    }
    if card.is_block:
        drawn["name"], drawn["type"], drawn["family"] = str(node.group), "", "Blocks"
        drawn["detail"] = _contents(graph, card)
    elif node.group is not None:
        drawn["frame"] = {"id": f"{BLOCK}{node.group}", "name": node.group}
    return drawn


def _contents(graph: Graph, card: Card) -> str:
    """Its size, and the kinds of layer that do its work."""
    layers = filter(None, (layer_type(graph, name) for name in card.names))
    kinds = Counter(layer.name for layer in layers if not layer.keeps_shape)
    named = (f"{count} {kind}" if count > 1 else kind for kind, count in kinds.items())
    return " · ".join(filter(None, [counted(len(card.nodes), "layer"), ", ".join(named)]))


def _marks(graph: Graph, name: str, verdict: Verdict) -> list[str]:
    start = verdict.starts.get(graph.owner(name).id)
    marks = [] if start is None else ["earlier weights" if start.kept else "starts afresh"]
    return [*marks, "frozen"] if is_frozen(graph, name) else marks


def _problem(problem: Problem) -> DrawnProblem:
    remedy = problem.remedy.label if problem.remedy else None
    return {"node": problem.node, "message": problem.message, "remedy": remedy}


def _head(head: Head) -> DrawnHead:
    short = (loss.short or loss.name) if (loss := known_loss(head.loss)) else head.loss
    loss_name = f"{short}, towers" if head.towers else short
    return {"target": head.aim, "loss": loss_name, "weight": f"{head.weight:g}"}
