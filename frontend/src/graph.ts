import type { Edge, Node, Rect } from "@xyflow/react";
import type { DrawnNode, WireEnd } from "./wire";

export type FlowNode = Node<DrawnNode, "layer">;

export type FlowWire = Edge<WireData, "wire"> & { data: WireData };
type WireData = WireEnd & {
  /** How far from the middle of its port the wire lands, where a port takes many. */
  offset: number | null;
};

/** The width is that of `.card`. The height is a plain card's, for nodes not yet measured. */
export const CARD = { width: 212, height: 62 };

const LANE_WIDTH = 26;

export function boxOf({ position, measured }: FlowNode): Rect {
  return { ...position, width: CARD.width, height: measured?.height ?? CARD.height };
}

/** A faulty file may wire into a node that has no port. It gets one, so the wire can be deleted. */
export function portsOf({ ports, inputs }: DrawnNode): string[] {
  return ports.length === 0 && inputs.some(Boolean) ? [""] : ports;
}

/** The distance of a port from the card's left edge. */
export function portX(node: DrawnNode, port: number): number {
  return ((port + 0.5) / portsOf(node).length) * CARD.width;
}

/** The width over which the wires into a port that takes many are spread. */
export function spread(wires: number): number {
  return Math.min(Math.max(wires - 1, 0) * LANE_WIDTH, CARD.width - 2 * LANE_WIDTH);
}

export function wiresOf(nodes: DrawnNode[]): FlowWire[] {
  const xOf = new Map(nodes.map((node) => [node.id, node.position?.x ?? 0]));
  return nodes.flatMap((node) => {
    const inputs = node.inputs
      .map((source, index) => ({ source, index }))
      .filter(({ source }) => xOf.has(source));
    // Lanes follow the sources from left to right, so that wires do not cross at the port.
    const lanes = inputs.toSorted((a, b) => (xOf.get(a.source) ?? 0) - (xOf.get(b.source) ?? 0));
    const offsetOf = (lane: number) =>
      (lane / Math.max(lanes.length - 1, 1) - 0.5) * spread(lanes.length);

    return inputs.map((input): FlowWire => {
      const { source, index } = input;
      return {
        id: JSON.stringify([source, node.id, index]),
        type: "wire",
        source,
        target: node.id,
        targetHandle: String(Math.min(index, portsOf(node).length - 1)),
        ariaLabel: `Wire from ${source} to ${node.id}`,
        data: { target: node.id, index, offset: node.many ? offsetOf(lanes.indexOf(input)) : null },
      };
    });
  });
}

/** Whether `source` is among the nodes that `target` is computed from. */
export function feeds(nodes: DrawnNode[], source: string, target: string): boolean {
  const inputsOf = new Map(nodes.map((node) => [node.id, node.inputs]));
  const upstream = new Set(inputsOf.get(target));
  for (const id of upstream) {
    for (const input of inputsOf.get(id) ?? []) upstream.add(input);
  }
  return upstream.has(source);
}

export function around(boxes: Rect[]): Rect {
  const x = Math.min(...boxes.map((box) => box.x));
  const y = Math.min(...boxes.map((box) => box.y));
  const width = Math.max(...boxes.map((box) => box.x + box.width)) - x;
  const height = Math.max(...boxes.map((box) => box.y + box.height)) - y;
  return { x, y, width, height };
}
