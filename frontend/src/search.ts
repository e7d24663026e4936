import type { PaletteEntry } from "./wire";

const plain = (text: string) => text.toLowerCase().replace(/[\s_]/g, "");

/** Those whose name holds the query, the best match first and otherwise in their own order. */
export function matching<Item>(items: Item[], query: string, name: (item: Item) => string): Item[] {
  const wanted = plain(query);
  const rank = (item: Item) => {
    const text = plain(name(item));
    const initials = plain(name(item).replace(/(?<=\w)[a-z]/g, ""));
    const tests = [
      name(item) === query,
      text === wanted,
      text.startsWith(wanted),
      initials.startsWith(wanted),
    ];
    return [...tests, text.includes(wanted)].indexOf(true);
  };
  return items.filter((item) => rank(item) >= 0).sort((a, b) => rank(a) - rank(b));
}

/** A query is a name, or a part of one, and then words that set the layer up: `dense 64 tanh`.
 * A call as in Keras will do too. */
export function findEntries(entries: PaletteEntry[], query: string) {
  const [, called, call] = /^\s*(?:\w+\.)*(\w+)(\(.*)$/.exec(query) ?? [];
  if (called && call) return { found: matching(entries, called, ({ name }) => name), words: call };
  const parts = query
    .trim()
    .replace(/^(bidirectional)\s+(\S+)/i, "$2 $1")
    .split(/\s+/);
  for (let count = parts.length; count > 0; count--) {
    // A number after the name is an argument, though `conv 2` is also how `Conv2D` begins.
    if (count > 1 && /^[\d.]+$/.test(parts[count - 1] ?? "")) continue;
    const found = matching(entries, parts.slice(0, count).join(" "), ({ name }) => name);
    if (found.length > 0) return { found, words: parts.slice(count).join(" ") };
  }
  const told = (entry: PaletteEntry) => `${entry.family} ${entry.summary}`.toLowerCase();
  const found = entries.filter((entry) => told(entry).includes(query.trim().toLowerCase()));
  return { found, words: "" };
}
