import { type RefObject, useEffect, useEffectEvent, useRef } from "react";
import { ALL, type Command, type Commands, spelt } from "./keys";
import type { Direction, Send } from "./wire";

const NUDGE = 16;
const ARROWS: Record<Direction, [number, number]> = {
  up: [0, -1],
  down: [0, 1],
  left: [-1, 0],
  right: [1, 0],
};
const FIELDS = "input, textarea, dialog, [role=dialog], [role=listbox]";
const CONTROLS = "button, a, summary";
const PRESSING = /^(Enter|Space)$/;
const USING = /^(Enter|Space|Delete|Backspace|(Shift\+)?Arrow\w+)$/;
const IN_FORMS: (Command | undefined)[] = ["undo", "redo", "train"];

type Handlers = { commands: Commands; send: Send; find: (letter: string) => void };

/** The canvas's keys work all over the page, except where a field or a button needs them. */
export function useKeys(frame: RefObject<HTMLElement | null>, { commands, send, find }: Handlers) {
  // While a field holds text that it has not handed over, Ctrl+Z is for that text.
  const isTyping = useRef(false);

  const onKeyDown = useEffectEvent((event: KeyboardEvent) => {
    const [canvas, target] = [frame.current, event.composedPath()[0]];
    if (!canvas?.isConnected || !(target instanceof Element) || event.isComposing) return;
    const keys = spelt(event);
    const command = ALL.find((entry) => entry.keys.includes(keys))?.name;
    const isOurs = canvas.contains(target);
    const field = target.closest(FIELDS);
    const control = target.closest(CONTROLS);

    if (command === "dismiss" && !isOurs && (field || control)) {
      if (target.closest(".st-key-inspector") && target.ariaExpanded !== "true") canvas.focus();
      return;
    }
    if (field && (isOurs || isTyping.current || !IN_FORMS.includes(command))) return;
    if (control && (isOurs ? PRESSING : USING).test(keys)) return;
    if (command === "copy" && !isOurs && getSelection()?.toString()) return;

    // The canvas may not have heard yet of the form's edit that there is to undo.
    const known = field ? { ...commands, undo: () => send({ kind: "undo" }) } : commands;
    const action = command ? known[command] : (arrow(keys, send) ?? letter(keys, find));
    if (action === undefined) return;
    event.preventDefault();
    // Streamlit would take `r` and `c` for itself.
    event.stopPropagation();
    if (!field) canvas.focus({ preventScroll: true });
    if (action) action();
  });

  useEffect(() => {
    const listening = new AbortController();
    const options = { capture: true, signal: listening.signal };
    const typing = (is: boolean) => () => {
      isTyping.current = is;
    };
    addEventListener("keydown", onKeyDown, options);
    addEventListener("input", (event) => typing(event instanceof InputEvent)(), options);
    addEventListener("keyup", (event) => event.key === "Enter" && typing(false)(), options);
    addEventListener("focusout", typing(false), options);
    addEventListener("pointerup", typing(false), options);
    return () => listening.abort();
  }, []);
}

function arrow(keys: string, send: Send) {
  const [, modifier, name] = /^(Mod\+|Shift\+)?Arrow(\w+)$/.exec(keys) ?? [];
  if (!name) return undefined;
  const direction = name.toLowerCase() as Direction;
  const [x, y] = ARROWS[direction];
  return modifier === "Mod+"
    ? () => send({ kind: "move", cards: null, by: { x: x * NUDGE, y: y * NUDGE } })
    : () => send({ kind: "step", direction, extend: modifier === "Shift+" });
}

function letter(keys: string, find: (letter: string) => void) {
  return /^\p{L}$/u.test(keys) ? () => find(keys) : undefined;
}
