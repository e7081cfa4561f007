/** Trees and ornaments, each drawn in a unit square. */

import { ornamentOf, hashToUnit } from "../model/appearance.js";
import { CREAM, SHADOW, TURN, at, fillEllipse, hsl, line, shape, fillBox } from "./shapes.js";

/** @import {Ornament} from "../model/appearance.js" */
/** @import {Placed} from "../view.js" */
/** @import {Ctx} from "./shapes.js" */

const TRUNK = "#8a6240";

/** @param {Ctx} ctx @param {number} seed */
export function paintFlowers(ctx, seed) {
  fillEllipse(ctx, "#d9cfbb", 0.5, 0.56, 0.44, 0.37);
  fillEllipse(ctx, "#4f8a4b", 0.5, 0.54, 0.38, 0.31);
  for (let petal = 0; petal < 9; petal++) {
    const angle = (petal / 9) * TURN;
    const colour = petal % 3 ? hsl(300 + 120 * seed, 82, 70) : CREAM;
    fillEllipse(ctx, colour, 0.5 + 0.26 * Math.cos(angle), 0.53 + 0.2 * Math.sin(angle), 0.06);
  }
  fillEllipse(ctx, "#ffd45e", 0.5, 0.52, 0.09);
}

/** @type {Record<Ornament, (ctx: Ctx, seed: number) => void>} */
const PAINTERS = {
  flowers: paintFlowers,
  tree(ctx, seed) {
    fillBox(ctx, TRUNK, 0.44, 0.5, 0.12, 0.36, 0.03);
    const hue = 110 + 25 * seed;
    fillEllipse(ctx, hsl(hue, 38, 34), 0.5, 0.34, 0.42, 0.37);
    fillEllipse(ctx, hsl(hue, 40, 42), 0.45, 0.26, 0.33, 0.28);
    fillEllipse(ctx, hsl(hue - 10, 44, 52), 0.38, 0.17, 0.15, 0.11);
  },
  pine(ctx) {
    fillBox(ctx, TRUNK, 0.45, 0.6, 0.1, 0.26);
    shape(ctx, "#2d6448", 0.5, 0.1, 0.88, 0.72, 0.12, 0.72);
    shape(ctx, "#3a7a56", 0.5, -0.18, 0.78, 0.42, 0.22, 0.42);
  },
  palm(ctx, seed) {
    line(ctx, TRUNK, 0.09, 0.48, 0.84, 0.54, 0.52, 0.5, 0.2);
    for (let frond = 0; frond < 7; frond++) {
      ctx.save();
      ctx.translate(0.5, 0.2);
      ctx.scale(1, 0.75);
      ctx.rotate(((frond + seed) / 7) * TURN);
      fillEllipse(ctx, frond % 2 ? "#2f7d4f" : "#3f9659", 0.25, 0, 0.25, 0.085);
      ctx.restore();
    }
    fillEllipse(ctx, "#6d4a2f", 0.5, 0.2, 0.055);
  },
  statue(ctx) {
    fillBox(ctx, "#a9a69d", 0.26, 0.62, 0.48, 0.26, 0.03);
    fillBox(ctx, "#d2cfc6", 0.26, 0.55, 0.48, 0.16, 0.03);
    fillBox(ctx, "#528a80", 0.4, 0.16, 0.2, 0.48, 0.07);
    line(ctx, "#528a80", 0.07, 0.56, 0.27, 0.79, 0.15);
    fillEllipse(ctx, "#63a094", 0.5, 0.08, 0.095);
  },
  fountain(ctx) {
    fillEllipse(ctx, "#cfcabd", 0.5, 0.6, 0.45, 0.34);
    fillEllipse(ctx, "#6cc0e4", 0.5, 0.59, 0.36, 0.25);
    line(ctx, CREAM, 0.06, 0.32, 0.42, 0.42, 0.2, 0.5, 0.58, 0.58, 0.2, 0.68, 0.42);
  },
  lamp(ctx) {
    line(ctx, "#39424e", 0.06, 0.5, 0.84, 0.5, 0.15);
    fillEllipse(ctx, "rgb(255 224 130 / 40%)", 0.5, 0.1, 0.22);
    fillEllipse(ctx, "#ffe082", 0.5, 0.1, 0.11);
  },
  stone(ctx) {
    shape(ctx, "#7f858f", 0.15, 0.85, 0.25, 0.42, 0.55, 0.28, 0.82, 0.5, 0.87, 0.85);
    shape(ctx, "#a3a8b0", 0.25, 0.42, 0.55, 0.28, 0.62, 0.55, 0.32, 0.65);
  },
};

/** @param {Ctx} ctx @param {Placed} piece */
export function paintScenery(ctx, piece) {
  const size = Math.min(piece.width, piece.height);
  const painter = PAINTERS[ornamentOf(piece.definitionId)];
  for (let y = 0; y + size <= piece.height; y += size) {
    for (let x = 0; x + size <= piece.width; x += size) {
      at(ctx, piece.x + x, piece.y + y, size, () => {
        fillEllipse(ctx, SHADOW, 0.56, 0.85, 0.32, 0.1);
        painter(ctx, hashToUnit(piece.id));
      });
    }
  }
}
