// Each kind's screen, by kind id. A page fetches only the one that it shows.

/** @import { Kind, Specimen } from "../types/screen.js" */

/** @type {Record<string, { screen(): Promise<Kind>, specimens(): Promise<{ specimens: Specimen[] }> }>} */
export const KINDS = {
  "story-graph": { screen: () => import("./story/index.js"), specimens: () => import("./story/specimens.js") },
  simulation: { screen: () => import("./simulation/index.js"), specimens: () => import("./simulation/specimens.js") },
  "world-graph": { screen: () => import("./world/index.js"), specimens: () => import("./world/specimens.js") },
};
