import { useReactFlow } from "@xyflow/react";
import { type PointerEvent, type SyntheticEvent, useId, useRef, useState } from "react";
import { DraftCard } from "./Card";
import { FamilyIcon } from "./Icon";
import type { PaletteEntry, Point } from "./wire";

const DRAG_THRESHOLD = 5;

type Actions = {
  onPick: (type: string) => void;
  onDrop: (type: string, pointer: Point) => void;
};

export function Palette({ entries, ...actions }: { entries: PaletteEntry[] } & Actions) {
  const families = new Set(entries.map((entry) => entry.family));
  return (
    <aside className="palette" aria-label="Layers">
      {[...families].map((family) => (
        <section key={family} data-family={family}>
          <div className="palette-family">{family}</div>
          {entries
            .filter((entry) => entry.family === family)
            .map((entry) => (
              <Entry key={entry.type} {...entry} {...actions} />
            ))}
        </section>
      ))}
    </aside>
  );
}

function Entry({ type, family, summary, onPick, onDrop }: PaletteEntry & Actions) {
  const flow = useReactFlow();
  const tipId = useId();
  const press = useRef({ x: 0, y: 0, dragged: false });
  const [ghost, setGhost] = useState<Point>();
  const [tip, setTip] = useState<Point>();

  function grab(event: PointerEvent) {
    if (event.button !== 0) return;
    event.currentTarget.setPointerCapture(event.pointerId);
    press.current = { x: event.clientX, y: event.clientY, dragged: false };
    setTip(undefined);
  }

  function drag({ currentTarget, pointerId, clientX: x, clientY: y }: PointerEvent) {
    if (!currentTarget.hasPointerCapture(pointerId)) return;
    press.current.dragged ||= Math.hypot(x - press.current.x, y - press.current.y) > DRAG_THRESHOLD;
    if (press.current.dragged) setGhost({ x, y });
  }

  function drop({ currentTarget, pointerId, clientX: x, clientY: y }: PointerEvent) {
    if (currentTarget.hasPointerCapture(pointerId) && press.current.dragged) onDrop(type, { x, y });
  }

  function showTip({ currentTarget }: SyntheticEvent) {
    if (!currentTarget.matches(":hover:not(:active), :focus-visible")) return;
    const { right, top, height } = currentTarget.getBoundingClientRect();
    setTip({ x: right, y: top + height / 2 });
  }

  return (
    <>
      <button
        type="button"
        className="palette-entry"
        aria-label={`Add ${type}`}
        aria-describedby={tipId}
        data-testid={`palette-${type}`}
        onPointerDown={grab}
        onPointerMove={drag}
        onPointerUp={drop}
        onLostPointerCapture={() => setGhost(undefined)}
        // A drag ends with a click too. One made with the keyboard has no count.
        onClick={(event) => (event.detail === 0 || !press.current.dragged) && onPick(type)}
        onPointerEnter={showTip}
        onFocus={showTip}
        onPointerLeave={() => setTip(undefined)}
        onBlur={() => setTip(undefined)}
      >
        <FamilyIcon family={family} />
        <span>{type}</span>
      </button>
      <div
        id={tipId}
        role="tooltip"
        className="tip"
        hidden={!tip}
        style={{ left: tip?.x, top: tip?.y }}
      >
        {summary}
      </div>
      {ghost && (
        <DraftCard
          type={type}
          family={family}
          style={{ left: ghost.x, top: ghost.y, scale: flow.getZoom() }}
        />
      )}
    </>
  );
}
