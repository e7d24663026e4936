import { useReactFlow } from "@xyflow/react";
import type { RefObject } from "react";
import { framesOf } from "./Frames";
import type { Sketch } from "./foresee";
import { boxOf, CARD, centredOn, type FlowNode, type FlowWire } from "./graph";
import type { Commands } from "./keys";
import { addPrompt, commandPrompt, headPrompt, wirePrompt } from "./prompts";
import type { usePrompt } from "./usePrompt";
import { GLIDE, type useView } from "./useView";
import type { Landing, Plain, Point, Send } from "./wire";

const INSPECTOR_FIELD = ".st-key-inspector:not(:has([data-stale=true])) input";

type Parts = {
  sketch: Sketch;
  send: Send;
  nodes: FlowNode[];
  wires: FlowWire[];
  view: ReturnType<typeof useView>;
  prompt: ReturnType<typeof usePrompt>;
  /** Where the pointer is on the screen, while it is over the stage. */
  pointer: RefObject<Point | undefined>;
  frame: RefObject<HTMLElement | null>;
  showHelp: () => void;
};

export function useCommands(parts: Parts) {
  const { sketch, send, nodes, wires, view, prompt, pointer, frame, showHelp } = parts;
  const flow = useReactFlow();
  const chosen = nodes.filter((node) => node.selected);
  // Before Python has said what is selected, any command may apply to it.
  const some = (test: (node: FlowNode) => unknown = () => true) =>
    sketch.selection === null || chosen.some(test);
  const inBlock = some(({ data }) => data.folded || data.frame);
  // A box selects the wires of its cards too, which must not keep their chain from closing.
  const chosenWires = wires
    .filter(({ selected }) => selected)
    .map(({ data }) => data.wire)
    .filter((wire) => !chosen.some(({ id }) => id === wire.source || id === wire.target));
  const plain = (kind: Plain, applies: boolean) => applies && (() => send({ kind }));

  const last = chosen.find(({ id }) => id === sketch.selection?.at(-1));
  const beside = last && { x: last.position.x + CARD.width + 16, y: last.position.y };
  const pointed = () => pointer.current && flow.screenToFlowPosition(pointer.current);

  /** A new layer goes into the selected wire, or else after the selected cards. */
  const landing: Landing = {
    position: null,
    sources: null,
    port: chosenWires.length === 1 && chosen.length === 0 ? (chosenWires[0] ?? null) : null,
    between: false,
  };
  const find = (initial = "") => prompt.open(addPrompt(sketch, send, landing, initial), beside);

  function rename() {
    const block = framesOf(nodes).find(
      ({ members }) => members.length === chosen.length && members.every((node) => node.selected),
    );
    const named = block && chosen.length > 1 ? block : last && { ...last.data, box: boxOf(last) };
    const submit = (text: string) => send({ kind: "rename", text });
    if (named) prompt.cover({ label: "New name", initial: named.name, submit }, named.box);
    else prompt.open({ label: "New name", initial: "", submit });
  }

  function inspect(framesLeft = 120) {
    const isAnswered = frame.current?.dataset.pending === "0";
    // The first field is the name, which has a key of its own.
    const [name, setting] = document.querySelectorAll<HTMLInputElement>(INSPECTOR_FIELD);
    const field = isAnswered ? (setting ?? name) : undefined;
    if (field) field.select();
    else if (framesLeft > 0) requestAnimationFrame(() => inspect(framesLeft - 1));
    field?.focus();
  }

  const repeat = (text: string) => send({ kind: "repeat", text });
  const { targets } = sketch;
  const commands: Commands = {
    add: () => find(),
    wire: some() && (() => prompt.open(wirePrompt(sketch, send), beside)),
    head:
      some() &&
      (() =>
        targets
          ? prompt.open(headPrompt(targets, send), beside)
          : send({ kind: "head", text: "" })),
    rename: some() && rename,
    inspect: () => inspect(),
    visit: nodes.length > 0 && (() => send({ kind: "visit", problem: null })),
    mend: nodes.length > 0 && (() => send({ kind: "mend", problem: null })),
    train: plain("train", true),
    undo: plain("undo", sketch.can_undo),
    redo: plain("redo", sketch.can_redo),
    remove:
      (some() || chosenWires.length > 0) &&
      (() => send({ kind: "remove", cards: null, wires: chosenWires })),
    copy: plain("copy", some()),
    cut: plain("cut", some()),
    paste: () => send({ kind: "paste", position: centredOn(pointed() ?? view.middle()) }),
    duplicate: plain("duplicate", some()),
    twin: plain("twin", some()),
    unshare: plain(
      "unshare",
      some(({ data }) => data.shared.length),
    ),
    group: plain("group", sketch.selection === null || chosen.length > 1),
    ungroup: plain("ungroup", inBlock),
    fold: plain("fold", inBlock),
    repeat:
      some() &&
      (() => prompt.open({ label: "How many times in all?", initial: "", submit: repeat }, beside)),
    selectAll: nodes.length > 0 && (() => send({ kind: "select", cards: nodes.map((n) => n.id) })),
    dismiss: plain("dismiss", true),
    tidy:
      nodes.length > 0 &&
      (() => {
        send({ kind: "tidy" });
        view.fitAfterAnswer();
      }),
    fit: nodes.length > 0 && (() => view.fit(GLIDE)),
    zoomIn: () => flow.zoomIn(GLIDE),
    zoomOut: () => flow.zoomOut(GLIDE),
    menu: () => prompt.open(commandPrompt(commands), pointed() ?? beside),
    help: showHelp,
  };
  return { commands, find, landing };
}
