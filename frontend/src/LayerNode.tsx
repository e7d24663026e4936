import { Handle, type NodeProps, Position } from "@xyflow/react";
import { type MouseEvent, memo, type PointerEvent } from "react";
import { Card } from "./Card";
import { type FlowNode, portsOf, portX, spread } from "./graph";

const HANDLE = {
  // `aim` decides where a wire lands, so React Flow must not snap it elsewhere.
  isConnectableEnd: false,
  // React Flow listens on the shadow root, and would miss a wire let go outside the canvas.
  onPointerDown: (event: PointerEvent) => event.currentTarget.setPointerCapture(event.pointerId),
  // Holding the pointer makes the drag end in a click, which would select the wire's origin.
  onClick: (event: MouseEvent) => event.stopPropagation(),
};

export const LayerNode = memo(({ id, data }: NodeProps<FlowNode>) => {
  const wires = data.inputs.filter(Boolean).length;
  return (
    <>
      <Card node={data} />
      {[...portsOf(data).entries()].map(([port, label]) => (
        <Handle
          {...HANDLE}
          key={port}
          id={String(port)}
          type="target"
          position={Position.Top}
          className={label ? "port labelled" : "port"}
          style={{ left: portX(data, port), width: data.many ? spread(wires) + 22 : undefined }}
          data-testid={`in-${id}-${port}`}
          data-wired={data.many ? wires > 0 : Boolean(data.inputs[port])}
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
  );
});
