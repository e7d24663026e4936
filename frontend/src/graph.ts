import type { Edge, Node, Rect } from "@xyflow/react";
import type { DrawnCard, Point, Wire } from "./wire";

export type FlowNode = Node<DrawnCard, "card">;

type WireData = { wire: Wire; flow: string };
export type FlowWire = Edge<WireData, "wire"> & { data: WireData };

/** As in `.card`, and in graphbuilder/editing/cards.py. */
export const CARD = { width: 212, height: 62 };

const GUTTER = 72;
const LANE_WIDTH = 26;

export function boxOf({ position, measured }: FlowNode): Rect {
  return { ...position, width: CARD.width, height: measured?.height ?? CARD.height };
}

/** The ports' labels. A card that takes many wires numbers them, and has one port to spare. */
export function portsOf({ ports, inputs, many }: DrawnCard): string[] {
  if (many) return [...inputs.map((_, index) => String(index + 1)), "+"];
  // A faulty file may have more wires than ports. Each gets one, so that it can be deleted.
  return [...ports, ...inputs.slice(ports.length).map(() => "")];
}

/** The distance of a port from the card's left edge. */
export function portX(card: DrawnCard, port: number): number {
  const count = portsOf(card).length;
  if (!card.many) return ((port + 0.5) / count) * CARD.width;
  const lane = Math.min(LANE_WIDTH, CARD.width / (count + 1));
  return CARD.width / 2 + (port - Math.max(count - 2, 0) / 2) * lane;
}

export function startOf(node: FlowNode): Point {
  const { x, y, width, height } = boxOf(node);
  return { x: x + width / 2, y: y + height };
}

export function endOf({ position, data }: FlowNode, port: number): Point {
  return { x: position.x + portX(data, port), y: position.y };
}

/** Where a wire that has to climb does so: if it can, in the gutter left of the card it enters. */
export function climbX(from: Point, to: Point): number {
  return Math.max((from.x + to.x) / 2, to.x - CARD.width / 2 - GUTTER / 2);
}

export function wiresOf(cards: DrawnCard[]): FlowWire[] {
  const names = new Map(cards.map((card) => [card.id, card.name]));
  return cards.flatMap(({ id: target, name, inputs, flows }) =>
    inputs.flatMap((source, index): FlowWire[] => {
      if (!names.has(source)) return [];
      const data = {
        wire: { source, target, index },
        flow: (inputs.indexOf(source) === index && flows[index]) || "",
      };
      const ariaLabel = `Wire from ${names.get(source)} to ${name}`;
      const ends = { source, target, targetHandle: String(index) };
      return [{ id: JSON.stringify(data.wire), type: "wire", ...ends, ariaLabel, data }];
    }),
  );
}

/** The cards that these are computed from, themselves included. */
export function upstream(cards: DrawnCard[], ids: string[]): Set<string> {
  const inputsOf = new Map(cards.map((card) => [card.id, card.inputs]));
  const found = new Set(ids);
  for (const id of found) {
    for (const input of inputsOf.get(id) ?? []) found.add(input);
  }
  return found;
}

export function around(boxes: Rect[]): Rect {
  const x = Math.min(...boxes.map((box) => box.x));
  const y = Math.min(...boxes.map((box) => box.y));
  const width = Math.max(...boxes.map((box) => box.x + box.width)) - x;
  const height = Math.max(...boxes.map((box) => box.y + box.height)) - y;
  return { x, y, width, height };
}

/** The shortest move that brings `box` inside `view`, or at least its top left corner. */
export function shiftInto(box: Rect, view: Rect): Point {
  const along = (before: number, after: number) => Math.max(before, Math.min(after, 0));
  return {
    x: along(view.x - box.x, view.x + view.width - box.x - box.width),
    y: along(view.y - box.y, view.y + view.height - box.y - box.height),
  };
}

/** The position of a card whose middle is at `point`. */
export function centredOn({ x, y }: Point): Point {
  return { x: Math.round(x - CARD.width / 2), y: Math.round(y - CARD.height / 2) };
}
