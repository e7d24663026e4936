import { useReactFlow } from "@xyflow/react";
import {
  type KeyboardEvent,
  memo,
  type PointerEvent,
  type SyntheticEvent,
  useId,
  useRef,
  useState,
} from "react";
import { DraftCard } from "./Card";
import { FamilyIcon } from "./Icon";
import { findEntries } from "./search";
import type { PaletteEntry, Point } from "./wire";

const DRAG_THRESHOLD = 5;
const OPEN = ["Input", "Core", "Merge", "Blocks", "Your blocks"];

export type PaletteActions = {
  pick: (entry: PaletteEntry, words: string) => void;
  drag: (entry: PaletteEntry, pointer?: Point) => void;
  drop: (entry: PaletteEntry, pointer: Point) => void;
};

function Entries({ entries, actions }: { entries: PaletteEntry[]; actions: PaletteActions }) {
  const [query, setQuery] = useState("");
  const isSearch = query.trim() !== "";
  const { found, words } = findEntries(entries, query);

  function onKeyDown(event: KeyboardEvent) {
    if (event.key === "Enter" && isSearch && found[0]) actions.pick(found[0], words);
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
      {[...Map.groupBy(found, ({ family }) => family)].map(([family, members]) => (
        <details key={family} data-family={family} open={isSearch || OPEN.includes(family)}>
          <summary className="palette-family">{family}</summary>
          {members.map((entry) => (
            <Entry key={entry.key} entry={entry} words={words} actions={actions} />
          ))}
        </details>
      ))}
      {found.length === 0 && <p>No layer matches.</p>}
    </aside>
  );
}

export const Palette = memo(
  Entries,
  ({ entries: a }, { entries: b }) => a === b || JSON.stringify(a) === JSON.stringify(b),
);

type EntryProps = { entry: PaletteEntry; words: string; actions: PaletteActions };

function Entry({ entry, words, actions }: EntryProps) {
  const { name, family, summary } = entry;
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
    if (!press.current.dragged) return;
    setGhost({ x, y });
    actions.drag(entry, { x, y });
  }

  function drop({ currentTarget, pointerId, clientX: x, clientY: y }: PointerEvent) {
    if (!currentTarget.hasPointerCapture(pointerId) || !press.current.dragged) return;
    actions.drop(entry, { x, y });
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
        aria-label={`Add ${name}`}
        aria-describedby={tipId}
        data-testid={`palette-${name}`}
        onPointerDown={grab}
        onPointerMove={drag}
        onPointerUp={drop}
        onLostPointerCapture={() => {
          setGhost(undefined);
          actions.drag(entry);
        }}
        // The focus stays on the canvas, whose keys go on from the new card.
        onMouseDown={(event) => event.preventDefault()}
        // The palette's search and the canvas's keys reach every entry in far fewer presses.
        tabIndex={-1}
        // A drag ends with a click too. One made with the keyboard has no count.
        onClick={(event) =>
          (event.detail === 0 || !press.current.dragged) && actions.pick(entry, words)
        }
        onPointerEnter={showTip}
        onFocus={showTip}
        onPointerLeave={() => setTip(undefined)}
        onBlur={() => setTip(undefined)}
      >
        <FamilyIcon family={family} />
        <span>{name}</span>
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
          name={name}
          family={family}
          style={{ left: ghost.x, top: ghost.y, scale: flow.getZoom() }}
        />
      )}
    </>
  );
}
