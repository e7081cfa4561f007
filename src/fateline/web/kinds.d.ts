// The kinds of game that this client can show. `kinds.js` is not a file: `files.py` generates it from Python's list.

import type { DeskModule } from "./desk/types.js";
import type { Example, Listing, ScreenModule } from "./types/screen.js";

export interface Kind extends Listing {
  /** What the shelf calls it. */
  readonly label: string;
  /** The action that a table's clock submits, or null if only players move. */
  readonly clockAction: string | null;
  /** The actions that do not make one another stale. */
  readonly independentActions: readonly string[];
  /** Fetches the kind's screen, or the generic one if it has none. */
  screen(): Promise<ScreenModule>;
  /** Its part of the author's panel. Only a watched server has it. */
  desk?(): Promise<DeskModule>;
  examples?(): Promise<{ examples: Example[] }>;
}

/** By id. */
export const KINDS: Readonly<Record<string, Kind>>;

/** Whether the server was started with `--watch`. */
export const IS_WATCHED: boolean;
