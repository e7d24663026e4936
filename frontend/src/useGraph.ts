import type { EdgeChangeset, NodeChangeset } from "@xyflow/react";
import { useCallback, useLayoutEffect, useRef, useState } from "react";
import type { Sketch } from "./foresee";
import { CARD, type FlowNode, type FlowWire, portsOf, wiresOf } from "./graph";
import type { DrawnCard, Point, Send } from "./wire";

type Graph = { nodes: FlowNode[]; wires: FlowWire[] };

/** The sketch, joined with what only the browser knows: sizes, a drag, the selected wires. */
export function useGraph(sketch: Sketch, send: Send) {
  const [graph, setGraph] = useState(() => redraw({ nodes: [], wires: [] }, sketch));
  // React Flow reports several changes between two renders, and each must build on the last.
  const latest = useRef(graph);
  const order = useRef<string[]>([]);
  const update = useCallback((change: Partial<Graph>) => {
    latest.current = { ...latest.current, ...change };
    setGraph(latest.current);
  }, []);

  useLayoutEffect(() => {
    order.current = sketch.selection ?? order.current;
    update(redraw(latest.current, sketch));
  }, [sketch, update]);

  const onNodesChange = useCallback(
    (changes: NodeChangeset<FlowNode>) => {
      const nodes = changes.applyTo(latest.current.nodes);
      update({ nodes });
      if (changes.getByType("select").length === 0) return;
      // A merge takes its inputs in the order in which they were chosen.
      const chosen = new Set(nodes.filter(({ selected }) => selected).map(({ id }) => id));
      order.current = [...new Set([...order.current.filter((id) => chosen.has(id)), ...chosen])];
      send({ kind: "select", cards: order.current });
    },
    [send, update],
  );

  const onWiresChange = useCallback(
    (changes: EdgeChangeset<FlowWire>) =>
      update({ wires: withGrips(changes.applyTo(latest.current.wires)) }),
    [update],
  );

  /** Show cards as dragged so far from their places, or with nothing, as let go. */
  function drag(ids: string[], by?: Point) {
    const nodes = latest.current.nodes.map((node) => {
      const { x, y } = node.data.position;
      const position = by ? { x: x + by.x, y: y + by.y } : node.position;
      return ids.includes(node.id) ? { ...node, position, dragging: Boolean(by) } : node;
    });
    update({ nodes });
  }

  return { ...graph, onNodesChange, onWiresChange, drag };
}

function redraw(graph: Graph, { cards, selection }: Sketch): Graph {
  const before = new Map(graph.nodes.map((node) => [node.id, node]));
  const chosen = selection && new Set(selection);
  const nodes = cards.map((card) => {
    const old = before.get(card.id);
    return redrawNode(old, card, chosen?.has(card.id) ?? old?.selected ?? false);
  });

  // Wires are selected in the browser alone, so a selection that Python makes ends theirs.
  const stays = nodes.every((node) => !node.selected || before.get(node.id)?.selected);
  const oldWires = new Map(graph.wires.map((wire) => [wire.id, wire]));
  const wires = wiresOf(cards).map((wire) => {
    const old = oldWires.get(wire.id);
    const selected = stays && Boolean(old?.selected);
    return old?.data.flow === wire.data.flow && old.selected === selected
      ? old
      : { ...wire, selected };
  });
  return { nodes, wires: withGrips(wires) };
}

/** A wire can be taken by its start if no other starts there, or once it is selected. */
function withGrips(wires: FlowWire[]): FlowWire[] {
  const leaving = Map.groupBy(wires, (wire) => wire.source);
  return wires.map((wire) => {
    const reconnectable = (wire.selected || leaving.get(wire.source)?.length === 1) && "source";
    return wire.reconnectable === reconnectable ? wire : { ...wire, reconnectable };
  });
}

function redrawNode(old: FlowNode | undefined, data: DrawnCard, selected: boolean): FlowNode {
  const position = old?.dragging ? old.position : data.position;
  // React Flow skips a node whose object is the same, which keeps a large graph quick.
  if (old?.selected === selected && same(old.position, position) && same(old.data, data)) {
    return old;
  }
  return {
    id: data.id,
    type: "card",
    data,
    selected,
    ariaLabel: data.name,
    position,
    dragging: old?.dragging,
    // With a size, it shows in the frame before it is measured.
    initialWidth: CARD.width,
    initialHeight: CARD.height,
    // Forgetting a node's size makes React Flow look for its handles again.
    measured: old && same(portsOf(old.data), portsOf(data)) ? old.measured : undefined,
    // With Shift held, a card is clicked to add it to the selection, and starts no box.
    className: "nokey",
    zIndex: data.problems.length > 0 ? 1 : 0,
  };
}

function same(a: unknown, b: unknown): boolean {
  return a === b || JSON.stringify(a) === JSON.stringify(b);
}
