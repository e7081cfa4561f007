/** Buildings and building sites. Each form fills any footprint, seen from above and a little to the south. */

import { CREAM, INK, SHADOW, TURN, at, fillEllipse, hsl, line, shape, fillBox, stroke } from "./shapes.js";
import { paintFlowers } from "./scenery.js";

/** @import {Box} from "../model/camera.js" */
/** @import {BuildingLook, Emblem, Form} from "../model/appearance.js" */
/** @import {Ctx} from "./shapes.js" */

/** Lines on a grid of 24. @type {Record<Emblem, string>} */
const EMBLEMS = {
  cup: "M5 9h11v6a4 4 0 0 1-4 4H9a4 4 0 0 1-4-4zM16 10h2a2.5 2.5 0 0 1 0 5h-2M8.5 4v2M12.5 4v2",
  food: "M6 4v5a2.5 2.5 0 0 0 5 0V4M8.5 4v16M17.5 20V4c-2.5 1.5-3.5 5-3 9h3",
  cone: "M7 11l5 10 5-10zM7 11a5.2 5.2 0 1 1 10 0",
  people: "M7.5 5v.5M16.5 5v.5M5.5 10h4v5h-4zM7.5 15v5M16.5 9.5l3 6.5h-6zM16.5 16v4",
  star: "M12 4l2.4 5.2 5.6.6-4.2 3.8 1.2 5.6-5-2.9-5 2.9 1.2-5.6L4 9.8l5.6-.6z",
  note: "M9 17V6l9-2v11M9 17a2 2 0 1 1 0-.1M18 15a2 2 0 1 1 0-.1",
  cross: "M10 5h4v5h5v4h-5v5h-4v-5H5v-4h5z",
  bag: "M6 9h12l1 10H5zM9 9V7.5a3 3 0 0 1 6 0V9",
  wrench: "M5.5 18.5l7-7M19.5 9a4.2 4.2 0 1 1-4.5-4.5L14.5 9.5z",
  moon: "M19 14a7.5 7.5 0 1 1-9-9 6.5 6.5 0 0 0 9 9z",
};
const WOOD = "#a87848";
const GLASS = "#7fb2cc";

/** @typedef {(ctx: Ctx, w: number, h: number, look: BuildingLook) => void} FormPainter */

/** @param {Ctx} ctx @param {BuildingLook} look @param {number} x @param {number} y @param {number} radius */
function sign(ctx, look, x, y, radius) {
  fillEllipse(ctx, SHADOW, x + 0.02, y + 0.03, radius);
  fillEllipse(ctx, CREAM, x, y, radius);
  const ink = hsl(look.hue, 55, 28);
  at(ctx, x - 0.8 * radius, y - 0.8 * radius, radius / 15, () => {
    if (look.emblem) return stroke(ctx, ink, 2.2, new Path2D(EMBLEMS[look.emblem]));
    Object.assign(ctx, { font: "700 16px system-ui, sans-serif", textAlign: "center", textBaseline: "middle" });
    ctx.fillStyle = ink;
    ctx.fillText(look.initials, 12, 13, 22);
  });
}

/** @param {Ctx} ctx @param {number} hue @param {number} x @param {number} y @param {number} radius */
function canopy(ctx, hue, x, y, radius, peak = 0.35) {
  for (let gore = 0; gore < 12; gore++) {
    ctx.beginPath();
    ctx.moveTo(x, y - radius * peak);
    ctx.ellipse(x, y, radius, radius * 0.7, 0, (gore / 12) * TURN, ((gore + 1.04) / 12) * TURN);
    ctx.fillStyle = gore % 2 ? CREAM : hsl(hue, 72, 56);
    ctx.fill();
  }
}

