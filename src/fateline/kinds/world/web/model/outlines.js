/** The ground as layers of outlines, so that it can be drawn with curved shores and kerbs. */

import { SURFACES, surfaceOf } from "./appearance.js";

/** @import {Point, Size} from "./camera.js" */
/** @import {Surface} from "./appearance.js" */
/** @import {MapView, TerrainView} from "../view.js" */

/** `shade` counts the earlier terrains with the same surface.
 * @typedef {{terrain: number, surface: Surface, shade: number, loops: Point[][]}} Layer */

/** Each cell's place in `terrain`, row by row. @param {MapView} map @param {readonly TerrainView[]} terrain */
export function terrainGrid(map, terrain) {
  const index = new Map(terrain.map((each, number) => [each.id, number]));
  const grid = new Int16Array(map.width * map.height).fill(index.get(map.defaultTerrainId) ?? 0);
  for (const { position, terrainId } of map.terrainOverrides) {
    grid[position.y * map.width + position.x] = index.get(terrainId) ?? 0;
  }
  return grid;
}

/** The corners of the closed lines round some cells, clockwise round land and the other way round holes.
 * @param {Iterable<number>} cells @param {Size} size @returns {Point[][]} */
export function outlines(cells, { width, height }) {
  const inside = new Set(cells);
  /** @param {number} x @param {number} y */
  const has = (x, y) => x >= 0 && y >= 0 && x < width && y < height && inside.has(y * width + x);
  const walked = new Set();
  const loops = [];
  for (const cell of inside) {
    const start = { x: cell % width, y: Math.floor(cell / width) };
    if (walked.has(cell) || has(start.x, start.y - 1)) continue;
    // Walks east along the top of the cell, and on with the inside to the right.
    const loop = [];
    let [x, y, dx, dy] = [start.x, start.y, 1, 0];
    do {
      if (dx === 1) walked.add(y * width + x);
      [x, y] = [x + dx, y + dy];
      const aheadLeft = has(x + (dx + dy - 1) / 2, y + (dy - dx - 1) / 2);
      const aheadRight = has(x + (dx - dy - 1) / 2, y + (dy + dx - 1) / 2);
      if (aheadRight && !aheadLeft) continue;
      loop.push({ x, y });
      [dx, dy] = aheadRight ? [dy, -dx] : [-dy, dx];
    } while (x !== start.x || y !== start.y || dx !== 1);
    loops.push(loop);
  }
  return loops;
}

/** Lowest first. Each layer runs on under the higher ones, so no gap shows at a rounded corner.
 * @param {Int16Array} grid @param {Size} size @param {readonly TerrainView[]} terrain @returns {Layer[]} */
export function layersOf(grid, size, terrain) {
  const left = grid.slice();
  /** @type {Map<number, number[]>} */
  const cellsOf = new Map();
  /** @param {number} cell @param {number} number */
  const give = (cell, number) => {
    left[cell] = number;
    if (!cellsOf.get(number)?.push(cell)) cellsOf.set(number, [cell]);
  };
  grid.forEach((number, cell) => give(cell, number));

  const order = Object.keys(SURFACES);
  /** @type {Layer[]} */
  const layers = terrain
    .map((each, number) => ({ terrain: number, surface: surfaceOf(each), shade: 0, loops: [] }))
    .filter((layer) => cellsOf.has(layer.terrain))
    .sort((a, b) => order.indexOf(a.surface) - order.indexOf(b.surface));
  layers.forEach((layer, index) => {
    const below = layers[index - 1];
    if (below?.surface === layer.surface) layer.shade = below.shade + 1;
  });

  /** @param {number} cell */
  const beside = (cell) => {
    const x = cell % size.width;
    const near = [cell - size.width, cell + size.width, x > 0 ? cell - 1 : -1, x < size.width - 1 ? cell + 1 : -1];
    return near.filter((each) => each >= 0 && each < grid.length);
  };
  for (const layer of layers.toReversed()) {
    const cells = cellsOf.get(layer.terrain) ?? [];
    layer.loops = outlines(cells, size);
    const front = cells.flatMap(beside).filter((cell) => left[cell] !== layer.terrain);
    for (const from of front) {
      for (const cell of beside(from)) {
        if (left[cell] !== layer.terrain) continue;
        give(cell, left[from] ?? 0);
        front.push(cell);
      }
    }
  }
  return layers;
}
