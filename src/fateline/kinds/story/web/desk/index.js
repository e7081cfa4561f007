// A story's part of the author's panel: its map, and which passage each paragraph on the page belongs to.

/** @import { PassageQuery } from "../../../../web/desk/types.js" */

export { drawMap } from "./map/map.js";

export const stylesheets = ["./story-desk.css", "./map/map.css"].map((name) => new URL(name, import.meta.url));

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
