import type { Sketch } from "./foresee";
import { portsOf, upstream } from "./graph";
import { ALL, type Commands, written } from "./keys";
import type { Option, Prompt } from "./Picker";
import { findEntries, matching } from "./search";
import type { Landing, Send } from "./wire";

export function addPrompt(sketch: Sketch, send: Send, landing: Landing, initial = ""): Prompt {
  // What a wire leads into must take an input.
  const isFed = Boolean(landing.sources?.length || landing.port?.source);
  const entries = sketch.palette.filter((entry) => !(isFed && entry.starts));
  const canInsert = landing.sources?.length !== 0 && sketch.selection?.length !== 0;
  return {
    label: "Add a layer",
    initial,
    hint: `Settings can follow: dense 64 tanh x2${canInsert ? "\nShift+Enter inserts it into the chain" : ""}`,
    options(query) {
      const { found, words } = findEntries(entries, query);
      return found.map(({ key, name, family, summary }) => ({
        label: name,
        note: words,
        family,
        summary,
        pick: (between) => send({ kind: "add", entry: key, words, ...landing, between }),
      }));
    },
  };
}

export function wirePrompt({ cards, selection }: Sketch, send: Send): Prompt {
  const above = upstream(cards, selection ?? []);
  const options = cards
    .filter((card) => !above.has(card.id))
    .flatMap((card) =>
      (card.many ? [""] : portsOf(card)).map((name, index) => ({
        label: `${card.name} ${name}`.trim(),
        isTaken: !card.many && Boolean(card.inputs[index]),
        note: !card.many && card.inputs[index] ? "replaces its wire" : card.type,
        family: card.family,
        pick: () =>
          send({ kind: "connect", source: null, port: { target: card.id, index, source: null } }),
      })),
    )
    .sort((a, b) => Number(a.isTaken) - Number(b.isTaken));
  return choice("Wire to", options);
}

export function headPrompt(targets: string[], send: Send): Prompt {
  const options = targets.map((text) => ({
    label: text,
    pick: () => send({ kind: "head", text }),
  }));
  return choice("The column to predict", options);
}

export function commandPrompt(commands: Commands): Prompt {
  const options = ALL.flatMap(({ name, label, keys }) => {
    const pick = name !== "menu" && name !== "dismiss" && commands[name];
    return pick ? [{ label, note: written(keys[0]), pick }] : [];
  });
  return choice("Find a command", options);
}

function choice(label: string, options: Option[]): Prompt {
  return { label, options: (query) => matching(options, query, (option) => option.label) };
}
