import { type ConnectionLineComponentProps, useNodes, useViewport } from "@xyflow/react";
import { use } from "react";
import { aim, heldFrom } from "./aim";
import { ByItsStart } from "./contexts";
import { type FlowNode, startOf } from "./graph";
import { curve } from "./LayerWire";

/** Every wire starts on its own node, which is no reason yet to refuse it. */
const GRACE = 36;
const HALO = 4;

/** The wire being dragged. It snaps to where it would land, or says why it may not. */
export function LooseWire({ fromHandle, fromX, fromY, toX, toY }: ConnectionLineComponentProps) {
  const nodes = useNodes<FlowNode>();
  const { zoom } = useViewport();
  const held = heldFrom(nodes, fromHandle, use(ByItsStart));
  const source = "source" in held && nodes.find(({ id }) => id === held.source);
  const pointer = { x: toX, y: toY };
  const aimed = aim(nodes, held, pointer);
  const lands = aimed && "gesture" in aimed;
  const isAway = Math.hypot(toX - fromX, toY - fromY) > GRACE;
  const refused = aimed && "refusal" in aimed && isAway;
  const end = lands ? aimed.end : pointer;
  const inTheOpen = held.lifted ? "Let go to remove the wire" : "Let go to add a layer";
  const words = refused ? aimed.refusal : !aimed && isAway && inTheOpen;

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
      <path d={source ? curve(startOf(source), end) : curve(end, { x: fromX, y: fromY })} />
      <circle cx={end.x} cy={end.y} r={4} />
      {words && (
        <g transform={`translate(${toX} ${toY}) scale(${1 / zoom})`}>
          <foreignObject x={12} y={12} width={240} height={80}>
            <span className="wire-words">{words}</span>
          </foreignObject>
        </g>
      )}
    </g>
  );
}
