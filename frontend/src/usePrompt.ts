import { type Rect, useReactFlow } from "@xyflow/react";
import { type CSSProperties, type RefObject, useState } from "react";
import { shiftInto } from "./graph";
import type { Prompt } from "./Picker";
import type { Point } from "./wire";

const SIZE = { width: 280, height: 330 };
const MARGIN = 8;

type Shown = { prompt: Prompt; style: CSSProperties; serial: number };
let serial = 0;

/** The prompt that is open, and where on the stage. Places are in the drawing's units. */
export function usePrompt(stage: RefObject<HTMLElement | null>) {
  const flow = useReactFlow();
  const [shown, setShown] = useState<Shown>();

  function onStage({ x, y }: Point): Point {
    const view = flow.getViewport();
    return { x: view.x + x * view.zoom, y: view.y + y * view.zoom };
  }

  /** At `near`, or else at the top in the middle. */
  function open(prompt: Prompt, near?: Point) {
    const { width = 0, height = 0 } = stage.current?.getBoundingClientRect() ?? {};
    const wanted = near ? onStage(near) : { x: (width - SIZE.width) / 2, y: 48 };
    const room = { x: MARGIN, y: MARGIN, width: width - 2 * MARGIN, height: height - 2 * MARGIN };
    const shift = shiftInto({ ...wanted, ...SIZE }, room);
    const style = { left: wanted.x + shift.x, top: wanted.y + shift.y, width: SIZE.width };
    setShown({ prompt, style, serial: ++serial });
  }

  /** In the place of a name. */
  function cover(prompt: Prompt, box: Rect) {
    const { x, y } = onStage(box);
    const width = Math.max(box.width * flow.getZoom(), 160);
    setShown({ prompt, style: { left: x, top: y, width }, serial: ++serial });
  }

  return { shown, open, cover, close: () => setShown(undefined) };
}
