// A story's part of the author's panel: its map, and which passage each paragraph on the page belongs to.

import { loadStylesheet } from "../../../../web/ui/dom.js";

/** @import { PassageQuery } from "../../../../web/desk/types.js" */

export const stylesheet = new URL("./story-desk.css", import.meta.url);

export async function loadMap() {
  const styled = loadStylesheet(new URL("./map/map.css", import.meta.url));
  const [{ drawMap }] = await Promise.all([import("./map/map.js"), styled]);
  return drawMap;
}

export const TRACEABLE = "[data-passage], .chosen > p";

/** Enough to tell one paragraph of a passage from another. */
const MOST_QUOTED = 1000;

/**
 * @param {Element} text
 * @returns {PassageQuery}
 */
export function queryFor(text) {
  const passage = text.getAttribute("data-passage");
  return {
    turn: Number(text.closest("[data-turn]")?.getAttribute("data-turn")),
    passage: passage === null ? null : Number(passage),
    paragraph: [...(text.textContent ?? "")].slice(0, MOST_QUOTED).join(""),
  };
}