/** @param {Ctx} ctx @param {number} w @param {number} h @param {string} wall @param {(lightness: number) => string} roof */
function walled(ctx, w, h, wall, roof) {
  const eaves = h - 0.42;
  fillBox(ctx, SHADOW, 0.14, 0.16, w - 0.12, h - 0.14, 0.1);
  fillBox(ctx, wall, 0.1, eaves - 0.1, w - 0.2, 0.44, 0.04);
  for (let x = 0.5; x < w; x++) {
    for (const side of [-0.27, 0.07]) fillBox(ctx, GLASS, x + side, eaves + 0.09, 0.2, 0.16, 0.02);
  }
  const [top, ridge] = [-0.08, eaves * 0.4];
  const hip = Math.min(w, h) * 0.3;
  fillBox(ctx, roof(40), 0.03, top, w - 0.06, eaves - top + 0.04, 0.05);
  shape(ctx, roof(64), 0.05, top, w - 0.05, top, w - hip, ridge, hip, ridge);
  shape(ctx, roof(58), 0.03, top + 0.02, hip, ridge, 0.03, eaves);
  shape(ctx, roof(50), 0.03, eaves, hip, ridge, w - hip, ridge, w - 0.03, eaves);
}

/** Calls `draw` in each cell of a footprint. @param {Ctx} ctx @param {number} w @param {number} h @param {(n: number) => void} draw */
function tiled(ctx, w, h, draw) {
  for (let y = 0; y < h; y++) for (let x = 0; x < w; x++) at(ctx, x, y, 1, () => draw(x + y));
}

