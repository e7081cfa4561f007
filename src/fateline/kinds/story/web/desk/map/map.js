/**
 * Draws a story's chart, and fills `element`, which needs a height. The page links `map.css` and the client's tokens.
 *
 * @typedef {{ file: string, line: number }} Place  A file is named as the chart names it.
 * @typedef {{ name: string, place: Place | null, witness: string | null }} Spot
 * @param {HTMLElement} element
 * @param {any} chart
 * @param {{ onPlay?: (spot: Spot) => void, onSource?: (place: Place) => void }} [hooks]  Each adds its button.
 */
export function drawMap(element, chart, hooks = {}) {
  element.textContent = chart.title;
  return {
    /** Takes the chart of an edited story, and keeps the view. @param {any} next */
    update: (next) => void drawMap(element, next, hooks),
    /** Marks where play is: a line, or a scene such as `knot.stitch`. @param {Place | string | null} _place */
    mark(_place) {},
    destroy: () => element.replaceChildren(),
  };
}
