import {
  getViewportForBounds,
  type Rect,
  useReactFlow,
  useReactFlowStoreApi,
  useViewportStore,
} from "@xyflow/react";
import { useEffect, useEffectEvent, useRef, useState } from "react";
import type { Sketch } from "./foresee";
import { around, boxOf, type FlowNode } from "./graph";
import { shiftInto } from "./layout";

export const ZOOM = { min: 0.1, max: 2 };
const READABLE_ZOOM = 0.4;
export const GLIDE = { duration: 180, interpolate: "linear" } as const;

/** In screen pixels. The toolbar floats on the right. */
const MARGIN = { top: 16, right: 52, bottom: 16, left: 16 };

/** Fits the view once, and afterwards moves it only when asked or to show a newly selected node. */
export function useView(nodes: FlowNode[], { selected, selectedByHand }: Sketch) {
  const flow = useReactFlow();
  const { viewportStore } = useReactFlowStoreApi();
  const sized = useViewportStore(({ width }) => width > 0) && flow.viewportInitialized;
  const [fitted, setFitted] = useState(false);
  const settled = sized && nodes.every((node) => node.measured && node.data.position);

  /** The part of the drawing that is in view. */
  function visible(): Rect {
    const { width, height, transform } = viewportStore.getState();
    const [x, y, zoom] = transform;
    return {
      x: (MARGIN.left - x) / zoom,
      y: (MARGIN.top - y) / zoom,
      width: (width - MARGIN.left - MARGIN.right) / zoom,
      height: (height - MARGIN.top - MARGIN.bottom) / zoom,
    };
  }

  function fit(boxes: Rect[], motion?: typeof GLIDE) {
    if (boxes.length === 0) return;
    const { width, height } = viewportStore.getState();
    const padding = {
      y: `${MARGIN.top}px`,
      left: `${MARGIN.left}px`,
      right: `${MARGIN.right}px`,
    } as const;
    const viewport = getViewportForBounds(around(boxes), width, height, ZOOM.min, 1, padding);
    flow.setViewport(viewport, motion);
  }

  const fitFirst = useEffectEvent(() => {
    // Of a long graph, the top at a readable size says more than the whole as a thread.
    const boxes = nodes.map(boxOf);
    const end = around(boxes).y + viewportStore.getState().height / READABLE_ZOOM;
    fit(boxes.filter((box) => box.y < end));
    setFitted(true);
  });
  useEffect(() => {
    if (settled && !fitted) fitFirst();
  }, [settled, fitted]);

  const shown = useRef(selected);
  const reveal = useEffectEvent((node: FlowNode) => {
    const box = boxOf(node);
    const shift = shiftInto(box, visible());
    const { x, y, zoom } = flow.getViewport();
    if (zoom <= READABLE_ZOOM * 1.1) {
      flow.setCenter(box.x + box.width / 2, box.y + box.height / 2, { zoom: 0.8, ...GLIDE });
      return;
    }
    // A card that only reaches into the margin is in plain view already.
    if (Math.hypot(shift.x, shift.y) * zoom <= MARGIN.top) return;
    flow.setViewport({ x: x + shift.x * zoom, y: y + shift.y * zoom, zoom }, GLIDE);
  });
  const chosen = nodes.find((node) => node.id === selected);
  useEffect(() => {
    if (selected === shown.current || !settled || (selected !== null && !chosen)) return;
    shown.current = selected;
    if (chosen && !selectedByHand) reveal(chosen);
  }, [selected, chosen, selectedByHand, settled]);

  return { fitted, visible, fit };
}
