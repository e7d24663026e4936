import { type ConnectionLineComponentProps, useNodes } from "@xyflow/react";
import { aim } from "./aim";
import type { FlowNode } from "./graph";
import { curve } from "./LayerWire";

/** Every wire starts on its own node, which is no reason yet to refuse it. */
const GRACE = 36;
const HALO = 4;

/** The wire being dragged. It snaps to where it would land, or says why it may not. */
export function LooseWire({ fromHandle, fromX, fromY, toX, toY }: ConnectionLineComponentProps) {
  const nodes = useNodes<FlowNode>();
  const start = { x: fromX, y: fromY };
  const pointer = { x: toX, y: toY };
  const aimed = aim(nodes, fromHandle, pointer);
  const lands = aimed && "link" in aimed;
  const refused = aimed && "refusal" in aimed && Math.hypot(toX - fromX, toY - fromY) > GRACE;
  const end = lands ? aimed.end : pointer;

  return (
    <g className="loose-wire" data-refused={Boolean(refused)}>
      {(lands || refused) && (
        <rect
          x={aimed.box.x - HALO}
          y={aimed.box.y - HALO}
          width={aimed.box.width + 2 * HALO}
          height={aimed.box.height + 2 * HALO}
        />
      )}
      <path d={fromHandle.type === "source" ? curve(start, end) : curve(end, start)} />
      <circle cx={end.x} cy={end.y} r={4} />
      {refused && (
        <foreignObject x={toX + 12} y={toY + 12} width={260} height={48}>
          <span className="refusal">{aimed.refusal}</span>
        </foreignObject>
      )}
    </g>
  );
}
