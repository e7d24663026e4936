import { useLayoutEffect, useRef, useState } from "react";

// biome-ignore lint/suspicious/noExplicitAny: it stands for any handler.
type Handlers = Record<string, (...parts: any[]) => unknown>;

/** Functions that never change, and that call the latest of `handlers`. */
export function useStable<Own extends Handlers>(handlers: Own): Own {
  const latest = useRef(handlers);
  useLayoutEffect(() => {
    latest.current = handlers;
  });
  const [stable] = useState(() =>
    Object.fromEntries(
      Object.keys(handlers).map((name) => [
        name,
        (...parts: unknown[]) => latest.current[name]?.(...parts),
      ]),
    ),
  );
  return stable as Own;
}
