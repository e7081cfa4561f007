// A world's cover on the shelf: buildings along a street, on an isometric plot.

import { svg } from "../../../web/ui/dom.js";

/** @import { Listing } from "../../../web/types/screen.js" */

/** @type {Listing} */
export const listing = { coverPattern: plot };

/** @param {number} percent How light a face of a building is. */
const fill = (percent) => ({ fill: `color-mix(in srgb, var(--cover-ink) ${percent}%, var(--cover-background))` });

/** @param {() => number} random */
function plot(random) {
  const side = 8;
  /** @type {(across: number, down: number, up?: number) => string} */
  const at = (across, down, up = 0) => `${180 + (across - down) * 20} ${14 + (across + down) * 9 - up}`;
  /** @type {SVGElement[]} */
  const shapes = [];
  for (let line = 0; line <= side; line++) {
    shapes.push(
      svg("path", { class: "faint", d: `M${at(line, 0)}L${at(line, side)}M${at(0, line)}L${at(side, line)}` }),
    );
  }
  const [lane, street] = [4 + Math.floor(random() * 2), 2 + Math.floor(random() * 3)];
  const d = `M${at(-6, lane + 0.5)}L${at(street + 0.5, lane + 0.5)}L${at(street + 0.5, 6.5)}L${at(7.5, 6.5)}`;
  shapes.push(svg("path", { class: "thread", d }));
  shapes.push(svg("circle", { class: "knot", cx: 200, cy: 140, r: 4.5 }));
  for (let x = 0; x < side; x++) {
    for (let y = 0; y < 6; y++) {
      if (x + y < 2 || (y >= lane && x <= street + 1) || random() > 0.24) continue;
      const up = 6 + random() * (y > 3 ? 6 : 20);
      const [left, near, right] = [at(x, y + 1, up), at(x + 1, y + 1, up), at(x + 1, y, up)];
      shapes.push(
        svg("path", { style: fill(48), d: `M${left}L${near}L${at(x + 1, y + 1)}L${at(x, y + 1)}z` }),
        svg("path", { style: fill(24), d: `M${right}L${near}L${at(x + 1, y + 1)}L${at(x + 1, y)}z` }),
        svg("path", { style: fill(85), d: `M${at(x, y, up)}L${left}L${near}L${right}z` }),
      );
    }
  }
  return shapes;
}
