/** Guests and staff. Each costume is drawn once at the size in use, and then stamped. */

import { CREAM, INK, SHADOW, disc, hsl, line, sheet, slab } from "./brush.js";

/** @import {Figure} from "../model/crowd.js" */
/** @import {Pen} from "./brush.js" */

const SKINS = ["#f6d3b3", "#e0ac82", "#b57d54", "#7d5236"];
const HAIR = ["#d9a441", "#5a3a24", "#26211f", "#26211f"];
// A stamp in cells, and where in it the feet are.
const STAMP = { width: 0.44, height: 0.84, x: 0.22, y: 0.78 };
const SMALLEST = 14;

/** The feet are at the origin. @param {Pen} pen @param {Pick<Figure, "hue" | "isStaff" | "mood">} person @param {number} skin */
export function paintPerson(pen, { hue, isStaff, mood }, skin) {
  disc(pen, SHADOW, 0.015, 0, 0.13, 0.045);
  for (const x of [-0.045, 0.045]) line(pen, INK, 0.06, x, -0.12, x, -0.025);
  slab(pen, "rgb(20 26 34 / 55%)", -0.12, -0.335, 0.24, 0.26, 0.09);
  slab(pen, isStaff ? "#f4f93c" : hsl(hue + 9 * skin - 14, 76, 50 + 6 * skin), -0.105, -0.32, 0.21, 0.23, 0.08);
  disc(pen, HAIR[skin] ?? INK, 0, -0.405, 0.095);
  disc(pen, SKINS[skin] ?? CREAM, 0, -0.38, 0.08, 0.075);
  if (isStaff) {
    slab(pen, hsl(hue, 70, 38), -0.105, -0.22, 0.21, 0.06);
    disc(pen, hsl(hue, 70, 42), 0, -0.46, 0.1, 0.07);
    slab(pen, hsl(hue, 70, 30), -0.13, -0.44, 0.26, 0.04, 0.02);
  }
  if (mood === "busy") line(pen, "#6d4a2f", 0.04, 0.08, -0.28, 0.18, -0.02);
  if (mood === "upset") {
    disc(pen, "#d92d20", 0, -0.65, 0.115);
    line(pen, CREAM, 0.04, 0, -0.71, 0, -0.65);
    disc(pen, CREAM, 0, -0.59, 0.022);
  }
}

export class Wardrobe {
  /** @type {Map<string, HTMLCanvasElement>} */
  #stamps = new Map();
  #size = 0;

  /** The pen is in device pixels.
   * @param {Pen} pen @param {Figure[]} figures @param {DOMMatrix} toPixels @param {number} now milliseconds */
  paint(pen, figures, toPixels, now) {
    const size = Math.max(SMALLEST, Math.round(toPixels.a * 1.15));
    if (size !== this.#size) [this.#stamps, this.#size] = [new Map(), size];
    for (const figure of figures) {
      const bob = figure.walking ? 0.05 * Math.abs(Math.sin(now / 90 + figure.seed * 40)) : 0;
      const x = figure.x * toPixels.a + toPixels.e - STAMP.x * size;
      const y = figure.y * toPixels.d + toPixels.f - (STAMP.y + bob) * size;
      pen.drawImage(this.#stamp(figure), Math.round(x), Math.round(y));
    }
  }

  /** @param {Figure} figure */
  #stamp(figure) {
    const skin = Math.floor(figure.seed * 1009) % SKINS.length;
    const key = `${figure.hue} ${figure.isStaff} ${figure.mood} ${skin}`;
    const known = this.#stamps.get(key);
    if (known) return known;
    const size = this.#size;
    const pen = sheet(Math.ceil(STAMP.width * size), Math.ceil(STAMP.height * size));
    pen.setTransform(size, 0, 0, size, STAMP.x * size, STAMP.y * size);
    paintPerson(pen, figure, skin);
    this.#stamps.set(key, pen.canvas);
    return pen.canvas;
  }
}
