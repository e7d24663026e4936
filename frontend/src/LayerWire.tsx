import { BaseEdge, type EdgeProps, getSmoothStepPath, useConnection } from "@xyflow/react";
import { use } from "react";
import { Opening, Sending } from "./contexts";
import { climbX, type FlowWire } from "./graph";
import { Icon } from "./Icon";
import type { Point } from "./wire";

const CLIMB = -24;

/** Leaves downward and arrives downward. One that has to climb does so between the two cards. */
export function curve(from: Point, to: Point): string {
  const drop = to.y - from.y;
  if (drop < CLIMB) {
    const ends = { sourceX: from.x, sourceY: from.y, targetX: to.x, targetY: to.y };
    return getSmoothStepPath({
      ...ends,
      centerX: climbX(from, to),
      borderRadius: 14,
      offset: 16,
    })[0];
  }
  const pull = Math.max(drop / 2, Math.min(Math.abs(to.x - from.x) / 5, 28));
  return `M${from.x},${from.y} C${from.x},${from.y + pull} ${to.x},${to.y - pull} ${to.x},${to.y}`;
}

export function LayerWire({ id, sourceX, sourceY, targetX, targetY, data }: EdgeProps<FlowWire>) {
  const send = use(Sending);
  const { wire, flow } = data;
  const isLifted = useConnection(
    ({ fromHandle: from }) => from?.nodeId === wire.target && from.id === String(wire.index),
  );
  const from = { x: sourceX, y: sourceY };
  const to = { x: targetX, y: targetY };
  const climbs = to.y - from.y < CLIMB;
  const middle = { x: climbs ? climbX(from, to) : (from.x + to.x) / 2, y: (from.y + to.y) / 2 };
  // The button sits beside the wire, so that a click meant to select it does not delete it.
  const steep = climbs || Math.abs(to.y - from.y) > Math.abs(to.x - from.x) / 2;
  const button = steep
    ? { x: middle.x - 29, y: middle.y - 12 }
    : { x: middle.x - 12, y: middle.y - 32 };
  const label = climbs ? { x: from.x + 7, y: from.y + 26 } : { x: middle.x + 7, y: middle.y };

  return (
    <g className="wire" data-opening={use(Opening) === id} data-lifted={isLifted}>
      <BaseEdge path={curve(from, to)} interactionWidth={18} />
      <circle
        className="wire-grip"
        cx={middle.x}
        cy={middle.y}
        r={10}
        data-testid={`wire-${wire.target}-${wire.index}`}
      />
      <text className="wire-flow" data-steep={steep} {...(steep ? label : middle)}>
        {flow}
      </text>
      <foreignObject className="wire-cut" {...button} width={24} height={24}>
        <button
          type="button"
          aria-label={`Delete the wire from ${wire.source} to ${wire.target}`}
          onMouseDown={(event) => event.preventDefault()}
          onClick={(event) => {
            event.stopPropagation();
            send({ kind: "remove", cards: [], wires: [wire] });
          }}
        >
          <Icon name="cross" />
        </button>
      </foreignObject>
    </g>
  );
}
