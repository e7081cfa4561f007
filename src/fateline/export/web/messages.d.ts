// What the page is told by its HTML, and what it and its worker say to each other.

import type { Bootstrap, Shelf, Story, TableSummary } from "../../web/types/protocol.js";
import type { Part } from "./downloading.js";

/** `storage` names the game's lock, channel and cache. `build` changes whenever any Python does. */
export interface Plan {
  storage: string;
  /** The ids that a browser may have stored the game under, and its identity. */
  ids: string[];
  token: string;
  build: string;
  parts: Part[];
}

/** The replies that a new player would get, where they do not depend on the seed. */
export interface Opening {
  shelf: Shelf;
  open_table?: TableSummary;
  bootstrap?: Bootstrap;
  story?: Story;
}

export type Trouble = "full" | "unavailable" | null;

export type ToWorker = { type: "start"; plan: Plan } | { type: "request"; id: number; name: string; call: string };

export type WorkerStatus =
  | { type: "progress"; percent: number }
  | { type: "ready"; hasPlayed: boolean }
  | { type: "storage"; trouble: Trouble }
  | { type: "failed"; message: string; detail: string };

export type FromWorker = WorkerStatus | { type: "answer"; id: number; text: string };
