import { Handle, type NodeProps, Position } from "@xyflow/react";
import { type MouseEvent, memo } from "react";
import { Card } from "./Card";
import { type FlowNode, portsOf, portX } from "./graph";

const HANDLE = {
  // `aim` decides where a wire lands, so React Flow must not snap it elsewhere.
  isConnectableEnd: false,
  // Holding the pointer makes the drag end in a click, which would select the wire's origin.
  onClick: (event: MouseEvent) => event.stopPropagation(),
};

export const LayerNode = memo(
  ({ id, data }: NodeProps<FlowNode>) => (
    <>
      <Card card={data} />
      {[...portsOf(data).entries()].map(([port, label]) => (
        <Handle
          {...HANDLE}
          key={port}
          id={String(port)}
          type="target"
          position={Position.Top}
          className={`port ${label && "labelled"} ${data.many ? "lane" : ""}`}
          style={{ left: portX(data, port) }}
          data-testid={`in-${id}-${port}`}
          data-wired={Boolean(data.inputs[port])}
        >
          {label}
        </Handle>
      ))}
      <Handle
        {...HANDLE}
        type="source"
        position={Position.Bottom}
        className="port"
        data-testid={`out-${id}`}
      />
    </>
  ),
  (before, after) => before.data === after.data,
);
