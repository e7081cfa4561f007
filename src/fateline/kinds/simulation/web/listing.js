// A simulation's cover on the shelf: a line that climbs across a grid of weeks.

import { svg } from "../../../web/ui/dom.js";

/** @import { Listing } from "../../../web/types/screen.js" */

/** @type {Listing} */
export const listing = { coverPattern: weeks };

/** @param {() => number} random */
function weeks(random) {
  /** @type {SVGElement[]} */
  const dots = [];
  let [row, d, x, y] = [5, "M0 130", 0, 130];
  for (let column = 0; column < 16; column++) {
    for (let each = 0; each < 7; each++) {
      dots.push(svg("circle", { class: "dot", cx: 30 + column * 20, cy: 20 + each * 20, r: each < row ? 1 : 2.2 }));
    }
    if (column % 3 > 0) continue;
    const [toX, toY] = [30 + column * 20, 20 + row * 20];
    d += `C${x + 26} ${y} ${toX - 26} ${toY} ${toX} ${toY}`;
    [x, y] = [toX, toY];
    row = Math.max(1, Math.min(6, Math.round(4.6 - column * 0.3 + (random() - 0.5) * 3.4)));
  }
  return [...dots, svg("path", { class: "thread", d }), svg("circle", { class: "knot", cx: x, cy: y, r: 5 })];
}
