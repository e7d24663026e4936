/** Every command: its name for people, and its keys. Letters are left for finding a layer. */
export const COMMANDS = {
  Build: {
    add: ["Add a layer", "a–z"],
    wire: ["Wire to…", ">"],
    head: ["Attach a head", "@"],
    rename: ["Rename", "F2"],
    inspect: ["Edit the settings", "Enter"],
    visit: ["Go to the next problem", "F8"],
    mend: ["Mend the problem", "Mod+."],
    train: ["Train", "Mod+Enter"],
  },
  Edit: {
    undo: ["Undo", "Mod+Z"],
    redo: ["Redo", "Mod+Shift+Z", "Mod+Y"],
    remove: ["Delete", "Delete", "Backspace"],
    copy: ["Copy", "Mod+C"],
    cut: ["Cut", "Mod+X"],
    paste: ["Paste", "Mod+V"],
    duplicate: ["Duplicate", "Mod+D"],
    twin: ["Duplicate with shared weights", "Mod+Shift+D"],
    unshare: ["Stop sharing weights", "Mod+U"],
  },
  Blocks: {
    group: ["Group into a block", "Mod+G"],
    ungroup: ["Ungroup", "Mod+Shift+G"],
    fold: ["Fold or unfold", "Space"],
    repeat: ["Repeat…", "*"],
  },
  View: {
    selectAll: ["Select all", "Mod+A"],
    dismiss: ["Select nothing, or return to the canvas", "Escape"],
    tidy: ["Tidy up", "#"],
    fit: ["Fit to view", "."],
    zoomIn: ["Zoom in", "+", "="],
    zoomOut: ["Zoom out", "-"],
    menu: ["Find a command", "/", "ContextMenu"],
    help: ["List the keys", "?"],
  },
} as const;

type Sections = typeof COMMANDS;
export type Command = { [Section in keyof Sections]: keyof Sections[Section] }[keyof Sections];

/** What each command does, or false while there is nothing for it to do. */
export type Commands = Record<Command, (() => void) | false>;

export const ALL = Object.values(COMMANDS).flatMap((section) =>
  Object.entries<readonly string[]>(section).map(([name, [label = "", ...keys]]) => ({
    name: name as Command,
    label,
    keys,
  })),
);

const MAC = /Mac|iPhone|iPad/.test(navigator.userAgent);

export function written(keys = ""): string {
  return keys.replace("Mod+", MAC ? "⌘" : "Ctrl+").replace("Escape", "Esc");
}

/** A key press, spelt as in `COMMANDS`. */
export function spelt({ key, ctrlKey, metaKey, altKey, shiftKey }: KeyboardEvent): string {
  // On Windows, AltGr reports both Ctrl and Alt, and many keyboards need it for @ and #.
  const mod = (ctrlKey || metaKey) && !altKey;
  const isLetter = /^[a-z]$/i.test(key);
  if (altKey && (isLetter || key.length > 1)) return `Alt+${key}`;
  const shift = shiftKey && (key.length > 1 || (mod && isLetter));
  const name = key === " " ? "Space" : mod && isLetter ? key.toUpperCase() : key;
  return `${mod ? "Mod+" : ""}${shift ? "Shift+" : ""}${name}`;
}
