// Python owns this format: change components/canvas_bridge.py first.

export type Point = { x: number; y: number };
export type Positions = Record<string, Point>;

export type PaletteEntry = { type: string; family: string; summary: string; starts: boolean };

export type DrawnNode = {
  id: string;
  type: string;
  family: string;
  detail: string;
  position: Point | null;
  ports: string[];
  many: boolean;
  inputs: string[];
  shape: string;
  parameters: string;
  state: "ok" | "problem" | "waiting" | "unused";
  problems: string[];
  marks: string[];
  group: string | null;
  shared: string | null;
  head: { target: string; loss: string } | null;
};

export type Drawing = {
  project: string;
  palette: PaletteEntry[];
  nodes: DrawnNode[];
  selected: string | null;
  can_undo: boolean;
  can_redo: boolean;
};

export type WireEnd = { target: string; index: number };
export type Link = { source: string; target: string; port: number };

export type Gesture =
  | { kind: "add"; type: string; position: Point }
  | ({ kind: "connect" } & Link)
  | { kind: "remove"; nodes: string[]; wires: WireEnd[] }
  | { kind: "move" | "place"; positions: Positions }
  | { kind: "select"; node: string | null; nodes: string[] }
  | { kind: "undo" | "redo" };

export type Send = (gesture: Gesture) => void;

export type Letter = { project: string; client: string; number: number; gesture: Gesture };

/** Streamlit reruns only for a value that changed, so each attempt is marked. */
export type Parcel = { letters: Letter[]; attempt: string };

/** The drawing, and the last gesture of each client that it reflects. */
export type Reply = { drawing: Drawing; acknowledged: Record<string, number> };
