/** Guests and staff. Each sprite is drawn once at the size in use, and then copied. */

import { CREAM, INK, SHADOW, fillEllipse, hsl, line, offscreen, fillBox } from "./shapes.js";

/** @import {Figure} from "../model/crowd.js" */
/** @import {Ctx} from "./shapes.js" */

const SKINS = ["#f6d3b3", "#e0ac82", "#b57d54", "#7d5236"];
const HAIR = ["#d9a441", "#5a3a24", "#26211f", "#26211f"];
// A sprite's size in cells, and where in it the feet are.
const SPRITE = { width: 0.44, height: 0.84, x: 0.22, y: 0.78 };
const SMALLEST = 14;

/** The feet are at the origin. @param {Ctx} ctx @param {Pick<Figure, "hue" | "isStaff" | "mood">} person @param {number} skin */
export function paintPerson(ctx, { hue, isStaff, mood }, skin) {
  fillEllipse(ctx, SHADOW, 0.015, 0, 0.13, 0.045);
  for (const x of [-0.045, 0.045]) line(ctx, INK, 0.06, x, -0.12, x, -0.025);
  fillBox(ctx, "rgb(20 26 34 / 55%)", -0.12, -0.335, 0.24, 0.26, 0.09);
  fillBox(ctx, isStaff ? "#f4f93c" : hsl(hue + 9 * skin - 14, 76, 50 + 6 * skin), -0.105, -0.32, 0.21, 0.23, 0.08);
  fillEllipse(ctx, HAIR[skin] ?? INK, 0, -0.405, 0.095);
  fillEllipse(ctx, SKINS[skin] ?? CREAM, 0, -0.38, 0.08, 0.075);
  if (isStaff) {
    fillBox(ctx, hsl(hue, 70, 38), -0.105, -0.22, 0.21, 0.06);
    fillEllipse(ctx, hsl(hue, 70, 42), 0, -0.46, 0.1, 0.07);
    fillBox(ctx, hsl(hue, 70, 30), -0.13, -0.44, 0.26, 0.04, 0.02);
  }
  if (mood === "busy") line(ctx, "#6d4a2f", 0.04, 0.08, -0.28, 0.18, -0.02);
  if (mood === "upset") {
    fillEllipse(ctx, "#d92d20", 0, -0.65, 0.115);
    line(ctx, CREAM, 0.04, 0, -0.71, 0, -0.65);
    fillEllipse(ctx, CREAM, 0, -0.59, 0.022);
  }
}

export class SpriteCache {
  /** @type {Map<string, HTMLCanvasElement>} */
  #cache = new Map();
  #size = 0;

  /** The context's units are device pixels.
   * @param {Ctx} ctx @param {Figure[]} figures @param {DOMMatrix} toPixels @param {number} now milliseconds */
  paint(ctx, figures, toPixels, now) {
    const size = Math.max(SMALLEST, Math.round(toPixels.a * 1.15));
    if (size !== this.#size) [this.#cache, this.#size] = [new Map(), size];
    for (const figure of figures) {
      const bob = figure.walking ? 0.05 * Math.abs(Math.sin(now / 90 + figure.seed * 40)) : 0;
      const x = figure.x * toPixels.a + toPixels.e - SPRITE.x * size;
      const y = figure.y * toPixels.d + toPixels.f - (SPRITE.y + bob) * size;
      ctx.drawImage(this.#sprite(figure), Math.round(x), Math.round(y));
    }
  }

  /** @param {Figure} figure */
  #sprite(figure) {
    const skin = Math.floor(figure.seed * 1009) % SKINS.length;
    const key = `${figure.hue} ${figure.isStaff} ${figure.mood} ${skin}`;
    const known = this.#cache.get(key);
    if (known) return known;
    const size = this.#size;
    const ctx = offscreen(Math.ceil(SPRITE.width * size), Math.ceil(SPRITE.height * size));
    ctx.setTransform(size, 0, 0, size, SPRITE.x * size, SPRITE.y * size);
    paintPerson(ctx, figure, skin);
    this.#cache.set(key, ctx.canvas);
    return ctx.canvas;
  }
}
