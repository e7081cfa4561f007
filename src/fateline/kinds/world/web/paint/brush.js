/** Strokes that every painter uses. Unless a painter says otherwise, one unit is one cell. */

/** @typedef {CanvasRenderingContext2D} Pen */

export const TURN = 2 * Math.PI;
export const SHADOW = "rgb(24 34 40 / 22%)";
export const CREAM = "#fffaf0";
export const INK = "#26303c";

/** @param {number} hue @param {number} saturation @param {number} lightness */
export const hsl = (hue, saturation, lightness) => `hsl(${hue} ${saturation}% ${lightness}%)`;

/** A canvas that is never shown. @param {number} width @param {number} height */
export function sheet(width, height) {
  return penOf(Object.assign(document.createElement("canvas"), { width, height }));
}

/** @param {HTMLCanvasElement} canvas @returns {Pen} */
export function penOf(canvas) {
  const pen = canvas.getContext("2d");
  if (!pen) throw new Error("This browser can't draw on a canvas.");
  return pen;
}

/** @param {Pen} pen @param {string} colour @param {number} x @param {number} y @param {number} width @param {number} height */
export function slab(pen, colour, x, y, width, height, radius = 0) {
  pen.fillStyle = colour;
  pen.beginPath();
  pen.roundRect(x, y, width, height, radius);
  pen.fill();
}

/** @param {Pen} pen @param {string} colour @param {number} x @param {number} y @param {number} across */
export function disc(pen, colour, x, y, across, down = across) {
  pen.fillStyle = colour;
  pen.beginPath();
  pen.ellipse(x, y, across, down, 0, 0, TURN);
  pen.fill();
}

/** @param {Pen} pen @param {number[]} points x, y, x, y and so on */
function trace(pen, points) {
  pen.beginPath();
  for (let index = 0; index < points.length; index += 2) pen.lineTo(points[index] ?? 0, points[index + 1] ?? 0);
}

/** @param {Pen} pen @param {string} colour @param {number[]} points */
export function shape(pen, colour, ...points) {
  trace(pen, points);
  pen.fillStyle = colour;
  pen.fill();
}

/** @param {Pen} pen @param {string} colour @param {number} width @param {number[]} points */
export function line(pen, colour, width, ...points) {
  trace(pen, points);
  stroke(pen, colour, width);
}

/** @param {Pen} pen @param {string} colour @param {number} width @param {Path2D} [path] the pen's own if left out */
export function stroke(pen, colour, width, path) {
  pen.strokeStyle = colour;
  pen.lineWidth = width;
  pen.lineCap = pen.lineJoin = "round";
  if (path) pen.stroke(path);
  else pen.stroke();
}

/** Draws with the origin moved and the unit resized.
 * @param {Pen} pen @param {number} x @param {number} y @param {number} size @param {() => void} draw */
export function at(pen, x, y, size, draw) {
  pen.save();
  pen.translate(x, y);
  pen.scale(size, size);
  draw();
  pen.restore();
}
