/** Trees and ornaments, each drawn in a unit square. */

import { ornamentOf, scatter } from "../model/looks.js";
import { CREAM, SHADOW, TURN, at, disc, hsl, line, shape, slab } from "./brush.js";

/** @import {Ornament} from "../model/looks.js" */
/** @import {Placed} from "../view.js" */
/** @import {Pen} from "./brush.js" */

const TRUNK = "#8a6240";

/** @param {Pen} pen @param {number} seed */
export function paintFlowers(pen, seed) {
  disc(pen, "#d9cfbb", 0.5, 0.56, 0.44, 0.37);
  disc(pen, "#4f8a4b", 0.5, 0.54, 0.38, 0.31);
  for (let petal = 0; petal < 9; petal++) {
    const angle = (petal / 9) * TURN;
    const colour = petal % 3 ? hsl(300 + 120 * seed, 82, 70) : CREAM;
    disc(pen, colour, 0.5 + 0.26 * Math.cos(angle), 0.53 + 0.2 * Math.sin(angle), 0.06);
  }
  disc(pen, "#ffd45e", 0.5, 0.52, 0.09);
}

/** @type {Record<Ornament, (pen: Pen, seed: number) => void>} */
const PAINTERS = {
  flowers: paintFlowers,
  tree(pen, seed) {
    slab(pen, TRUNK, 0.44, 0.5, 0.12, 0.36, 0.03);
    const hue = 110 + 25 * seed;
    disc(pen, hsl(hue, 38, 34), 0.5, 0.34, 0.42, 0.37);
    disc(pen, hsl(hue, 40, 42), 0.45, 0.26, 0.33, 0.28);
    disc(pen, hsl(hue - 10, 44, 52), 0.38, 0.17, 0.15, 0.11);
  },
  pine(pen) {
    slab(pen, TRUNK, 0.45, 0.6, 0.1, 0.26);
    shape(pen, "#2d6448", 0.5, 0.1, 0.88, 0.72, 0.12, 0.72);
    shape(pen, "#3a7a56", 0.5, -0.18, 0.78, 0.42, 0.22, 0.42);
  },
  palm(pen, seed) {
    line(pen, TRUNK, 0.09, 0.48, 0.84, 0.54, 0.52, 0.5, 0.2);
    for (let frond = 0; frond < 7; frond++) {
      pen.save();
      pen.translate(0.5, 0.2);
      pen.scale(1, 0.75);
      pen.rotate(((frond + seed) / 7) * TURN);
      disc(pen, frond % 2 ? "#2f7d4f" : "#3f9659", 0.25, 0, 0.25, 0.085);
      pen.restore();
    }
    disc(pen, "#6d4a2f", 0.5, 0.2, 0.055);
  },
  statue(pen) {
    slab(pen, "#a9a69d", 0.26, 0.62, 0.48, 0.26, 0.03);
    slab(pen, "#d2cfc6", 0.26, 0.55, 0.48, 0.16, 0.03);
    slab(pen, "#528a80", 0.4, 0.16, 0.2, 0.48, 0.07);
    line(pen, "#528a80", 0.07, 0.56, 0.27, 0.79, 0.15);
    disc(pen, "#63a094", 0.5, 0.08, 0.095);
  },
  fountain(pen) {
    disc(pen, "#cfcabd", 0.5, 0.6, 0.45, 0.34);
    disc(pen, "#6cc0e4", 0.5, 0.59, 0.36, 0.25);
    line(pen, CREAM, 0.06, 0.32, 0.42, 0.42, 0.2, 0.5, 0.58, 0.58, 0.2, 0.68, 0.42);
  },
  lamp(pen) {
    line(pen, "#39424e", 0.06, 0.5, 0.84, 0.5, 0.15);
    disc(pen, "rgb(255 224 130 / 40%)", 0.5, 0.1, 0.22);
    disc(pen, "#ffe082", 0.5, 0.1, 0.11);
  },
  stone(pen) {
    shape(pen, "#7f858f", 0.15, 0.85, 0.25, 0.42, 0.55, 0.28, 0.82, 0.5, 0.87, 0.85);
    shape(pen, "#a3a8b0", 0.25, 0.42, 0.55, 0.28, 0.62, 0.55, 0.32, 0.65);
  },
};

/** @param {Pen} pen @param {Placed} piece */
export function paintScenery(pen, piece) {
  const size = Math.min(piece.width, piece.height);
  const painter = PAINTERS[ornamentOf(piece.definitionId)];
  for (let y = 0; y + size <= piece.height; y += size) {
    for (let x = 0; x + size <= piece.width; x += size) {
      at(pen, piece.x + x, piece.y + y, size, () => {
        disc(pen, SHADOW, 0.56, 0.85, 0.32, 0.1);
        painter(pen, scatter(piece.id));
      });
    }
  }
}
