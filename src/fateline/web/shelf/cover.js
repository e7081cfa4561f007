// A game's cover, drawn from its id: threads that fork for a story, a year of weeks for a life, a plot for a world.

import { hashOf } from "../models/words.js";
import { svg } from "../ui/dom.js";

/** @typedef {() => number} Draw From 0 up to 1. */

const [WIDTH, HEIGHT] = [360, 160];
const CLOTHS = ["#6e2420", "#1f4a4d", "#2a3560", "#54305a", "#2f4a2c", "#7a4516", "#1d4668", "#70283f"];
/** @type {Record<string, (draw: Draw) => SVGElement[]>} */
const PATTERNS = { simulation: weeks, "world-graph": plot };

/** @param {{ campaignId: string, kindId: string }} game */
export function cover({ campaignId, kindId }) {
  let state = hashOf(campaignId);
  const style = { "--cloth": CLOTHS[(state >>> 8) % CLOTHS.length] };
  const draw = () => (state = (Math.imul(state, 1664525) + 1013904223) >>> 0) / 2 ** 32;
  const frame = { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, preserveAspectRatio: "xMidYMid slice", "aria-hidden": true };
  return svg("svg", { class: "cover", style, ...frame }, (PATTERNS[kindId] ?? threads)(draw));
}

/** @param {Draw} draw */
function threads(draw) {
  /** @type {SVGElement[]} */
  const faint = [];
  /** @type {SVGElement[]} */
  const bright = [];
  /**
   * @param {number} x
   * @param {number} y
   * @param {number} spread
   * @param {boolean} chosen
   */
  const fork = (x, y, spread, chosen) => {
    if (chosen && x > 0) bright.push(svg("circle", { class: "knot", cx: x, cy: y, r: spread < 4 ? 5 : 3 }));
    if (spread < 4) return void (chosen || faint.push(svg("circle", { class: "dot", cx: x, cy: y, r: 1.6 })));
    const taken = draw() < 0.5 ? -1 : 1;
    for (const side of [-1, 1]) {
      const [toX, toY] = [x + 62 + draw() * 38, y + side * spread * (0.7 + draw() * 0.45)];
      const lit = chosen && side === taken;
      const d = `M${x} ${y}C${(x + toX) / 2} ${y} ${(x + toX) / 2} ${toY} ${toX} ${toY}`;
      (lit ? bright : faint).push(svg("path", { class: lit ? "thread" : "faint", d }));
      fork(toX, toY, spread / 1.85, lit);
    }
  };
  fork(-4, HEIGHT / 2, 34, true);
  return [...faint, ...bright];
}

/** @param {Draw} draw */
function weeks(draw) {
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
    row = Math.max(1, Math.min(6, Math.round(4.6 - column * 0.3 + (draw() - 0.5) * 3.4)));
  }
  return [...dots, svg("path", { class: "thread", d }), svg("circle", { class: "knot", cx: x, cy: y, r: 5 })];
}

/** @param {Draw} draw */
function plot(draw) {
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
  const [lane, street] = [4 + Math.floor(draw() * 2), 2 + Math.floor(draw() * 3)];
  const d = `M${at(-6, lane + 0.5)}L${at(street + 0.5, lane + 0.5)}L${at(street + 0.5, 6.5)}L${at(7.5, 6.5)}`;
  shapes.push(svg("path", { class: "thread", d }));
  shapes.push(svg("circle", { class: "knot", cx: 200, cy: 140, r: 4.5 }));
  for (let x = 0; x < side; x++) {
    for (let y = 0; y < 6; y++) {
      if (x + y < 2 || (y >= lane && x <= street + 1) || draw() > 0.24) continue;
      const up = 6 + draw() * (y > 3 ? 6 : 20);
      const [left, near, right] = [at(x, y + 1, up), at(x + 1, y + 1, up), at(x + 1, y, up)];
      shapes.push(
        svg("path", { class: "wall", d: `M${left}L${near}L${at(x + 1, y + 1)}L${at(x, y + 1)}z` }),
        svg("path", { class: "wall shaded", d: `M${right}L${near}L${at(x + 1, y + 1)}L${at(x + 1, y)}z` }),
        svg("path", { class: "roof", d: `M${at(x, y, up)}L${left}L${near}L${right}z` }),
      );
    }
  }
  return shapes;
}