/** @type {Record<Form, FormPainter>} */
const FORMS = {
  house(ctx, w, h, look) {
    walled(ctx, w, h, "#f6ecd9", (lightness) => hsl(look.hue, 52, lightness));
    sign(ctx, look, w / 2, (h - 0.5) / 2, Math.min(w, h) > 1 ? 0.4 : 0.26);
  },
  shed(ctx, w, h, look) {
    walled(ctx, w, h, "#c9c3b6", (lightness) => hsl(look.hue, 12, lightness));
    sign(ctx, look, w / 2, (h - 0.5) / 2, Math.min(w, h) > 1 ? 0.4 : 0.26);
  },
  stall(ctx, w, h, look) {
    const hem = h - 0.48;
    fillBox(ctx, SHADOW, 0.14, 0.16, w - 0.12, h - 0.14, 0.1);
    fillBox(ctx, "#5c4634", 0.12, hem - 0.1, w - 0.24, 0.4);
    fillBox(ctx, WOOD, 0.09, h - 0.26, w - 0.18, 0.2, 0.03);
    const stripes = 4 * w + 1;
    const each = (w - 0.08) / stripes;
    for (let stripe = 0; stripe < stripes; stripe++) {
      const left = 0.04 + stripe * each;
      fillEllipse(ctx, stripe % 2 ? "#e9e0cf" : hsl(look.hue, 66, 46), left + each / 2, hem, each / 2);
      fillBox(ctx, stripe % 2 ? CREAM : hsl(look.hue, 72, 57), left, -0.06, each + 0.005, hem + 0.06);
    }
    sign(ctx, look, w / 2, hem / 2 - 0.03, Math.min(w, h) > 1 ? 0.4 : 0.26);
  },
  cart(ctx, w, h, look) {
    const size = Math.min(w, h);
    at(ctx, (w - size) / 2, (h - size) / 2, size, () => {
      fillEllipse(ctx, SHADOW, 0.55, 0.88, 0.44, 0.11);
      fillBox(ctx, hsl(look.hue, 62, 62), 0.1, 0.36, 0.8, 0.46, 0.08);
      for (const x of [0.24, 0.76]) fillEllipse(ctx, INK, x, 0.84, 0.09);
      canopy(ctx, look.hue, 0.5, 0.14, 0.44);
      sign(ctx, look, 0.5, 0.6, 0.21);
    });
  },
  tent(ctx, w, h, look) {
    const [radius, x, y] = [Math.min(w, h * 1.15) * 0.45, w / 2, h * 0.6];
    fillBox(ctx, "#d8ccb4", 0.06, 0.06, w - 0.12, h - 0.12, 0.25);
    fillEllipse(ctx, SHADOW, x + 0.06, y + 0.07, radius, radius * 0.68);
    fillEllipse(ctx, hsl(look.hue, 45, 34), x, y, radius * 0.92, radius * 0.66);
    for (const pole of [-0.7, -0.27, 0.27, 0.7]) {
      line(ctx, "#ffd45e", 0.05, x + pole * radius, y, x + pole * radius, y + radius * (0.62 - 0.35 * pole * pole));
    }
    canopy(ctx, look.hue, x, y - radius * 0.34, radius, 0.45);
    const tip = y - radius * 0.79;
    line(ctx, INK, 0.03, x, tip, x, tip - 0.36);
    shape(ctx, "#ffd45e", x, tip - 0.38, x + 0.28, tip - 0.28, x, tip - 0.18);
  },
  wheel(ctx, w, h, look) {
    const [radius, x] = [Math.min(w, h) * 0.42, w / 2];
    const y = h * 0.8 - radius * 1.15;
    fillBox(ctx, "#d8ccb4", 0.06, 0.06, w - 0.12, h - 0.12, 0.25);
    fillEllipse(ctx, SHADOW, x + 0.1, h * 0.85, radius, radius * 0.16);
    ctx.beginPath();
    ctx.arc(x, y, radius, 0, TURN);
    stroke(ctx, hsl(look.hue, 60, 48), radius * 0.07);
    for (let car = 0; car < 10; car++) {
      const [left, top] = [x + radius * Math.cos((car / 10) * TURN), y + radius * Math.sin((car / 10) * TURN)];
      line(ctx, CREAM, radius * 0.035, x, y, left, top);
      at(ctx, left, top, radius, () => fillBox(ctx, hsl(car * 72, 70, 58), -0.11, -0.04, 0.22, 0.2, 0.06));
    }
    line(ctx, "#59626e", radius * 0.08, x - radius * 0.55, h * 0.85, x, y, x + radius * 0.55, h * 0.85);
    fillEllipse(ctx, "#ffd45e", x, y, radius * 0.13);
  },
  boats(ctx, w, h, look) {
    fillBox(ctx, WOOD, 0.04, 0.04, w - 0.08, h - 0.08, 0.12);
    fillBox(ctx, "#62b9e0", 0.13, 0.13, w - 0.26, h - 0.26, 0.08);
    tiled(ctx, w, h, (n) => {
      shape(ctx, hsl(look.hue + 40 * n, 68, 50), 0.2, 0.58, 0.8, 0.58, 0.68, 0.76, 0.32, 0.76);
      shape(ctx, CREAM, 0.46, 0.08, 0.74, 0.53, 0.46, 0.53);
      shape(ctx, "#ffd45e", 0.42, 0.22, 0.42, 0.53, 0.26, 0.53);
    });
  },
  lawn(ctx, w, h, look) {
    fillBox(ctx, CREAM, 0.05, 0.05, w - 0.1, h - 0.1, 0.25);
    fillBox(ctx, "#4c9e58", 0.11, 0.11, w - 0.22, h - 0.22, 0.2);
    tiled(ctx, w, h, (n) => {
      if (n % 2) return fillEllipse(ctx, "#ecd9a0", 0.5, 0.52, 0.24, 0.15);
      fillEllipse(ctx, "#6cbb70", 0.5, 0.58, 0.32, 0.22);
      fillEllipse(ctx, INK, 0.45, 0.62, 0.07, 0.04);
      line(ctx, CREAM, 0.035, 0.45, 0.61, 0.45, 0.14);
      shape(ctx, hsl(look.hue, 80, 58), 0.46, 0.12, 0.76, 0.23, 0.46, 0.34);
    });
  },
  chairs(ctx, w, h, look) {
    tiled(ctx, w, h, (n) => {
      for (const x of [0.13, 0.55]) {
        fillBox(ctx, SHADOW, x + 0.04, 0.42, 0.33, 0.52, 0.05);
        fillBox(ctx, hsl(look.hue + 150 * n, 68, 54), x, 0.36, 0.32, 0.53, 0.04);
        fillBox(ctx, CREAM, x + 0.11, 0.36, 0.1, 0.53);
      }
      canopy(ctx, look.hue, 0.5, 0.2, 0.34);
    });
  },
  bench(ctx, w, h, look) {
    tiled(ctx, w, h, () => {
      fillBox(ctx, "#d8ccb4", 0.05, 0.12, 0.9, 0.8, 0.12);
      for (const x of [0.22, 0.78]) line(ctx, INK, 0.06, x, 0.28, x, 0.78);
      for (const y of [0.22, 0.36]) fillBox(ctx, hsl(look.hue, 40, 42), 0.12, y, 0.76, 0.1, 0.03);
      fillBox(ctx, hsl(look.hue, 44, 54), 0.1, 0.51, 0.8, 0.18, 0.04);
    });
  },
  bin(ctx, w, h) {
    tiled(ctx, w, h, () => {
      fillEllipse(ctx, SHADOW, 0.55, 0.82, 0.27, 0.1);
      fillBox(ctx, "#35654f", 0.3, 0.32, 0.4, 0.52, 0.09);
      fillBox(ctx, "#ffd45e", 0.3, 0.52, 0.4, 0.07);
      fillEllipse(ctx, "#4b8569", 0.5, 0.33, 0.23, 0.12);
      fillEllipse(ctx, INK, 0.5, 0.33, 0.14, 0.06);
    });
  },
  garden(ctx, w, h, look) {
    fillBox(ctx, "#3f7547", 0.04, 0.08, w - 0.08, h - 0.1, 0.16);
    tiled(ctx, w, h, () => paintFlowers(ctx, look.hue / 120));
  },
};

