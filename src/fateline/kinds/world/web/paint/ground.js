/** Terrain, gates, and links between distant cells. */

import { noise } from "../model/appearance.js";
import { layersOf, outlines } from "../model/outlines.js";
import { CREAM, SHADOW, TURN, at, fillEllipse, hsl, line, shape, fillBox, stroke } from "./shapes.js";

/** @import {Box, Point} from "../model/camera.js" */
/** @import {Surface} from "../model/appearance.js" */
/** @import {MapIndex} from "../model/world.js" */
/** @import {Ctx} from "./shapes.js" */

/** Adds one cell's texture to the path. `a` and `b` are fixed for the cell, from 0 to 1.
 * @typedef {(ctx: Ctx, x: number, y: number, a: number, b: number) => void} Texture */
/** `rims` are the colour and width of each line round the layer, drawn under it.
 * @typedef {{colour: [number, number, number], round: number, rims: [string, number][], grain: Texture, contrast: number}} SurfaceStyle */

const TEXTURED_FROM = 11;

/** @type {Texture} */
function ripples(ctx, x, y, a, b) {
  if (a > 0.3) return;
  const [left, top] = [x + 0.15 + a, y + 0.3 + 0.4 * b];
  ctx.moveTo(left, top);
  ctx.quadraticCurveTo(left + 0.1, top + 0.09, left + 0.2, top);
  ctx.quadraticCurveTo(left + 0.3, top + 0.09, left + 0.4, top);
}

/** @type {Texture} */
function specks(ctx, x, y, a, b) {
  for (const [across, down] of [
    [a, b],
    [b, 1 - a],
    [(a * 7) % 1, (b * 5) % 1],
  ]) {
    ctx.moveTo(x + 0.15 + 0.7 * across, y + 0.15 + 0.7 * down);
    ctx.lineTo(x + 0.17 + 0.7 * across, y + 0.15 + 0.7 * down);
  }
}

/** @type {Texture} */
function tufts(ctx, x, y, a, b) {
  if (a > 0.5) return;
  const [left, foot] = [x + 0.25 + a, y + 0.3 + 0.5 * b];
  ctx.moveTo(left - 0.07, foot - 0.08);
  ctx.lineTo(left - 0.03, foot);
  ctx.moveTo(left + 0.06, foot - 0.11);
  ctx.lineTo(left + 0.04, foot);
}

/** @type {Texture} */
function planks(ctx, x, y) {
  for (const across of [1 / 6, 1 / 2, 5 / 6]) {
    ctx.moveTo(x + across, y + 0.04);
    ctx.lineTo(x + across, y + 0.96);
  }
}

/** @type {Texture} */
function setts(ctx, x, y, a, b) {
  if (a < 0.6) ctx.roundRect(x + 0.18 + 0.7 * a, y + 0.2 + 0.45 * b, 0.2, 0.12, 0.03);
}

/** @type {Texture} */
function leaves(ctx, x, y, a, b) {
  for (const [left, top] of [
    [0.28, 0.25 + 0.2 * a],
    [0.7, 0.3 + 0.15 * b],
    [0.35 + 0.3 * a, 0.72],
  ]) {
    ctx.moveTo(x + left - 0.12, y + top);
    ctx.arc(x + left, y + top, 0.12, TURN / 2, 0.9 * TURN);
  }
}

/** @type {Texture} */
function crags(ctx, x, y, a, b) {
  ctx.moveTo(x + 0.2, y + 0.55 + 0.2 * a);
  ctx.lineTo(x + 0.3 + 0.2 * b, y + 0.28 + 0.1 * a);
  ctx.lineTo(x + 0.58 + 0.1 * a, y + 0.42 + 0.1 * b);
  ctx.lineTo(x + 0.8, y + 0.5 + 0.25 * b);
}

/** @type {[string, number][]} */
const SURF = [
  ["rgb(255 255 255 / 13%)", 1.3],
  ["rgb(255 255 255 / 20%)", 0.6],
  ["rgb(255 255 255 / 60%)", 0.16],
];

