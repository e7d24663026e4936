import { Graph, layout } from "@dagrejs/dagre";
import type { Rect } from "@xyflow/react";
import { boxOf, CARD, type FlowNode, wiresOf } from "./graph";
import type { Point, Positions } from "./wire";

const GAP = { x: 32, y: 36 };
/** A new node gets problems and a head later, so the next is put well clear of it. */
const ROOM_TO_GROW = 16;
const SEARCH = { step: 16, reach: 40 };

export function tidy(nodes: FlowNode[]): Positions {
  const graph = new Graph();
  graph.setGraph({ rankdir: "TB", rankalign: "top", nodesep: GAP.x, ranksep: GAP.y });
  for (const node of nodes) graph.setNode(node.id, boxOf(node));
  for (const wire of wiresOf(nodes.map((node) => node.data))) {
    graph.setEdge(wire.source, wire.target, {});
  }
  // A first input goes to the left of a second, so that their wires need not cross.
  const constraints = nodes.flatMap(({ data }) => {
    const inputs = [...new Set(data.inputs)].filter((id) => graph.hasNode(id));
    return inputs.slice(1).map((right, index) => ({ left: inputs[index] ?? right, right }));
  });
  layout(graph, { constraints });
  return Object.fromEntries(
    nodes.map(({ id }) => {
      const { x, y, width, height } = graph.node(id);
      return [id, rounded({ x: x - width / 2, y: y - height / 2 })];
    }),
  );
}

/** Positions for the nodes that have none, each below its source and clear of the others. */
export function place(nodes: FlowNode[]): Positions {
  const placed = nodes.filter((node) => node.data.position);
  if (placed.length === 0) return tidy(nodes);

  const boxes = new Map(placed.map((node) => [node.id, boxOf(node)]));
  const positions: [string, Point][] = [];
  for (const node of nodes.filter(({ data }) => !data.position)) {
    const taken = [...boxes.values()];
    const source = node.data.inputs.map((id) => boxes.get(id)).find(Boolean);
    const wanted = source ? below(source) : topRightOf(taken);
    const position = freeSpot({ ...boxOf(node), ...wanted }, taken);
    boxes.set(node.id, { ...boxOf(node), ...position });
    positions.push([node.id, position]);
  }
  return Object.fromEntries(positions);
}

/** Where a clicked palette entry goes: below `anchor` if that is in view, else at the view's top. */
export function spotForNewNode(taken: Rect[], view: Rect, anchor?: Rect): Point {
  const wanted =
    anchor && overlaps(anchor, view)
      ? below(anchor)
      : { x: view.x + (view.width - CARD.width) / 2, y: view.y + GAP.y / 2 };
  return freeSpot({ ...CARD, ...wanted }, taken, view);
}

export function rounded({ x, y }: Point): Point {
  return { x: Math.round(x), y: Math.round(y) };
}

/** The shortest move that brings `box` inside `view`. */
export function shiftInto(box: Rect, view: Rect): Point {
  const along = (before: number, after: number) => Math.max(before, Math.min(after, 0));
  return {
    x: along(view.x - box.x, view.x + view.width - box.x - box.width),
    y: along(view.y - box.y, view.y + view.height - box.y - box.height),
  };
}

function below(box: Rect): Point {
  return { x: box.x, y: box.y + box.height + GAP.y + ROOM_TO_GROW };
}

function topRightOf(boxes: Rect[]): Point {
  return {
    x: Math.max(...boxes.map((box) => box.x + box.width)) + GAP.x,
    y: Math.min(...boxes.map((box) => box.y)),
  };
}

/** The free spot nearest to `wanted` and no higher. Lying outside `view` counts as being farther. */
function freeSpot(wanted: Rect, taken: Rect[], view?: Rect): Point {
  let best = { spot: topRightOf(taken), cost: Number.POSITIVE_INFINITY };
  for (let row = 0; row <= SEARCH.reach; row++) {
    for (let column = SEARCH.reach; column >= -SEARCH.reach; column--) {
      const [dx, dy] = [column * SEARCH.step, row * SEARCH.step];
      const spot = { ...wanted, x: wanted.x + dx, y: wanted.y + dy };
      const hidden = view ? shiftInto(spot, view) : { x: 0, y: 0 };
      const cost = Math.hypot(dx, 3 * dy) + 4 * Math.hypot(hidden.x, hidden.y);
      if (cost < best.cost && !taken.some((box) => overlaps(box, spot, GAP))) best = { spot, cost };
    }
  }
  return rounded(best.spot);
}

function overlaps(a: Rect, b: Rect, gap: Point = { x: 0, y: 0 }): boolean {
  return (
    a.x < b.x + b.width + gap.x &&
    b.x < a.x + a.width + gap.x &&
    a.y < b.y + b.height + gap.y &&
    b.y < a.y + a.height + gap.y
  );
}
