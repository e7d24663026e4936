import { type OnConnectEnd, type OnNodeDrag, useReactFlow } from "@xyflow/react";
import { type RefObject, useState } from "react";
import { aim, heldFrom, wireUnder } from "./aim";
import type { Sketch } from "./foresee";
import { boxOf, CARD, centredOn, type FlowNode, type FlowWire, portsOf } from "./graph";
import { addPrompt } from "./prompts";
import type { usePrompt } from "./usePrompt";
import type { PaletteEntry, Point, Send } from "./wire";

type Parts = {
  sketch: Sketch;
  send: Send;
  nodes: FlowNode[];
  wires: FlowWire[];
  prompt: ReturnType<typeof usePrompt>;
  stage: RefObject<HTMLElement | null>;
};

/** What happens when a card, a palette entry or a wire is let go. */
export function useDrops({ sketch, send, nodes, wires, prompt, stage }: Parts) {
  const flow = useReactFlow();
  /** The wire that the dragged card would go into. */
  const [opening, setOpening] = useState<string>();
  const [byItsStart, setByItsStart] = useState(false);

  function onStage(pointer: Point): Point | undefined {
    const area = stage.current?.getBoundingClientRect();
    if (!area || pointer.x < area.left || pointer.x > area.right) return undefined;
    if (pointer.y < area.top || pointer.y > area.bottom) return undefined;
    return flow.screenToFlowPosition(pointer);
  }

  function wireFor(event: MouseEvent | TouchEvent, node: FlowNode, dragged: FlowNode[]) {
    const isWired = wires.some(({ source, target }) => source === node.id || target === node.id);
    if (isWired || dragged.length > 1 || portsOf(node.data).length === 0) return undefined;
    const { x, y, width, height } = boxOf(node);
    const pointer = "clientX" in event && onStage({ x: event.clientX, y: event.clientY });
    const underCard = wireUnder(nodes, wires, { x: x + width / 2, y: y + height / 2 });
    return underCard ?? (pointer ? wireUnder(nodes, wires, pointer) : undefined);
  }

  const dragCard: OnNodeDrag<FlowNode> = (event, node, dragged) =>
    setOpening(wireFor(event, node, dragged)?.id);

  const dropCard: OnNodeDrag<FlowNode> = (event, node, dragged) => {
    setOpening(undefined);
    const { position, data, id } = node;
    const wire = wireFor(event, node, dragged)?.data.wire;
    const by = {
      x: Math.round(position.x - data.position.x),
      y: Math.round(position.y - data.position.y),
    };
    if (wire) send({ kind: "insert", card: id, wire, position });
    else send({ kind: "move", cards: dragged.map((card) => card.id), by });
  };

  const wireAt = (entry: PaletteEntry, point?: Point) =>
    point && !entry.starts ? wireUnder(nodes, wires, point) : undefined;

  function dragEntry(entry: PaletteEntry, pointer?: Point) {
    setOpening(wireAt(entry, pointer && onStage(pointer))?.id);
  }

  function dropEntry(entry: PaletteEntry, pointer: Point) {
    const point = onStage(pointer);
    if (!point) return;
    const port = wireAt(entry, point)?.data.wire ?? null;
    const landing = { position: centredOn(point), sources: [], port, between: false };
    send({ kind: "add", entry: entry.key, words: "", ...landing });
  }

  const dropWire: OnConnectEnd = (_, { fromHandle, to }) => {
    setByItsStart(false);
    if (!fromHandle || !to) return;
    const held = heldFrom(nodes, fromHandle, byItsStart);
    const aimed = aim(nodes, held, to);
    if (aimed) {
      if ("gesture" in aimed) send(aimed.gesture);
    } else if (held.lifted) {
      send({ kind: "remove", cards: [], wires: [held.lifted] });
    } else if (onStage(flow.flowToScreenPosition(to))) {
      const isBelow = "source" in held;
      const position = { x: to.x - CARD.width / 2, y: isBelow ? to.y : to.y - CARD.height };
      const ends = isBelow ? { sources: [held.source], port: null } : { sources: [], ...held };
      prompt.open(addPrompt(sketch, send, { position, ...ends, between: false }), to);
    }
  };

  const liftStart = () => setByItsStart(true);
  return { opening, byItsStart, dragCard, dropCard, dragEntry, dropEntry, dropWire, liftStart };
}