/** @type {Record<Surface, SurfaceStyle>} */
const SURFACE_STYLES = {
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

  /** @param {MapIndex} mapIndex */
  constructor(mapIndex) {
    this.mapIndex = mapIndex;
    const { width, height } = mapIndex.map;
    /** What touches the map's edge runs on past it, so that it is cut square. @param {number} along @param {number} end */
    const beyond = (along, end) => (along === 0 ? -2 : along === end ? end + 2 : along);
    this.layers = layersOf(mapIndex.grid, mapIndex.map, mapIndex.catalog.terrain).map((layer) => {
      const surfaceStyle = SURFACE_STYLES[layer.surface];
      const [hue, saturation, lightness] = surfaceStyle.colour;
      /** @param {number} more */
      const tone = (more) =>
        hsl(hue + ((layer.shade * 17) % 50), saturation, lightness - ((layer.shade * 8) % 22) + more);
      const path = rounded(layer.loops, surfaceStyle.round, ({ x, y }) => ({
        x: beyond(x, width),
        y: beyond(y, height),
      }));
      return { terrain: layer.terrain, surfaceStyle, path, fill: tone(0), texture: tone(surfaceStyle.contrast) };
    });
  }

  /** @param {Ctx} ctx @param {Box} seen @param {number} scale */
  paint(ctx, seen, scale) {
    const { map, grid } = this.mapIndex;
    const [left, top] = [Math.max(0, Math.floor(seen.x)), Math.max(0, Math.floor(seen.y))];
    const [right, bottom] = [Math.min(map.width, seen.x + seen.width), Math.min(map.height, seen.y + seen.height)];
    ctx.save();
    ctx.beginPath();
    ctx.roundRect(0, 0, map.width, map.height, 0.25);
    stroke(ctx, "rgb(90 72 48 / 45%)", 3 / scale);
    ctx.clip();
    for (const { terrain, surfaceStyle, path, fill, texture } of this.layers) {
      for (const [colour, width] of surfaceStyle.rims) stroke(ctx, colour, width, path);
      ctx.fillStyle = fill;
      ctx.fill(path);
      for (let y = top; y < bottom && scale >= TEXTURED_FROM; y++) {
        ctx.beginPath();
        for (let x = left; x < right; x++) {
          if (grid[y * map.width + x] === terrain) surfaceStyle.grain(ctx, x, y, noise(x, y), noise(y + 999, x));
        }
        stroke(ctx, texture, 0.04);
      }
    }
    ctx.restore();
    this.#paintLinks(ctx);
    const gates = new Map([...map.exits, ...map.spawnPoints].map((gate) => [`${gate.x},${gate.y}`, gate]));
    for (const gate of gates.values()) at(ctx, gate.x, gate.y, 1, () => paintGate(ctx));
  }

  /** @param {string} zoneId */
  zone(zoneId) {
    const { map, zones } = this.mapIndex;
    const cells = () => (zones.get(zoneId)?.cells ?? []).map(({ x, y }) => y * map.width + x);
    const path = this.#zones.get(zoneId) ?? rounded(outlines(cells(), map), 0.2);
    this.#zones.set(zoneId, path);
    return path;
  }

  /** Steps between cells that are not neighbours. @param {Ctx} ctx */
  #paintLinks(ctx) {
    const { topology } = this.mapIndex.map;
    ctx.setLineDash([0.12, 0.2]);
    for (const { from, to, allowed } of "edges" in topology ? topology.edges : []) {
      if (allowed && Math.abs(from.x - to.x) + Math.abs(from.y - to.y) > 1) {
        line(ctx, CREAM, 0.07, from.x + 0.5, from.y + 0.5, to.x + 0.5, to.y + 0.5);
      }
    }
    ctx.setLineDash([]);
  }
}

/** @param {Ctx} ctx */
function paintGate(ctx) {
  for (const x of [0.12, 0.88]) {
    fillEllipse(ctx, SHADOW, x + 0.03, 0.86, 0.12, 0.05);
    fillBox(ctx, "#b8453c", x - 0.05, 0.14, 0.1, 0.72, 0.03);
  }
  ctx.beginPath();
  ctx.moveTo(0.12, 0.2);
  ctx.quadraticCurveTo(0.5, -0.08, 0.88, 0.2);
  stroke(ctx, "#b8453c", 0.16);
  ["#ffd45e", CREAM, "#ffd45e"].forEach((colour, index) => {
    const [x, y] = [0.3 + 0.2 * index, index === 1 ? 0.13 : 0.17];
    shape(ctx, colour, x - 0.08, y, x + 0.08, y, x, y + 0.19);
  });
}