/** @param {Ctx} ctx @param {Box} box @param {BuildingLook} look */
export function paintBuilding(ctx, box, look) {
  at(ctx, box.x, box.y, 1, () => FORMS[look.form](ctx, box.width, box.height, look));
}

/** An arrow in the cell outside a door, which points at the building.
 * @param {Ctx} ctx @param {Box} box @param {{x: number, y: number}} door @param {string} colour */
export function paintDoor(ctx, box, door, colour) {
  const across = door.x < box.x ? 1 : door.x >= box.x + box.width ? -1 : 0;
  const down = across ? 0 : door.y < box.y ? 1 : -1;
  at(ctx, door.x + 0.5, door.y + 0.5, 1, () => {
    ctx.rotate(Math.atan2(down, across));
    shape(ctx, colour, 0.44, 0, 0.2, -0.2, 0.2, 0.2);
  });
}

/** @param {Ctx} ctx @param {Box} box @param {BuildingLook | undefined} look */
export function paintSite(ctx, box, look) {
  const { x, y, width, height } = box;
  fillBox(ctx, "#b99a70", x + 0.05, y + 0.05, width - 0.1, height - 0.1, 0.08);
  ctx.globalAlpha = 0.3;
  if (look) paintBuilding(ctx, box, look);
  ctx.globalAlpha = 1;
  at(ctx, x, y, 1, () => {
    tiled(ctx, width, height, () =>
      line(ctx, "#75603f", 0.035, 0.15, 0.85, 0.15, 0.15, 0.85, 0.85, 0.85, 0.15, 0.15, 0.15),
    );
    ctx.beginPath();
    ctx.rect(0.07, 0.07, width - 0.14, height - 0.14);
    stroke(ctx, INK, 0.09);
    ctx.setLineDash([0.1, 0.28]);
    stroke(ctx, "#ffc933", 0.09);
  });
}
