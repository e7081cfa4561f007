/** Canvas shapes that every painter uses. Unless a painter says otherwise, one unit is one cell. */

/** @typedef {CanvasRenderingContext2D} Ctx */

export const TURN = 2 * Math.PI;
export const SHADOW = "rgb(24 34 40 / 22%)";
export const CREAM = "#fffaf0";
export const INK = "#26303c";

/** @param {number} hue @param {number} saturation @param {number} lightness */
export const hsl = (hue, saturation, lightness) => `hsl(${hue} ${saturation}% ${lightness}%)`;

/** A canvas that is never shown. @param {number} width @param {number} height */
export function offscreen(width, height) {
  return contextOf(Object.assign(document.createElement("canvas"), { width, height }));
}

/** @param {HTMLCanvasElement} canvas @returns {Ctx} */
export function contextOf(canvas) {
  const ctx = canvas.getContext("2d");
  if (!ctx) throw new Error("This browser can't draw on a canvas.");
  return ctx;
}

/** @param {Ctx} ctx @param {string} colour @param {number} x @param {number} y @param {number} width @param {number} height */
export function fillBox(ctx, colour, x, y, width, height, radius = 0) {
  ctx.fillStyle = colour;
  ctx.beginPath();
  ctx.roundRect(x, y, width, height, radius);
  ctx.fill();
}

/** @param {Ctx} ctx @param {string} colour @param {number} x @param {number} y @param {number} across */
export function fillEllipse(ctx, colour, x, y, across, down = across) {
  ctx.fillStyle = colour;
  ctx.beginPath();
  ctx.ellipse(x, y, across, down, 0, 0, TURN);
  ctx.fill();
}

/** @param {Ctx} ctx @param {number[]} points x, y, x, y and so on */
function trace(ctx, points) {
  ctx.beginPath();
  for (let index = 0; index < points.length; index += 2) ctx.lineTo(points[index] ?? 0, points[index + 1] ?? 0);
}

/** @param {Ctx} ctx @param {string} colour @param {number[]} points */
export function shape(ctx, colour, ...points) {
  trace(ctx, points);
  ctx.fillStyle = colour;
  ctx.fill();
}

/** @param {Ctx} ctx @param {string} colour @param {number} width @param {number[]} points */
export function line(ctx, colour, width, ...points) {
  trace(ctx, points);
  stroke(ctx, colour, width);
}

/** @param {Ctx} ctx @param {string} colour @param {number} width @param {Path2D} [path] the current one if left out */
export function stroke(ctx, colour, width, path) {
  ctx.strokeStyle = colour;
  ctx.lineWidth = width;
  ctx.lineCap = ctx.lineJoin = "round";
  if (path) ctx.stroke(path);
  else ctx.stroke();
}

/** Draws with the origin moved and the unit resized.
 * @param {Ctx} ctx @param {number} x @param {number} y @param {number} size @param {() => void} draw */
export function at(ctx, x, y, size, draw) {
  ctx.save();
  ctx.translate(x, y);
  ctx.scale(size, size);
  draw();
  ctx.restore();
}
