/** Terrain, gates and ferries. */

import { noise } from "../model/looks.js";
import { layersOf, outlines } from "../model/relief.js";
import { CREAM, SHADOW, TURN, at, disc, hsl, line, shape, slab, stroke } from "./brush.js";

/** @import {Box, Point} from "../model/camera.js" */
/** @import {Surface} from "../model/looks.js" */
/** @import {Land} from "../model/sight.js" */
/** @import {Pen} from "./brush.js" */

/** Adds one cell's texture to the path. `a` and `b` are steady for the cell, from 0 to 1.
 * @typedef {(pen: Pen, x: number, y: number, a: number, b: number) => void} Grain */
/** `rims` are the colour and width of each line round the layer, drawn under it.
 * @typedef {{colour: [number, number, number], round: number, rims: [string, number][], grain: Grain, contrast: number}} Finish */

const TEXTURED_FROM = 11;

/** @type {Grain} */
function ripples(pen, x, y, a, b) {
  if (a > 0.3) return;
  const [left, top] = [x + 0.15 + a, y + 0.3 + 0.4 * b];
  pen.moveTo(left, top);
  pen.quadraticCurveTo(left + 0.1, top + 0.09, left + 0.2, top);
  pen.quadraticCurveTo(left + 0.3, top + 0.09, left + 0.4, top);
}

/** @type {Grain} */
function specks(pen, x, y, a, b) {
  for (const [across, down] of [
    [a, b],
    [b, 1 - a],
    [(a * 7) % 1, (b * 5) % 1],
  ]) {
    pen.moveTo(x + 0.15 + 0.7 * (across ?? 0), y + 0.15 + 0.7 * (down ?? 0));
    pen.lineTo(x + 0.17 + 0.7 * (across ?? 0), y + 0.15 + 0.7 * (down ?? 0));
  }
}

/** @type {Grain} */
function tufts(pen, x, y, a, b) {
  if (a > 0.5) return;
  const [left, foot] = [x + 0.25 + a, y + 0.3 + 0.5 * b];
  pen.moveTo(left - 0.07, foot - 0.08);
  pen.lineTo(left - 0.03, foot);
  pen.moveTo(left + 0.06, foot - 0.11);
  pen.lineTo(left + 0.04, foot);
}

/** @type {Grain} */
function planks(pen, x, y) {
  for (const across of [1 / 6, 1 / 2, 5 / 6]) {
    pen.moveTo(x + across, y + 0.04);
    pen.lineTo(x + across, y + 0.96);
  }
}

/** @type {Grain} */
function setts(pen, x, y, a, b) {
  if (a < 0.6) pen.roundRect(x + 0.18 + 0.7 * a, y + 0.2 + 0.45 * b, 0.2, 0.12, 0.03);
}

/** @type {Grain} */
function leaves(pen, x, y, a, b) {
  for (const [left, top] of [
    [0.28, 0.25 + 0.2 * a],
    [0.7, 0.3 + 0.15 * b],
    [0.35 + 0.3 * a, 0.72],
  ]) {
    pen.moveTo(x + (left ?? 0) - 0.12, y + (top ?? 0));
    pen.arc(x + (left ?? 0), y + (top ?? 0), 0.12, TURN / 2, 0.9 * TURN);
  }
}

/** @type {Grain} */
function crags(pen, x, y, a, b) {
  pen.moveTo(x + 0.2, y + 0.55 + 0.2 * a);
  pen.lineTo(x + 0.3 + 0.2 * b, y + 0.28 + 0.1 * a);
  pen.lineTo(x + 0.58 + 0.1 * a, y + 0.42 + 0.1 * b);
  pen.lineTo(x + 0.8, y + 0.5 + 0.25 * b);
}

/** @type {[string, number][]} */
const SURF = [
  ["rgb(255 255 255 / 13%)", 1.3],
  ["rgb(255 255 255 / 20%)", 0.6],
  ["rgb(255 255 255 / 60%)", 0.16],
];

/** @type {Record<Surface, Finish>} */
const FINISHES = {
  water: { colour: [197, 62, 57], round: 0.5, rims: [], grain: ripples, contrast: 16 },
  lava: { colour: [14, 85, 52], round: 0.5, rims: [], grain: ripples, contrast: 18 },
  sand: { colour: [44, 72, 79], round: 0.5, rims: SURF, grain: specks, contrast: -14 },
  snow: { colour: [205, 45, 94], round: 0.5, rims: [["#c5d8e6", 0.1]], grain: specks, contrast: -12 },
  earth: { colour: [30, 32, 56], round: 0.5, rims: [["#8f7350", 0.08]], grain: specks, contrast: -12 },
  grass: { colour: [96, 40, 61], round: 0.5, rims: [["#7fae5f", 0.09]], grain: tufts, contrast: -11 },
  deck: {
    colour: [30, 46, 63],
    round: 0.08,
    rims: [
      [SHADOW, 0.3],
      ["#86603c", 0.12],
    ],
    grain: planks,
    contrast: -7,
  },
  paving: { colour: [30, 24, 84], round: 0.3, rims: [["#b3a48c", 0.1]], grain: setts, contrast: -6 },
  hedge: {
    colour: [128, 34, 36],
    round: 0.35,
    rims: [
      [SHADOW, 0.2],
      ["#2c5c38", 0.06],
    ],
    grain: leaves,
    contrast: 10,
  },
  rock: {
    colour: [218, 8, 58],
    round: 0.4,
    rims: [
      [SHADOW, 0.2],
      ["#6b717c", 0.08],
    ],
    grain: crags,
    contrast: 13,
  },
};

