import { createContext } from "react";
import type { Send } from "./wire";

export const Sending = createContext<Send>(() => {});

/** The owners of the shared layers that are hovered or selected, as JSON. */
export const Lit = createContext("[]");

/** The id of the wire that a dragged card would go into. */
export const Opening = createContext<string | undefined>(undefined);

/** Whether the wire in the hand was taken by its start. */
export const ByItsStart = createContext(false);
