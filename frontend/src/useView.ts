import {
  getViewportForBounds,
  type Rect,
  useReactFlow,
  useReactFlowStoreApi,
  useViewportStore,
} from "@xyflow/react";
import { useEffect, useEffectEvent, useRef, useState } from "react";
import { framesOf } from "./Frames";
import { around, boxOf, CARD, type FlowNode, shiftInto } from "./graph";
import type { Point } from "./wire";

export const ZOOM = { min: 0.1, readable: 0.45, max: 2 };
export const GLIDE = { duration: 180, interpolate: "linear" } as const;

/** In screen pixels. The toolbar floats on the right. */
const MARGIN = { top: 24, right: 52, bottom: 24, left: 20 };

/** Fits the view once, and afterwards moves it only when asked or to show a new selection. */
export function useView(nodes: FlowNode[], selection: string[] | null, pending: number) {
  const flow = useReactFlow();
  const { viewportStore } = useReactFlowStoreApi();
  const sized = useViewportStore(({ width }) => width > 0) && flow.viewportInitialized;
  const [fitted, setFitted] = useState(false);
  const measured = sized && nodes.every((node) => node.measured);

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

  function middle(): Point {
    const { x, y, width, height } = visible();
    return { x: x + width / 2, y: y + height / 2 };
  }

  function viewportFor(box: Rect, most = 1) {
    const { width, height } = viewportStore.getState();
    const padding = {
      y: `${MARGIN.top}px`,
      left: `${MARGIN.left}px`,
      right: `${MARGIN.right}px`,
    } as const;
    return getViewportForBounds(box, width, height, ZOOM.min, most, padding);
  }

  const whole = () => around([...nodes.map(boxOf), ...framesOf(nodes).map(({ box }) => box)]);
  const fit = (motion?: typeof GLIDE) => flow.setViewport(viewportFor(whole()), motion);

  // Cards grow when Keras first answers. A view that nobody has touched then keeps them in sight.
  const firstView = useRef<string>(null);
  const refit = useEffectEvent(() => {
    if (pending > 0 || JSON.stringify(flow.getViewport()) !== firstView.current) {
      firstView.current = null;
      return;
    }
    const [drawn, seen] = [whole(), visible()];
    const over = (drawn.y + drawn.height - seen.y - seen.height) * flow.getViewport().zoom;
    if (over > MARGIN.bottom) fit();
  });
  useEffect(() => {
    if (measured && fitted) refit();
  }, [nodes]);

  const fitFirst = useEffectEvent(() => {
    const { width } = viewportStore.getState();
    if (nodes.length === 0) {
      // The first card that is typed goes to the drawing's origin.
      flow.setViewport({ x: (width - CARD.width) / 2, y: 2 * MARGIN.top, zoom: 1 });
    } else if (viewportFor(whole()).zoom >= ZOOM.readable) {
      fit();
      firstView.current = JSON.stringify(flow.getViewport());
    } else {
      // Of a large graph, the beginning at a readable size says more than the whole as a thread.
      const { x, y } = whole();
      const zoom = 1.5 * ZOOM.readable;
      const first = Math.min(...nodes.map(boxOf).flatMap((box) => (box.y - y < 50 ? box.x : [])));
      const left = Math.max(x, first - width / zoom / 3);
      flow.setViewport({ x: MARGIN.left - left * zoom, y: MARGIN.top - y * zoom, zoom });
    }
    setFitted(true);
  });
  useEffect(() => {
    if (measured && !fitted) fitFirst();
  }, [measured, fitted]);

  function reveal(chosen: FlowNode[]) {
    const box = around(chosen.map(boxOf));
    const { x, y, zoom } = flow.getViewport();
    const needed = viewportFor(box).zoom;
    if (zoom < ZOOM.readable && needed > ZOOM.readable) {
      flow.setViewport(viewportFor(box, 0.8), GLIDE);
    } else if (needed < Math.min(zoom, 1) && needed > ZOOM.readable) {
      flow.setViewport(viewportFor(box), GLIDE);
    } else {
      const shift = shiftInto(box, visible());
      // A card that only reaches into the margin is in plain view already.
      if (Math.hypot(shift.x, shift.y) * zoom <= MARGIN.left) return;
      flow.setViewport({ x: x + shift.x * zoom, y: y + shift.y * zoom, zoom }, GLIDE);
    }
  }

  // What the user has selected by hand is in view, and is foreseen: it comes with a pending letter.
  const shown = useRef(selection?.join());
  const wantsFit = useRef(false);
  const follow = useEffectEvent(() => {
    const chosen = nodes.filter((node) => node.selected);
    const isDrawn = selection?.every((id) => chosen.some((node) => node.id === id));
    if (!isDrawn || !measured) return;
    const isNew = shown.current !== selection?.join();
    shown.current = selection?.join();
    if (pending > 0) return;
    if (wantsFit.current && nodes.length > 0) fit(GLIDE);
    else if (isNew && chosen.length > 0) reveal(chosen);
    wantsFit.current = false;
  });
  useEffect(() => follow(), [nodes]);

  function fitAfterAnswer() {
    wantsFit.current = true;
  }

  return { fitted, middle, fit, fitAfterAnswer };
}