/** @param {Point[][]} loops @param {number} radius @param {(corner: Point) => Point} [moved] */
function rounded(loops, radius, moved = (corner) => corner) {
  const path = new Path2D();
  for (const corners of loops.map((loop) => loop.map(moved))) {
    corners.forEach((corner, index) => {
      const next = corners[(index + 1) % corners.length] ?? corner;
      const last = corners.at(-1) ?? corner;
      if (index === 0) path.moveTo((last.x + corner.x) / 2, (last.y + corner.y) / 2);
      path.arcTo(corner.x, corner.y, next.x, next.y, radius);
    });
    path.closePath();
  }
  return path;
}

export class Ground {
  /** @type {Map<string, Path2D>} */
  #zones = new Map();

  /** @param {Land} land */
  constructor(land) {
    this.land = land;
    const { width, height } = land.map;
    /** What touches the map's edge runs on past it, so that it is cut square. @param {number} along @param {number} end */
    const beyond = (along, end) => (along === 0 ? -2 : along === end ? end + 2 : along);
    this.layers = layersOf(land.grid, land.map, land.catalog.terrain).map((layer) => {
      const finish = FINISHES[layer.surface];
      const [hue, saturation, lightness] = finish.colour;
      /** @param {number} more */
      const tone = (more) =>
        hsl(hue + ((layer.shade * 17) % 50), saturation, lightness - ((layer.shade * 8) % 22) + more);
      const path = rounded(layer.loops, finish.round, ({ x, y }) => ({ x: beyond(x, width), y: beyond(y, height) }));
      return { terrain: layer.terrain, finish, path, fill: tone(0), texture: tone(finish.contrast) };
    });
  }

  /** @param {Pen} pen @param {Box} seen @param {number} scale */
  paint(pen, seen, scale) {
    const { map, grid } = this.land;
    const [left, top] = [Math.max(0, Math.floor(seen.x)), Math.max(0, Math.floor(seen.y))];
    const [right, bottom] = [Math.min(map.width, seen.x + seen.width), Math.min(map.height, seen.y + seen.height)];
    pen.save();
    pen.beginPath();
    pen.roundRect(0, 0, map.width, map.height, 0.25);
    stroke(pen, "rgb(90 72 48 / 45%)", 3 / scale);
    pen.clip();
    for (const { terrain, finish, path, fill, texture } of this.layers) {
      for (const [colour, width] of finish.rims) stroke(pen, colour, width, path);
      pen.fillStyle = fill;
      pen.fill(path);
      for (let y = top; y < bottom && scale >= TEXTURED_FROM; y++) {
        pen.beginPath();
        for (let x = left; x < right; x++) {
          if (grid[y * map.width + x] === terrain) finish.grain(pen, x, y, noise(x, y), noise(y + 999, x));
        }
        stroke(pen, texture, 0.04);
      }
    }
    pen.restore();
    this.#ferries(pen);
    const gates = new Map([...map.exits, ...map.spawnPoints].map((gate) => [`${gate.x},${gate.y}`, gate]));
    for (const gate of gates.values()) at(pen, gate.x, gate.y, 1, () => paintGate(pen));
  }

  /** @param {string} zoneId */
  zone(zoneId) {
    const { map, zones } = this.land;
    const cells = () => (zones.get(zoneId)?.cells ?? []).map(({ x, y }) => y * map.width + x);
    const path = this.#zones.get(zoneId) ?? rounded(outlines(cells(), map), 0.2);
    this.#zones.set(zoneId, path);
    return path;
  }

  /** Steps between cells that are not neighbours. @param {Pen} pen */
  #ferries(pen) {
    const { topology } = this.land.map;
    pen.setLineDash([0.12, 0.2]);
    for (const { from, to, allowed } of "edges" in topology ? topology.edges : []) {
      if (allowed && Math.abs(from.x - to.x) + Math.abs(from.y - to.y) > 1) {
        line(pen, CREAM, 0.07, from.x + 0.5, from.y + 0.5, to.x + 0.5, to.y + 0.5);
      }
    }
    pen.setLineDash([]);
  }
}

/** @param {Pen} pen */
function paintGate(pen) {
  for (const x of [0.12, 0.88]) {
    disc(pen, SHADOW, x + 0.03, 0.86, 0.12, 0.05);
    slab(pen, "#b8453c", x - 0.05, 0.14, 0.1, 0.72, 0.03);
  }
  pen.beginPath();
  pen.moveTo(0.12, 0.2);
  pen.quadraticCurveTo(0.5, -0.08, 0.88, 0.2);
  stroke(pen, "#b8453c", 0.16);
  ["#ffd45e", CREAM, "#ffd45e"].forEach((colour, index) => {
    const [x, y] = [0.3 + 0.2 * index, index === 1 ? 0.13 : 0.17];
    shape(pen, colour, x - 0.08, y, x + 0.08, y, x, y + 0.19);
  });
}
