import type { KeyboardEvent } from "react";

export type Command = "undo" | "redo" | "remove" | "tidy" | "fit" | "zoomIn" | "zoomOut";

/** What each command does, or false while there is nothing for it to do. */
export type Commands = Record<Command, (() => void) | false>;

const MAC = /Mac|iPhone|iPad/.test(navigator.userAgent);

export const SHORTCUTS: Partial<Record<Command, string>> = {
  undo: MAC ? "⌘Z" : "Ctrl+Z",
  redo: MAC ? "⇧⌘Z" : "Ctrl+Shift+Z",
  remove: MAC ? "⌫" : "Del",
  zoomIn: "Wheel",
  zoomOut: "Wheel",
};

export function commandFor(event: KeyboardEvent): Command | undefined {
  if (event.key === "Delete" || event.key === "Backspace") return "remove";
  if ((event.ctrlKey || event.metaKey) && event.key.toLowerCase() === "z") {
    return event.shiftKey ? "redo" : "undo";
  }
  return undefined;
}
