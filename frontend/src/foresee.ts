import type { Drawing, DrawnCard, Letter, Point, Port, Wire } from "./wire";

/** A card that was dropped, and that Python has yet to name. */
export type Draft = { key: string; entry: string; position: Point };

export type Sketch = Omit<Drawing, "selection"> & {
  drafts: Draft[];
  /** Null while only Python can know it, as after a paste. */
  selection: string[] | null;
};

/**
 * The drawing as it will probably be once Python has applied the pending gestures.
 * It only bridges the round trip: Python's answer replaces it whole.
 */
export function foresee(drawing: Drawing, pending: Letter[]): Sketch {
  return pending.reduce(apply, { ...drawing, drafts: [] });
}

function apply(sketch: Sketch, { client, number, gesture }: Letter): Sketch {
  const edited = (change: (card: DrawnCard) => DrawnCard, cards = sketch.cards) => ({
    ...sketch,
    cards: cards.map(change),
    can_undo: true,
  });
  switch (gesture.kind) {
    case "add": {
      const { entry, position } = gesture;
      const draft = position ? [{ key: `${client}-${number}`, entry, position }] : [];
      return { ...sketch, drafts: [...sketch.drafts, ...draft], selection: null, can_undo: true };
    }
    case "connect": {
      const source = gesture.source ?? sketch.selection?.at(-1);
      return edited((card) => (source ? connect(card, source, gesture.port) : card));
    }
    case "moveStart":
      return edited((card) => plug(card, gesture.source, gesture.wire));
    case "moveEnd": {
      const { wire, port } = gesture;
      if (wire.target === port.target) return { ...sketch, can_undo: true };
      return edited((card) => connect(disconnect(card, [wire]), wire.source, port));
    }
    case "insert":
      return edited((card) =>
        card.id === gesture.card ? { ...card, position: gesture.position } : card,
      );
    case "remove": {
      const gone = gesture.cards ?? sketch.selection ?? [];
      const left = sketch.cards.filter((card) => !gone.includes(card.id));
      const selection = gesture.cards ? sketch.selection : [];
      return { ...edited((card) => disconnect(card, gesture.wires), left), selection };
    }
    case "move": {
      const moved = new Set(gesture.cards ?? sketch.selection);
      return edited((card) => {
        const position = { x: card.position.x + gesture.by.x, y: card.position.y + gesture.by.y };
        return moved.has(card.id) ? { ...card, position } : card;
      });
    }
    case "select":
      return { ...sketch, selection: gesture.cards };
    case "dismiss":
      return { ...sketch, selection: [] };
    case "copy":
    case "look":
    case "train":
      return sketch;
    default:
      return { ...sketch, selection: null, can_undo: true, can_redo: true };
  }
}

function connect(card: DrawnCard, source: string, port: Port): DrawnCard {
  const index = card.many ? [...card.inputs, ""].indexOf("") : port.index;
  return plug(card, source, { ...port, index });
}

function plug(card: DrawnCard, source: string, { target, index }: Port): DrawnCard {
  if (card.id !== target) return card;
  const inputs = [...card.inputs];
  inputs[index] = source;
  return { ...card, inputs: Array.from(inputs, (input) => input ?? ""), flows: [] };
}

function disconnect(card: DrawnCard, wires: Wire[]): DrawnCard {
  const cut = wires.filter((wire) => wire.target === card.id).map((wire) => wire.index);
  if (cut.length === 0) return card;
  const hole = card.many ? [] : [""];
  const inputs = card.inputs.flatMap((source, index) => (cut.includes(index) ? hole : [source]));
  return { ...card, inputs, flows: [] };
}
