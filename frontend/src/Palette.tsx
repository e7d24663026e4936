import { useReactFlow } from "@xyflow/react";
import {
  type KeyboardEvent,
  type PointerEvent,
  type SyntheticEvent,
  useId,
  useRef,
  useState,
} from "react";
import { DraftCard } from "./Card";
import { FamilyIcon } from "./Icon";
import type { PaletteEntry, Point } from "./wire";

const DRAG_THRESHOLD = 5;
const OPEN_FAMILIES = 4;

type Actions = {
  onPick: (type: string) => void;
  onDrop: (type: string, pointer: Point) => void;
};

export function Palette({ entries, ...actions }: { entries: PaletteEntry[] } & Actions) {
  const [query, setQuery] = useState("");
  const wanted = query.trim().toLowerCase();
  const having = (text: (entry: PaletteEntry) => string) =>
    entries.filter((entry) => text(entry).toLowerCase().includes(wanted));
  const named = having(({ type }) => type);
  const found = named.length > 0 ? named : having(({ family, summary }) => family + summary);
  const families = [...new Set(found.map((entry) => entry.family))];

  function onKeyDown(event: KeyboardEvent) {
    // Backspace here must not delete the selected node.
    event.stopPropagation();
    const best = found.find(({ type }) => type.toLowerCase() === wanted) ?? found[0];
    if (event.key === "Enter" && wanted && best) actions.onPick(best.type);
    if (event.key === "Enter" || event.key === "Escape") setQuery("");
  }

  return (
    <aside className="palette" aria-label="Layers">
      <input
        type="search"
        placeholder="Find a layer"
        aria-label="Find a layer"
        value={query}
        onChange={(event) => setQuery(event.target.value)}
        onKeyDown={onKeyDown}
      />
      {families.map((family, place) => (
        <details key={family} data-family={family} open={wanted !== "" || place < OPEN_FAMILIES}>
          <summary className="palette-family">{family}</summary>
          {found
            .filter((entry) => entry.family === family)
            .map((entry) => (
              <Entry key={entry.type} {...entry} {...actions} />
            ))}
        </details>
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
