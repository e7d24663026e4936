import type { Drawing, DrawnNode, Letter, Link, Point, WireEnd } from "./wire";

/** A node that was added, and that Python has yet to name. */
export type Draft = { key: string; type: string; position: Point };

export type Sketch = Drawing & { drafts: Draft[]; selectedByHand: boolean };

/**
 * The drawing as it will probably be once Python has applied the pending gestures.
 * It only bridges the round trip: Python's answer replaces it whole.
 */
export function foresee(drawing: Drawing, pending: Letter[]): Sketch {
  return pending.reduce(apply, { ...drawing, drafts: [], selectedByHand: false });
}

function apply(sketch: Sketch, { client, number, gesture }: Letter): Sketch {
  switch (gesture.kind) {
    case "add": {
      const draft = { key: `${client}-${number}`, type: gesture.type, position: gesture.position };
      return { ...sketch, drafts: [...sketch.drafts, draft], selected: null, can_undo: true };
    }
    case "connect": {
      const nodes = sketch.nodes.map((node) => connect(node, gesture));
      return { ...sketch, nodes, can_undo: true };
    }
    case "remove": {
      const nodes = sketch.nodes
        .filter((node) => !gesture.nodes.includes(node.id))
        .map((node) => disconnect(node, gesture.nodes, gesture.wires));
      return { ...sketch, nodes, can_undo: true };
    }
    case "move":
    case "place": {
      const positions = new Map(Object.entries(gesture.positions));
      const nodes = sketch.nodes.map((node) => ({
        ...node,
        position: positions.get(node.id) ?? node.position,
      }));
      return { ...sketch, nodes, can_undo: sketch.can_undo || gesture.kind === "move" };
    }
    case "select":
      return { ...sketch, selected: gesture.node, selectedByHand: true };
    case "undo":
      return { ...sketch, can_redo: true };
    case "redo":
      return { ...sketch, can_undo: true };
  }
}

function connect(node: DrawnNode, { source, target, port }: Link): DrawnNode {
  if (node.id !== target) return node;
  const inputs = [...node.inputs];
  inputs[node.many ? inputs.length : port] = source;
  return { ...node, inputs: Array.from(inputs, (input) => input ?? "") };
}

function disconnect(node: DrawnNode, sources: string[], wires: WireEnd[]): DrawnNode {
  const inputs = node.inputs.flatMap((source, index) => {
    const cut = wires.some((wire) => wire.target === node.id && wire.index === index);
    if (!cut && !sources.includes(source)) return [source];
    return node.many ? [] : [""];
  });
  return { ...node, inputs };
}
