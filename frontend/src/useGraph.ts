import type { EdgeChangeset, NodeChangeset } from "@xyflow/react";
import { useCallback, useEffect, useLayoutEffect, useRef, useState } from "react";
import type { Sketch } from "./foresee";
import { type FlowNode, type FlowWire, portsOf, wiresOf } from "./graph";
import { place, rounded } from "./layout";
import type { DrawnNode, Send } from "./wire";

type Graph = { nodes: FlowNode[]; wires: FlowWire[] };

/** The sketch, joined with what only the browser knows: sizes, a drag, a selection of several. */
export function useGraph(sketch: Sketch, send: Send) {
  const [graph, setGraph] = useState(() => redraw({ nodes: [], wires: [] }, sketch));
  // React Flow reports several changes between two renders, and each must build on the last.
  const latest = useRef(graph);
  const update = useCallback((change: Partial<Graph>) => {
    latest.current = { ...latest.current, ...change };
    setGraph(latest.current);
  }, []);

  useLayoutEffect(() => update(redraw(latest.current, sketch)), [sketch, update]);

  const placed = useRef<FlowNode[]>(null);
  useEffect(() => {
    const { nodes } = latest.current;
    if (nodes !== graph.nodes || nodes === placed.current) return;
    if (nodes.some((node) => !node.data.position) && nodes.every((node) => node.measured)) {
      placed.current = nodes;
      send({ kind: "place", positions: place(nodes) });
    }
  }, [graph.nodes, send]);

  function onNodesChange(changes: NodeChangeset<FlowNode>) {
    const nodes = changes.applyTo(latest.current.nodes);
    update({ nodes });

    const selections = changes.getByType("select");
    if (selections.length > 0) {
      const newest = selections.findLast((change) => change.selected);
      const chosen = nodes.filter(({ selected }) => selected).map(({ id }) => id);
      send({ kind: "select", node: newest?.id ?? chosen[0] ?? null, nodes: chosen });
    }

    const moves = changes
      .getByType("position")
      .flatMap(({ id, position, dragging }) =>
        position && !dragging ? [[id, rounded(position)] as const] : [],
      );
    if (moves.length > 0) send({ kind: "move", positions: Object.fromEntries(moves) });
  }

  function onWiresChange(changes: EdgeChangeset<FlowWire>) {
    update({ wires: changes.applyTo(latest.current.wires) });
  }

  return { ...graph, onNodesChange, onWiresChange };
}

function redraw(graph: Graph, sketch: Sketch): Graph {
  const before = new Map(graph.nodes.map((node) => [node.id, node]));
  // Python knows of one selected node. A wider selection stands for as long as it holds that one.
  const agreed = sketch.selected !== null && before.get(sketch.selected)?.selected;
  const nodes = sketch.nodes.map((data) => {
    const old = before.get(data.id);
    return redrawNode(old, data, agreed ? !!old?.selected : data.id === sketch.selected);
  });

  const kept = agreed || sketch.selected === null ? graph.wires : [];
  const selected = new Set(kept.filter((wire) => wire.selected).map((wire) => wire.id));
  const wires = wiresOf(sketch.nodes).map((wire) => ({ ...wire, selected: selected.has(wire.id) }));
  return { nodes, wires };
}

function redrawNode(old: FlowNode | undefined, data: DrawnNode, selected: boolean): FlowNode {
  // React Flow skips a node whose object is the same, which keeps a large graph quick.
  if (old && old.selected === selected && same(old.data, data)) return old;
  return {
    id: data.id,
    type: "layer",
    data,
    selected,
    ariaLabel: `${data.id}, ${data.type}`,
    position: old?.dragging ? old.position : (data.position ?? { x: 0, y: 0 }),
    dragging: old?.dragging,
    // Forgetting a node's size makes React Flow look for its handles again.
    measured: old && same(portsOf(old.data), portsOf(data)) ? old.measured : undefined,
    className: data.position ? undefined : "unplaced",
    zIndex: data.problems.length > 0 ? 1 : 0,
  };
}

function same(a: unknown, b: unknown): boolean {
  return JSON.stringify(a) === JSON.stringify(b);
}
