"""A small picture of a graph. It needs no Keras."""

from graphbuilder.editing.cards import Cards
from graphbuilder.network.flow import layer_type
from graphbuilder.network.graphviz import new_graph, using_graphviz
from graphbuilder.project.schema import Project

FILLS = {"Input": "#d7f0de", "Merge": "#ece0f8"}
PLAIN, HEAD, WIRE = "#e0e7fb", "#4f46e5", "#8b8fa3"


@using_graphviz()
def thumbnail(project: Project) -> str:
    """An SVG that names each node's type. Heads are dark, and nodes that share are linked."""
    cards, dot = Cards(project), new_graph(nodesep=0.14, ranksep=0.14, bgcolor="transparent")
    graph = cards.graph
    dot.node_attr.update(shape="box", style="rounded,filled", penwidth=0, height=0.26, width=0.5)
    dot.node_attr.update(fontname="Helvetica", fontsize=10, margin="0.09,0.03")
    dot.edge_attr.update(color=WIRE, arrowhead="none")
    for card in cards.by_id.values():
        node = card.nodes[-1]
        layer, is_head = layer_type(graph, node.id), node.id in graph.heads
        fill = HEAD if is_head else FILLS.get(layer.family if layer else "", PLAIN)
        label = node.group if card.is_block else layer.name if layer else ""
        dot.add_node(
            card.id, label=label, fillcolor=fill, fontcolor="white" if is_head else "#1d2033"
        )
        dot.add_edges_from((source, card.id) for source in cards.sources(card.id))
        if (owner := cards.of[graph.owner(node.id).id].id) != card.id:
            dot.add_edge(owner, card.id, style="dashed", color=HEAD, constraint=False)
    return dot.draw(format="svg", prog="dot").decode()
