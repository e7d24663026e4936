"""Laying a graph out with Graphviz, for the canvas and as a small picture. It needs no Keras."""

import pygraphviz

from graphbuilder.network.flow import layer_type
from graphbuilder.network.silence import silence
from graphbuilder.project.edits import move_nodes
from graphbuilder.project.graph import Graph
from graphbuilder.project.schema import Position, Project

POINTS_PER_INCH = 72
CARD = (212, 84)
"""The canvas's cards, with room for a head."""
FILLS = {"Input": "#d7f0de", "Merge": "#ece0f8"}
PLAIN, HEAD, WIRE = "#e0e7fb", "#4f46e5", "#8b8fa3"


def laid_out(project: Project) -> Project:
    """The project with a position for every node."""
    width, height = (size / POINTS_PER_INCH for size in CARD)
    dot = _dot(project, nodesep=0.45, ranksep=0.4)
    dot.node_attr.update(shape="box", fixedsize=True, width=width, height=height, label="")
    with silence():
        dot.layout("dot")
    spots = {name: [float(n) for n in dot.get_node(name).attr["pos"].split(",")] for name in dot}
    return move_nodes(
        project, {str(n): Position(x=round(x), y=round(-y)) for n, (x, y) in spots.items()}
    )


def thumbnail(project: Project) -> str:
    """An SVG that names each node's type. Heads are dark, and nodes that share are linked."""
    graph, dot = Graph(project), _dot(project, nodesep=0.14, ranksep=0.14, bgcolor="transparent")
    dot.node_attr.update(shape="box", style="rounded,filled", penwidth=0, height=0.26, width=0.5)
    dot.node_attr.update(fontname="Helvetica", fontsize=10, margin="0.09,0.03")
    dot.edge_attr.update(color=WIRE, arrowhead="none")
    for name in graph.nodes:
        layer, is_head = layer_type(graph, name), name in graph.heads
        fill = HEAD if is_head else FILLS.get(layer.family if layer else "", PLAIN)
        ink = "white" if is_head else "#1d2033"
        dot.add_node(name, label=layer.name if layer else "", fillcolor=fill, fontcolor=ink)
        if (owner := graph.owner(name).id) != name:
            dot.add_edge(owner, name, style="dashed", color=HEAD, constraint=False)
    with silence():
        return dot.draw(format="svg", prog="dot").decode()


def _dot(project: Project, **options: object) -> pygraphviz.AGraph:
    graph = Graph(project)
    dot = pygraphviz.AGraph(directed=True, strict=False, **options)
    dot.add_nodes_from(node.id for node in project.nodes)
    dot.add_edges_from((source, n.id) for n in project.nodes for source in graph.sources[n.id])
    return dot
