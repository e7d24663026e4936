import type { Rect } from "@xyflow/react";
import {
  boxOf,
  CARD,
  climbX,
  endOf,
  type FlowNode,
  type FlowWire,
  portsOf,
  shiftInto,
  startOf,
  upstream,
} from "./graph";
import type { Gesture, Point, Port, Wire } from "./wire";

/** How far outside a card, or from one of its ports, the pointer still counts as on it. */
const REACH = 20;

/** A wire in the hand. One end is fixed: at the bottom of `source`, or else in `port`. */
export type Held = ({ source: string } | { port: Port }) & { lifted?: Wire };

export type Aim = { box: Rect } & ({ gesture: Gesture; end: Point } | { refusal: string });

type Handle = { nodeId: string; type: "source" | "target"; id?: string | null };

/** A drag from a port that has a wire picks that wire's end up, unless its start was taken. */
export function heldFrom(nodes: FlowNode[], handle: Handle, byItsStart: boolean): Held {
  if (handle.type === "source") return { source: handle.nodeId };
  const port = { target: handle.nodeId, index: Number(handle.id), source: null };
  const source = nodes.find(({ id }) => id === port.target)?.data.inputs[port.index];
  if (!source || !nodes.some(({ id }) => id === source)) return { port };
  const lifted = { ...port, source };
  return byItsStart ? { port, lifted } : { source, lifted };
}

/** What letting go of a wire at `pointer` would do. The preview and the drop both ask this. */
export function aim(nodes: FlowNode[], held: Held, pointer: Point): Aim | undefined {
  const node = nodeAt(nodes, pointer);
  if (!node) return undefined;
  const { lifted: wire } = held;
  const box = boxOf(node);
  const [source, target] = "source" in held ? [held.source, node.id] : [node.id, held.port.target];
  const cards = nodes.map(({ data }) => data);
  const name = (id: string) => cards.find((card) => card.id === id)?.name;

  if (source === target) return { box, refusal: "A node cannot feed itself" };
  if (upstream(cards, [source]).has(target)) {
    return { box, refusal: `That would make a cycle: ${name(target)} feeds ${name(source)}` };
  }
  if ("port" in held) {
    const gesture: Gesture = wire
      ? { kind: "moveStart", wire, source }
      : { kind: "connect", source, port: held.port };
    return { box, gesture, end: startOf(node) };
  }
  if (portsOf(node.data).length === 0) return { box, refusal: `${name(target)} takes no input` };
  const index = portAt(nodes, node, pointer, wire?.target === target);
  const port = { target, index, source: null };
  const gesture: Gesture = wire
    ? { kind: "moveEnd", wire, port }
    : { kind: "connect", source, port };
  return { box, gesture, end: endOf(node, index) };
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
function portAt(nodes: FlowNode[], node: FlowNode, pointer: Point, reordering: boolean): number {
  const { inputs, many } = node.data;
  const ports = many && reordering ? inputs : portsOf(node.data);
  const distances = ports.map((_, port) => {
    const { x, y } = endOf(node, port);
    return Math.hypot(x - pointer.x, y - pointer.y);
  });
  const shortest = Math.min(...distances);
  const free = ports.findIndex((_, port) => !nodes.some(({ id }) => id === inputs[port]));
  const takesFree = !reordering && free >= 0 && (many || shortest > REACH);
  return takesFree ? free : distances.indexOf(shortest);
}

/** The wire that runs under a card whose middle is at `middle`. */
export function wireUnder(nodes: FlowNode[], wires: FlowWire[], middle: Point) {
  const byId = new Map(nodes.map((node) => [node.id, node]));
  let best: { wire?: FlowWire; distance: number } = { distance: 1 };
  for (const wire of wires) {
    const [source, target] = [byId.get(wire.source), byId.get(wire.target)];
    if (!source || !target) continue;
    const [from, to] = [startOf(source), endOf(target, wire.data.wire.index)];
    const steps = Math.ceil(Math.hypot(to.x - from.x, to.y - from.y) / REACH);
    for (let step = 1; step < steps + 1; step++) {
      const along = step / (steps + 1);
      const x = to.y < from.y ? climbX(from, to) : from.x + (to.x - from.x) * along;
      const y = from.y + (to.y - from.y) * along;
      const distance = Math.max(
        Math.abs(x - middle.x) / (CARD.width / 3),
        Math.abs(y - middle.y) / (CARD.height / 2),
      );
      if (distance < best.distance) best = { wire, distance };
    }
  }
  return best.wire;
}
