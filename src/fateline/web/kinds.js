// Each kind's screen, by kind id. A page fetches only the one that it shows.

/** @import { Kind, Specimen } from "./types/screen.js" */

/** @type {Record<string, { screen(): Promise<Kind>, specimens(): Promise<{ specimens: Specimen[] }> }>} */
export const KINDS = {
  "story-graph": { screen: () => import("../kinds/story/web/index.js"), specimens: () => import("../kinds/story/web/specimens.js") },
  simulation: { screen: () => import("../kinds/simulation/web/index.js"), specimens: () => import("../kinds/simulation/web/specimens.js") },
  "world-graph": { screen: () => import("../kinds/world/web/index.js"), specimens: () => import("../kinds/world/web/specimens.js") },
};
