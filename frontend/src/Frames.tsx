import { useReactFlow } from "@xyflow/react";
import { type PointerEvent, useRef } from "react";
import { around, boxOf, type FlowNode } from "./graph";
import { Icon } from "./Icon";
import type { Point, Send } from "./wire";

/** As in graphbuilder/editing/cards.py. */
const [MARGIN, TITLE] = [12, 24];

/** The frame around each unfolded block. */
export function framesOf(nodes: FlowNode[]) {
  const framed = nodes.filter(({ data }) => data.frame);
  return [...Map.groupBy(framed, ({ data }) => data.frame?.name ?? "")].map(([name, members]) => {
    const { x, y, width, height } = around(members.map(boxOf));
    const size = { width: width + 2 * MARGIN, height: height + 2 * MARGIN + TITLE };
    return { name, members, box: { x: x - MARGIN, y: y - MARGIN - TITLE, ...size } };
  });
}

type Props = {
  nodes: FlowNode[];
  send: Send;
  drag: (ids: string[], by?: Point) => void;
  onRename: () => void;
};

export function Frames({ nodes, send, drag, onRename }: Props) {
  const flow = useReactFlow();
  const grabbed = useRef<Point>(undefined);

  function movedBy({ clientX, clientY }: PointerEvent): Point | undefined {
    const [from, zoom] = [grabbed.current, flow.getZoom()];
    if (!from) return undefined;
    return { x: Math.round((clientX - from.x) / zoom), y: Math.round((clientY - from.y) / zoom) };
  }

  return framesOf(nodes).map(({ name, members, box: { x, y, width, height } }) => {
    const cards = members.map(({ id }) => id);
    return (
      <div
        key={name}
        className="frame"
        style={{ left: x, top: y, width, height }}
        data-testid={`frame-${name}`}
        data-selected={members.every(({ selected }) => selected)}
      >
        <button
          type="button"
          className="frame-fold nopan"
          aria-label={`Fold ${name}`}
          title="Fold"
          onClick={() => {
            send({ kind: "select", cards });
            send({ kind: "fold" });
          }}
        >
          <Icon name="fold" />
        </button>
        <button
          type="button"
          className="frame-name nopan"
          tabIndex={-1}
          onMouseDown={(event) => event.preventDefault()}
          onPointerDown={(event) => {
            send({ kind: "select", cards });
            if (event.button !== 0) return;
            event.currentTarget.setPointerCapture(event.pointerId);
            grabbed.current = { x: event.clientX, y: event.clientY };
          }}
          onPointerMove={(event) => grabbed.current && drag(cards, movedBy(event))}
          onPointerUp={(event) => {
            const by = movedBy(event);
            if (by?.x || by?.y) send({ kind: "move", cards, by });
          }}
          onLostPointerCapture={() => {
            grabbed.current = undefined;
            drag(cards);
          }}
          onDoubleClick={onRename}
        >
          {name}
        </button>
      </div>
    );
  });
}
