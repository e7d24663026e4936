"""The canvas: the project and its verdict become a drawing, and gestures become edits."""

from functools import partial

from components.canvas_bridge import Drawing, DrawnHead, DrawnNode, Gesture, show_canvas
from components.desk import Desk
from graphbuilder.errors import counted
from graphbuilder.network import drawing
from graphbuilder.network.flow import is_frozen, layer_type
from graphbuilder.network.layers import LAYERS
from graphbuilder.network.losses import known_loss
from graphbuilder.network.verdict import NodeFacts, Verdict
from graphbuilder.project.edits import free_id, move_nodes
from graphbuilder.project.graph import Graph
from graphbuilder.project.schema import Head, Node, Position


def canvas(desk: Desk) -> None:
    show_canvas(_drawing(desk), partial(_act, desk))


def _act(desk: Desk, gesture: Gesture) -> None:
    if gesture["kind"] == "add":
        name, spot = free_id(desk.project, gesture["type"].lower()), Position(**gesture["position"])
        if desk.apply(partial(drawing.add_layer, name=name, kind=gesture["type"], position=spot)):
            desk.select(name)
    elif gesture["kind"] == "connect":
        source, target, port = gesture["source"], gesture["target"], gesture["port"]
        desk.apply(partial(drawing.connect, source=source, target=target, port=port))
    elif gesture["kind"] == "remove":
        wires = [(wire["target"], wire["index"]) for wire in gesture["wires"]]
        desk.apply(partial(drawing.erase, nodes=gesture["nodes"], wires=wires))
    elif gesture["kind"] == "move" or gesture["kind"] == "place":
        positions = {name: Position(**spot) for name, spot in gesture["positions"].items()}
        desk.apply(partial(move_nodes, positions=positions), undoable=gesture["kind"] == "move")
    elif gesture["kind"] == "select":
        desk.selected, desk.selection = gesture["node"], gesture["nodes"]
    else:
        desk.attempt(desk.editor.undo if gesture["kind"] == "undo" else desk.editor.redo)


def _drawing(desk: Desk) -> Drawing:
    project, verdict = desk.project, desk.verdict.answer or Verdict([])
    graph = Graph(project)
    return {
        "project": desk.key,
        "palette": [
            {
                "type": layer.name,
                "family": layer.family,
                "summary": layer.summary,
                "starts": not layer.ports,
            }
            for layer in LAYERS.values()
        ],
        "nodes": [_node(graph, node, project.head(node.id), verdict) for node in project.nodes],
        "selected": desk.selected if desk.selected in graph.nodes else None,
        "can_undo": bool(desk.editor.past),
        "can_redo": bool(desk.editor.future),
    }


def _node(graph: Graph, node: Node, head: Head | None, verdict: Verdict) -> DrawnNode:
    owner, layer = graph.owner(node.id), layer_type(graph, node.id)
    facts, start = verdict.nodes.get(node.id, NodeFacts("ok")), verdict.starts.get(owner.id)
    marks = [] if start is None else ["earlier weights" if start.kept else "starts afresh"]
    settings = layer.described(owner.params) if layer else ""
    return {
        "id": node.id,
        "type": owner.type or "",
        "family": layer.family if layer else "",
        "detail": ", ".join(node.columns) or settings,
        "position": {"x": node.position.x, "y": node.position.y} if node.position else None,
        "ports": list(layer.ports) if layer else [""],
        "many": layer.many if layer else True,
        "inputs": list(node.inputs),
        "shape": str(facts.shape or ""),
        "parameters": counted(facts.parameters, "param") if facts.parameters else "",
        "state": facts.state,
        "problems": list(facts.problems),
        "marks": [*marks, "frozen"] if is_frozen(graph, node.id) else marks,
        "group": node.group,
        "shared": owner.id if len(graph.calls(node.id)) > 1 else None,
        "head": _head(head) if head else None,
    }


def _head(head: Head) -> DrawnHead:
    short = (loss.short or loss.name) if (loss := known_loss(head.loss)) else head.loss
    return {"target": head.aim, "loss": f"{short}, towers" if head.towers else short}
