// Python owns this format: change components/canvas_format.py first.

export type Point = { x: number; y: number };

export type PaletteEntry = {
  key: string;
  name: string;
  family: string;
  summary: string;
  starts: boolean;
};

export type Problem = { node: string | null; message: string; remedy: string | null };

export type DrawnCard = {
  id: string;
  name: string;
  type: string;
  family: string;
  detail: string;
  position: Point;
  ports: string[];
  many: boolean;
  inputs: string[];
  flows: string[];
  shape: string;
  parameters: string;
  state: "ok" | "problem" | "waiting" | "unused";
  problems: Problem[];
  marks: string[];
  frame: { id: string; name: string } | null;
  folded: boolean;
  shared: string[];
  heads: { target: string; loss: string; weight: string }[];
};

export type Drawing = {
  project: string;
  revision: number;
  palette: PaletteEntry[];
  cards: DrawnCard[];
  selection: string[];
  problems: Problem[];
  targets: string[] | null;
  can_undo: boolean;
  can_redo: boolean;
};

export type Port = { target: string; index: number; source: string | null };
export type Wire = Port & { source: string };
export type Direction = "up" | "down" | "left" | "right";

/** Where a new card goes, and how it is wired. */
export type Landing = {
  position: Point | null;
  sources: string[] | null;
  port: Port | null;
  between: boolean;
};

export type Plain =
  | ("duplicate" | "twin" | "unshare" | "group" | "ungroup" | "fold" | "copy" | "cut")
  | ("undo" | "redo" | "tidy" | "train" | "dismiss" | "look");

/** Among cards and sources, null stands for the selection. */
export type Gesture =
  | ({ kind: "add"; entry: string; words: string } & Landing)
  | { kind: "connect"; source: string | null; port: Port }
  | { kind: "moveEnd"; wire: Wire; port: Port }
  | { kind: "moveStart"; wire: Wire; source: string }
  | { kind: "insert"; card: string; wire: Wire; position: Point }
  | { kind: "remove"; cards: string[] | null; wires: Wire[] }
  | { kind: "move"; cards: string[] | null; by: Point }
  | { kind: "select"; cards: string[] }
  | { kind: "step"; direction: Direction; extend: boolean }
  | { kind: "rename" | "head" | "repeat"; text: string }
  | { kind: "paste"; position: Point }
  | { kind: "visit" | "mend"; problem: Problem | null }
  | { kind: Plain };

export type Send = (gesture: Gesture) => void;

export type Letter = {
  project: string;
  client: string;
  number: number;
  gesture: Gesture;
  selection: string[] | null;
};

/** Streamlit reruns only for a value that changed, so each attempt is marked. */
export type Parcel = { letters: Letter[]; attempt: string };

/** The drawing, and the last gesture of each client that it reflects. */
export type Reply = {
  drawing: Drawing;
  acknowledged: Record<string, number>;
  stamp: { server: string; number: number };
};
