import type { Rect } from "@xyflow/react";
import { boxOf, type FlowNode, feeds, portX } from "./graph";
import { shiftInto } from "./layout";
import type { Link, Point } from "./wire";

/** How far outside a card, or from one of its ports, the pointer still counts as on it. */
const REACH = 20;

/** The handle that a wire is being dragged from. */
export type Origin = { nodeId: string; type: "source" | "target"; id?: string | null };

export type Aim = { box: Rect } & ({ link: Link; end: Point } | { refusal: string });

/** What letting go of a wire at `pointer` would do. The preview and the drop both ask this. */
export function aim(nodes: FlowNode[], origin: Origin, pointer: Point): Aim | undefined {
  const node = nodeAt(nodes, pointer);
  if (!node) return undefined;
  const box = boxOf(node);
  const downward = origin.type === "source";
  const [source, target] = downward ? [origin.nodeId, node.id] : [node.id, origin.nodeId];
  const drawn = nodes.map(({ data }) => data);

  if (source === target) return { box, refusal: "A node cannot feed itself" };
  if (downward && node.data.ports.length === 0) return { box, refusal: `${target} takes no input` };
  if (feeds(drawn, target, source)) return { box, refusal: "That would make a cycle" };

  const port = downward ? portAt(nodes, node, pointer) : Number(origin.id);
  const end = downward
    ? { x: box.x + portX(node.data, port), y: box.y }
    : { x: box.x + box.width / 2, y: box.y + box.height };
  return { box, link: { source, target, port }, end };
}

function nodeAt(nodes: FlowNode[], pointer: Point): FlowNode | undefined {
  const distance = (node: FlowNode) => {
    const { x, y } = shiftInto({ ...pointer, width: 0, height: 0 }, boxOf(node));
    return Math.hypot(x, y);
  };
  // Reversed, because of two cards that overlap the later one is on top.
  return nodes
    .filter((node) => distance(node) <= REACH)
    .reverse()
    .sort((a, b) => distance(a) - distance(b))[0];
}

/** The port under the pointer, else the first free one, else the nearest. */
function portAt(nodes: FlowNode[], { data, position }: FlowNode, pointer: Point): number {
  const distances = data.ports.map((_, port) =>
    Math.hypot(position.x + portX(data, port) - pointer.x, position.y - pointer.y),
  );
  const shortest = Math.min(...distances);
  const free = data.ports.findIndex((_, port) => !nodes.some(({ id }) => id === data.inputs[port]));
  return shortest > REACH && free >= 0 ? free : distances.indexOf(shortest);
}
