import { BaseEdge, type EdgeProps } from "@xyflow/react";
import { createContext, use } from "react";
import type { FlowWire } from "./graph";
import { Icon } from "./Icon";
import type { Point, WireEnd } from "./wire";

export const CutWire = createContext<(wire: WireEnd) => void>(() => {});

/** Leaves downward and arrives downward, with a wider swing when it has to climb. */
export function curve(from: Point, to: Point): string {
  const drop = to.y - from.y;
  const pull =
    Math.max(drop / 2, Math.min(Math.abs(to.x - from.x) / 5, 28)) + Math.max(-drop / 3, 0);
  return `M${from.x},${from.y} C${from.x},${from.y + pull} ${to.x},${to.y - pull} ${to.x},${to.y}`;
}

export function LayerWire({
  source,
  sourceX,
  sourceY,
  targetX,
  targetY,
  data,
}: EdgeProps<FlowWire>) {
  const cut = use(CutWire);
  const { target, index, offset } = data;
  const from = { x: sourceX, y: sourceY };
  const to = { x: targetX + (offset ?? 0), y: targetY };
  const middle = { x: (from.x + to.x) / 2, y: (from.y + to.y) / 2 };
  // The button sits beside the wire, so that a click meant to select it does not delete it.
  const steep = Math.abs(to.y - from.y) > Math.abs(to.x - from.x) / 2;
  const button = steep
    ? { x: middle.x + 5, y: middle.y - 12 }
    : { x: middle.x - 12, y: middle.y - 28 };

  return (
    <g className="wire">
      <BaseEdge path={curve(from, to)} interactionWidth={18} />
      <circle
        className="wire-grip"
        cx={middle.x}
        cy={middle.y}
        r={10}
        data-testid={`wire-${target}-${index}`}
      />
      {offset !== null && (
        <g className="wire-number" transform={`translate(${to.x} ${to.y - 7})`}>
          <circle r={7} />
          <text>{index + 1}</text>
        </g>
      )}
      <foreignObject className="wire-cut" {...button} width={24} height={24}>
        <button
          type="button"
          aria-label={`Delete the wire from ${source} to ${target}`}
          onClick={(event) => {
            event.stopPropagation();
            cut(data);
          }}
        >
          <Icon name="cross" />
        </button>
      </foreignObject>
    </g>
  );
}
